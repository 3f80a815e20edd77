//! Hashes of contents and of values.

use std::fmt;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// A BLAKE3 hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub(crate) blake3::Hash);

impl Digest {
    /// The hash of these very bytes.
    pub fn of(bytes: &[u8]) -> Digest {
        Digest(blake3::hash(bytes))
    }

    /// The hash of a value in postcard's encoding, which delimits strings and lists and is the
    /// same on every machine. A value with no encoding, such as a `Path` that is not UTF-8, gets
    /// a digest that is never given again.
    pub fn of_value(value: impl Serialize) -> Digest {
        let unique = |_| format!("{} {:?}", std::process::id(), SystemTime::now()).into_bytes();
        Digest::of(&postcard::to_stdvec(&value).unwrap_or_else(unique))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The name of an entry in the cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub(crate) Digest);

impl Key {
    /// The key of what is remembered about `subject`. A build step has [`Action`](crate::Action).
    pub fn new(kind: &str, subject: impl Serialize) -> Key {
        Key(Digest::of_value((kind, subject)))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_do_not_run_together() {
        let key = |flags: &[&str], libs: &[&str]| Key::new("link", (flags, libs));
        assert_ne!(key(&["-a", "b"], &[]), key(&["-ab"], &[]));
        assert_ne!(key(&["a"], &["b"]), key(&["a", "b"], &[]));
    }

    #[test]
    fn the_encoding_does_not_depend_on_the_machine() {
        let key = Key::new("k", (vec!["ab"], 300usize));
        assert_eq!(key.0, Digest::of(b"\x01k\x01\x02ab\xac\x02"));
    }
}
