//! Finds what in a module is not portable. Each submodule holds one family of rules.
//!
//! A finding makes `trimaran lint` fail, so a rule stays silent unless some target really breaks.

mod aggregates;
mod boundary;
mod conventions;
mod embedded;
mod integers;
mod machine_specific;
mod quad;
mod shape;
mod variadic;

use std::collections::HashSet;

use inkwell::module::Module;
use trimaran_targets::{ARCHITECTURES, Target};
use trimaran_worker::Finding;

use crate::view::Function;

/// The rules whose findings are right for some target, although they list it too.
const FOR_ONE_TARGET: [&str; 2] = [machine_specific::ASSEMBLY.name, embedded::CPU.name];

pub fn findings(module: &Module) -> Vec<Finding> {
    let mut report = Report::default();
    embedded::check(module, &mut report);
    machine_specific::check(module, &mut report);
    conventions::check(module, &mut report);
    quad::check(module, &mut report);
    for crossing in boundary::crossings(module) {
        integers::check(&crossing, &mut report);
        aggregates::check(&crossing, &mut report);
        variadic::check(&crossing, &mut report);
    }
    variadic::check_va_arg(module, &mut report);
    report.findings
}

/// A kind of finding, and what to do about it.
struct Rule {
    name: &'static str,
    mend: &'static str,
}

#[derive(Default)]
struct Report {
    findings: Vec<Finding>,
    seen: HashSet<(Option<String>, String)>,
}

impl Report {
    /// Adds a finding, unless it is there already or breaks no target.
    fn add(
        &mut self,
        rule: &Rule,
        function: Option<Function>,
        problem: String,
        breaks: impl Fn(&Target) -> bool,
    ) {
        let function = function.map(Function::name);
        if !self.seen.insert((function.clone(), problem.clone())) {
            return;
        }
        let breaks = target_names(breaks);
        if !breaks.is_empty() {
            self.findings.push(Finding {
                rule: rule.name.to_owned(),
                function,
                problem,
                breaks,
                mend: rule.mend.to_owned(),
                suits_one_target: FOR_ONE_TARGET.contains(&rule.name),
            });
        }
    }
}

/// Names the chosen targets, by their architecture where all its platforms are chosen.
fn target_names(chosen: impl Fn(&Target) -> bool) -> Vec<String> {
    let mut names = Vec::new();
    for architecture in &ARCHITECTURES {
        let platforms = architecture.platforms.iter();
        let targets = platforms.map(|&platform| Target::new(architecture, platform));
        let targets: Vec<Target> = targets.filter(&chosen).collect();
        if targets.len() == architecture.platforms.len() {
            names.push(architecture.name.to_owned());
        } else {
            names.extend(targets.iter().map(Target::base_name));
        }
    }
    names
}

fn is_one_of(target: &Target, architectures: &[&str]) -> bool {
    architectures.contains(&target.architecture.name)
}
