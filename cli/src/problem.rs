//! How a command fails, and the exit codes.

use std::fmt::Display;

use trimaran_producers::{Failure, FailureKind};

use crate::output;

pub const OK: u8 = 0;
/// The user's program, or a case, is at fault.
pub const FAILED: u8 = 1;
/// Bad usage or config, or a missing or broken tool: nothing is known about the program.
pub const UNTRUSTED: u8 = 2;
pub const INTERRUPTED: u8 = 130;

/// The exit code of a command that ran its course, or what stopped it.
pub type Outcome = Result<u8, Problem>;

pub struct Problem {
    pub message: String,
    code: u8,
}

impl Problem {
    pub fn new(message: impl Display) -> Problem {
        Problem {
            message: message.to_string(),
            code: UNTRUSTED,
        }
    }

    pub fn of_build(failure: Failure) -> Problem {
        let message = failure.story();
        let code = match failure.kind {
            FailureKind::Toolchain | FailureKind::Interrupted => UNTRUSTED,
            FailureKind::Rejected | FailureKind::Failed | FailureKind::TimedOut => FAILED,
        };
        Problem { message, code }
    }

    pub fn report(self) -> u8 {
        if trimaran_process::interrupted() {
            return INTERRUPTED;
        }
        output::error(self.message.trim_end());
        self.code
    }
}

impl<E: std::error::Error> From<E> for Problem {
    fn from(error: E) -> Problem {
        Problem::new(error)
    }
}
