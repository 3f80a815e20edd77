//! Paths, Trimaran's own folders, and the one way to write among a user's files.
//!
//! An [`Output`] replaces only what Trimaran wrote. [`overwrite`] is for a file that the user
//! asked to have replaced. This crate never knows what the files are for.

#![warn(missing_docs)]

mod checksum;
mod destination;
mod encoding;
pub mod folders;
mod locked_folder;
mod output;
pub mod paths;
mod record;
mod replace;

pub use checksum::{Document, Syntax};
pub use destination::{Destination, is_same_file};
pub use encoding::Encoding;
pub use locked_folder::LockedFolder;
pub use output::{Output, OutputError, OutputKind, Proof};
pub use paths::{extension_of, path_argument};
pub use replace::overwrite;
