//! How a step of a build fails.

use trimaran_process::{Ending, Finished};

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    /// The tools or the machine failed, so nothing is known about the input.
    #[error("{0}")]
    Toolchain(String),
    /// A tool ran and did not succeed on its input.
    #[error("it {ending}\n{log}")]
    Failed { ending: Ending, log: String },
}

impl Error {
    pub(crate) fn unless_succeeded(finished: Finished) -> Result<Finished, Error> {
        if finished.succeeded() {
            return Ok(finished);
        }
        let (ending, log) = (finished.ending, finished.said());
        if log.contains("No space left on device") || log.contains("NoSpaceLeft") {
            return Err(Error::Toolchain(format!("the disk is full: {log}")));
        }
        Err(Error::Failed { ending, log })
    }
}

impl From<trimaran_process::Error> for Error {
    fn from(error: trimaran_process::Error) -> Error {
        match error {
            trimaran_process::Error::Interrupted => Error::Interrupted,
            other => Error::Toolchain(other.to_string()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::Toolchain(format!("cannot use a scratch file: {error}"))
    }
}
