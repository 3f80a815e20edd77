//! The result model, and the console, JUnit, JSON and HTML reports that are made from it.
//!
//! This crate never knows how the results were got.

mod event;
mod model;

pub use event::Event;
pub use model::{
    Cell, Detail, Oracle, Phase, Reason, Results, SCHEMA, Selection, Shard, Status, TargetInfo,
    Timings,
};
