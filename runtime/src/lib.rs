//! The C runtime and standard library of Tri, as text to embed in the compiler.
//!
//! It never knows how they are compiled, or for which target.

#![warn(missing_docs)]

mod optional;

pub use optional::library_for;

/// The name and text of each file in `c/`. The first is the one to compile, and includes the others.
pub const C_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/c.rs"));

/// The path, such as `std::io`, and the text of each module in `std/`.
pub const LIBRARY: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/std.rs"));
