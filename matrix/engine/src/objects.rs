//! Code generation: IR through LLVM's workers, and C through the driver.

mod library;
mod shared;

use trimaran_cache::{Action, Digest, Snapshot};
use trimaran_config::Codegen;
use trimaran_context::warnings_in;
use trimaran_files::paths::folder_of;
use trimaran_files::{extension_of, path_argument};
use trimaran_producers::{Code, Failure, FailureKind, Step, Unit};
use trimaran_sysroots::DriverKind;
use trimaran_targets::ObjectFormat;
use trimaran_toolchain::{Artifact, Compilation, IrFlags, Source, flags_for_cxx, is_cxx};
use trimaran_worker::{Compiled, Ir, Linkers, Part, Product, Refusal, Retarget};

use crate::{Engine, Ingredients, Job, Purpose};
pub(crate) use shared::SharedObject;

impl Engine {
    /// The object of the program's own code.
    pub fn object(&self, job: Job) -> Result<Artifact, Failure> {
        self.check_flags(job)?;
        self.generate(job, false)
    }

    /// The same as assembly text.
    pub fn assembly(&self, job: Job) -> Result<Artifact, Failure> {
        self.check_flags(job)?;
        self.generate(job, true)
    }

    /// Refuses a flag that nothing in a program of IR would act on.
    pub(crate) fn check_flags(&self, job: Job) -> Result<(), Failure> {
        let Some(ir) = job.unit.ir() else {
            return Ok(());
        };
        let mut sources = job.ingredients.sources.iter().chain(&job.unit.parts);
        let flags = IrFlags {
            cflags: &job.ingredients.cflags,
            profile: job.profile,
            by_driver: job.ingredients.codegen == Codegen::Driver,
            has_c: sources
                .any(|source| !["a", "bc", "ll", "o"].contains(&extension_of(source).as_str())),
        };
        let is_marked = || {
            self.workers
                .text(ir)
                .is_ok_and(|text| text.contains(" sanitize_"))
        };
        flags
            .check(is_marked)
            .map_err(|error| Failure::of_tool(Step::Codegen, "LLVM", error))
    }

    fn generate(&self, job: Job, assembly: bool) -> Result<Artifact, Failure> {
        let unit = job.unit;
        check_pointer_width(job)?;
        let mut cflags = compiler_flags(job);
        let result = match (&unit.code, job.ingredients.codegen) {
            (Code::ForDriver, _) => compile(job, Source::File(&unit.source), &cflags, assembly),
            (Code::Object(bytes), _) if !assembly => Ok(Artifact::cached(bytes.clone())),
            (Code::Object(_) | Code::Executable(_), _) => {
                let message = "the front end gives machine code, which is not compiled again";
                Err(Failure::new(Step::Codegen, FailureKind::Toolchain, message))
            }
            (Code::Text(bytes), _) => {
                let headers = unit.headers.iter();
                let headers: Vec<_> = headers.map(|(name, text)| (&**name, &**text)).collect();
                // Its own headers are looked for where they would be if it lay beside its source.
                let beside = path_argument(folder_of(&unit.source));
                cflags.extend(["-iquote".into(), beside.display().to_string()]);
                let source = Source::Text {
                    name: &unit.name,
                    bytes,
                    beside: &headers,
                };
                compile(job, source, &cflags, assembly)
            }
            (Code::Ir(bytes), codegen) => {
                let name = &unit.name;
                match (codegen, assembly) {
                    (Codegen::Driver, _) => self.hand_to_driver(job, Ir { name, bytes }, assembly),
                    (_, true) => self.retarget(job, Ir { name, bytes }, Product::Assembly),
                    (_, false) => self.retarget(job, Ir { name, bytes }, Product::Object),
                }
            }
        };
        let result = result.map(|mut artifact| {
            artifact.warnings.splice(..0, warnings_in(&unit.remarks));
            artifact
        });
        result.map_err(|mut failure| {
            failure.log.insert_str(0, &unit.remarks);
            if unit.generated {
                failure.not_a_rejection()
            } else {
                failure
            }
        })
    }

    fn retarget(&self, job: Job, ir: Ir, product: Product) -> Result<Artifact, Failure> {
        let (compiled, cached) = self.ask_llvm(job, ir, product).map_err(Failure::of_llvm)?;
        Ok(Artifact {
            cached,
            warnings: warnings_for(ir.name, compiled.warnings),
            ..Artifact::fresh(compiled.bytes)
        })
    }

    /// Also says whether the answer came from the cache.
    fn ask_llvm(
        &self,
        job: Job,
        ir: Ir,
        product: Product,
    ) -> Result<(Compiled, bool), trimaran_worker::Error> {
        let how = job.retarget(product);
        let action = self.llvm_action("retarget", ir.bytes, &how);
        if let Some(compiled) = self.recall_llvm(action.as_ref()) {
            return Ok((compiled, true));
        }
        Ok((self.run_llvm(job, ir, how, None, action)?, false))
    }

    /// `source` is the IR, or what it is written from.
    pub(crate) fn llvm_action(
        &self,
        kind: &'static str,
        source: &[u8],
        how: &Retarget,
    ) -> Option<Action> {
        self.context.identity.map(|tool| Action {
            kind,
            tool,
            arguments: Vec::new(),
            environment: Vec::new(),
            inputs: vec![Digest::of(source), Digest::of_value(how)],
        })
    }

    /// The answer that [`Engine::run_llvm`] has stored for `action`.
    pub(crate) fn recall_llvm(&self, action: Option<&Action>) -> Option<Compiled> {
        let (compiled, bytes) = self.context.recall(action?)?;
        Some(Compiled { bytes, ..compiled })
    }

    /// Stores the answer as that of `action`.
    pub(crate) fn run_llvm(
        &self,
        job: Job,
        ir: Ir,
        how: Retarget,
        part: Option<Part>,
        action: Option<Action>,
    ) -> Result<Compiled, trimaran_worker::Error> {
        let (context, target, profile) = (&self.context, &job.toolchain.target, job.profile);
        let what = match &part {
            Some(Part::Only { .. }) => "unreachable functions of ",
            _ => "",
        };
        let step = || format!("# built-in LLVM: {what}{} for {target}, {profile}", ir.name);
        context.supervisors.announce(step);
        // A link is now certain, and a command of one program has a core to spare for its start.
        if job.purpose == Purpose::Running && target.system().object_format == ObjectFormat::Elf {
            context.linkers.iter().for_each(Linkers::warm_up);
        }
        let compiled = self.workers.compile(ir, how, part, job.timeout)?;
        // Assembly may pull in files, which LLVM does not report.
        if let Some(action) = action.filter(|_| !compiled.has_assembly) {
            context.remember(&action, &Snapshot::default(), &compiled, &compiled.bytes);
        }
        Ok(compiled)
    }

    /// A driver whose LLVM is Trimaran's gets the IR with the target's layout and calling rules in
    /// place. Any other gets it as it was, as does IR that only the driver can read.
    fn hand_to_driver(&self, job: Job, ir: Ir, assembly: bool) -> Result<Artifact, Failure> {
        let driver = &job.toolchain.driver;
        if driver.kind == DriverKind::Gcc {
            let message = "`codegen = \"driver\"` needs zig or clang: gcc does not read LLVM IR";
            return Err(Failure::new(Step::Codegen, FailureKind::Toolchain, message));
        }
        let prepared = match self.ask_llvm(job, ir, Product::TargetIr) {
            Ok((prepared, _)) => Some(prepared),
            Err(trimaran_worker::Error::Refused(Refusal::Invalid(_))) => None,
            Err(error) => return Err(Failure::of_llvm(error)),
        };
        let readable = prepared
            .as_ref()
            .filter(|_| driver.version.contains("version 22."));
        let source = Source::Ir {
            bytes: readable.map_or(ir.bytes, |ir| &ir.bytes),
            is_self_contained: prepared.as_ref().is_some_and(|ir| !ir.has_assembly),
        };
        let own = prepared.as_ref().map_or(&[][..], |ir| &ir.driver_flags);
        let quiet = ["-Wno-override-module", "-Qunused-arguments"].map(String::from);
        compile(
            job,
            source,
            &[own, &job.ingredients.cflags, &quiet].concat(),
            assembly,
        )
    }
}

/// The user's flags for the unit's own language.
fn compiler_flags(job: Job) -> Vec<String> {
    let Ingredients {
        cflags, cxxflags, ..
    } = job.ingredients;
    if has_cxx_code(job.unit) {
        flags_for_cxx(cflags, cxxflags)
    } else {
        cflags.clone()
    }
}

pub(crate) fn has_cxx_code(unit: &Unit) -> bool {
    match unit.code {
        Code::ForDriver => is_cxx(&unit.source),
        Code::Text(_) => is_cxx(unit.name.as_ref()),
        _ => false,
    }
}

/// Files with equal IR share an entry in the cache, whose warnings name the first of them.
pub(crate) fn warnings_for(name: &str, warnings: Vec<String>) -> Vec<String> {
    let rename = |warning: String| match warning.split_once(": warning: ") {
        Some((_, text)) => format!("{name}: warning: {text}"),
        None => warning,
    };
    warnings.into_iter().map(rename).collect()
}

fn compile(
    job: Job,
    source: Source,
    cflags: &[String],
    assembly: bool,
) -> Result<Artifact, Failure> {
    let compiled = job.toolchain.compile(Compilation {
        source,
        cflags,
        profile: job.profile,
        assembly,
        timeout: job.timeout,
    });
    compiled.map_err(|error| Failure::of_tool(Step::Codegen, "the C compiler", error))
}

/// IR has the size of a pointer baked in. On the wrong target it would link and miscompile.
pub(crate) fn check_pointer_width(job: Job) -> Result<(), Failure> {
    let width = job.toolchain.target.architecture.pointer_width;
    let fits = match &job.ingredients.pointer_widths {
        Some(widths) => widths.contains(&width),
        None => width == 64 || job.unit.any_pointer_width || job.unit.ir().is_none(),
    };
    let message = || {
        format!(
            "refused: the code is not known to be right for {width}-bit pointers. If it is, set \
             `pointer-widths = [32, 64]`; if not, `skip` the target"
        )
    };
    let refusal = || Failure::new(Step::Codegen, FailureKind::Failed, message());
    fits.then_some(()).ok_or_else(refusal)
}
