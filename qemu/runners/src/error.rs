//! Why a run says nothing about its program.

/// Why a run says nothing about its program.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// Ctrl-C, or another request to stop.
    #[error("interrupted")]
    Interrupted,
    /// Something that a run needs is missing or failed.
    #[error("{0}")]
    Toolchain(String),
}

impl From<trimaran_process::Error> for Error {
    fn from(error: trimaran_process::Error) -> Error {
        match error {
            trimaran_process::Error::Interrupted => Error::Interrupted,
            other => Error::Toolchain(other.to_string()),
        }
    }
}
