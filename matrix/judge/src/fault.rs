//! What is wrong with a cell.

use trimaran_model::{Difference, Phase, Reason};

/// One way in which a cell is not as it should be.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    /// The kind of fault, by which `xfail-on` names it.
    pub reason: Reason,
    /// Where it showed.
    pub phase: Phase,
    /// One line, which names no target.
    pub message: String,
    /// What a tool said.
    pub log: String,
    /// A unified diff from what was wanted.
    pub diff: String,
    /// Likely causes and their mends.
    pub notes: Vec<String>,
    /// The fault is the program's, so `xfail` may cover it and a retry may cure it.
    pub excusable: bool,
}

impl Fault {
    /// A fault with no evidence but its message.
    pub fn new(reason: Reason, phase: Phase, message: impl Into<String>) -> Fault {
        Fault {
            reason,
            phase,
            message: message.into(),
            log: String::new(),
            diff: String::new(),
            notes: Vec::new(),
            excusable: reason != Reason::Toolchain,
        }
    }

    /// Output that is not what `claim` says it should be.
    pub fn differs(claim: &str, difference: Difference) -> Fault {
        let message = format!("{claim}: {}", difference.summary);
        Fault {
            diff: difference.diff,
            ..Fault::new(Reason::Output, Phase::Compare, message)
        }
    }

    /// A tool's failure. The first line of `text` is the message, and the rest the log.
    pub fn toolchain(phase: Phase, text: &str) -> Fault {
        let (message, log) = text.split_once('\n').unwrap_or((text, ""));
        Fault {
            log: log.to_owned(),
            ..Fault::new(Reason::Toolchain, phase, message)
        }
    }

    /// The same fault, with one more likely cause.
    pub fn with_note(mut self, note: impl Into<String>) -> Fault {
        self.notes.push(note.into());
        self
    }
}
