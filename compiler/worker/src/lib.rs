//! Keeps LLVM, lld and other compilers in worker processes, so that a crash or a hang costs one job.
//!
//! This crate does not link LLVM: the binary supplies what the workers do.

#![warn(missing_docs)]

mod file_check;
mod job;
mod linker;
mod part;
mod pool;
mod serve;

pub use file_check::{Checked, FileCheck};
pub use job::{Compiled, Finding, Ir, Product, Refusal, Retarget, Symbols};
pub use linker::{Link, Linkers, serve_links};
pub use part::{LeftOut, Outline, Part};
pub use pool::{Error, Workers};
pub use serve::{Backend, serve_with};
