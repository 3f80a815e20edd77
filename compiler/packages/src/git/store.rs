//! `.trimaran/packages/`, which has a folder for each commit that was fetched.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use trimaran_files::folders;
use trimaran_toml::Error;
use walkdir::WalkDir;

use super::export::{export, export_time};
use super::repository::{GitError, Repository};
use crate::text;

/// A folder is named by this many digits of its commit's hash.
const DIGITS: usize = 16;

/// While it lives, no other Trimaran changes the store or the lock file.
pub struct Store {
    folder: PathBuf,
    /// The commits whose folders are known to be untouched.
    verified: HashSet<String>,
    _lock: File,
}

impl Store {
    /// The store of the workspace in `root`. One that cannot be written to gets Trimaran's own.
    pub fn open(root: &Path) -> Result<Store, Error> {
        let state = root.join(".trimaran");
        let opened = Store::below(&state).or_else(|error| match folders::data() {
            Some(data) => Store::below(&data.join("fetched")),
            None => Err(error),
        });
        opened.map_err(|error| Error::new(format!("cannot write {}: {error}", text::shown(&state))))
    }

    fn below(state: &Path) -> io::Result<Store> {
        let (folder, ignore) = (state.join("packages"), state.join(".gitignore"));
        fs::create_dir_all(&folder)?;
        if !ignore.exists() {
            fs::write(ignore, "*\n")?;
        }
        let lock = File::open(&folder)?;
        // Some file systems have no locks. A folder still arrives whole there.
        let _ = lock.lock();
        Ok(Store {
            folder: folder.canonicalize()?,
            verified: HashSet::new(),
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn folder_of(&self, commit: &str) -> PathBuf {
        self.folder.join(&commit[..DIGITS])
    }

    /// Whether the commit's files are here, with none edited, added or removed since. Otherwise a
    /// build would differ from what the lock file says.
    pub fn has(&mut self, commit: &str) -> bool {
        if !self.verified.contains(commit) {
            let recorded = fs::read_to_string(self.record_of(commit)).ok();
            if recorded.is_none() || recorded != inventory(commit, &self.folder_of(commit)) {
                return false;
            }
            self.verified.insert(commit.to_owned());
        }
        true
    }

    /// Puts the repository's commit here, in place of a copy that was touched.
    pub fn add(&mut self, repository: &Repository) -> Result<(), GitError> {
        let commit = &repository.commit;
        if self.has(commit) {
            return Ok(());
        }
        let staging = tempfile::Builder::new()
            .prefix(".new-")
            .tempdir_in(&self.folder)?;
        let (new, folder) = (staging.path().join("new"), self.folder_of(commit));
        fs::create_dir(&new)?;
        export(repository, &new)?;
        if folder.symlink_metadata().is_ok() {
            fs::rename(&folder, staging.path().join("old"))?;
        }
        fs::rename(&new, &folder)?;
        let record = inventory(commit, &folder).unwrap_or_default();
        fs::write(self.record_of(commit), record)?;
        self.verified.insert(commit.clone());
        Ok(())
    }

    fn record_of(&self, commit: &str) -> PathBuf {
        self.folder_of(commit).with_extension("files")
    }
}

/// The commit, and a line for each file and link. Nothing if a file was written after the export.
fn inventory(commit: &str, folder: &Path) -> Option<String> {
    let mut lines = format!("{commit}\n");
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.ok()?;
        let metadata = entry.metadata().ok()?;
        if metadata.is_file() && metadata.modified().ok()? != export_time() {
            return None;
        }
        if !metadata.is_dir() {
            let path = entry.path().strip_prefix(folder).ok()?;
            lines += &format!("{} {}\n", metadata.len(), path.display());
        }
    }
    Some(lines)
}
