//! Runs a matrix: chooses its cells, takes them through the engine and the judge in parallel, and
//! tells of their verdicts as a stream of events.
//!
//! This crate never knows Tri, or how results are shown.

#![warn(missing_docs)]

mod artifacts;
mod bless;
mod case;
mod changed;
mod char_sign;
mod explain;
mod fixtures;
mod last_failed;
mod matrix;
mod order;
mod plan;
mod projects;
mod queue;
mod record;
mod selector;
mod sources;
mod state;

pub use matrix::{Matrix, Options};
pub use plan::{Column, Plan};
pub use queue::Run;
pub use selector::Selector;
