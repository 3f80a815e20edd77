//! Why a build gave no program.

use serde::{Deserialize, Serialize};
use trimaran_context::MachineFault;
use trimaran_process::Ending;
use trimaran_toolchain::known_messages;
use trimaran_worker::Refusal;

/// A step of a build that gave nothing.
#[derive(Debug, Clone, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// Which step it was.
    pub step: Step,
    /// Who is to blame.
    pub kind: FailureKind,
    /// One line.
    pub message: String,
    /// What the tool said.
    pub log: String,
    /// How to mend it, where the message is a known one. Each is a sentence or two.
    pub notes: Vec<String>,
}

/// The steps of a build.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// From the source to IR or C.
    FrontEnd,
    /// From there to an object.
    Codegen,
    /// From objects to a program.
    Link,
}

/// Who is to blame for a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    /// The program's own compiler found an error in it, and said so in good order.
    Rejected,
    /// Anything else that the program, its compiler or its runtime is to blame for.
    Failed,
    /// A tool did not end in time.
    TimedOut,
    /// Trimaran or its tools failed, so nothing is known about the program.
    Toolchain,
    /// A signal stopped Trimaran.
    Interrupted,
}

/// What compilers print when they crash but still exit like one that found an error.
const CRASH_REPORTS: &[&str] = &[
    "PLEASE submit a bug report",
    "internal compiler error",
    "Traceback (most recent call last):",
    "' panicked at ",
    ") panicked at ",
    " panic: ",
    "terminated with signal",
    "unable to execute command",
    "failed due to signal",
];

impl Failure {
    /// A failure with no log.
    pub fn new(step: Step, kind: FailureKind, message: impl Into<String>) -> Failure {
        Failure {
            step,
            kind,
            message: message.into(),
            log: String::new(),
            notes: Vec::new(),
        }
    }

    /// The same, with what the tool said.
    pub fn with_log(self, log: String) -> Failure {
        Failure { log, ..self }
    }

    /// `tool` is the subject of the message, such as "the linker".
    pub fn of_tool(step: Step, tool: &str, error: trimaran_context::Error) -> Failure {
        use trimaran_context::Error;
        let toolchain = |message| Failure::new(step, FailureKind::Toolchain, message);
        match error {
            Error::Interrupted => Failure::interrupted(step),
            Error::Toolchain(message) => toolchain(message),
            Error::Refused {
                flag,
                reason,
                remedy,
            } => Failure {
                notes: vec![remedy],
                ..toolchain(format!("`{flag}` is refused: {reason}"))
            },
            Error::Machine { cause, log } => {
                toolchain(format!("{tool} failed: {cause}")).with_log(log)
            }
            Error::Failed { ending, log } => Failure::of_ending(step, tool, ending, log),
        }
    }

    /// A front end is under test, so its crash is a finding. The C compiler and the linker are not.
    fn of_ending(step: Step, tool: &str, ending: Ending, log: String) -> Failure {
        let is_front_end = step == Step::FrontEnd;
        let known: Vec<_> = if is_front_end {
            Vec::new()
        } else {
            known_messages(&log).collect()
        };
        let mut own_lines = log.lines().filter(|line| !line.contains(" | "));
        // A shell reports these for a command that it could not start or that a signal killed.
        let crashed = matches!(ending, Ending::Signalled(_) | Ending::Exited(126..=159))
            || own_lines.any(|line| CRASH_REPORTS.iter().any(|report| line.contains(report)));
        let kind = match ending {
            Ending::TimedOut(_) => FailureKind::TimedOut,
            // LLVM stops in this way at code that the target cannot have.
            _ if log.contains("error in backend: ") => FailureKind::Failed,
            _ if crashed && !is_front_end => FailureKind::Toolchain,
            _ if known.iter().any(|known| known.blames_toolchain) => FailureKind::Toolchain,
            Ending::Exited(_) if !crashed && step != Step::Link => FailureKind::Rejected,
            _ => FailureKind::Failed,
        };
        Failure {
            log,
            notes: known.iter().map(|known| known.note.into()).collect(),
            ..Failure::new(step, kind, format!("{tool} {ending}"))
        }
    }

    /// The failure of a job for the built-in LLVM.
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
            Error::Aborted { ending, .. } => match MachineFault::of(ending, error.stderr()) {
                Some(cause) => failure(FailureKind::Toolchain, &format!("LLVM failed: {cause}")),
                None => failure(FailureKind::Failed, "LLVM aborted on the IR"),
            }
            .with_log(error.stderr().to_owned()),
            Error::TimedOut(limit) => {
                let message = format!("LLVM did not finish within {} s", limit.as_secs_f64());
                failure(FailureKind::TimedOut, &message)
            }
            Error::Refused(Refusal::Unsupported(message)) => {
                failure(FailureKind::Toolchain, &message)
            }
            Error::Lost(cause) => failure(
                FailureKind::Toolchain,
                &format!("the LLVM worker is lost: {cause}"),
            ),
            Error::Interrupted => Failure::interrupted(Step::Codegen),
        }
    }

    /// A scratch file could not be made.
    pub fn of_scratch(step: Step, error: std::io::Error) -> Failure {
        Failure::of_tool(step, "", error.into())
    }

    pub(crate) fn interrupted(step: Step) -> Failure {
        Failure::new(step, FailureKind::Interrupted, "interrupted")
    }

    /// The message, the log and the notes, for a command that builds one program.
    pub fn story(&self) -> String {
        let mut story = format!("{}\n{}", self.message, self.log);
        for note in &self.notes {
            story = format!("{}\nnote: {note}", story.trim_end());
        }
        story
    }

    /// The same failure, of something other than the source that a user wrote.
    pub fn not_a_rejection(mut self) -> Failure {
        if self.kind == FailureKind::Rejected {
            self.kind = FailureKind::Failed;
        }
        self
    }
}
