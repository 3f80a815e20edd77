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
    /// QEMU is not installed.
    #[error(
        "{target} needs the emulator `{name}`, which is not on the PATH: run `trimaran setup` or \
         `apt-get install qemu-user`, or set `runner` in trimaran.toml"
    )]
    MissingQemu {
        /// The target's name.
        target: String,
        /// The emulator's program.
        name: String,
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
    /// The other machine, or the way there, failed.
    #[error(transparent)]
    Ssh(trimaran_ssh::Error),
    /// A command could not be started.
    #[error(transparent)]
    Process(trimaran_process::Error),
    /// Anything else that a run needs is missing or failed.
    #[error("{0}")]
    Toolchain(String),
}

/// Why no program here can start one of a target's. It displays as sentences with the remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub enum NoExec {
    /// The machine allows no private binfmt_misc.
    #[error(
        "no program can start one for {target}, because {cause}. Or have the whole machine know \
         QEMU (`apt-get install qemu-user-binfmt`), which then runs without the target's CPU and \
         sysroot"
    )]
    NoNamespace {
        /// The target's name.
        target: String,
        /// What the machine refused.
        cause: trimaran_process::NoNamespace,
    },
    /// The target's programs run under something other than QEMU.
    #[error(
        "this machine's programs cannot start one for {target}, because it runs under `{runner}`. \
         Put that command before the program"
    )]
    OtherRunner {
        /// The target's name.
        target: String,
        /// The runner's command.
        runner: String,
    },
}

impl From<trimaran_process::Error> for Error {
    fn from(error: trimaran_process::Error) -> Error {
        match error {
            trimaran_process::Error::Interrupted => Error::Interrupted,
            other => Error::Process(other),
        }
    }
}

impl From<trimaran_ssh::Error> for Error {
    fn from(error: trimaran_ssh::Error) -> Error {
        match error {
            trimaran_ssh::Error::Interrupted => Error::Interrupted,
            other => Error::Ssh(other),
        }
    }
}
