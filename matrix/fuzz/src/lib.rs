//! Runs generated programs through the matrix, and keeps those that fail.
//!
//! This crate never knows how a program is made, shrunk or built, or how progress is shown.

#![warn(missing_docs)]

mod campaign;
mod findings;
mod harness;
mod outside;
mod subject;
mod symptom;
mod tri;

use std::io;
use std::path::PathBuf;

pub use campaign::{Campaign, Event, Limit, Tally};
pub use findings::{Findings, Kept};
pub use harness::Harness;
pub use outside::OutsidePrograms;
pub use subject::{Discard, Subject};
pub use tri::TriPrograms;
pub use tri::gcc::gcc_tools;

/// What ends a campaign early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The config or a setting is wrong.
    #[error(transparent)]
    Matrix(#[from] trimaran_config::Error),
    /// The user's generator gave no program.
    #[error("{0}")]
    Generator(String),
    /// A program could not be written down.
    #[error("cannot write a program to the temporary folder: {0}")]
    Scratch(#[from] io::Error),
    /// A finding could not be saved.
    #[error("cannot keep findings in {}: {source}", folder.display())]
    Findings {
        /// Where it was to go.
        folder: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The tools failed for so many programs in a row.
    #[error("the tools failed for {0} programs in a row")]
    BrokenTools(u32),
}
