//! Runs an executable for a target: natively, under qemu-user, Wine or a WASI engine, or with the
//! user's runner.
//!
//! This crate never knows how the executable was built.

mod debugger;
mod elf;
mod error;
mod faults;
mod launch;
mod loader;
mod qemu;
mod runner;
pub mod wasi;
mod wine;

pub use error::Error;
pub use launch::{DEFAULT_STACK, ENVIRONMENT, Launch, OUTPUT_LIMIT};
pub use runner::{Runner, RunnerOptions};
pub use wine::Session;
