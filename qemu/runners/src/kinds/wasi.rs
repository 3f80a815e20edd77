//! How a WASI engine is called, and how it answers.
//!
//! Its arguments are `STACK MODULE NAME ARGS…`. The module gets the engine's streams, environment
//! and working directory, and the engine ends as the module does: with its exit code, or by the
//! signal that a native program would have raised in place of the trap.

use trimaran_process::{Command, Ending, Finished};

use crate::{Error, Launch, faults};

/// Starts the engine's last line after a trap.
pub const TRAPPED: &str = "trimaran: the module trapped: ";

/// Starts the engine's last line when it could not run the module to its end.
pub const FAILED: &str = "trimaran: the WASI engine failed: ";

/// The exit code that goes with [`FAILED`].
pub const FAILURE_CODE: u8 = 126;

pub(crate) fn command(engine: &[String], launch: Launch) -> Command {
    Command::from_words(engine)
        .arg(launch.stack.to_string())
        .arg(launch.executable)
        .arg(launch.name)
}

pub(crate) fn review(finished: &mut Finished, launch: Launch) -> Result<(), Error> {
    let ending = finished.ending;
    let stderr = launch.stderr_of(finished);
    let failure = match ending {
        // A module has no other way to raise a signal.
        Ending::Signalled(_) if faults::take_note(stderr, TRAPPED).is_none() => {
            Some(format!("the WASI engine itself {ending}"))
        }
        Ending::Exited(code) if code == FAILURE_CODE.into() => {
            faults::take_note(stderr, FAILED).map(|note| note.replacen("trimaran: ", "", 1))
        }
        _ => None,
    };
    failure.map_or(Ok(()), |failure| Err(Error::Toolchain(failure)))
}
