//! Hashes of contents, and of the inputs that shape an artifact.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub(crate) blake3::Hash);

impl Digest {
    pub fn of(bytes: &[u8]) -> Digest {
        Digest(blake3::hash(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The hash of everything that shapes an artifact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(pub(crate) Digest);

impl Key {
    /// `Hash` delimits strings and lists, so different inputs never run together. Its encoding may
    /// change with the Rust version, which only costs misses.
    pub fn new(kind: &str, inputs: impl Hash) -> Key {
        let mut hasher = Blake3(blake3::Hasher::new());
        (kind, inputs).hash(&mut hasher);
        Key(Digest(hasher.0.finalize()))
    }

    pub fn digest(self) -> Digest {
        self.0
    }
}

struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("only the full hash is used")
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
        assert_eq!(key(&["a"], &["b"]), key(&["a"], &["b"]));
    }
}
