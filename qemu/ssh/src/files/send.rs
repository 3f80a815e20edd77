//! Copies files to the other machine.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use trimaran_files::paths;
use walkdir::{DirEntry, WalkDir};

use super::{Agreed, Copies, Stamp};
use crate::Error;
use crate::frame::{self, Frame};

/// The most that one file or folder may bring.
const MAX_BYTES: u64 = 8 << 30;

/// No program reads these folders.
const BOOKKEEPING: [&str; 2] = [".git", ".trimaran"];

/// What only a build needs, which is most of a build folder: the end of a folder's name, and the
/// ends of the paths below it. The first three are CMake's, Meson's and Cargo's.
const INTERMEDIATES: [(&str, &[&str]); 4] = [
    (".dir/", &[".o"]),
    (".p/", &[".o"]),
    ("/deps/", &[".rlib", ".rmeta", ".rcgu.o"]),
    ("/target/", &["/incremental", "/.fingerprint"]),
];

fn is_intermediate(path: &Path) -> bool {
    let path = path.to_string_lossy();
    let is_of_kind = |(folder, ends): &(&str, &[&str])| {
        path.contains(folder) && ends.iter().any(|end| path.ends_with(end))
    };
    INTERMEDIATES.iter().any(is_of_kind)
}

impl Copies {
    /// Sends what has changed here in `top`, which is a file or a folder, since it was last sent.
    pub fn send(&mut self, top: &Path) -> Result<(), Error> {
        // A link that stays one needs its target.
        if let Some(Stamp::Link(target)) = self.stamp_here(top).filter(|_| top.exists()) {
            self.send(&paths::folder_of(top).join(target))?;
        }
        let found = self.walk(top)?;
        let present: HashSet<&PathBuf> = found.iter().map(|(path, _)| path).collect();
        for known in self.agreed_in(top) {
            let is_gone = !present.contains(&known) && self.stamp_here(&known).is_none();
            if is_gone && self.agreed.contains_key(&known) {
                self.remove(&known)?;
            }
        }
        self.make_folder(paths::folder_of(top))?;
        for (path, here) in found {
            let before = self.agreed.get(&path).map(|agreed| &agreed.here);
            if before == Some(&here) {
                continue;
            }
            if before.is_some_and(|it| it.is_folder() != here.is_folder()) {
                self.remove(&path)?;
            }
            if let Some(there) = self.send_one(&path, &here)? {
                self.agreed.insert(path, Agreed { here, there });
            }
        }
        Ok(())
    }

    /// What cannot be read is left out, as a program could not read it here either.
    fn walk(&self, top: &Path) -> Result<Vec<(PathBuf, Stamp)>, Error> {
        let is_shared = self.is_shared(top);
        let is_needed = |entry: &DirEntry| {
            let is_bookkeeping = BOOKKEEPING.iter().any(|it| entry.file_name() == *it);
            entry.depth() == 0 || !(is_bookkeeping || is_shared && is_intermediate(entry.path()))
        };
        let entries = WalkDir::new(top).follow_links(!is_shared).into_iter();
        let mut entries = entries.filter_entry(is_needed);
        let (mut found, mut bytes) = (Vec::new(), 0);
        while let Some(entry) = entries.next() {
            let is_entered = entry.as_ref().is_ok_and(|it| it.file_type().is_dir());
            let path = match entry {
                Ok(entry) => Some(entry.into_path()),
                // Such as a link that leads nowhere.
                Err(error) => error.path().map(Path::to_owned),
            };
            let Some((path, stamp)) = path.and_then(|it| self.stamp_here(&it).map(|s| (it, s)))
            else {
                continue;
            };
            if is_entered && !stamp.is_folder() {
                entries.skip_current_dir();
            }
            if let Stamp::File { size, .. } = stamp {
                bytes += size;
            }
            if bytes > MAX_BYTES {
                let cause = format!("it holds more than {} GiB", MAX_BYTES >> 30);
                return Err(Error::file(top, cause));
            }
            found.push((path, stamp));
        }
        Ok(found)
    }

    /// Gives the copy's stamp, or nothing for a file that cannot be opened.
    fn send_one(&self, path: &Path, here: &Stamp) -> Result<Option<Stamp>, Error> {
        match here {
            Stamp::Folder { mode } => {
                let folder = self.request(frame::MAKE_FOLDER, path).number(mode);
                self.connection.tell(&folder)?;
            }
            Stamp::Link(target) => {
                let link = self.request(frame::LINK, path);
                self.connection
                    .tell(&link.field(target.as_os_str().as_bytes()))?;
            }
            Stamp::Pipe { mode } => {
                let pipe = self.request(frame::MAKE_PIPE, path).number(mode);
                self.connection.tell(&pipe)?;
            }
            &Stamp::File { mode, seconds, .. } => return self.send_file(path, mode, seconds),
        }
        Ok(Some(here.clone()))
    }

    /// The copy's time is in whole seconds, which every file system can hold.
    fn send_file(&self, path: &Path, mode: u32, seconds: i64) -> Result<Option<Stamp>, Error> {
        use io::ErrorKind::{NotFound, PermissionDenied};
        let file = match File::open(path) {
            Ok(file) => file,
            Err(error) if matches!(error.kind(), NotFound | PermissionDenied) => return Ok(None),
            Err(error) => return Err(Error::file(path, error)),
        };
        let (mut size, mut chunk) = (0, Vec::new());
        loop {
            if trimaran_process::interrupted() {
                return Err(Error::Interrupted);
            }
            chunk.clear();
            let read = (&file).take(frame::CHUNK as u64).read_to_end(&mut chunk);
            let is_last = read.map_err(|error| Error::file(path, error))? < frame::CHUNK;
            let part: Frame = self.request(frame::WRITE, path).number(size);
            let part = part.number(if is_last { i64::from(mode) } else { -1 });
            self.connection.tell(&part.number(seconds).data(&chunk))?;
            size += chunk.len() as u64;
            if is_last {
                return Ok(Some(Stamp::File {
                    mode,
                    size,
                    seconds,
                    nanoseconds: 0,
                }));
            }
        }
    }
}
