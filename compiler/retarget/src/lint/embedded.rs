//! A target that is written into the module: its triple, layout, CPU or ABI.

use inkwell::module::Module;
use trimaran_targets::Target;

use super::{Report, Rule, is_one_of};
use crate::foreign;
use crate::view;

const TRIPLE: Rule = Rule {
    name: "triple",
    mend: "emit no `target triple`; Trimaran sets each target's",
};

const DATALAYOUT: Rule = Rule {
    name: "datalayout",
    mend: "emit no `target datalayout`, and run no LLVM pass; Trimaran sets each target's layout \
           before it optimises",
};

const CPU: Rule = Rule {
    name: "cpu-attribute",
    mend: "emit no such attribute; choose a CPU with `cpu` and `features` under `[target.NAME]`",
};

const ABI: Rule = Rule {
    name: "abi-flag",
    mend: "leave this flag out of `!llvm.module.flags`; Trimaran sets each target's ABI",
};

/// Module flags that choose an ABI, with the architectures that obey them.
const ABI_FLAGS: [(&str, &[&str]); 3] = [
    ("target-abi", &["riscv64"]),
    ("riscv-isa", &["riscv64"]),
    ("override-stack-alignment", &["x86_64", "i686"]),
];

type Attributes = Vec<(&'static str, String)>;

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

    for (flag, obeyed_by) in ABI_FLAGS {
        if module.get_flag(flag).is_some() {
            let problem = format!("the module flag `{flag}` overrides the target's ABI");
            report.add(&ABI, None, problem, |target| is_one_of(target, obeyed_by));
        }
    }
}

/// A front end puts the same attributes on every function, so each set is reported once.
fn check_cpu(module: &Module, report: &mut Report) {
    let mut sets: Vec<(Attributes, Vec<view::Function>)> = Vec::new();
    for function in view::functions(module).filter(|f| !f.value().is_declaration()) {
        let set: Attributes = ["target-cpu", "target-features", "tune-cpu"]
            .into_iter()
            .filter_map(|key| Some((key, function.signature().text_attribute(key)?)))
            .filter(|(key, value)| *key == "target-features" || value != "generic")
            .collect();
        match sets.iter_mut().find(|(known, _)| *known == set) {
            Some((_, functions)) => functions.push(function),
            None if set.is_empty() => {}
            None => sets.push((set, vec![function])),
        }
    }
    for (set, functions) in sets {
        let shown = set.iter().map(|(key, value)| match *key {
            // A list of features can fill a screen.
            "target-features" => format!("`\"{key}\"`"),
            _ => format!("`\"{key}\"=\"{value}\"`"),
        });
        let others = match functions.len() - 1 {
            0 => String::new(),
            others => format!(", here and in {others} more"),
        };
        let shown = shown.collect::<Vec<_>>().join(", ");
        let problem = format!("the target's CPU is overridden by {shown}{others}");
        let cpu = set.iter().find(|(key, _)| *key == "target-cpu");
        let cpu = cpu.map(|(_, cpu)| cpu.as_str());
        report.add(&CPU, Some(functions[0]), problem, |target| {
            !is_baseline(cpu, target)
        });
    }
}

/// Any other CPU is unknown to the target's back end, or may be more than its machine has.
fn is_baseline(cpu: Option<&str>, target: &Target) -> bool {
    cpu == Some(target.architecture.cpu)
}
