//! Paths, Trimaran's own folders, and the one way to write a user's file.
//!
//! This crate never knows what the files are for.

mod encoding;
pub mod folders;
pub mod paths;
mod replace;

pub use encoding::Encoding;
pub use paths::{extension_of, path_argument};
pub use replace::replace_file;
