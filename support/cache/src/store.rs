//! Where entries are kept.

use std::io;

use crate::Key;

/// No entry above this size is sent to another machine, or taken from one.
pub const LARGEST_SHARED_ENTRY: usize = 256 << 20;

/// Where entries are kept. A store need not be reliable: [`Cache`](crate::Cache) checks all that it
/// gives back. Its errors are shown to the user, so they must hold no secret.
pub trait Store: Send + Sync {
    /// The bytes that were last put under the key, if any were.
    fn get(&self, key: Key) -> io::Result<Option<Vec<u8>>>;

    /// Adds an entry, or replaces it.
    fn put(&self, key: Key, entry: &[u8]) -> io::Result<()>;
}

/// The contents, and then a checksum of those and the key.
pub(crate) fn with_checksum(key: Key, contents: &[u8]) -> Vec<u8> {
    [contents, checksum(key, contents).as_bytes()].concat()
}

/// The contents of an entry, unless it is damaged or another key's.
pub(crate) fn verified(key: Key, mut entry: Vec<u8>) -> Option<Vec<u8>> {
    let stored = entry.split_off(entry.len().checked_sub(blake3::OUT_LEN)?);
    (checksum(key, &entry) == stored[..]).then_some(entry)
}

fn checksum(key: Key, contents: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(key.0.0.as_bytes(), contents)
}
