//! The results of a run, and the verdict that follows from them.
//!
//! This crate never knows how results are got or shown.

#![warn(missing_docs)]

mod difference;
mod event;
pub mod json;
mod results;
mod steps;
mod tally;
pub mod text;
mod verdict;
pub mod wording;

pub use difference::Difference;
pub use event::{Event, Observer};
pub use results::{
    BUILD_CASE, Cell, Detail, NOT_LISTED, Oracle, Phase, Reason, Results, SCHEMA, Selection, Shard,
    Sources, Status, TargetInfo, TestResult, Timings, Xfail,
};
pub use steps::{Stage, Step};
pub use tally::UNCHANGED;
pub use text::{excerpt, terminal_text};
pub use verdict::Verdict;
pub use wording::count;
