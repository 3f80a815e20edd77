//! Why there is no release.

use std::io;

use trimaran_producers::{Failure, FailureKind};
use trimaran_targets::Target;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The program does not build, or fails its smoke test.
    #[error("{0}")]
    Failed(String),
    /// Bad input, or a missing or broken tool: nothing is known about the program.
    #[error("{0}")]
    Untrusted(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// `action` completes "cannot …".
    pub(crate) fn cannot(action: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::Untrusted(format!("cannot {action}: {error}"))
    }

    /// Every target's result, or one error that tells each distinct failure once.
    pub(crate) fn gather<'a, T>(
        results: impl IntoIterator<Item = (&'a Target, Result<T, Error>)>,
    ) -> Result<Vec<T>, Error> {
        let mut values = Vec::new();
        let mut errors: Vec<(Error, Vec<String>)> = Vec::new();
        for (target, result) in results {
            match result {
                Ok(value) => values.push(value),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => match errors.iter_mut().find(|(known, _)| *known == error) {
                    Some((_, targets)) => targets.push(target.to_string()),
                    None => errors.push((error, vec![target.to_string()])),
                },
            }
        }
        if errors.is_empty() {
            return Ok(values);
        }
        let tell = |(error, targets): &(Error, Vec<String>)| {
            format!("{}: {}", targets.join(", "), error.to_string().trim_end())
        };
        let story = errors.iter().map(tell).collect::<Vec<_>>().join("\n\n");
        match errors.iter().all(|(e, _)| matches!(e, Error::Failed(_))) {
            true => Err(Error::Failed(story)),
            false => Err(Error::Untrusted(story)),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        let message = format!("{}\n{}", failure.message, failure.log);
        match failure.kind {
            FailureKind::Interrupted => Error::Interrupted,
            FailureKind::Toolchain => Error::Untrusted(message),
            FailureKind::Rejected | FailureKind::Failed | FailureKind::TimedOut => {
                Error::Failed(message)
            }
        }
    }
}

impl From<trimaran_config::Error> for Error {
    fn from(error: trimaran_config::Error) -> Error {
        Error::Untrusted(error.to_string())
    }
}

impl From<trimaran_runners::Error> for Error {
    fn from(error: trimaran_runners::Error) -> Error {
        match error {
            trimaran_runners::Error::Interrupted => Error::Interrupted,
            other => Error::Untrusted(other.to_string()),
        }
    }
}

impl From<trimaran_files::OutputError> for Error {
    fn from(error: trimaran_files::OutputError) -> Error {
        Error::Untrusted(error.to_string())
    }
}
