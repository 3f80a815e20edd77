//! Caches the output of a front end that declares its `inputs`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trimaran_cache::{Action, Digest, Snapshot};
use trimaran_config::FrontEndCommand;
use trimaran_context::BuildContext;
use trimaran_process::Environment;
use walkdir::WalkDir;

use super::{Invocation, invocation};
use crate::{Code, Failure, FailureKind, Request, Step, Unit, find_files, matches_nothing};

/// The variables that shells, terminals and CI systems set anew for each command, window or job.
/// A name that ends in `_` stands for all that start with it.
const VOLATILE: &str = "ACTIONS_ CI_ COLUMNS GITHUB_ GITLAB_ INVOCATION_ID JOURNAL_STREAM LINES \
                        OLDPWD PWD RUNNER_ SHLVL SSH_ TERM_SESSION_ID TMUX TMUX_ WINDOWID XDG_SESSION_";

/// What the cache holds of a [`Unit`].
#[derive(Serialize, Deserialize)]
struct Output {
    /// The name and code of the unit, and then of its pieces.
    pieces: Vec<(String, Code)>,
    headers: Vec<(String, String)>,
    remarks: String,
}

/// The stored output, or else what `run` gives. Only a success is stored.
pub fn recall_or(
    front_end: &FrontEndCommand,
    request: Request,
    run: impl FnOnce() -> Result<Unit, Failure>,
) -> Result<Unit, Failure> {
    let Some(before) = action(front_end, request)? else {
        return run();
    };
    let stored = request.context.recall::<Output>(&before);
    if let Some(unit) = stored.and_then(|(output, _)| output.into_unit(request.source)) {
        return Ok(unit);
    }
    let unit = run()?;
    // If an input changed while the front end ran, it is unknown which version was read.
    let after = action(front_end, request).ok().flatten();
    if after.is_some_and(|after| after.key() == before.key()) {
        let (context, output) = (request.context, Output::of(&unit));
        context.remember(&before, &Snapshot::default(), &output, &[]);
    }
    Ok(unit)
}

/// There is none without a cache, or if some input cannot be known.
fn action(front_end: &FrontEndCommand, request: Request) -> Result<Option<Action>, Failure> {
    let context = request.context;
    let mut files = declared_inputs(front_end, request)?;
    if context.identity.is_none() || request.args.iter().any(FrontEndCommand::is_toolchain_word) {
        return Ok(None);
    }
    let placeholders = ["{out}", "{outdir}"].map(Path::new);
    let Invocation { command, globs } = invocation(front_end, request, placeholders)?;
    files.push(request.source.to_owned());
    files.extend(front_end.files(&context.root));
    files.extend(command.stdin.iter().map(PathBuf::from));

    let mut variables = match &command.environment {
        Environment::Inherited => env::vars_os().collect(),
        Environment::Only(variables) => variables.clone(),
    };
    let is_own = |name: &OsString| front_end.env.iter().any(|(own, _)| name == own.as_str());
    variables.retain(|(name, _)| is_own(name) || !is_volatile(&name.to_string_lossy()));
    variables.sort_by(|a, b| a.0.cmp(&b.0));
    let folder = command.dir.as_ref().map(Path::new);
    let how = Digest::of_value((
        (context.identity, variables, &command.args, globs),
        folder.map(|folder| from_root(context, folder)),
        command
            .stdin
            .as_ref()
            .map(|it| from_root(context, it.as_ref())),
        format!("{:?} {:?}", front_end.emits, front_end.pattern),
        front_end.varies_with_target().then_some(request.target),
    ));
    let tool = context
        .files
        .digest(command.program.as_ref())
        .ok()
        .flatten();
    Ok(tool
        .zip(contents(context, &files))
        .map(|(tool, contents)| Action {
            kind: "front end",
            tool,
            arguments: vec![
                from_root(context, command.program.as_ref())
                    .display()
                    .to_string(),
            ],
            environment: Vec::new(),
            inputs: vec![how, contents],
        }))
}

/// What the globs of `inputs` match, from the root.
fn declared_inputs(front_end: &FrontEndCommand, request: Request) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for template in &front_end.inputs {
        let glob = request.with_values(&[], |values| template.expand_glob(values))?;
        let found = match find_files(&request.context.root, &glob, &template.place) {
            Ok(found) if found.is_empty() => Err(matches_nothing(template)),
            found => found,
        };
        files.extend(found.map_err(|error| {
            let message = format!("in `frontend.inputs`, {}", error.kind);
            Failure::new(Step::FrontEnd, FailureKind::Toolchain, message)
                .with_log(error.to_string())
        })?);
    }
    // A folder is read whole, and the matches of each glob are sorted.
    files.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(files)
}

/// The digest of the names and contents of these files, and of all in these folders.
fn contents(context: &BuildContext, paths: &[PathBuf]) -> Option<Digest> {
    let mut all = Vec::new();
    for path in paths {
        let walk = WalkDir::new(context.root.join(path)).follow_links(true);
        let entries = walk.sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != ".trimaran") {
            let entry = entry.ok()?;
            let digest = if entry.file_type().is_dir() {
                None
            } else {
                Some(context.files.digest(entry.path()).ok()??)
            };
            all.push((from_root(context, entry.path()).to_owned(), digest));
        }
    }
    Some(Digest::of_value(all))
}

fn from_root<'p>(context: &BuildContext, path: &'p Path) -> &'p Path {
    path.strip_prefix(&context.root).unwrap_or(path)
}

fn is_volatile(variable: &str) -> bool {
    let fits = |name: &str| name == variable || name.ends_with('_') && variable.starts_with(name);
    variable == "_" || VOLATILE.split(' ').any(fits)
}

impl Output {
    fn of(unit: &Unit) -> Output {
        let pieces = unit.with_pieces();
        Output {
            pieces: pieces
                .map(|it| (it.name.clone(), it.code.clone()))
                .collect(),
            headers: unit.headers.to_vec(),
            remarks: unit.remarks.clone(),
        }
    }

    fn into_unit(self, source: &Path) -> Option<Unit> {
        let headers: Arc<[_]> = self.headers.into();
        let mut units = self.pieces.into_iter().map(|(name, code)| Unit {
            name,
            headers: headers.clone(),
            ..Unit::generated(source, "", code)
        });
        let first = units.next()?;
        Some(Unit {
            pieces: units.collect(),
            remarks: self.remarks,
            cached: true,
            ..first
        })
    }
}
