//! Why a run says nothing about its program.

/// Why a run says nothing about its program.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// Ctrl-C, or another request to stop.
    #[error("interrupted")]
    Interrupted,
    /// A runner is not installed.
    #[error(
        "{target} needs {tool}, which is not on the PATH: run `apt-get install {packages}`, or \
         set `runner` in trimaran.toml"
    )]
    MissingTool {
        /// The target's name.
        target: String,
        /// What people call the runner, with its programs.
        tool: String,
        /// Debian's packages for it.
        packages: &'static str,
    },
    /// The dynamic loader complained. A mend is shown on the second line.
    #[error(
        "the program could not be loaded: {complaint}{}",
        .mend.map_or(String::new(), |mend| format!("\nnote: {mend}"))
    )]
    NotLoaded {
        /// The loader's own line.
        complaint: String,
        /// What to do about it, if the complaint is a known one.
        mend: Option<&'static str>,
    },
    /// The runner crashed or refused to start, which is no ending of the program's.
    #[error("{runner} itself failed: {cause}")]
    RunnerFailed {
        /// What people call it.
        runner: &'static str,
        /// What it said, or how it ended.
        cause: String,
    },
    /// A command could not be started.
    #[error(transparent)]
    Process(trimaran_process::Error),
    /// Anything else that a run needs is missing or failed.
    #[error("{0}")]
    Toolchain(String),
}

impl From<trimaran_process::Error> for Error {
    fn from(error: trimaran_process::Error) -> Error {
        match error {
            trimaran_process::Error::Interrupted => Error::Interrupted,
            other => Error::Process(other),
        }
    }
}
