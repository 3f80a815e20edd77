//! A build step as a value.

use std::ffi::OsString;

use serde::Serialize;

use crate::{Digest, Key};

/// All that is known of a step before it runs. Its key is the digest of this value, so nothing
/// that is in it can be left out of the key. Paths in the project are from the root, so that two
/// checkouts make equal actions.
///
/// The files that only the tool can name, such as headers, are stored with the result, as a
/// [`Snapshot`](crate::Snapshot).
#[derive(Debug, Clone, Serialize)]
pub struct Action {
    /// What is made, such as `object`.
    pub kind: &'static str,
    /// The digest of the programs that do the work.
    pub tool: Digest,
    /// What the tool is told.
    pub arguments: Vec<String>,
    /// The variables that the tool reads, where they are set.
    pub environment: Vec<(&'static str, OsString)>,
    /// The contents that the tool is given, in order.
    pub inputs: Vec<Digest>,
}

impl Action {
    /// The digest of the whole value.
    pub fn key(&self) -> Key {
        Key::new("action", self)
    }
}
