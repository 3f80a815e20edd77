//! A store in a folder, with one file for each entry. It deletes nothing but those.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::{Digest, Key, Store, Usage, trees};

/// Everything lives below this name, so that the cache folder can hold others' files too.
const FOLDER: &str = "trimaran-store-1";

/// Holds the files that are named by the digest of their contents, and then by their own names.
const FILES: &str = "files";

/// The start of the name of an entry that is still being written.
const PARTIAL: &str = ".trimaran-partial-";

#[derive(Clone)]
pub(crate) struct DiskStore {
    folder: PathBuf,
}

pub(crate) struct Entry {
    pub path: PathBuf,
    pub bytes: u64,
    pub last_used: SystemTime,
    pub is_tree: bool,
}

impl Entry {
    /// Says whether it is gone, as a tree that is in use is not.
    fn delete(&self) -> io::Result<bool> {
        let deleted = if self.is_tree {
            trees::delete(&self.path)
        } else {
            fs::remove_file(&self.path).map(|()| true)
        };
        match deleted {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(true),
            other => other,
        }
    }
}

impl Store for DiskStore {
    fn get(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        let mut file = match File::open(self.path(key)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let mut entry = Vec::new();
        file.read_to_end(&mut entry)?;
        // The time of the last use decides the order of eviction.
        let _ = file.set_modified(SystemTime::now());
        Ok(Some(entry))
    }

    fn put(&self, key: Key, entry: &[u8]) -> io::Result<()> {
        self.write(&self.path(key), entry)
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

    /// The place of a file that tools read as it is. There is none for a name that is not plain.
    pub fn file_path(&self, contents: Digest, name: &str) -> Option<PathBuf> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte);
        let path = || self.folder.join(FILES).join(format!("{contents}-{name}"));
        name.bytes().all(is_plain).then(path)
    }

    pub fn trees(&self) -> PathBuf {
        self.folder.join("trees")
    }

    /// Others see all of the file or none of it.
    pub fn write(&self, path: &Path, entry: &[u8]) -> io::Result<()> {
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

    pub fn usage(&self) -> Usage {
        usage_of(&self.entries())
    }

    pub fn clean(&self) -> io::Result<Usage> {
        let mut deleted = Vec::new();
        for entry in self.entries() {
            if entry.delete()? {
                deleted.push(entry);
            }
        }
        Ok(usage_of(&deleted))
    }

    /// The entries that were used longest ago go first.
    pub fn evict(&self, budget: u64) -> u64 {
        let mut entries = self.entries();
        let mut bytes = usage_of(&entries).bytes;
        if bytes <= budget {
            return bytes;
        }
        entries.sort_by_key(|entry| entry.last_used);
        // Leave some room, or every later run would have to evict.
        let goal = budget - budget / 10;
        for entry in entries {
            if bytes > goal && entry.delete().unwrap_or(false) {
                bytes -= entry.bytes;
            }
        }
        bytes
    }

    fn entries(&self) -> Vec<Entry> {
        let is_ours = |name: &str| {
            let start = name.split('-').next().unwrap_or(name);
            let is_digest = start.len() == 64 && start.bytes().all(|b| b.is_ascii_hexdigit());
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
                    is_tree: false,
                })
            })
            .chain(trees::entries(&self.trees()))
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
