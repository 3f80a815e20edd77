//! How a step of a build fails.

use trimaran_process::{Ending, Finished, Signal};

/// Why a step of a build gave nothing.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The user stopped the run.
    #[error("interrupted")]
    Interrupted,
    /// A tool is missing or unfit, so nothing is known about the input.
    #[error("{0}")]
    Toolchain(String),
    /// A flag would not take effect.
    #[error("`{flag}` is refused: {reason}\nnote: {remedy}")]
    Refused {
        /// The flag, with its value.
        flag: String,
        /// Why it would not.
        reason: String,
        /// What to do instead.
        remedy: String,
    },
    /// The machine kept a tool from its work, so nothing is known about the input.
    #[error("{cause}\n{log}")]
    Machine {
        /// What the machine lacked or did.
        cause: MachineFault,
        /// What the tool said.
        log: String,
    },
    /// A tool ran and did not succeed on its input.
    #[error("it {ending}\n{log}")]
    Failed {
        /// How it ended.
        ending: Ending,
        /// What it said.
        log: String,
    },
}

/// How a machine can make any tool fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum MachineFault {
    /// A file could not be written for lack of room.
    #[error("the disk is full: make room, or set TMPDIR to a folder that has some")]
    DiskFull,
    /// An allocation failed.
    #[error("memory ran out: try fewer --jobs")]
    OutOfMemory,
    /// A file or a process could not be had.
    #[error("the system refused a file or a process")]
    System,
    /// A signal came that no program sends itself.
    #[error("it was killed from outside, perhaps for lack of memory")]
    Killed,
}

/// How the C library, zig, LLVM and GNU's tools word each fault.
const REPORTS: &[(MachineFault, &[&str])] = &[
    (
        MachineFault::DiskFull,
        &[
            "No space left on device",
            "NoSpaceLeft",
            "Disk quota exceeded",
            ": DiskQuota",
            "File too large",
            "File size limit exceeded",
        ],
    ),
    (
        MachineFault::OutOfMemory,
        &[
            "Cannot allocate memory",
            ": OutOfMemory",
            "ERROR: out of memory",
            "out of memory allocating",
            "memory exhausted",
            "std::bad_alloc",
        ],
    ),
    (
        MachineFault::System,
        &[
            "Input/output error",
            "Read-only file system",
            "Too many open files",
            "FdQuotaExceeded",
            ": SystemResources",
            "Resource temporarily unavailable",
        ],
    ),
    (
        MachineFault::Killed,
        &[
            "Killed signal terminated program",
            "terminated with signal 9",
            "unable to execute command: Killed",
        ],
    ),
];

/// SIGHUP, SIGKILL, SIGTERM, SIGXCPU and SIGXFSZ.
const SIGNALS_FROM_OUTSIDE: [i32; 5] = [1, 9, 15, 24, 25];

impl Error {
    /// Tells a tool's failure on its input from one that the machine caused.
    pub fn unless_succeeded(finished: Finished) -> Result<Finished, Error> {
        if finished.succeeded() {
            return Ok(finished);
        }
        let (ending, log) = (finished.ending, finished.said());
        Err(match MachineFault::of(ending, &log) {
            Some(cause) => Error::Machine { cause, log },
            None => Error::Failed { ending, log },
        })
    }
}

impl MachineFault {
    /// The fault that a failed tool's ending or messages show, if any.
    pub fn of(ending: Ending, log: &str) -> Option<MachineFault> {
        // Lines that are quoted from a source, and names in quotes, are not the tool's own words.
        let is_quoted = |line: &str| line.contains(" | ") || line.starts_with([' ', '\t']);
        let lines: Vec<&str> = log.lines().filter(|line| !is_quoted(line)).collect();
        let is_said = |words: &&str| {
            lines
                .iter()
                .any(|line| line.contains(words) && !line.contains(&format!("{words}'")))
        };
        let reported = REPORTS
            .iter()
            .find(|(_, reports)| reports.iter().any(is_said));
        let signal = match ending {
            Ending::Signalled(Signal(number)) => number,
            // A shell reports a signal so.
            Ending::Exited(code @ (137 | 143)) => code - 128,
            _ => 0,
        };
        let killed = SIGNALS_FROM_OUTSIDE
            .contains(&signal)
            .then_some(MachineFault::Killed);
        reported.map(|(fault, _)| *fault).or(killed)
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
        Error::Toolchain(format!("cannot use a scratch file in TMPDIR: {error}"))
    }
}
