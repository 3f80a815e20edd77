//! What a campaign needs of a source of programs.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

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
    /// The path and the text of each other file. With any, the case is a project's folder.
    pub modules: Vec<(String, String)>,
}

impl CaseFiles {
    /// Where its entry file and its expected file are, if it is saved as `path` with no extension.
    pub fn paths(&self, path: &Path) -> (PathBuf, PathBuf) {
        if self.modules.is_empty() {
            (
                path.with_extension(&self.extension),
                path.with_extension("expected"),
            )
        } else {
            (
                path.join("main").with_extension(&self.extension),
                path.join("expected.txt"),
            )
        }
    }

    /// The path and the contents of each of its files, of which the first is the entry file.
    pub fn files(&self, path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
        let (source, expected) = self.paths(path);
        let mut files = vec![(source, [&self.program, self.footer.as_bytes()].concat())];
        files.extend(self.expected.clone().map(|output| (expected, output)));
        let modules = self.modules.iter();
        files.extend(modules.map(|(name, text)| (path.join(name), text.clone().into_bytes())));
        files
    }

    /// Writes it into a scratch folder, and gives its entry file.
    pub fn write(&self, path: &Path) -> io::Result<PathBuf> {
        for (file, contents) in self.files(path) {
            fs::create_dir_all(file.parent().unwrap_or(path))?;
            fs::write(file, contents)?;
        }
        Ok(self.paths(path).0)
    }

    /// The text of all its sources, less the footer.
    pub fn sources(&self) -> Vec<u8> {
        let modules = self.modules.iter().flat_map(|(_, text)| text.bytes());
        self.program.iter().copied().chain(modules).collect()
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
