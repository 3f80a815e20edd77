//! A second folder with hard links to all the files of the first, which can take its place.

use std::collections::HashSet;
use std::fs::{self, File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, io};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use crate::destination::same_inode;
use crate::paths;

/// Past this many files and folders, linking them all would take longer than users wait.
const MOST_ENTRIES: usize = 100_000;
const STICKY: u32 = 0o1000;

/// An inode's number is used again once its file is gone, so its time of birth goes with it.
type Identity = (u64, Option<SystemTime>);

/// It lives in a hidden folder beside the original, which goes when it is dropped.
pub struct Twin {
    original: PathBuf,
    scratch: PathBuf,
    /// The files that were linked or made for it. Any other was put there by someone else.
    files: HashSet<Identity>,
    lock: Option<File>,
}

impl Twin {
    /// Fails for a folder that cannot be linked, or that should not leave its place even briefly:
    /// a shared one such as `/tmp`, or one that holds the current folder.
    pub fn of(original: &Path) -> io::Result<Twin> {
        let (metadata, parent) = (original.metadata()?, paths::folder_of(original));
        if metadata.mode() & STICKY != 0
            || metadata.dev() != parent.metadata()?.dev()
            || env::current_dir()?.starts_with(original)
        {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let mut builder = tempfile::Builder::new();
        let mut twin = Twin {
            original: original.to_owned(),
            scratch: builder.prefix(".trimaran-").tempdir_in(parent)?.keep(),
            files: HashSet::new(),
            lock: None,
        };
        twin.link(original, &twin.hidden())?;
        let _ = twin.lock.insert(File::open(twin.hidden())?).lock();
        Ok(twin)
    }

    /// The path of whichever of the two folders is out of sight.
    pub fn hidden(&self) -> PathBuf {
        self.scratch.join("twin")
    }

    /// A place for temporary files on the same file system.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Counts the files of these names as the twin's own, to be removed with it.
    pub fn adopt(&mut self, names: &[String]) {
        let hidden = self.hidden();
        let files = names.iter().flat_map(|name| hidden.join(name).metadata());
        self.files.extend(files.map(|file| identity(&file)));
    }

    /// Makes the two folders change places, atomically.
    pub fn exchange(&self) -> io::Result<()> {
        let flags = RenameFlags::EXCHANGE;
        Ok(renameat_with(
            CWD,
            self.hidden(),
            CWD,
            &self.original,
            flags,
        )?)
    }

    fn link(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let metadata = from.symlink_metadata()?;
        self.files.insert(identity(&metadata));
        if self.files.len() > MOST_ENTRIES {
            return Err(io::ErrorKind::TooManyLinks.into());
        }
        if !metadata.is_dir() {
            return fs::hard_link(from, to);
        }
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            self.link(&from.join(&name), &to.join(&name))?;
        }
        fs::set_permissions(to, metadata.permissions())
    }

    /// Removes the twin's links. A file that was saved into it while it showed moves to `home`.
    fn dissolve(&self, path: &Path, home: &Path) -> io::Result<()> {
        let metadata = path.symlink_metadata()?;
        if !metadata.is_dir() {
            if self.files.contains(&identity(&metadata)) {
                return fs::remove_file(path);
            }
            fs::create_dir_all(paths::folder_of(home))?;
            return fs::rename(path, home);
        }
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
        for entry in fs::read_dir(path)? {
            let name = entry?.file_name();
            self.dissolve(&path.join(&name), &home.join(&name))?;
        }
        fs::remove_dir(path)
    }
}

impl Drop for Twin {
    fn drop(&mut self) {
        let is_showing = self.lock.as_ref().is_some_and(|twin| {
            let both = twin.metadata().ok().zip(self.original.metadata().ok());
            both.is_some_and(|(twin, showing)| same_inode(&twin, &showing))
        });
        // If the original could not come back, it stays where it is with all that it holds.
        if !is_showing {
            let _ = self.dissolve(&self.hidden(), &self.original);
            let _ = fs::remove_dir(&self.scratch);
        }
    }
}

fn identity(metadata: &Metadata) -> Identity {
    (metadata.ino(), metadata.created().ok())
}
