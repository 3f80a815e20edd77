//! Runs an executable for a target: natively, under qemu-user, or with the user's runner.
//!
//! This crate never knows how the executable was built.

mod elf;
mod emulator_faults;
mod launch;
mod runner;

pub use launch::{DEFAULT_STACK, ENVIRONMENT, Launch, OUTPUT_LIMIT};
pub use runner::{Error, Runner, RunnerOptions};
