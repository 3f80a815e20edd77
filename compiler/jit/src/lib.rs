//! Runs the cells of Tri's prompt with LLVM's JIT, in a process that can be rolled back.
//!
//! It never knows Tri's syntax or types: a cell is a module of IR with a `tri_main`.
//!
//! The *runner* is a process that holds the heap and all compiled code. Before each cell it forks
//! a *standby*. If the cell ends well, the standby is dismissed. If the runner dies, by a panic,
//! an interrupt or a crash in C, the standby becomes the runner, and so all is as before the cell.

#![warn(missing_docs)]

mod anchors;
mod executor;
mod ir;
mod jit;
mod link;
mod protocol;
mod runner;
mod runtime;

pub use executor::{Ending, Error, Executor};
pub use protocol::{Anchor, Cell};
pub use runner::serve;
