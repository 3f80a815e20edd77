//! `trimaran lint`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use trimaran_engine::{Resolver, Setup};
use trimaran_files::extension_of;
use trimaran_producers::{Case, Request};
use trimaran_targets::{Profile, Target};
use trimaran_worker::{Finding, Ir};

use super::matrix::find_cases;
use crate::output;
use crate::problem::{FAILED, INTERRUPTED, OK, Outcome, Problem, UNTRUSTED};
use crate::session::{BuildArgs, Session};

/// The profile that `matrix` builds unless it is told another.
const PROFILE: Profile = Profile::Release;

#[derive(clap::Args)]
pub struct Args {
    /// Files of LLVM IR, cases, and folders that hold cases [default: every case]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A target for front ends that take `{target}`; may be repeated [default: those of `matrix`]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
}

/// One piece of IR, or the way to get it.
struct Module {
    name: String,
    origin: Origin,
    /// The target that it is made for, unless it is for all.
    own_target: Option<Target>,
}

enum Origin {
    File(PathBuf),
    FrontEnd(Box<(Case, Setup, Target)>),
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&BuildArgs::default())?;
    let modules = modules(&session, args)?;
    let linted: Vec<_> = modules.par_iter().map(|m| m.lint(&session)).collect();
    if trimaran_process::interrupted() {
        return Ok(INTERRUPTED);
    }
    if linted.iter().all(|result| matches!(result, Ok(None))) {
        return Err(Problem::new(
            "there is no LLVM IR to lint: the cases are C, skipped or meant not to compile",
        ));
    }
    let mut code = OK;
    for (module, result) in modules.iter().zip(linted) {
        match result {
            Ok(findings) => {
                for finding in findings.iter().flatten() {
                    output::say(format!("{}: {finding}", module.name));
                    code = code.max(FAILED);
                }
            }
            Err(message) => {
                output::error(message.trim_end());
                code = UNTRUSTED;
            }
        }
    }
    Ok(code)
}

fn modules(session: &Session, args: &Args) -> Result<Vec<Module>, Problem> {
    let (folders, files): (Vec<_>, Vec<_>) = args.paths.iter().cloned().partition(|p| p.is_dir());
    let (mut modules, mut cases) = (Vec::new(), Vec::new());
    for file in files {
        match case_at(session, &file)? {
            Some(case) => cases.push(case),
            None => modules.push(Module::file(&file, &session.here, None)),
        }
    }
    if args.paths.is_empty() || !folders.is_empty() {
        cases.extend(find_cases(session, &folders)?);
    }
    let choices = session.wanted_targets(&args.targets)?;
    if !cases.is_empty() {
        // The driver decides what a bare architecture means, but the lint also works without one.
        let targets = choices
            .iter()
            .map(|choice| match session.toolbox.find(choice) {
                Ok(tools) => tools.target().clone(),
                Err(_) => choice.candidates().remove(0),
            });
        modules.extend(of_cases(
            &session.config.root,
            &cases,
            &Vec::from_iter(targets),
        )?);
    }
    Ok(modules)
}

/// The case whose front end turns `file` into IR. There is none if the file is IR already.
fn case_at(session: &Session, file: &Path) -> Result<Option<Case>, Problem> {
    let mut suites = session.config.suites.iter();
    let has_front_end = suites.any(|suite| suite.front_end.is_some());
    let is_built_in = matches!(extension_of(file).as_str(), "tri" | "c");
    if !is_built_in && (!has_front_end || !file.is_file()) {
        return Ok(None);
    }
    match session.finder().program(&session.locate(file)?) {
        Ok(case) if is_built_in || case.outside_front_end.is_some() => Ok(Some(case)),
        Err(error) if !is_ir(file) => Err(error.into()),
        _ => Ok(None),
    }
}

/// Each case's own IR, and then once each file of IR among their sources.
fn of_cases(root: &Path, cases: &[Case], targets: &[Target]) -> Result<Vec<Module>, Problem> {
    let mut resolver = Resolver::new(root, None);
    let mut modules = Vec::new();
    let mut users = BTreeMap::<PathBuf, Vec<bool>>::new();
    for case in cases {
        let varies = case.front_end.varies_with_target();
        let first = modules.len();
        for (index, target) in targets.iter().enumerate() {
            let setup = resolver.for_cell(case, target, PROFILE)?;
            if setup.skip.is_some() || !setup.compile_error.is_empty() {
                continue;
            }
            for source in setup.ingredients.sources.iter().filter(|s| is_ir(s)) {
                users
                    .entry(source.clone())
                    .or_insert(vec![false; targets.len()])[index] = true;
            }
            if varies || modules.len() == first {
                modules.push(Module {
                    name: case.name.clone(),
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

fn is_ir(file: &Path) -> bool {
    matches!(extension_of(file).as_str(), "ll" | "bc")
}

impl Module {
    fn file(path: &Path, from: &Path, own_target: Option<Target>) -> Module {
        Module {
            name: path.display().to_string(),
            origin: Origin::File(from.join(path)),
            own_target,
        }
    }

    /// The findings, or nothing if the front end gives C.
    fn lint(&self, session: &Session) -> Result<Option<Vec<Finding>>, String> {
        let name = &self.name;
        let lint = |ir: Ir| {
            session
                .builder
                .workers
                .lint(ir)
                .map_err(|error| error.to_string())
        };
        let mut findings = match &self.origin {
            Origin::File(path) => {
                let bytes =
                    &fs::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
                lint(Ir { name, bytes })?
            }
            Origin::FrontEnd(cell) => {
                let (case, setup, target) = &**cell;
                let unit = case.front_end.translate(Request {
                    context: &session.builder.context,
                    source: &case.source,
                    target,
                    profile: PROFILE,
                    timeout: setup.tool_timeout(),
                });
                let unit = unit.map_err(|failure| format!("{name}: {failure}\n{}", failure.log))?;
                let Some(ir) = unit.ir() else { return Ok(None) };
                lint(ir)?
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
