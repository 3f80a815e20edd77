//! What every step of a build shares.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem;
use serde::Serialize;
use serde::de::DeserializeOwned;
use trimaran_cache::{Action, Cache, Digest, Files, Key, Memo, Snapshot};
use trimaran_process::{Command, Finished, Supervisors, cache_in_huge_pages};

use crate::scratch::Scratch;
use crate::{Error, ScratchFolder};

/// Moving a tool to huge pages costs at most what some hundred starts then save.
const STARTS_BEFORE_HUGE_PAGES: usize = 50;

/// The file that this process was started from, even after another has taken its name.
pub const OWN_BINARY: &str = "/proc/self/exe";

/// The root, the cache and the helpers of one run.
pub struct BuildContext {
    /// Where commands start, and what relative paths are relative to.
    pub root: PathBuf,
    /// What starts every tool and program.
    pub supervisors: Supervisors,
    /// Where results are kept between runs.
    pub cache: Arc<Cache>,
    /// The digests of files.
    pub files: Files,
    /// The digest of Trimaran itself, which is in every key. Without it nothing is cached.
    pub identity: Option<Digest>,
    scratch: Arc<Scratch>,
    starts: Memo<OsString, Arc<AtomicUsize>>,
}

impl BuildContext {
    /// Also deletes the scratch folders that killed runs left behind.
    pub fn new(
        root: PathBuf,
        supervisors: Supervisors,
        cache: Cache,
        _program: &Path,
    ) -> io::Result<BuildContext> {
        let cache = Arc::new(cache);
        let files = Files::new(root.clone(), cache.clone());
        let identity = cache
            .is_enabled()
            .then(|| files.digest(OWN_BINARY.as_ref()).ok()?);
        Ok(BuildContext {
            root,
            supervisors,
            cache,
            files,
            identity: identity.flatten(),
            scratch: Scratch::new()?,
            starts: Memo::default(),
        })
    }

    /// A new, empty folder.
    pub fn scratch(&self) -> io::Result<ScratchFolder> {
        self.scratch.folder()
    }

    /// The result of an action, if the paths that its tool consulted still hold what they did.
    pub fn recall<T: DeserializeOwned>(&self, action: &Action) -> Option<(T, Vec<u8>)> {
        let keys = [action.key(), self.key_in_this_checkout(action)];
        keys.into_iter().find_map(|key| {
            let ((consulted, record), bytes) = self.cache.get_value(key)?;
            self.files.unchanged(&consulted).then_some((record, bytes))
        })
    }

    /// Stores the result of an action. One that holds the root's path is for this checkout alone.
    pub fn remember(
        &self,
        action: &Action,
        consulted: &Snapshot,
        record: &impl Serialize,
        bytes: &[u8],
    ) {
        let Ok(head) = postcard::to_stdvec(&(consulted, record)) else {
            return;
        };
        let entry = [&head, bytes].concat();
        if memmem::find(&entry, self.root.as_os_str().as_encoded_bytes()).is_some() {
            self.cache.put(self.key_in_this_checkout(action), &entry);
        } else {
            self.cache.put(action.key(), &entry);
        }
    }

    fn key_in_this_checkout(&self, action: &Action) -> Key {
        Key::new("checkout", (self.root.as_os_str(), action))
    }

    /// Runs a tool in the root. Anything but success is an error.
    pub fn run_tool(&self, command: Command) -> Result<Finished, Error> {
        let starts = self.starts.get(command.program.clone(), Arc::default);
        if starts.fetch_add(1, Ordering::Relaxed) == STARTS_BEFORE_HUGE_PAGES {
            let _ = cache_in_huge_pages(&self.root.join(&command.program));
        }
        Error::unless_succeeded(self.supervisors.run(&command.dir(&self.root))?)
    }
}
