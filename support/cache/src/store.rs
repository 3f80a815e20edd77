//! Entries on disk. Each is one file: a seal over its key and contents, then the contents.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Key;

/// Everything lives below this name, so that the cache folder can hold others' files too.
const FOLDER: &str = "trimaran-store-1";

/// The start of the name of an entry that is still being written.
pub(crate) const PARTIAL: &str = ".trimaran-partial-";

#[derive(Debug, Default)]
pub struct Cache {
    pub(crate) folder: Option<PathBuf>,
    /// The bytes that this process has added.
    pub(crate) added: AtomicU64,
    is_read_only: AtomicBool,
}

impl Cache {
    pub fn at(root: &Path) -> Cache {
        Cache {
            folder: Some(root.join(FOLDER)),
            ..Cache::default()
        }
    }

    /// A cache that holds nothing and touches no file.
    pub fn disabled() -> Cache {
        Cache::default()
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)?).ok()?;
        let mut stored_seal = [0; blake3::OUT_LEN];
        let mut contents = Vec::new();
        file.read_exact(&mut stored_seal).ok()?;
        file.read_to_end(&mut contents).ok()?;
        // The time of the last use decides the order of eviction.
        let _ = file.set_modified(SystemTime::now());
        (seal(key, &contents) == stored_seal).then_some(contents)
    }

    /// From now on this process only reads.
    pub fn stop_adding(&self) {
        self.is_read_only.store(true, Ordering::Relaxed);
    }

    pub fn put(&self, key: Key, contents: &[u8]) {
        if self.is_read_only.load(Ordering::Relaxed) {
            return;
        }
        let Some(path) = self.path(key) else { return };
        if write_entry(&path, seal(key, contents), contents).is_ok() {
            let size = (blake3::OUT_LEN + contents.len()) as u64;
            self.added.fetch_add(size, Ordering::Relaxed);
        }
    }

    /// Reads a value and the bytes that were stored with it.
    pub fn get_value<T: DeserializeOwned>(&self, key: Key) -> Option<(T, Vec<u8>)> {
        let contents = self.get(key)?;
        let (value, bytes) = postcard::take_from_bytes(&contents).ok()?;
        Some((value, bytes.to_vec()))
    }

    pub fn put_value(&self, key: Key, value: &impl Serialize, bytes: &[u8]) {
        if let Ok(mut contents) = postcard::to_stdvec(value) {
            contents.extend_from_slice(bytes);
            self.put(key, &contents);
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.folder.is_some()
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        let name = key.digest().to_string();
        Some(self.folder.as_ref()?.join(&name[..1]).join(name))
    }
}

fn seal(key: Key, contents: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(key.digest().0.as_bytes(), contents)
}

fn write_entry(path: &Path, seal: blake3::Hash, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("an entry is in a folder");
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(PARTIAL)
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    file.write_all(seal.as_bytes())?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn an_entry_under_another_key_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        let (one, two) = (Key::new("test", 1), Key::new("test", 2));
        cache.put(one, b"one");
        cache.put(two, b"two");
        fs::copy(cache.path(one).unwrap(), cache.path(two).unwrap()).unwrap();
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

            let path = cache.path(key).unwrap();
            let mut bytes = fs::read(&path).unwrap();
            let place = place.index(bytes.len());
            if cut { bytes.truncate(place) } else { bytes[place] ^= flip }
            fs::write(&path, bytes).unwrap();
            prop_assert_eq!(cache.get(key), None);
        }
    }
}
