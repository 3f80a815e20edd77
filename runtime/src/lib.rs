//! The C runtime and standard library of Tri, as text to embed in the compiler.
//!
//! It never knows how they are compiled, or for which target.

#![warn(missing_docs)]

mod c;
mod library;
mod optional;

pub use c::C_FILES;
pub use library::LIBRARY;
pub use optional::library_for;
