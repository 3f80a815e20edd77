//! A store in a folder, with one file for each entry. It deletes nothing but those.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::{Key, Store, Usage};

/// Everything lives below this name, so that the cache folder can hold others' files too.
const FOLDER: &str = "trimaran-store-1";

/// The start of the name of an entry that is still being written.
const PARTIAL: &str = ".trimaran-partial-";

pub(crate) struct DiskStore {
    folder: PathBuf,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    last_used: SystemTime,
}

impl Store for DiskStore {
    fn get(&self, key: Key) -> Option<Vec<u8>> {
        let mut file = File::open(self.path(key)).ok()?;
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        // The time of the last use decides the order of eviction.
        let _ = file.set_modified(SystemTime::now());
        Some(entry)
    }

    fn put(&self, key: Key, entry: &[u8]) -> io::Result<()> {
        let path = self.path(key);
        let folder = path.parent().expect("an entry is in a folder");
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .prefix(PARTIAL)
            .permissions(fs::Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        file.write_all(entry)?;
        file.persist(path)?;
        Ok(())
    }

    fn usage(&self) -> Usage {
        usage_of(&self.entries())
    }

    fn clean(&self) -> io::Result<Usage> {
        let entries = self.entries();
        for entry in &entries {
            match fs::remove_file(&entry.path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(usage_of(&entries))
    }

    /// The entries that were used longest ago go first.
    fn evict(&self, budget: u64) -> u64 {
        let mut entries = self.entries();
        let mut bytes = usage_of(&entries).bytes;
        if bytes <= budget {
            return bytes;
        }
        entries.sort_by_key(|entry| entry.last_used);
        // Leave some room, or every later run would have to evict.
        let goal = budget - budget / 10;
        for entry in entries {
            if bytes > goal && fs::remove_file(&entry.path).is_ok() {
                bytes -= entry.bytes;
            }
        }
        bytes
    }
}

impl DiskStore {
    pub fn at(folder: &Path) -> DiskStore {
        let folder = folder.join(FOLDER);
        DiskStore { folder }
    }

    pub fn path(&self, key: Key) -> PathBuf {
        let name = key.to_string();
        self.folder.join(&name[..1]).join(name)
    }

    fn entries(&self) -> Vec<Entry> {
        let is_ours = |name: &str| {
            let is_digest = name.len() == 64 && name.bytes().all(|b| b.is_ascii_hexdigit());
            is_digest || name.starts_with(PARTIAL)
        };
        let found = WalkDir::new(&self.folder).min_depth(2).max_depth(2);
        found
            .into_iter()
            .flatten()
            .filter(|file| file.file_type().is_file())
            .filter(|file| file.file_name().to_str().is_some_and(is_ours))
            .filter_map(|file| {
                let metadata = file.metadata().ok()?;
                Some(Entry {
                    path: file.into_path(),
                    bytes: metadata.len(),
                    last_used: metadata.modified().ok()?,
                })
            })
            .collect()
    }
}

fn usage_of(entries: &[Entry]) -> Usage {
    Usage {
        entries: entries.len(),
        bytes: entries.iter().map(|entry| entry.bytes).sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cache;

    #[test]
    fn the_least_recently_used_go_first() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        let keys = [0, 1, 2, 3].map(|n| Key::new("test", n));
        for key in keys {
            cache.put(key, &[0; 1000]);
        }
        for index in [1, 2, 3, 0] {
            cache.get(keys[index]).unwrap();
        }
        cache.keep_within(2500);
        let kept = keys.map(|key| cache.get(key).is_some());
        assert_eq!(kept, [true, false, false, true]);
    }

    #[test]
    fn the_estimate_adds_up_over_runs() {
        let root = tempfile::tempdir().unwrap();
        for run in 0..20 {
            let cache = Cache::at(root.path());
            cache.put(Key::new("test", run), &[0; 1000]);
            cache.keep_within(5000);
            assert!((1000..=5100).contains(&cache.usage().bytes));
        }
    }

    #[test]
    fn cleaning_spares_the_files_of_others() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        cache.put(Key::new("test", 0), b"ours");
        let store = root.path().join(FOLDER);
        let elsewhere = root.path().join("a");
        fs::create_dir(&elsewhere).unwrap();
        fs::create_dir(store.join("mine")).unwrap();
        std::os::unix::fs::symlink(&elsewhere, store.join("link")).unwrap();
        let theirs = [elsewhere.join("a".repeat(64)), store.join("mine/notes")];
        for path in &theirs {
            fs::write(path, "theirs").unwrap();
        }
        assert_eq!(cache.clean().unwrap().entries, 1);
        assert!(theirs.iter().all(|path| path.exists()));
    }
}
