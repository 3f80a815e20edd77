//! `trimaran lint`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use trimaran_engine::Module;
use trimaran_files::extension_of;
use trimaran_producers::Case;
use trimaran_targets::Profile;

use super::matrix::{Search, find_cases};
use crate::output;
use crate::problem::{FAILED, INTERRUPTED, OK, Outcome, Problem, UNTRUSTED};
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct Args {
    /// Files of LLVM IR, cases, and folders that hold cases [default: every case]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A target for front ends that take `{target}`; may be repeated [default: those of `matrix`]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&BuildArgs::default())?;
    let modules = modules(&session, args)?;
    let linted: Vec<_> = modules
        .par_iter()
        .map(|m| m.lint(&session.engine))
        .collect();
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
    let choices = session.engine.wanted_targets(&args.targets)?;
    let columns = &Vec::from_iter(
        choices
            .iter()
            .map(|choice| (choice.clone(), Profile::Release)),
    );
    let (mut modules, mut cases) = (Vec::new(), Vec::new());
    for file in files {
        match case_at(session, &file)? {
            Some(case) => cases.push(case),
            None => modules.push(Module::file(&file, &session.here, None)),
        }
    }
    if args.paths.is_empty() || !folders.is_empty() {
        cases.extend(find_cases(
            session,
            Search {
                paths: &folders,
                columns,
                ..Search::default()
            },
        )?);
    }
    if !cases.is_empty() {
        // The driver decides what a bare architecture means, but the lint also works without one.
        let targets = choices
            .iter()
            .map(|choice| match session.engine.toolbox.find(choice) {
                Ok(tools) => tools.target().clone(),
                Err(_) => choice.candidates().remove(0),
            });
        modules.extend(Module::of_cases(
            &session.engine.config.root,
            &cases,
            &Vec::from_iter(targets),
        )?);
    }
    Ok(modules)
}

/// The case whose front end turns `file` into IR. There is none if the file is IR already.
fn case_at(session: &Session, file: &Path) -> Result<Option<Case>, Problem> {
    let mut suites = session.engine.config.suites.iter();
    let has_front_end = suites.any(|suite| suite.front_end.is_some());
    let is_built_in = matches!(extension_of(file).as_str(), "tri" | "c");
    if !is_built_in && (!has_front_end || !file.is_file()) {
        return Ok(None);
    }
    match session.finder(&[]).program(&session.locate(file)?) {
        Ok(case) if is_built_in || case.front_end.is_some() => Ok(Some(case)),
        Err(error) if !Module::is_ir(file) => Err(error.into()),
        _ => Ok(None),
    }
}
