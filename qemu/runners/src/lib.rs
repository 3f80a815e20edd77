//! Runs an executable for a target: natively, under qemu-user, qemu-system, Wine or a WASI engine,
//! on another machine, or with the user's runner.
//!
//! This crate never knows how the executable was built.

#![warn(missing_docs)]

mod debugger;
mod elf;
mod error;
mod identify;
mod kinds;
mod launch;
mod loader;
mod messages;
mod runner;
mod wasmtime;

pub use elf::is_static;
pub use error::{Error, NoExec};
pub use identify::{NoProgram, looks_like_program, targets_of};
pub use kinds::{Capabilities, Session, emulate_if_asked, wasi};
pub use launch::{DEFAULT_STACK, ENVIRONMENT, Launch, OUTPUT_LIMIT};
pub use runner::{Runner, RunnerOptions};
pub use trimaran_ssh::{AGENT_SOURCE, Options as SshOptions};
