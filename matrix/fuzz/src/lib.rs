//! Runs generated programs through the matrix, and keeps those that fail.
//!
//! This crate never knows how a program is made, shrunk or built, or how progress is shown.

mod campaign;
mod findings;
mod outside;
mod rig;
mod subject;
mod symptom;
mod tri;

use std::io;
use std::path::PathBuf;

pub use campaign::{Campaign, Event, Limit, Tally};
pub use findings::{Findings, Kept};
pub use outside::OutsidePrograms;
pub use rig::Rig;
pub use subject::{Discard, Subject};
pub use tri::TriPrograms;

/// What ends a campaign early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Matrix(#[from] trimaran_config::Error),
    #[error("{0}")]
    Generator(String),
    #[error("cannot write a program to the temporary folder: {0}")]
    Scratch(#[from] io::Error),
    #[error("cannot keep findings in {}: {source}", folder.display())]
    Findings { folder: PathBuf, source: io::Error },
    #[error("the tools failed for {0} programs in a row")]
    BrokenTools(u32),
}
