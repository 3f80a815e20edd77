//! What every step of a build shares.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use trimaran_cache::{Cache, Digest, Files};
use trimaran_process::{Command, Finished, Supervisors};

use crate::Error;

pub struct Workshop {
    /// Where commands start, and what relative paths are relative to.
    pub root: PathBuf,
    pub supervisors: Supervisors,
    pub cache: Arc<Cache>,
    pub files: Files,
    /// The digest of Trimaran itself, which is in every key. Without it nothing is cached.
    pub identity: Option<Digest>,
    scratch: ScratchFolder,
    folders_made: AtomicUsize,
}

/// A new, empty folder that is deleted with this value.
#[derive(Debug)]
pub struct ScratchFolder(PathBuf);

impl Workshop {
    /// `program` is the running binary.
    pub fn new(
        root: PathBuf,
        supervisors: Supervisors,
        cache: Cache,
        program: &Path,
    ) -> io::Result<Workshop> {
        let cache = Arc::new(cache);
        let files = Files::new(cache.clone());
        let identity = cache.is_enabled().then(|| files.digest(program).ok()?);
        let scratch = tempfile::Builder::new()
            .prefix("trimaran-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir()?;
        Ok(Workshop {
            root,
            supervisors,
            cache,
            files,
            identity: identity.flatten(),
            scratch: ScratchFolder(path::absolute(scratch.keep())?),
            folders_made: AtomicUsize::new(0),
        })
    }

    pub fn scratch(&self) -> io::Result<ScratchFolder> {
        let number = self.folders_made.fetch_add(1, Ordering::Relaxed);
        let folder = self.scratch.join(number.to_string());
        fs::create_dir(&folder)?;
        Ok(ScratchFolder(folder))
    }

    /// Runs a tool in the root. Anything but success is an error.
    pub fn run_tool(&self, command: Command) -> Result<Finished, Error> {
        Error::unless_succeeded(self.supervisors.run(&command.dir(&self.root))?)
    }
}

impl ScratchFolder {
    /// Takes the folder's name, which differs from run to run, out of a tool's message.
    pub fn hide_in(&self, error: Error) -> Error {
        match error {
            Error::Failed { ending, log } => Error::Failed {
                ending,
                log: log.replace(&format!("{}/", self.display()), ""),
            },
            other => other,
        }
    }
}

impl std::ops::Deref for ScratchFolder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        if fs::remove_dir_all(&self.0).is_err() {
            unlock(&self.0);
            let _ = fs::remove_dir_all(&self.0);
        }
    }
}

/// A test may leave folders that it made read-only.
fn unlock(folder: &Path) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path());
        }
    }
}
