//! Reads `tri.toml`, and finds or fetches a package's dependencies.
//!
//! It never knows what a source file says, and runs nothing that a package brings.

#![warn(missing_docs)]

mod dependency;
mod git;
mod graph;
mod lock;
mod manifest;
mod ownership;
mod package;
mod text;
mod workspace;

pub use dependency::Dependency;
pub use graph::{Fetching, Graph, Node, update};
pub use lock::{LOCK_FILE, Pin};
pub use manifest::{MANIFEST, Manifest};
pub use ownership::{LIBRARY_FILE, MAIN_FILE, Role, is_boundary, is_named, project_above};
pub use package::{Package, Program, check_name};
pub use trimaran_toml::Error;
