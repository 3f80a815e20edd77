//! Checked entries in this machine's store.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::DiskStore;
use crate::shared::Shared;
use crate::store::{verified, with_checksum};
use crate::{Key, Store};

/// Runs that end at the same moment may each miss the other's share of the estimated size, so it
/// is replaced by a count this often.
const RECOUNT_AFTER: Duration = Duration::from_secs(3600);

/// How much a store holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// The number of entries.
    pub entries: usize,
    /// Their size together.
    pub bytes: u64,
}

/// The cache of one run.
#[derive(Default)]
pub struct Cache {
    pub(crate) local: Option<DiskStore>,
    pub(crate) shared: Option<Shared>,
    /// The bytes that this process has added.
    added: AtomicU64,
    is_read_only: AtomicBool,
}

impl Cache {
    /// A cache in a folder, which may hold others' files too.
    pub fn at(folder: &Path) -> Cache {
        Cache {
            local: Some(DiskStore::at(folder)),
            ..Cache::default()
        }
    }

    /// A cache that holds nothing and touches no file.
    pub fn disabled() -> Cache {
        Cache::default()
    }

    /// Whether there is a store.
    pub fn is_enabled(&self) -> bool {
        self.local.is_some()
    }

    /// From now on this process only reads.
    pub fn stop_adding(&self) {
        self.is_read_only.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.is_read_only.load(Ordering::Relaxed)
    }

    /// A damaged entry is a miss.
    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        verified(key, self.local.as_ref()?.get(key).ok()??)
    }

    /// What cannot be written is forgotten.
    pub fn put(&self, key: Key, contents: &[u8]) {
        if let Some(store) = self.local.as_ref().filter(|_| !self.is_read_only()) {
            let entry = with_checksum(key, contents);
            if store.put(key, &entry).is_ok() {
                self.count_addition(entry.len());
            }
        }
    }

    /// The folder for whole trees, each of which counts as an entry. A run that uses one holds
    /// the file `lock` in it, and leaves the tree's size there as decimal text.
    pub fn trees(&self) -> Option<PathBuf> {
        self.local.as_ref().map(DiskStore::trees)
    }

    /// Adds to the estimate of the size what was not stored with [`put`](Cache::put).
    pub fn count_addition(&self, bytes: usize) {
        self.added.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    /// Reads a value and the bytes that were stored with it.
    pub fn get_value<T: DeserializeOwned>(&self, key: Key) -> Option<(T, Vec<u8>)> {
        let contents = self.get(key)?;
        let (value, bytes) = postcard::take_from_bytes(&contents).ok()?;
        Some((value, bytes.to_vec()))
    }

    /// Stores a value, and bytes that are not worth encoding one by one.
    pub fn put_value(&self, key: Key, value: &impl Serialize, bytes: &[u8]) {
        if let Ok(value) = postcard::to_stdvec(value) {
            self.put(key, &[&value, bytes].concat());
        }
    }

    /// Counts the entries.
    pub fn usage(&self) -> Usage {
        self.local.as_ref().map(|s| s.usage()).unwrap_or_default()
    }

    /// Deletes every entry, and says what that freed.
    pub fn clean(&self) -> io::Result<Usage> {
        self.local
            .as_ref()
            .map_or(Ok(Usage::default()), |s| s.clean())
    }

    /// Adds what this process has stored to the estimate of the size, and evicts nothing.
    pub fn count_additions(&self) {
        if self.added.load(Ordering::Relaxed) > 0 {
            self.keep_within(u64::MAX);
        }
    }

    /// Evicts entries until `budget` bytes hold the rest.
    ///
    /// A stored estimate of the size spares most runs a walk through the whole store.
    pub fn keep_within(&self, budget: u64) {
        let Some(store) = &self.local else { return };
        let key = Key::new("size estimate", ());
        let added = self.added.swap(0, Ordering::Relaxed);
        let estimate = self.get_value::<(u64, SystemTime)>(key);
        let estimate = estimate.map(|((bytes, counted), _)| (bytes + added, counted));
        let recent = |counted: SystemTime| counted.elapsed().is_ok_and(|age| age < RECOUNT_AFTER);
        match estimate {
            Some((bytes, _)) if bytes <= budget && added == 0 => {}
            Some((bytes, counted)) if bytes <= budget && recent(counted) => {
                self.put_value(key, &(bytes, counted), &[]);
            }
            _ => self.put_value(key, &(store.evict(budget), SystemTime::now()), &[]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn path(root: &tempfile::TempDir, key: Key) -> PathBuf {
        DiskStore::at(root.path()).path(key)
    }

    #[test]
    fn an_entry_under_another_key_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        let (one, two) = (Key::new("test", 1), Key::new("test", 2));
        cache.put(one, b"one");
        cache.put(two, b"two");
        fs::copy(path(&root, one), path(&root, two)).unwrap();
        assert_eq!(cache.get(one).unwrap(), b"one");
        assert_eq!(cache.get(two), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_damage_is_a_miss(
            contents: Vec<u8>,
            place: prop::sample::Index,
            flip in 1..=255u8,
            cut: bool,
        ) {
            let root = tempfile::tempdir().unwrap();
            let (cache, key) = (Cache::at(root.path()), Key::new("test", 0));
            cache.put(key, &contents);
            prop_assert_eq!(cache.get(key), Some(contents));

            let path = path(&root, key);
            let mut bytes = fs::read(&path).unwrap();
            let place = place.index(bytes.len());
            if cut { bytes.truncate(place) } else { bytes[place] ^= flip }
            fs::write(&path, bytes).unwrap();
            prop_assert_eq!(cache.get(key), None);
        }
    }
}
