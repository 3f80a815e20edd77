//! What a path that is to be written to leads to.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The kernel's own limit on a chain of symbolic links.
const MOST_LINKS: usize = 40;

/// What a path leads to, once its symbolic links are followed.
#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    /// A regular file, or none yet, by its real path. It is replaced in one step.
    File(PathBuf),
    /// A device, a FIFO or an open descriptor. It is written to as it is.
    Stream(PathBuf),
    /// This process's own stdout, under any name.
    Stdout,
    /// `/dev/null`.
    Discarded,
}

impl Destination {
    /// Finds out what `path` is, and creates its missing folders.
    pub(crate) fn of(path: &Path) -> io::Result<Destination> {
        let existing = fs::metadata(path).ok();
        let is = |other: io::Result<Metadata>| match (&existing, other) {
            (Some(this), Ok(other)) => same_inode(this, &other),
            _ => false,
        };
        if existing.as_ref().is_some_and(Metadata::is_dir) || path.to_string_lossy().ends_with('/')
        {
            Err(io::Error::other("it is a folder"))
        } else if is(fs::metadata("/dev/null")) {
            Ok(Destination::Discarded)
        } else if is(io::stdout()
            .as_fd()
            .try_clone_to_owned()
            .and_then(|fd| File::from(fd).metadata()))
        {
            Ok(Destination::Stdout)
        } else if existing.is_some_and(|existing| !existing.is_file()) {
            Ok(Destination::Stream(path.to_owned()))
        } else {
            follow_links(std::path::absolute(path)?)
        }
    }
}

/// Whether both paths lead to one existing file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.metadata(), other.metadata()), (Ok(one), Ok(other)) if same_inode(&one, &other))
}

pub(crate) fn same_inode(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet, and stops at
/// `/dev/stderr` and its like, whose file belongs to the shell that opened it.
fn follow_links(mut path: PathBuf) -> io::Result<Destination> {
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::Error::other("it is a folder"));
        };
        fs::create_dir_all(folder).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                io::Error::other(format!("{} is not a folder", folder.display()))
            }
            _ => error,
        })?;
        let folder = folder.canonicalize()?;
        let real = folder.join(name);
        match fs::read_link(&real) {
            Ok(_) if folder.starts_with("/proc") => return Ok(Destination::Stream(real)),
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(Destination::File(real)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
