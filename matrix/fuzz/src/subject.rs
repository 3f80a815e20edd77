//! What a campaign needs of a source of programs.

use std::fmt;

use crate::Error;
use crate::symptom::Failure;

/// A source of programs, which knows how to judge and shrink them.
pub trait Subject: Sync {
    /// Makes the program of a seed, and runs it in every cell.
    fn examine(&self, seed: u64) -> Result<Verdict, Error>;

    /// Turns a program that failed into the case to keep. An interrupt only cuts it short.
    fn reduce(&self, seed: u64, program: Vec<u8>, failure: Failure) -> Finding;
}

pub enum Verdict {
    Agreed {
        panicked: bool,
    },
    Failed(Vec<u8>, Box<Failure>),
    Discarded(Discard),
    /// Trimaran or its tools failed, so nothing is known about the program.
    ToolFailed(String),
    Interrupted,
}

/// Why a program says nothing about the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Discard {
    /// It ran out of stack or memory.
    OutOfStack,
    /// It did not end in time.
    TooLong,
    /// It ran in one cell only, with nothing expected.
    NotCompared,
}

pub struct Finding {
    pub case: CaseFiles,
    pub failure: Failure,
}

pub struct CaseFiles {
    pub extension: String,
    pub program: Vec<u8>,
    /// Comments and settings. They follow the program, so the lines of its panics stay the same.
    pub footer: String,
    pub expected: Option<Vec<u8>>,
}

impl CaseFiles {
    pub fn source(&self) -> Vec<u8> {
        [&self.program, self.footer.as_bytes()].concat()
    }
}

/// Completes a sentence whose subject is some programs.
impl fmt::Display for Discard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Discard::OutOfStack => "ran out of stack or memory",
            Discard::TooLong => "ran too long",
            Discard::NotCompared => "had nothing to be compared with",
        })
    }
}
