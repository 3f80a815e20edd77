//! Why there is no release.

use std::{fmt, io};

use trimaran_producers::{Failure, FailureKind};

use crate::Epoch;

/// What stopped a release.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program fails a check of its executable, or its smoke test.
    #[error("{0}")]
    Failed(String),
    /// The program could not be built.
    #[error("{}", .0.story())]
    Build(Failure),
    /// The program could not be started.
    #[error(transparent)]
    Runner(trimaran_runners::Error),
    /// Each distinct error that some targets had, with their names.
    #[error("{}", by_target(.0))]
    Targets(Vec<(Error, Vec<String>)>),
    /// The config or a flag is wrong.
    #[error(transparent)]
    Config(#[from] trimaran_config::Error),
    /// A name, a version or a target's tools cannot be used.
    #[error("{cause}{}", help.iter().flat_map(|line| ["\nhelp: ", line]).collect::<String>())]
    WithHelp {
        /// What is wrong.
        cause: trimaran_config::Error,
        /// What to do about it.
        help: Vec<String>,
    },
    /// `SOURCE_DATE_EPOCH` has this text, which is no time.
    #[error(
        "{variable} is {0:?}, but must be the seconds from 1970 to a time before 2106, as \
         `git log -1 --format=%ct` prints them",
        variable = Epoch::VARIABLE
    )]
    Epoch(String),
    /// Another program's release in the output folder has a file that this one needs too.
    #[error(
        "the output folder's {file} belongs to the release of {program}\n\
         help: give each its own folder with --out, or ship both with `[[release.program]]`"
    )]
    Taken {
        /// The file's name.
        file: String,
        /// The other program's name.
        program: String,
    },
    /// A file of the user's is in the way.
    #[error(transparent)]
    Output(#[from] trimaran_files::OutputError),
    /// A file could not be read or written.
    #[error("cannot {action}: {cause}")]
    Io {
        /// What was tried, such as "write the manifest".
        action: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The user stopped the release.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Whether the program is at fault. After any other error, nothing is known about it.
    pub fn blames_program(&self) -> bool {
        match self {
            Error::Failed(_) => true,
            Error::Build(failure) => !matches!(failure.kind, FailureKind::Toolchain),
            Error::Targets(errors) => errors.iter().all(|(error, _)| error.blames_program()),
            _ => false,
        }
    }

    /// `action` completes "cannot …".
    pub(crate) fn cannot(action: impl fmt::Display) -> impl FnOnce(io::Error) -> Error {
        let action = action.to_string();
        move |cause| Error::Io { action, cause }
    }

    /// Every target's result, or one error that tells each distinct failure once.
    pub(crate) fn gather<T>(
        results: impl IntoIterator<Item = (impl fmt::Display, Result<T, Error>)>,
    ) -> Result<Vec<T>, Error> {
        let mut values = Vec::new();
        let mut errors: Vec<(Error, Vec<String>)> = Vec::new();
        for (target, result) in results {
            match result {
                Ok(value) => values.push(value),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => {
                    let text = error.to_string();
                    match errors
                        .iter_mut()
                        .find(|(known, _)| known.to_string() == text)
                    {
                        Some((_, targets)) => targets.push(target.to_string()),
                        None => errors.push((error, vec![target.to_string()])),
                    }
                }
            }
        }
        if errors.is_empty() {
            Ok(values)
        } else {
            Err(Error::Targets(errors))
        }
    }
}

fn by_target(errors: &[(Error, Vec<String>)]) -> String {
    let tell = |(error, targets): &(Error, Vec<String>)| {
        format!("{}: {}", targets.join(", "), error.to_string().trim_end())
    };
    errors.iter().map(tell).collect::<Vec<_>>().join("\n\n")
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        match failure.kind {
            FailureKind::Interrupted => Error::Interrupted,
            _ => Error::Build(failure),
        }
    }
}

impl From<trimaran_runners::Error> for Error {
    fn from(error: trimaran_runners::Error) -> Error {
        match error {
            trimaran_runners::Error::Interrupted => Error::Interrupted,
            other => Error::Runner(other),
        }
    }
}
