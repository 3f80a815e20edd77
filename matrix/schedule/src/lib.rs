//! Runs the cells of a plan in parallel, and tells of their verdicts as a stream of events.
//!
//! This crate never knows Tri, or how results are shown.

mod plan;
pub mod run;

pub use plan::{Plan, Selector};
