//! Checks a Tri syntax tree and gives a typed tree.
//!
//! It never knows files on disk, targets or how values are laid out.

mod typed;

pub use typed::*;
