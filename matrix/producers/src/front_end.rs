//! Runs somebody else's compiler. Unless it declares its inputs, it runs every time. All that
//! follows is keyed on its output.

mod stored;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use trimaran_config::{Emits, FrontEndCommand, Template, Values};
use trimaran_process::{Command, Environment, Finished};

use crate::outputs::Outputs;
use crate::{Failure, FailureKind, Producer, Request, Step, Unit};

/// The most that a front end may print.
const OUTPUT_LIMIT: usize = 1 << 30;

/// The length that the last two steps of `{outdir}` have together.
const OUTDIR_LENGTH: usize = 16;

/// Held by a front end that writes every case to the same place, until its files have been read.
static SHARED_PLACE: Mutex<()> = Mutex::new(());

/// A front end's command for one cell, and the globs of its `outputs`.
struct Invocation {
    command: Command,
    globs: Vec<String>,
}

impl Producer for FrontEndCommand {
    fn produce(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        let unit = if self.inputs.is_empty() {
            compile(self, request)
        } else {
            stored::recall_or(self, request, || compile(self, request))
        };
        unit.map(Arc::new)
    }

    fn varies_with_target(&self) -> bool {
        FrontEndCommand::varies_with_target(self)
    }

    fn varies_with_profile(&self) -> bool {
        self.uses("profile")
    }
}

fn compile(front_end: &FrontEndCommand, request: Request) -> Result<Unit, Failure> {
    let no_scratch = |error| Failure::of_scratch(Step::FrontEnd, error);
    let needs_folder = front_end.writes_files() || front_end.uses("outdir");
    let scratch = needs_folder.then(|| request.context.scratch()).transpose();
    let scratch = scratch.map_err(no_scratch)?;
    let outdir = scratch.as_deref().map(make_outdir).transpose();
    let outdir = &outdir.map_err(no_scratch)?.unwrap_or_default();
    let out = match front_end.emits {
        Emits::Code(extension) => outdir.join(format!("out.{extension}")),
        Emits::Executable => outdir.join(format!("out{}", request.target.executable_suffix())),
    };
    let Invocation { command, globs } = invocation(front_end, request, [&out, outdir])?;
    let command = command.timeout(request.timeout);
    let folder = PathBuf::from(command.dir.clone().unwrap_or_default());

    let _turn = shares_a_place(front_end).then(|| SHARED_PLACE.lock());
    let outputs = Outputs {
        request,
        emits: front_end.emits,
        outdir,
    };
    let globs = || {
        front_end
            .outputs
            .iter()
            .zip(globs.iter().map(String::as_str))
    };
    let earlier = outputs.earlier_files(globs(), &folder);
    let finished = run(request, command, outdir)?;
    let to_file = front_end.writes_files();
    let remarks = if to_file {
        finished.said()
    } else if let Some(pattern) = &front_end.pattern {
        let remarks = pattern.replace_all(&finished.stderr, b"");
        String::from_utf8_lossy(&remarks).into_owned()
    } else {
        String::from_utf8_lossy(&finished.stderr).into_owned()
    };
    let unit = if !front_end.outputs.is_empty() {
        outputs.of_globs(globs(), &folder, &earlier)
    } else if to_file {
        outputs.single(fs::read(&out).unwrap_or_default(), "{out}")
    } else if let Some(pattern) = &front_end.pattern {
        outputs.of_matches(pattern, [&finished.stdout, &finished.stderr])
    } else {
        outputs.single(finished.stdout, "stdout")
    };
    let remarks = hide(&remarks, outdir);
    let failed = |message| Failure::new(Step::FrontEnd, FailureKind::Failed, message);
    match unit {
        Ok(unit) => Ok(Unit { remarks, ..unit }),
        Err(message) => Err(failed(message).with_log(remarks)),
    }
}

fn invocation(
    front_end: &FrontEndCommand,
    request: Request,
    [out, outdir]: [&Path; 2],
) -> Result<Invocation, Failure> {
    request.with_values(&[("out", out), ("outdir", outdir)], |values| {
        let globs = front_end.outputs.iter().map(|glob| match front_end.cwd {
            Some(_) => glob.expand_absolute_glob(values),
            None => glob.expand_glob(values),
        });
        Invocation {
            command: command_of(front_end, request.args, values),
            globs: globs.collect(),
        }
    })
}

fn command_of(front_end: &FrontEndCommand, args: &[Template], values: Values) -> Command {
    let mut words = front_end.expand(values);
    let at = front_end.words_before_args;
    words.splice(at..at, args.iter().map(|word| front_end.fill(word, values)));
    let path = |template: &Template| values.root.join(template.expand(values));
    let command = Command {
        output_limit: OUTPUT_LIMIT,
        stdin: front_end.stdin.as_ref().map(|file| path(file).into()),
        ..Command::from_words(&words)
    };
    let command = command.dir(&front_end.cwd.as_ref().map_or(values.root.to_owned(), path));
    if front_end.env.is_empty() {
        return command;
    }
    let variables = front_end.env.iter();
    let variables = variables.map(|(name, value)| (name.clone(), front_end.fill(value, values)));
    let environment = Environment::Only(std::env::vars_os().collect());
    Command {
        environment,
        ..command
    }
    .variables(variables)
}

/// Whether the files of two runs of it could have the same path.
fn shares_a_place(front_end: &FrontEndCommand) -> bool {
    let is_own = |place: &Template| place.uses("outdir") || place.uses("out");
    let is_anchored =
        |glob: &Template| glob.text.starts_with(['/', '{']) && !glob.text.starts_with("{stem}");
    let starts_in_own_folder = front_end.cwd.as_ref().is_some_and(is_own);
    let mut outputs = front_end.outputs.iter();
    !outputs.all(|glob| is_own(glob) || starts_in_own_folder && !is_anchored(glob))
}

/// Generated code may name the folder that it was written to, as Nim's does in a comment. The
/// folder's path always has the same length, so that it can be replaced without changing any size.
fn make_outdir(scratch: &Path) -> std::io::Result<PathBuf> {
    let width = OUTDIR_LENGTH.saturating_sub(scratch.file_name().unwrap_or_default().len());
    let outdir = scratch.join(format!("{:_<width$}", "out"));
    fs::create_dir(&outdir)?;
    Ok(outdir)
}

fn run(request: Request, command: Command, outdir: &Path) -> Result<Finished, Failure> {
    let finished = request.context.supervisors.run(&command);
    let finished = finished
        .map_err(Into::into)
        .and_then(trimaran_context::Error::unless_succeeded);
    finished.map_err(|error| {
        let mut failure = Failure::of_tool(Step::FrontEnd, "the front end", error);
        failure.log = hide(&failure.log, outdir);
        failure
    })
}

/// Takes the folder's name, which differs from run to run, out of a message.
fn hide(message: &str, outdir: &Path) -> String {
    if outdir.as_os_str().is_empty() {
        return message.to_owned();
    }
    message.replace(&format!("{}/", outdir.display()), "")
}
