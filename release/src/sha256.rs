//! The hash that users can check with their own tools.

use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::Digest;

/// A SHA-256 hash, in hexadecimal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sha256(pub String);

impl Sha256 {
    /// The hash of `bytes`.
    pub fn of(bytes: &[u8]) -> Sha256 {
        Sha256(format!("{:x}", sha2::Sha256::digest(bytes)))
    }

    /// The hash of a file's contents.
    pub fn of_file(path: &Path) -> io::Result<Sha256> {
        let mut hasher = sha2::Sha256::new();
        io::copy(&mut File::open(path)?, &mut hasher)?;
        Ok(Sha256(format!("{:x}", hasher.finalize())))
    }
}
