//! The folder in which a project is built for one target and profile, away from its own tree.

use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use crate::tree::remove;
use crate::{Error, Tree};

/// The file that a run holds while it uses the folder. It holds the folder's size in bytes.
const LOCK: &str = "lock";

/// The file whose time tells when the copy was made.
const COPIED: &str = "copied";

/// A copy of a project's tree and a build folder, which no other run uses meanwhile.
///
/// Its path is the same from run to run, because that path gets into what compilers are asked and
/// what they write, and so decides whether their cache can answer.
#[derive(Debug)]
pub struct Mirror {
    home: PathBuf,
    original: PathBuf,
    lock: File,
    stays: AtomicBool,
}

impl Mirror {
    /// Copies `tree` into a folder of `parent` that is named after `name`. The build folder is
    /// empty, unless it is `incremental`. A run that finds the folder in use takes the next one.
    pub fn new(parent: &Path, name: &str, tree: &Tree, incremental: bool) -> Result<Mirror, Error> {
        let (home, lock) = claim(parent, name).map_err(|error| Error::file(parent, error))?;
        let mirror = Mirror {
            home,
            original: tree.top().to_owned(),
            lock,
            stays: AtomicBool::new(incremental),
        };
        // A copy that is interrupted must not pass for a whole one.
        let (copied_at, stamp) = (mirror.copied_at(), mirror.home.join(COPIED));
        remove(&stamp)?;
        if incremental {
            tree.update(&mirror.source(), copied_at)?;
        } else {
            mirror.clear()?;
            tree.copy_to(&mirror.source())?;
        }
        fs::write(&stamp, "\n").map_err(|error| Error::file(&stamp, error))?;
        fs::create_dir_all(mirror.build()).map_err(|error| Error::file(&mirror.build(), error))?;
        Ok(mirror)
    }

    /// The folder that holds the others.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The build folder.
    pub fn build(&self) -> PathBuf {
        self.home.join("build")
    }

    /// The folder for the compilers and the files that lead a build to them.
    pub fn tools(&self) -> PathBuf {
        self.home.join("tools")
    }

    /// The executable files that have been made in the copy or the build folder.
    pub fn new_executables(&self) -> impl Iterator<Item = PathBuf> {
        let copied_at = self.copied_at();
        let is_new_executable = move |it: Metadata| {
            it.is_file() && it.mode() & 0o111 != 0 && it.modified().ok() >= copied_at
        };
        let walks = [self.source(), self.build()].map(walkdir::WalkDir::new);
        let entries = walks.into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.metadata().is_ok_and(is_new_executable))
            .map(walkdir::DirEntry::into_path)
    }

    /// Something beside the user's tree, and so not beside its copy, that a tool's `log` names.
    pub fn neighbour_named_in(&self, log: &str) -> Option<PathBuf> {
        let log = log.replace(&format!("{}/", self.home.display()), "../");
        let ends_name = |c: char| !c.is_alphanumeric() && !"._-+".contains(c);
        let names = log.split("../").skip(1);
        let names = names.filter_map(|rest| rest.split(ends_name).next());
        let mut lacking = names.filter(|name| !self.home.join(name).exists());
        lacking.find_map(|name| Some(self.original.with_file_name(name)).filter(|it| it.exists()))
    }

    /// The copy of one of the tree's paths.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.original) {
            Ok(inside) => self
                .source()
                .components()
                .chain(inside.components())
                .collect(),
            Err(_) => path.to_owned(),
        }
    }

    /// `text` with the user's own paths in place of their copies'. Ninja names a source from the
    /// build folder.
    pub fn with_original_paths(&self, text: &str) -> String {
        let original = self.original.to_string_lossy();
        text.replace(&*self.source().to_string_lossy(), &original)
            .replace("../source/", &format!("{original}/"))
    }

    /// Leaves the files for a look at a failure, until the next run or until the cache is full.
    pub fn keep(&self) {
        self.stays.store(true, Ordering::Relaxed);
    }

    fn source(&self) -> PathBuf {
        self.home.join("source")
    }

    fn copied_at(&self) -> Option<SystemTime> {
        fs::metadata(self.home.join(COPIED)).ok()?.modified().ok()
    }

    fn clear(&self) -> Result<(), Error> {
        remove(&self.source())?;
        remove(&self.build())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        if !*self.stays.get_mut() {
            let _ = self.clear();
        }
        let entries = walkdir::WalkDir::new(&self.home).into_iter().flatten();
        let bytes: u64 = entries
            .flat_map(|it| it.metadata())
            .map(|it| it.len())
            .sum();
        let _ = self.lock.set_len(0);
        let _ = self.lock.write_all_at(bytes.to_string().as_bytes(), 0);
    }
}

fn claim(parent: &Path, name: &str) -> io::Result<(PathBuf, File)> {
    let mut number = 1;
    loop {
        let home = parent.join(format!("{name}-{number}"));
        fs::create_dir_all(&home)?;
        let path = home.join(LOCK);
        let mut options = File::options();
        let lock = options
            .create(true)
            .truncate(false)
            .write(true)
            .open(&path)?;
        match lock.try_lock() {
            // The cache may have deleted the folder just before the lock was taken.
            Ok(()) if lock.metadata()?.nlink() == 0 => {}
            // Build systems resolve links, and their paths are to be recognised.
            Ok(()) => return Ok((home.canonicalize()?, lock)),
            Err(TryLockError::WouldBlock) => number += 1,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}
