//! Builds a project with its own build system, and asks that for its tests and programs.
//!
//! This crate never knows how a test is run or judged.

#![warn(missing_docs)]

mod error;
mod list;
mod mirror;
mod misbuilt;
mod site;
mod systems;
mod test;
mod tree;

pub use error::{Error, Step};
pub use list::TestList;
pub use mirror::Mirror;
pub use misbuilt::misbuilt_program;
pub use site::{Goal, Jobs, Site};
pub use systems::{BuildSystem, Commands, Products, Program, SYSTEMS, require};
pub use test::{Order, Passing, Test};
pub use tree::Tree;
