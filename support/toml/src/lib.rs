//! Reads the TOML that users write, with errors that show their line and a way to mend it.
//!
//! It never knows which keys a file has.

#![warn(missing_docs)]

mod error;
mod label;
mod table;

pub use error::{Error, ErrorKind, Place, Placed};
pub use label::check_label;
pub use table::{Document, Item, Keys, Table};

/// The name of a project's config, whose folder also ends the search for a package.
pub const CONFIG_FILE: &str = "trimaran.toml";
