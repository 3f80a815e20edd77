//! A target that is written into the module: its triple, layout, CPU or ABI.

use std::collections::BTreeMap;

use inkwell::module::Module;

use super::{Report, Rule, is_one_of};
use crate::code_model::Model;
use crate::foreign;
use crate::view::{self, Function};

const TRIPLE: Rule = Rule {
    name: "triple",
    mend: "emit no `target triple`; Trimaran sets each target's",
};

const DATALAYOUT: Rule = Rule {
    name: "datalayout",
    mend: "emit no `target datalayout`, and run no LLVM pass; Trimaran sets each target's layout \
           before it optimises",
};

pub const CPU: Rule = Rule {
    name: "cpu-attribute",
    mend: "emit no such attribute; choose a CPU with `cpu` and `features` under `[target.NAME]`",
};

const ABI: Rule = Rule {
    name: "abi-flag",
    mend: "leave this flag out of `!llvm.module.flags`; Trimaran sets each target's ABI",
};

const CODE_MODEL: Rule = Rule {
    name: "code-model",
    mend: "leave this flag out of `!llvm.module.flags`, or make it small (1) or large (4)",
};

pub fn check(module: &Module, report: &mut Report) {
    let triple = foreign::own_triple(module);
    let problem = format!("the module names its own triple, `{triple}`");
    report.add(&TRIPLE, None, problem, |target| {
        !foreign::triple_fits(module, target)
    });

    let problem = "the module has its own datalayout".to_owned();
    report.add(&DATALAYOUT, None, problem, |target| {
        foreign::layout_conflict(module, target).is_some()
    });

    check_cpu(module, report);
    check_abi(module, report);
    if let Some(model) = Model::of(module) {
        let problem = format!(
            "the module flag `Code Model` asks for the {} one",
            model.name
        );
        report.add(&CODE_MODEL, None, problem, |target| {
            model.on(target).is_none()
        });
    }
}

/// A front end puts the same attributes on every function, so each choice is reported once.
fn check_cpu(module: &Module, report: &mut Report) {
    let mut choices = BTreeMap::<_, Vec<Function>>::new();
    for function in view::functions(module).filter(|f| !f.value().is_declaration()) {
        let attribute = |key| function.signature().text_attribute(key);
        // Every back end has a CPU of this name.
        let cpu = attribute("target-cpu").filter(|cpu| cpu != "generic");
        let choice = (cpu, attribute("target-features").is_some());
        choices.entry(choice).or_default().push(function);
    }
    for ((cpu, has_features), functions) in choices {
        let attribute = match &cpu {
            Some(cpu) => format!("`\"target-cpu\"=\"{cpu}\"`"),
            None if has_features => "`\"target-features\"`".to_owned(),
            None => continue,
        };
        let features = if cpu.is_some() && has_features {
            " with `\"target-features\"`"
        } else {
            ""
        };
        let others = match functions.len() - 1 {
            0 => String::new(),
            others => format!(", here and in {others} more"),
        };
        let problem = format!("{attribute}{features} replaces the target's own choice{others}");
        // Any other CPU is unknown to the back end, or may be more than the machine has.
        report.add(&CPU, Some(functions[0]), problem, |target| {
            cpu.as_deref() != Some(target.architecture.cpu)
        });
    }
}

fn check_abi(module: &Module, report: &mut Report) {
    let Some(flag) = module.get_flag("target-abi") else {
        return;
    };
    let abi = String::from_utf8_lossy(flag.get_string_value().unwrap_or_default());
    let problem = format!("the module flag `target-abi` asks for `{abi}`");
    // The other back ends do not read this flag.
    report.add(&ABI, None, problem, |target| {
        is_one_of(target, &["riscv64", "riscv32", "loongarch64"]) && abi != target.architecture.abi
    });
}
