//! Runs somebody else's compiler. Its inputs are unknown, so it runs every time, and all that
//! follows is keyed on its output.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use trimaran_config::{Emits, FrontEndCommand, Values};
use trimaran_process::Command;

use crate::{Code, Failure, FailureKind, Producer, Request, Step, Unit};

/// The most that a front end may print.
const OUTPUT_LIMIT: usize = 1 << 30;

/// `command` makes the words of the command from the path of its output file, which it has only
/// if `to_file` is set. Otherwise the output is its stdout.
fn run_front_end(
    request: Request,
    emits: Emits,
    to_file: bool,
    command: impl FnOnce(Option<&Path>) -> Vec<String>,
) -> Result<Unit, Failure> {
    let scratch = to_file.then(|| request.context.scratch()).transpose();
    let scratch = scratch.map_err(|error| Failure::of_scratch(Step::FrontEnd, error))?;
    let file = format!("out.{}", emits.extension());
    let file = scratch.as_ref().map(|folder| folder.join(file));
    let command = Command {
        output_limit: OUTPUT_LIMIT,
        ..Command::from_words(&command(file.as_deref())).timeout(request.timeout)
    };
    let finished = request.context.run_tool(command).map_err(|error| {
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

impl Producer for FrontEndCommand {
    fn produce(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        let root = &request.context.root;
        let unit = run_front_end(request, self.emits, self.uses("out"), |out| {
            let values = Values {
                root,
                file: request.source,
                target: &request.target.to_string(),
                out,
            };
            self.expand(values)
        });
        unit.map(Arc::new)
    }

    fn varies_with_target(&self) -> bool {
        self.uses("target")
    }
}
