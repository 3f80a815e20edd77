//! Numbers that are made from names, and so stay the same when other parts of a program change.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

/// The same in every run of one compiler.
pub(crate) fn key_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Makes distinct ids from keys that need not be distinct, such as those of a function's closures.
#[derive(Default)]
pub(crate) struct Ids {
    /// How many ids have been tried for each key.
    tried: FxHashMap<u64, u32>,
    taken: FxHashSet<u32>,
}

impl Ids {
    /// A new id. But for a rare collision, it depends only on `key` and on how often that came before.
    pub fn next(&mut self, key: u64) -> u32 {
        let tried = self.tried.entry(key).or_default();
        loop {
            *tried += 1;
            let id = key_of((key, *tried)) as u32;
            if self.taken.insert(id) {
                return id;
            }
        }
    }
}
