//! Runs somebody else's compiler. Its inputs are unknown, so it runs every time, and all that
//! follows is keyed on its output.

use std::fs;
use std::path::Path;

use trimaran_process::Command;

use crate::{Code, Failure, FailureKind, Request, Step, Unit};

/// The most that a front end may print.
const OUTPUT_LIMIT: usize = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emits {
    Ir,
    Bitcode,
    C,
}

impl Emits {
    pub const ALL: [Emits; 3] = [Emits::Ir, Emits::Bitcode, Emits::C];

    pub fn extension(self) -> &'static str {
        match self {
            Emits::Ir => "ll",
            Emits::Bitcode => "bc",
            Emits::C => "c",
        }
    }
}

/// `command` makes the words of the command from the path of its output file, which it has only
/// if `to_file` is set. Otherwise the output is its stdout.
pub fn run_front_end(
    request: Request,
    emits: Emits,
    to_file: bool,
    command: impl FnOnce(Option<&Path>) -> Vec<String>,
) -> Result<Unit, Failure> {
    let scratch = to_file.then(|| request.workshop.scratch()).transpose();
    let scratch = scratch.map_err(|error| Failure::of_scratch(Step::FrontEnd, error))?;
    let file = format!("out.{}", emits.extension());
    let file = scratch.as_ref().map(|folder| folder.join(file));
    let command = Command {
        output_limit: OUTPUT_LIMIT,
        ..Command::from_words(&command(file.as_deref())).timeout(request.timeout)
    };
    let finished = request.workshop.run_tool(command).map_err(|error| {
        let error = scratch.iter().fold(error, |e, folder| folder.hide_in(e));
        Failure::of_tool(Step::FrontEnd, "the front end", error)
    })?;

    let written = file.map(|file| fs::read(file).unwrap_or_default());
    let output = written.as_ref().unwrap_or(&finished.stdout);
    if output.trim_ascii().is_empty() {
        let place = if to_file { "{out}" } else { "stdout" };
        let message = format!("the front end exited with 0, but wrote nothing to {place}");
        let failure = Failure::new(Step::FrontEnd, FailureKind::Failed, message);
        return Err(failure.with_log(finished.said()));
    }
    let remarks = match to_file {
        true => finished.said(),
        false => String::from_utf8_lossy(&finished.stderr).into_owned(),
    };
    let output = written.unwrap_or(finished.stdout);
    let code = match emits {
        Emits::Ir | Emits::Bitcode => Code::Ir(output),
        Emits::C => Code::C(output),
    };
    Ok(Unit {
        remarks,
        ..Unit::generated(request.source, emits.extension(), code)
    })
}
