//! What every step of a build shares.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use trimaran_cache::{Cache, Digest, Files, Memo};
use trimaran_process::{Command, Finished, Supervisors, cache_in_large_pages};

use crate::scratch::Scratch;
use crate::{Error, ScratchFolder};

/// Moving a tool to large pages costs at most what some hundred starts then save.
const STARTS_BEFORE_LARGE_PAGES: usize = 50;

pub struct BuildContext {
    /// Where commands start, and what relative paths are relative to.
    pub root: PathBuf,
    pub supervisors: Supervisors,
    pub cache: Arc<Cache>,
    pub files: Files,
    /// The digest of Trimaran itself, which is in every key. Without it nothing is cached.
    pub identity: Option<Digest>,
    scratch: Arc<Scratch>,
    starts: Memo<OsString, Arc<AtomicUsize>>,
}

impl BuildContext {
    /// `program` is the running binary.
    pub fn new(
        root: PathBuf,
        supervisors: Supervisors,
        cache: Cache,
        program: &Path,
    ) -> io::Result<BuildContext> {
        let cache = Arc::new(cache);
        let files = Files::new(cache.clone());
        let identity = cache.is_enabled().then(|| files.digest(program).ok()?);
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

    pub fn scratch(&self) -> io::Result<ScratchFolder> {
        self.scratch.folder()
    }

    /// Runs a tool in the root. Anything but success is an error.
    pub fn run_tool(&self, command: Command) -> Result<Finished, Error> {
        let starts = self.starts.get(command.program.clone(), Arc::default);
        if starts.fetch_add(1, Ordering::Relaxed) == STARTS_BEFORE_LARGE_PAGES {
            let _ = cache_in_large_pages(&self.root.join(&command.program));
        }
        Error::unless_succeeded(self.supervisors.run(&command.dir(&self.root))?)
    }
}
