//! What files hold, found out without reading any of them twice.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::{Cache, Digest, Key, Memo};

/// From this size, looking a digest up in the cache is quicker than hashing the file.
const WORTH_STORING: u64 = 256 << 10;

pub struct Files {
    cache: Arc<Cache>,
    digests: Memo<Stamp, Option<Digest>>,
}

/// What some paths held at one time. That a path held no file matters as much: a file that
/// appears there would be found instead of another.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Snapshot(Vec<(String, Option<Digest>)>);

/// Changes whenever a file does. No program can set the change time back, as `touch` can the
/// modification time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Stamp {
    file: (u64, u64),
    size: u64,
    modified: (i64, i64),
    changed: SystemTime,
}

impl Files {
    pub fn new(cache: Arc<Cache>) -> Files {
        Files {
            cache,
            digests: Memo::default(),
        }
    }

    /// The digest of a file's contents, or `None` if there is no file.
    pub fn digest(&self, path: &Path) -> io::Result<Option<Digest>> {
        let Some(stamp) = Stamp::of(path)? else {
            return Ok(None);
        };
        let digest = if stamp.is_settled() {
            self.digests.get(stamp, || self.stored_digest(path, stamp))
        } else {
            hash(path, stamp)
        };
        let unknown = || io::Error::other(format!("cannot read {}", path.display()));
        digest.map(Some).ok_or_else(unknown)
    }

    fn stored_digest(&self, path: &Path, stamp: Stamp) -> Option<Digest> {
        if stamp.size < WORTH_STORING {
            return hash(path, stamp);
        }
        let key = Key::new("file digest", (path, stamp));
        let stored = self.cache.get_value(key).map(|(digest, _)| digest);
        stored.or_else(|| hash(path, stamp).inspect(|d| self.cache.put_value(key, d, &[])))
    }

    /// Records what `paths` hold, for a tool that read them after `since`. Gives nothing if one
    /// has changed since then or cannot be read, as it is then unknown what the tool saw.
    pub fn snapshot(
        &self,
        paths: impl IntoIterator<Item = PathBuf>,
        since: SystemTime,
    ) -> Option<Snapshot> {
        let paths: BTreeSet<OsString> = paths.into_iter().map(Into::into).collect();
        let record = |path: OsString| {
            let digest = self.digest(path.as_ref()).ok()?;
            let changed = Stamp::of(path.as_ref()).ok()?.map(|stamp| stamp.changed);
            // A time in the future comes from another machine's clock, not from an edit.
            let meanwhile = |changed| (since..=SystemTime::now()).contains(&changed);
            (!changed.is_some_and(meanwhile)).then_some((path.into_string().ok()?, digest))
        };
        let records: Option<_> = paths.into_iter().map(record).collect();
        records.map(Snapshot)
    }

    /// Whether every path still holds what it did.
    pub fn unchanged(&self, snapshot: &Snapshot) -> bool {
        let holds = |(path, digest): &(String, _)| self.digest(path.as_ref()).ok() == Some(*digest);
        snapshot.0.iter().all(holds)
    }
}

impl Snapshot {
    pub fn mentions(&self, path: &str) -> bool {
        let found = self.0.binary_search_by_key(&path, |(path, _)| path);
        found.is_ok()
    }
}

/// Gives nothing if the file is not, from first to last, the one with this stamp.
fn hash(path: &Path, stamp: Stamp) -> Option<Digest> {
    let file = File::open(path).ok()?;
    let hash = blake3::Hasher::new().update_reader(&file).ok()?.finalize();
    (Stamp::from(file.metadata().ok()?) == stamp).then_some(Digest(hash))
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Option<Stamp>> {
        match fs::metadata(path) {
            Ok(metadata) => Ok(metadata.is_file().then(|| metadata.into())),
            Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// A file that changed within the last tick of its file system's clock could change again
    /// and keep its stamp. Some file systems count in whole seconds, or pairs of them.
    fn is_settled(&self) -> bool {
        let since_epoch = self.changed.duration_since(SystemTime::UNIX_EPOCH);
        let whole_seconds = since_epoch.is_ok_and(|time| time.subsec_nanos() == 0);
        let tick = Duration::from_millis(if whole_seconds { 2000 } else { 50 });
        self.changed.elapsed().is_ok_and(|age| age > tick)
    }
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Stamp {
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        Stamp {
            file: (metadata.dev(), metadata.ino()),
            size: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: SystemTime::UNIX_EPOCH + changed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files() -> Files {
        Files::new(Arc::new(Cache::disabled()))
    }

    #[test]
    fn an_edit_that_keeps_size_and_time_is_seen() {
        let root = tempfile::tempdir().unwrap();
        let (files, path) = (files(), root.path().join("a.h"));
        fs::write(&path, "1").unwrap();
        std::thread::sleep(Duration::from_millis(60));
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        let snapshot = files.snapshot([path.clone()], SystemTime::now()).unwrap();
        assert!(files.unchanged(&snapshot));

        fs::write(&path, "2").unwrap();
        File::open(&path).unwrap().set_modified(modified).unwrap();
        assert!(!files.unchanged(&snapshot));
    }

    #[test]
    fn a_file_that_appears_is_seen() {
        let root = tempfile::tempdir().unwrap();
        let (files, path) = (files(), root.path().join("a.h"));
        let snapshot = files.snapshot([path.clone()], SystemTime::now()).unwrap();
        assert!(files.unchanged(&snapshot));
        fs::write(&path, "").unwrap();
        assert!(!files.unchanged(&snapshot));
    }

    #[test]
    fn a_file_edited_while_a_tool_ran_gives_no_snapshot() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("a.h");
        let started = SystemTime::now() - Duration::from_secs(5);
        fs::write(&path, "").unwrap();
        assert_eq!(files().snapshot([path], started), None);
    }
}
