//! The other machine's copies of this machine's files.
//!
//! A copy has its file's whole path, below a folder of the agent's, so relative paths between
//! files still hold. A *shared* folder has the very same path on both machines instead, because a
//! project's build has written that path into its programs.

mod fetch;
mod send;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::Error;
use crate::connection::Connection;
use crate::frame::{self, Frame};

pub struct Copies {
    connection: Arc<Connection>,
    /// What goes before a path of this machine's.
    prefix: PathBuf,
    shared: Vec<Shared>,
    /// Each file as it was when the two machines last agreed on it.
    agreed: BTreeMap<PathBuf, Agreed>,
    /// The named pipes that programs have made there, and that were then made here too.
    pipes_from_there: HashSet<PathBuf>,
}

struct Shared {
    path: PathBuf,
    /// Both machines see one file system there, so nothing is to be copied.
    is_same_folder: bool,
}

#[derive(Clone, PartialEq)]
struct Agreed {
    here: Stamp,
    there: Stamp,
}

/// Enough of a file to tell that it has changed.
#[derive(Clone, PartialEq)]
enum Stamp {
    Folder {
        mode: u32,
    },
    Link(PathBuf),
    /// A named pipe. Its copy is another pipe, with no way between the two.
    Pipe {
        mode: u32,
    },
    File {
        mode: u32,
        size: u64,
        seconds: i64,
        nanoseconds: i64,
    },
}

impl Stamp {
    fn is_folder(&self) -> bool {
        matches!(self, Stamp::Folder { .. })
    }
}

impl Copies {
    pub fn new(connection: Arc<Connection>) -> Copies {
        Copies {
            prefix: connection.folder.join("files"),
            connection,
            shared: Vec::new(),
            agreed: BTreeMap::new(),
            pipes_from_there: HashSet::new(),
        }
    }

    /// Makes `folder` a shared one. Its name is random, so a folder that the other machine has
    /// there already is this very one.
    pub fn share(&mut self, folder: &Path) -> Result<(), Error> {
        let claim = Frame::new(frame::CLAIM).field(folder.as_os_str().as_bytes());
        let answer = self.connection.ask(claim)?.receive()?;
        self.shared.push(Shared {
            path: folder.to_owned(),
            is_same_folder: answer.body == b"found",
        });
        Ok(())
    }

    pub fn is_shared(&self, path: &Path) -> bool {
        self.shared.iter().any(|it| path.starts_with(&it.path))
    }

    /// The shared folders that each machine has a copy of.
    pub fn copied_shared_folders(&self) -> Vec<PathBuf> {
        let copied = self.shared.iter().filter(|it| !it.is_same_folder);
        copied.map(|it| it.path.clone()).collect()
    }

    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// The other machine's path for an absolute one of this machine.
    pub fn there(&self, path: &Path) -> PathBuf {
        if self.is_shared(path) {
            return path.to_owned();
        }
        let mut there = self.prefix.clone().into_os_string();
        there.push(path);
        there.into()
    }

    pub fn make_folder(&self, path: &Path) -> Result<(), Error> {
        self.connection
            .tell(&self.request(frame::MAKE_FOLDER, path))
    }

    /// Removes the copy of `path`, with all that is in it.
    pub fn remove(&mut self, path: &Path) -> Result<(), Error> {
        self.forget(path);
        self.connection.tell(&self.request(frame::REMOVE, path))
    }

    fn forget(&mut self, path: &Path) {
        for known in self.agreed_in(path) {
            self.agreed.remove(&known);
            self.pipes_from_there.remove(&known);
        }
    }

    /// Parents come first.
    fn agreed_in(&self, top: &Path) -> Vec<PathBuf> {
        let paths = self.agreed.range(top.to_owned()..).map(|(path, _)| path);
        let paths = paths.take_while(|path| path.starts_with(top));
        paths.cloned().collect()
    }

    fn request(&self, kind: u8, path: &Path) -> Frame {
        Frame::new(kind).field(self.there(path).as_os_str().as_bytes())
    }

    /// Whether the file here is the one that was sent or fetched, or else there is none.
    pub fn is_as_agreed(&self, path: &Path) -> bool {
        match self.agreed.get(path) {
            Some(agreed) => self.stamp_here(path).as_ref() == Some(&agreed.here),
            None => fs::symlink_metadata(path).is_err(),
        }
    }

    /// Whether `path` is a pipe or a socket whose other end would be on this machine.
    pub fn is_local_channel(&self, path: &Path) -> bool {
        let kind = fs::metadata(path).map(|it| it.file_type());
        kind.is_ok_and(|it| it.is_fifo() || it.is_socket()) && !self.pipes_from_there.contains(path)
    }

    /// Nothing for what is missing or cannot be copied, such as a socket. A link that might lead
    /// elsewhere on the other machine stands for its target.
    fn stamp_here(&self, path: &Path) -> Option<Stamp> {
        let mut metadata = fs::symlink_metadata(path).ok()?;
        if metadata.is_symlink() {
            let target = fs::read_link(path).ok()?;
            let leads_down = (target.components()).all(|it| matches!(it, Component::Normal(_)));
            match fs::metadata(path) {
                Ok(real) if !leads_down && !self.is_shared(path) => metadata = real,
                _ => return Some(Stamp::Link(target)),
            }
        }
        if metadata.is_dir() {
            // The agent must be able to fill it.
            let mode = metadata.mode() & 0o777 | 0o700;
            return Some(Stamp::Folder { mode });
        }
        if metadata.file_type().is_fifo() {
            let mode = metadata.mode() & 0o777;
            return Some(Stamp::Pipe { mode });
        }
        metadata.is_file().then(|| Stamp::File {
            mode: metadata.mode() & 0o777,
            size: metadata.len(),
            seconds: metadata.mtime(),
            nanoseconds: metadata.mtime_nsec(),
        })
    }
}
