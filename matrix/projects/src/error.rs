//! Why a project gave no tests or programs.

use std::fmt;
use std::path::{Path, PathBuf};

use trimaran_process::Ending;

/// Why a project was not built for one target.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// This machine lacks a tool.
    #[error("{what} is missing: install it with `{install}`")]
    Missing {
        /// The tool, or the part of it.
        what: String,
        /// The command that installs it.
        install: String,
    },
    /// The build system cannot do what is asked of it, such as building for this target.
    #[error("{0}")]
    Refused(String),
    /// A word of `project-args` cannot be used.
    #[error("`{word}` in `project-args` is refused: {reason}")]
    Argument {
        /// The word.
        word: String,
        /// Why it cannot.
        reason: String,
    },
    /// A tool ran and did not succeed. Only this is the project's own failure.
    #[error("{step} failed: `{tool}` {ending}\n{log}")]
    Failed {
        /// What the tool was run for.
        step: Step,
        /// Its name.
        tool: String,
        /// How it ended.
        ending: Ending,
        /// What it said.
        log: String,
    },
    /// A tool's answer is not in the form that it should have.
    #[error("cannot make sense of {what}: {cause}")]
    Unreadable {
        /// The answer.
        what: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: String,
    },
    /// A tool did not start, or the run was interrupted.
    #[error(transparent)]
    Process(#[from] trimaran_process::Error),
}

/// What a tool is run for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// To prepare the build.
    Configure,
    /// To compile and link.
    Build,
    /// To ask for the tests or programs.
    List,
}

impl Error {
    /// What runs the target's programs failed during a step.
    pub(crate) fn of_runner(step: Step, error: trimaran_runners::Error) -> Error {
        match error {
            trimaran_runners::Error::Interrupted => trimaran_process::Error::Interrupted.into(),
            trimaran_runners::Error::Process(error) => error.into(),
            other => Error::Refused(format!("{step} failed: {other}")),
        }
    }

    /// The error for a tool's answer.
    pub fn unreadable(what: impl Into<String>, cause: impl ToString) -> Error {
        Error::Unreadable {
            what: what.into(),
            cause: cause.to_string(),
        }
    }

    /// The error for a file.
    pub fn file(path: &Path, cause: impl ToString) -> Error {
        Error::File {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Step::Configure => "configuring",
            Step::Build => "the build",
            Step::List => "listing the tests",
        })
    }
}
