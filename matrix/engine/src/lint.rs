//! Finds the IR of some cases, and has the lint read it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use trimaran_config::Error;
use trimaran_files::extension_of;
use trimaran_producers::{Case, Unit};
use trimaran_targets::{Profile, Target};
use trimaran_worker::{Finding, Ir};

use crate::{Engine, Resolver, Setup};

/// The profile that `matrix` builds unless it is told another.
const PROFILE: Profile = Profile::Release;

/// One piece of IR, or the way to get it.
pub struct Module {
    /// What findings call it.
    pub name: String,
    origin: Origin,
    /// The target that it is made for, unless it is for all.
    own_target: Option<Target>,
}

enum Origin {
    File(PathBuf),
    FrontEnd(Box<(Case, Setup, Target)>),
}

impl Module {
    /// Each case's own IR, and then once each file of IR among their sources.
    pub fn of_cases(root: &Path, cases: &[Case], targets: &[Target]) -> Result<Vec<Module>, Error> {
        let mut resolver = Resolver::new(root, None);
        let mut modules = Vec::new();
        let mut users = BTreeMap::<PathBuf, Vec<bool>>::new();
        let mut programs = HashSet::new();
        let is_new = |case: &&Case| case.program.is_none() || programs.insert(case.suite.clone());
        for case in cases.iter().filter(is_new) {
            let varies = case.producer.varies_with_target();
            let first = modules.len();
            for (index, target) in targets.iter().enumerate() {
                let setup = resolver.for_cell(case, target, PROFILE)?;
                if setup.skip.is_some() || !setup.compile_error.is_empty() {
                    continue;
                }
                for source in setup
                    .ingredients
                    .sources
                    .iter()
                    .filter(|s| Module::is_ir(s))
                {
                    users
                        .entry(source.clone())
                        .or_insert(vec![false; targets.len()])[index] = true;
                }
                if varies || modules.len() == first {
                    modules.push(Module {
                        name: case.built_from().display().to_string(),
                        origin: Origin::FrontEnd(Box::new((case.clone(), setup, target.clone()))),
                        own_target: varies.then(|| target.clone()),
                    });
                }
            }
        }
        for (source, is_used) in users {
            if !is_used.contains(&false) {
                modules.push(Module::file(&source, root, None));
                continue;
            }
            for (target, _) in targets.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
                modules.push(Module::file(&source, root, Some(target.clone())));
            }
        }
        Ok(modules)
    }

    /// Whether a file is named as IR is.
    pub fn is_ir(file: &Path) -> bool {
        matches!(extension_of(file).as_str(), "ll" | "bc")
    }

    /// A file of IR at `path` below `from`.
    pub fn file(path: &Path, from: &Path, own_target: Option<Target>) -> Module {
        Module {
            name: path.display().to_string(),
            origin: Origin::File(from.join(path)),
            own_target,
        }
    }

    /// The findings, or nothing if the front end gives C.
    pub fn lint(&self, engine: &Engine) -> Result<Option<Vec<Finding>>, String> {
        let name = &self.name;
        let lint = |ir: Ir| engine.workers.lint(ir).map_err(|error| error.to_string());
        let mut findings = match &self.origin {
            Origin::File(path) => {
                let bytes =
                    &fs::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
                lint(Ir { name, bytes })?
            }
            Origin::FrontEnd(cell) => {
                let (case, setup, target) = &**cell;
                let unit = engine.code(case, setup, target, PROFILE);
                let unit = unit.map_err(|failure| format!("{name}: {}", failure.story()))?;
                let modules: Vec<Ir> = unit.with_pieces().filter_map(Unit::ir).collect();
                if modules.is_empty() {
                    return Ok(None);
                }
                let findings: Result<Vec<_>, _> = modules.into_iter().map(lint).collect();
                let mut findings = findings?.concat();
                if setup.ingredients.ignore_triple {
                    let ignored = ["triple", "datalayout", "cpu-attribute"];
                    findings.retain(|finding| !ignored.contains(&finding.rule.as_str()));
                }
                findings
            }
        };
        if let Some(target) = &self.own_target {
            findings.retain(|finding| finding.breaks_own_target(target));
            for finding in &mut findings {
                finding.breaks = vec![target.to_string()];
            }
        }
        Ok(Some(findings))
    }
}
