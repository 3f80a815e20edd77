//! The result model, and the console, JUnit, JSON and HTML reports that are made from it.
//!
//! This crate never knows how the results were got.

mod console;
mod destination;
mod difference;
mod event;
mod failure;
mod files;
mod github;
mod grid;
mod html;
mod json;
mod junit;
mod label;
mod merge;
mod model;
mod tally;
#[cfg(test)]
mod tests;
mod text;
mod verdict;
mod wording;

pub use console::Console;
pub use difference::Difference;
pub use event::Event;
pub use files::{ReportError, ReportFiles, ReportPaths};
pub use json::ReadError;
pub use merge::merge;
pub use model::{
    Cell, Detail, Oracle, Phase, Reason, Results, SCHEMA, Selection, Shard, Status, TargetInfo,
    Timings,
};
pub use text::{excerpt, terminal_text};
pub use verdict::Verdict;
pub use wording::count;
