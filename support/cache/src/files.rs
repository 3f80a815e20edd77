//! What files hold, found out without reading any of them twice.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::Serialize;

use crate::{Cache, Digest, Key, Memo};

/// From this size, looking a digest up in the cache is quicker than hashing the file.
const WORTH_STORING: u64 = 256 << 10;

/// The digests of files. Relative paths start at the root.
pub struct Files {
    pub(crate) root: PathBuf,
    root_inode: Option<(u64, u64)>,
    cache: Arc<Cache>,
    digests: Memo<Stamp, Option<Digest>>,
}

/// Changes whenever a file does. No program can set the change time back, as `touch` can the
/// modification time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Stamp {
    file: (u64, u64),
    size: u64,
    modified: (i64, i64),
    changed: SystemTime,
}

impl Files {
    /// The digests of large files are kept in `cache`.
    pub fn new(root: PathBuf, cache: Arc<Cache>) -> Files {
        Files {
            root_inode: inode(&root),
            root,
            cache,
            digests: Memo::default(),
        }
    }

    /// The digest of a file's contents, or `None` if there is no file.
    pub fn digest(&self, path: &Path) -> io::Result<Option<Digest>> {
        let path = &self.root.join(path);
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
        let key = Key::new("file digest", stamp);
        let stored = self.cache.get_value(key).map(|(digest, _)| digest);
        stored.or_else(|| hash(path, stamp).inspect(|d| self.cache.put_value(key, d, &[])))
    }

    /// Whether the root is still the folder that it was when the run began.
    pub(crate) fn root_is_in_place(&self) -> bool {
        inode(&self.root) == self.root_inode
    }
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    Some(Stamp::from(&fs::metadata(path).ok()?).file)
}

/// Gives nothing if the file is not, from first to last, the one with this stamp.
fn hash(path: &Path, stamp: Stamp) -> Option<Digest> {
    let file = File::open(path).ok()?;
    let hash = blake3::Hasher::new().update_reader(&file).ok()?.finalize();
    (Stamp::from(&file.metadata().ok()?) == stamp).then_some(Digest(hash))
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Option<Stamp>> {
        match fs::metadata(path) {
            Ok(metadata) => Ok(metadata.is_file().then(|| Stamp::from(&metadata))),
            Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// A file that changed within the last tick of its file system's clock could change again
    /// and keep its stamp.
    fn is_settled(&self) -> bool {
        let tick = self.rounding().max(Duration::from_millis(50));
        self.changed.elapsed().is_ok_and(|age| age > tick)
    }

    /// A time in the future comes from another machine's clock, not from an edit.
    pub fn changed_since(&self, time: SystemTime) -> bool {
        self.changed + self.rounding() >= time && self.changed <= SystemTime::now()
    }

    /// Some file systems count in whole seconds, or pairs of them.
    fn rounding(&self) -> Duration {
        let since_epoch = self.changed.duration_since(SystemTime::UNIX_EPOCH);
        let whole_seconds = since_epoch.is_ok_and(|time| time.subsec_nanos() == 0);
        Duration::from_secs(if whole_seconds { 2 } else { 0 })
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Stamp {
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        Stamp {
            file: (metadata.dev(), metadata.ino()),
            size: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: SystemTime::UNIX_EPOCH + changed,
        }
    }
}
