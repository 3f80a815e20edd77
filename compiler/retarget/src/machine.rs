//! LLVM's optimiser and code generator, set up for one target and profile.

use std::sync::Mutex;

use inkwell::OptimizationLevel;
use inkwell::llvm_sys::core::{LLVMContextSetDiscardValueNames, LLVMGetModuleContext};
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target as BackEnd, TargetMachine,
    TargetMachineOptions, TargetTriple,
};
use trimaran_targets::{Profile, Target};
use trimaran_worker::Refusal;

use crate::code_model::needs_fixed_addresses;
use crate::stderr;

/// LLVM's registry of back ends is global.
static SETTING_UP: Mutex<()> = Mutex::new(());

pub struct Machine {
    inner: TargetMachine,
    layout: String,
    profile: Profile,
    reusable: bool,
}

impl Machine {
    pub fn new(target: &Target, profile: Profile, model: CodeModel) -> Result<Machine, Refusal> {
        let refuse = |problem: &str| Refusal::Unsupported(format!("target {target}: {problem}"));
        let signed = |feature: &&String| feature.starts_with(['+', '-']);
        if let Some(feature) = target.features.iter().find(|feature| !signed(feature)) {
            return Err(refuse(&format!("write `+{feature}` or `-{feature}`")));
        }

        let _alone = SETTING_UP.lock();
        let inner = if target.cpu.is_none() && target.features.is_empty() {
            create(target, profile, model)
        } else {
            // All that LLVM does about a name that it does not know is to print a warning.
            let (inner, warnings) = stderr::capture(|| create(target, profile, model))
                .map_err(|error| refuse(&format!("cannot check its CPU and features: {error}")))?;
            if let Some(warning) = warnings.lines().find(|line| !line.is_empty()) {
                let problem = warning.split(" (ignoring").next().unwrap_or(warning);
                let triple = target.llvm_triple();
                let listing = format!("`llc -mtriple={triple} -mcpu=help` lists the known ones");
                return Err(refuse(&format!("{problem}; {listing}")));
            }
            inner
        };
        let inner = inner.ok_or_else(|| refuse("the built-in LLVM has no back end for it"))?;
        let layout = inner.get_target_data().get_data_layout();
        Ok(Machine {
            layout: layout.as_str().to_string_lossy().into_owned(),
            inner,
            profile,
            reusable: true,
        })
    }

    pub fn layout(&self) -> &str {
        &self.layout
    }

    /// Whether the next module would come out as it does from a new machine.
    pub fn is_reusable(&self) -> bool {
        self.reusable
    }

    /// Gives `module` the target's triple and layout.
    pub fn adopt(&self, module: &Module) {
        module.set_triple(&self.inner.get_triple());
        module.set_data_layout(&self.inner.get_target_data().get_data_layout());
    }

    /// Runs the passes that clang runs at `-O0` or `-O2`.
    pub fn optimise(&self, module: &Module) -> Result<(), Refusal> {
        let options = PassBuilderOptions::create();
        let pipeline = match self.profile {
            Profile::Debug => "default<O0>",
            Profile::Release => {
                options.set_loop_vectorization(true);
                options.set_loop_slp_vectorization(true);
                options.set_loop_interleaving(true);
                options.set_loop_unrolling(true);
                "default<O2>"
            }
        };
        // Naming the values that passes create costs time, and nobody reads the names.
        // SAFETY: the module, and so its context, is alive.
        unsafe { LLVMContextSetDiscardValueNames(LLVMGetModuleContext(module.as_mut_ptr()), 1) };
        let outcome = module.run_passes(pipeline, &self.inner, options);
        outcome.map_err(|message| Refusal::Unsupported(message.to_string()))
    }

    pub fn emit(&mut self, module: &Module, file_type: FileType) -> Result<Vec<u8>, Refusal> {
        self.reusable &= !self.would_remember(module);
        self.inner
            .set_asm_verbosity(file_type == FileType::Assembly);
        match self.inner.write_to_memory_buffer(module, file_type) {
            Ok(buffer) => Ok(buffer.as_slice().to_vec()),
            Err(message) => Err(Refusal::Unsupported(message.to_string())),
        }
    }

    /// A machine keeps the addresses of the globals in `llvm.used`, which a later module's globals
    /// may get again. WebAssembly's also takes over the features that any function asked for.
    fn would_remember(&self, module: &Module) -> bool {
        let back_end = self.inner.get_target();
        module.get_global("llvm.used").is_some() || back_end.get_name() == c"wasm32"
    }
}

fn create(target: &Target, profile: Profile, model: CodeModel) -> Option<TargetMachine> {
    let initialise = match target.architecture.name {
        "x86_64" | "i686" => BackEnd::initialize_x86,
        "aarch64" => BackEnd::initialize_aarch64,
        "riscv64" | "riscv32" => BackEnd::initialize_riscv,
        "s390x" => BackEnd::initialize_system_z,
        "powerpc64le" | "powerpc64" => BackEnd::initialize_power_pc,
        "armv7" | "thumbv7m" => BackEnd::initialize_arm,
        "loongarch64" => BackEnd::initialize_loongarch,
        "mips64el" => BackEnd::initialize_mips,
        "wasm32" => BackEnd::initialize_webassembly,
        _ => BackEnd::initialize_all,
    };
    initialise(&InitializationConfig {
        disassembler: false,
        ..InitializationConfig::default()
    });
    let level = match profile {
        Profile::Debug => OptimizationLevel::None,
        Profile::Release => OptimizationLevel::Default,
    };
    // Position-independent code links into static, fixed and position-independent executables.
    let relocation =
        if target.system().position_independent && !needs_fixed_addresses(model, target) {
            RelocMode::PIC
        } else {
            RelocMode::Static
        };
    let is_far = target
        .board()
        .is_some_and(|board| board.needs_medium_code_model);
    let model = match model {
        CodeModel::Default | CodeModel::Small if is_far => CodeModel::Medium,
        _ => model,
    };
    let options = TargetMachineOptions::new()
        .set_cpu(target.llvm_cpu())
        .set_features(&target.llvm_features())
        .set_abi(target.architecture.abi)
        .set_level(level)
        .set_code_model(model)
        .set_reloc_mode(relocation);
    let triple = TargetTriple::create(&target.llvm_triple());
    let back_end = BackEnd::from_triple(&triple).ok()?;
    back_end.create_target_machine_from_options(&triple, options)
}
