//! Why a build gave no program.

use trimaran_process::Ending;
use trimaran_worker::Refusal;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub step: Step,
    pub kind: FailureKind,
    /// One line.
    pub message: String,
    /// What the tool said.
    pub log: String,
    /// How to mend it, where the message is a known one. Each is a sentence or two.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    FrontEnd,
    Codegen,
    Link,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// The program's own compiler found an error in it, and said so in good order.
    Rejected,
    /// Anything else that the program, its compiler or its runtime is to blame for.
    Failed,
    TimedOut,
    /// Trimaran or its tools failed, so nothing is known about the program.
    Toolchain,
    Interrupted,
}

/// What compilers print when they crash but still exit like one that found an error.
const CRASH_REPORTS: &[&str] = &[
    "PLEASE submit a bug report",
    "internal compiler error",
    "Traceback (most recent call last):",
    "' panicked at ",
    ") panicked at ",
];

impl Failure {
    pub fn new(step: Step, kind: FailureKind, message: impl Into<String>) -> Failure {
        Failure {
            step,
            kind,
            message: message.into(),
            log: String::new(),
            notes: Vec::new(),
        }
    }

    pub fn with_log(self, log: String) -> Failure {
        Failure { log, ..self }
    }

    /// `tool` is the subject of the message, such as "the linker".
    pub fn of_tool(step: Step, tool: &str, error: trimaran_toolchain::Error) -> Failure {
        use trimaran_toolchain::Error;
        let (ending, log) = match error {
            Error::Interrupted => return Failure::interrupted(step),
            Error::Toolchain(message) => {
                return Failure::new(step, FailureKind::Toolchain, message);
            }
            Error::Failed { ending, log } => (ending, log),
        };
        let crashed = CRASH_REPORTS.iter().any(|report| log.contains(report));
        let kind = match ending {
            Ending::TimedOut(_) => FailureKind::TimedOut,
            // A shell reports these for a command that it could not start or that a signal killed.
            Ending::Exited(126..=159) => FailureKind::Failed,
            Ending::Exited(_) if !crashed && step != Step::Link => FailureKind::Rejected,
            _ => FailureKind::Failed,
        };
        Failure::new(step, kind, format!("{tool} {ending}")).with_log(log)
    }

    pub fn of_llvm(error: trimaran_worker::Error) -> Failure {
        use trimaran_worker::Error;
        let failure = |kind, message: &str| Failure::new(Step::Codegen, kind, message);
        match error {
            Error::Refused(Refusal::Invalid(log)) => {
                failure(FailureKind::Rejected, "LLVM rejected the IR").with_log(log)
            }
            Error::Refused(Refusal::OtherTarget(log)) => {
                failure(FailureKind::Failed, "the IR is for another target").with_log(log)
            }
            Error::Aborted { last_words, .. } => {
                failure(FailureKind::Failed, "LLVM aborted on the IR").with_log(last_words)
            }
            Error::TimedOut(_) => failure(FailureKind::TimedOut, &error.to_string()),
            Error::Refused(Refusal::Unsupported(_)) | Error::Lost(_) => {
                failure(FailureKind::Toolchain, &error.to_string())
            }
            Error::Interrupted => Failure::interrupted(Step::Codegen),
        }
    }

    pub fn of_scratch(step: Step, error: std::io::Error) -> Failure {
        Failure::of_tool(step, "", error.into())
    }

    fn interrupted(step: Step) -> Failure {
        Failure::new(step, FailureKind::Interrupted, "interrupted")
    }

    /// The same failure, of something other than the source that a user wrote.
    pub fn not_a_rejection(mut self) -> Failure {
        if self.kind == FailureKind::Rejected {
            self.kind = FailureKind::Failed;
        }
        self
    }
}
