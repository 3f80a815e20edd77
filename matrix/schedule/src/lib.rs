//! The main job: config, then cases, then a plan, then verdicts as a stream of events.
//!
//! This crate never knows Tri, which is one front end among others, or how results are shown.

pub mod cases;
pub mod config;
mod error;
pub mod paths;
mod plan;
mod replace;
pub mod run;

pub use error::{Error, Place, Placed};
pub use plan::{Plan, Resolver, Selector, Setup};
pub use replace::replace_file;
