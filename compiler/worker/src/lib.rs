//! Keeps LLVM in worker processes, so that its aborts and hangs cost one job.
//!
//! This crate does not link LLVM: `trimaran-retarget` supplies what the workers do.

mod job;
mod pool;
mod serve;

pub use job::{Finding, Ir, Product, Refusal, Retarget, Symbols};
pub use pool::{Error, Workers};
pub use serve::{Backend, serve};
