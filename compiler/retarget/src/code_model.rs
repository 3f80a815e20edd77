//! The module flag `Code Model`, which says how far apart code and data may lie.
//!
//! LLVM's passes read every other module flag by themselves. This one takes effect only if the
//! tool that runs them copies it to the target machine, as `llc` does.

use inkwell::module::Module;
use inkwell::targets::CodeModel;
use trimaran_targets::{ObjectFormat, Target};
use trimaran_worker::Refusal;

use crate::view::Value;

/// One of LLVM's code models.
pub struct Model {
    pub name: &'static str,
    /// There is none for a model that `inkwell` cannot name.
    llvm: Option<CodeModel>,
}

/// In the order of the flag's values.
const MODELS: [Model; 5] = [
    Model {
        name: "tiny",
        llvm: None,
    },
    Model {
        name: "small",
        llvm: Some(CodeModel::Small),
    },
    Model {
        name: "kernel",
        llvm: Some(CodeModel::Kernel),
    },
    Model {
        name: "medium",
        llvm: Some(CodeModel::Medium),
    },
    Model {
        name: "large",
        llvm: Some(CodeModel::Large),
    },
];

const UNKNOWN: Model = Model {
    name: "unknown",
    llvm: None,
};

impl Model {
    /// The model that `module` asks for, if it does.
    pub fn of(module: &Module) -> Option<&'static Model> {
        let flag = Value::of(&module.get_flag("Code Model")?);
        let number = flag.wrapped_constant().and_then(Value::constant_integer);
        Some(
            number
                .and_then(|n| MODELS.get(n as usize))
                .unwrap_or(&UNKNOWN),
        )
    }

    /// The model for LLVM, if the target's back end has it.
    pub fn on(&self, target: &Target) -> Option<CodeModel> {
        let name = target.architecture.name;
        self.llvm.filter(|model| match model {
            CodeModel::Kernel => ["x86_64", "i686"].contains(&name),
            CodeModel::Medium => name != "aarch64",
            _ => true,
        })
    }

    /// clang takes the model from its command line alone.
    pub fn driver_flags(&self, target: &Target) -> Vec<String> {
        let mut flags = vec![format!("-mcmodel={}", self.name)];
        if self
            .llvm
            .is_some_and(|model| needs_fixed_addresses(model, target))
        {
            flags.push("-fno-pic".into());
        }
        flags
    }

    pub fn refusal(&self, name: &str, target: &Target) -> Refusal {
        Refusal::OtherTarget(format!(
            "{name} asks for the {} code model, which {target} is not built with\n\
             Leave `Code Model` out of `!llvm.module.flags`, or make it small (1) or large (4).",
            self.name
        ))
    }
}

/// Whether the back end would pass over the model in position-independent code.
pub fn needs_fixed_addresses(model: CodeModel, target: &Target) -> bool {
    let is_elf = target.system().object_format == ObjectFormat::Elf;
    match model {
        CodeModel::Kernel => true,
        CodeModel::Large => is_elf && ["aarch64", "riscv64"].contains(&target.architecture.name),
        _ => false,
    }
}
