//! Temporary folders.

use std::env;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Error;

const PREFIX: &str = "trimaran-";

/// A file that holds the name of the folder that it is in, and so shows that Trimaran made it.
const MARKER: &str = "scratch-folder";

/// The private folder that holds all others. It is deleted after the last of them.
///
/// It is locked for as long as this process lives, so a later run can tell if it was left behind.
#[derive(Debug)]
pub(crate) struct Scratch {
    path: PathBuf,
    lock: File,
    names_used: AtomicUsize,
}

/// An empty folder with a new name, which is deleted with this value.
#[derive(Debug)]
pub struct ScratchFolder {
    path: PathBuf,
    _scratch: Arc<Scratch>,
}

impl Scratch {
    pub fn new() -> io::Result<Arc<Scratch>> {
        Scratch::new_in(&env::temp_dir())
    }

    fn new_in(parent: &Path) -> io::Result<Arc<Scratch>> {
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let lock = File::open(&folder)?;
        let path = path::absolute(folder.keep())?;
        // Only a folder that has been locked gets its marker, so none is deleted while in use.
        if lock.try_lock().is_ok() {
            let _ = fs::write(
                path.join(MARKER),
                path.file_name().unwrap_or_default().as_encoded_bytes(),
            );
        }
        Ok(Arc::new(Scratch {
            path,
            lock,
            names_used: AtomicUsize::new(0),
        }))
    }

    pub fn delete_abandoned(&self) {
        if let Ok(own) = self.lock.metadata() {
            delete_abandoned(&self.path, own.uid());
        }
    }

    pub fn folder(self: &Arc<Self>) -> io::Result<ScratchFolder> {
        let number = self.names_used.fetch_add(1, Ordering::Relaxed);
        let path = self.path.join(number.to_string());
        fs::create_dir(&path)?;
        Ok(ScratchFolder {
            path,
            _scratch: self.clone(),
        })
    }
}

impl ScratchFolder {
    /// One that is alone in a folder with a random name, right below `parent`.
    pub fn below(parent: &Path) -> io::Result<ScratchFolder> {
        let scratch = Scratch::new_in(parent)?;
        scratch.delete_abandoned();
        scratch.folder()
    }

    /// Takes the folder's name, which differs from run to run, out of a tool's message.
    pub fn hide_in(&self, error: Error) -> Error {
        match error {
            Error::Failed { ending, log } => Error::Failed {
                ending,
                log: self.hide(&log),
            },
            Error::Machine { cause, log } => Error::Machine {
                cause,
                log: self.hide(&log),
            },
            other => other,
        }
    }

    /// The same for any text.
    pub fn hide(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.display()), "")
    }
}

impl std::ops::Deref for ScratchFolder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        delete(&self.path);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        delete(&self.path);
    }
}

/// Deletes the folders beside `own` that this user's killed runs left behind.
fn delete_abandoned(own: &Path, user: u32) {
    for entry in own
        .parent()
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
    {
        let (name, folder) = (entry.file_name(), entry.path());
        let name = name.as_encoded_bytes();
        if name.starts_with(PREFIX.as_bytes())
            && entry
                .metadata()
                .is_ok_and(|it| it.is_dir() && it.uid() == user)
            && fs::read(folder.join(MARKER)).is_ok_and(|marker| marker == name)
            && File::open(&folder).is_ok_and(|lock| lock.try_lock().is_ok())
        {
            delete(&folder);
        }
    }
}

fn delete(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        unlock(folder);
        let _ = fs::remove_dir_all(folder);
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
