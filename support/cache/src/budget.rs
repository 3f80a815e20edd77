//! Keeps the store within its size, deleting nothing but its own entries.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::store::PARTIAL;
use crate::{Cache, Key};

/// Runs that end at the same moment may each miss the other's share of the estimate, so it is
/// replaced by a count this often.
const RECOUNT_AFTER: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    last_used: SystemTime,
}

impl Cache {
    pub fn usage(&self) -> Usage {
        usage_of(&self.entries())
    }

    /// Deletes every entry, and says what that freed.
    pub fn clean(&self) -> io::Result<Usage> {
        let entries = self.entries();
        for entry in &entries {
            match fs::remove_file(&entry.path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(usage_of(&entries))
    }

    /// Evicts the least recently used entries until `budget` bytes hold the rest.
    ///
    /// A stored estimate of the size spares most runs a walk through the whole store.
    pub fn keep_within(&self, budget: u64) {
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
            _ => self.put_value(key, &(self.evict(budget), SystemTime::now()), &[]),
        }
    }

    /// Returns the bytes that remain.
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

    fn entries(&self) -> Vec<Entry> {
        let is_ours = |name: &str| {
            let is_digest = name.len() == 64 && name.bytes().all(|b| b.is_ascii_hexdigit());
            is_digest || name.starts_with(PARTIAL)
        };
        let walk = |folder| WalkDir::new(folder).min_depth(2).max_depth(2);
        let found = self.folder.iter().flat_map(walk).flatten();
        found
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
        let store = cache.folder.clone().unwrap();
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
