//! How a WASI engine is called, and how it answers.
//!
//! Its arguments are `STACK MODULE NAME ARGS…`. The module gets the engine's streams, environment
//! and working directory, and the engine ends as the module does: with its exit code, or by the
//! signal that a native program would have raised in place of the trap.

use std::sync::Arc;

use trimaran_process::{Command, Ending, Finished, Supervisors};
use trimaran_targets::{Kernel, Target};

use super::{Found, Kind};
use crate::{DEFAULT_STACK, Error, Launch, RunnerOptions, messages};

/// Starts the engine's last line after a trap.
pub const TRAPPED: &str = "trimaran: the module trapped: ";

/// Starts the engine's last line when it could not run the module to its end.
pub const FAILED: &str = "trimaran: the WASI engine failed: ";

/// The exit code that goes with [`FAILED`].
pub const FAILURE_CODE: u8 = 126;

struct Engine(Vec<String>);

pub(super) fn find(target: &Target, options: &RunnerOptions) -> Found {
    match (target.system().kernel, &options.wasi_engine) {
        (Kernel::Wasi, Some(words)) => Ok(Some(Arc::new(Engine(words.clone())))),
        _ => Ok(None),
    }
}

impl Kind for Engine {
    fn words(&self) -> Vec<String> {
        self.0.clone()
    }

    fn command(&self, _: &[u8], launch: Launch) -> Result<Command, Error> {
        let engine = Command::from_words(&self.0).arg(launch.stack.to_string());
        Ok(launch.complete(engine.arg(launch.executable).arg(launch.name)))
    }

    fn prefix(&self) -> Option<Vec<String>> {
        let rest = [DEFAULT_STACK.to_string(), "{exe}".into(), "{exe}".into()];
        Some(super::prefix_around(&[&self.0[..], &rest].concat()))
    }

    fn remedy(&self) -> String {
        "Check `cpu` and `features`, or set `runner` in trimaran.toml".into()
    }

    fn run(&self, with: &Supervisors, command: Command, launch: Launch) -> Result<Finished, Error> {
        // The file at the engine's path may be replaced during a run, but not the running one.
        let program = "/proc/self/exe".into();
        let mut finished = with.run(&Command { program, ..command })?;
        review(&mut finished, launch)?;
        Ok(finished)
    }
}

fn review(finished: &mut Finished, launch: Launch) -> Result<(), Error> {
    let ending = finished.ending;
    let stderr = launch.stderr_of(finished);
    let failure = match ending {
        // A module has no other way to raise a signal.
        Ending::Signalled(_) if messages::take_note(stderr, TRAPPED).is_none() => {
            Some(format!("the WASI engine itself {ending}"))
        }
        Ending::Exited(code) if code == FAILURE_CODE.into() => {
            messages::take_note(stderr, FAILED).map(|note| note.replacen("trimaran: ", "", 1))
        }
        _ => None,
    };
    failure.map_or(Ok(()), |failure| Err(Error::Toolchain(failure)))
}
