//! Why a run on another machine says nothing about its program.

use std::path::{Path, PathBuf};

/// Why a run on another machine says nothing about its program.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// This process was asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// The program for the other end could not be built.
    #[error("cannot build the program that serves the connection: {0}")]
    NoAgent(String),
    /// There never was a connection.
    #[error("cannot connect to {destination}: {cause}")]
    NotConnected {
        /// As the config has it.
        destination: String,
        /// What `ssh` or the remote shell said.
        cause: String,
    },
    /// The connection ended too soon.
    #[error("the connection to {destination} was lost: {cause}")]
    Lost {
        /// As the config has it.
        destination: String,
        /// What `ssh` said, or what the other end could not do.
        cause: String,
    },
    /// The other machine could not do what it was asked.
    #[error("on {destination}: {cause}")]
    Refused {
        /// As the config has it.
        destination: String,
        /// What the agent said.
        cause: String,
    },
    /// One of this machine's files could not be read or written.
    #[error("cannot copy {}: {cause}", .path.display())]
    File {
        /// The file, on this machine.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// An argument names what only a process on this machine can use.
    #[error(
        "{} is a pipe or a socket of this machine's, which a program on another cannot reach: give \
         the data as stdin or as a file",
        .0.display()
    )]
    LocalChannel(PathBuf),
    /// A word cannot be given to any program.
    #[error("an argument or a variable holds a NUL byte")]
    Nul,
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Error {
        Error::File {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}
