//! Brings home the files that a program has written on the other machine.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;
use trimaran_files::paths;

use super::{Agreed, Copies, Stamp};
use crate::Error;
use crate::frame::{self, Frame};

impl Copies {
    /// Fetches what has changed there in `top`, which is a file or a folder.
    ///
    /// A file here is replaced only if the program has seen it as it is. Only in a shared folder,
    /// which is Trimaran's own, is anything removed.
    pub fn fetch(&mut self, top: &Path) -> Result<(), Error> {
        let listed = self.list(top)?;
        if self.is_shared(top) {
            let present: HashSet<&PathBuf> = listed.iter().map(|(path, _)| path).collect();
            for known in self.agreed_in(top).iter().rev() {
                if !present.contains(known) && self.is_as_agreed(known) {
                    let _ = fs::remove_file(known).or_else(|_| fs::remove_dir(known));
                    self.agreed.remove(known);
                }
            }
        }
        // A link that has just been made must not lead a later entry out of `top`.
        let mut links: Vec<PathBuf> = Vec::new();
        for (path, there) in listed {
            let is_behind_link = links.iter().any(|link| path.starts_with(link));
            if matches!(there, Stamp::Link(_)) {
                links.push(path.clone());
            }
            let is_known = self.agreed.get(&path).is_some_and(|it| it.there == there);
            if is_known || is_behind_link {
                continue;
            }
            if !self.is_as_agreed(&path) {
                self.keep_own(&path, &there)?;
            } else if self.fetch_one(&path, &there)?
                && let Some(here) = self.stamp_here(&path)
            {
                self.agreed.insert(path, Agreed { here, there });
            }
        }
        Ok(())
    }

    /// Whether the file here is the one that was sent or fetched, or else there is none.
    fn is_as_agreed(&self, path: &Path) -> bool {
        match self.agreed.get(path) {
            Some(agreed) => self.stamp_here(path).as_ref() == Some(&agreed.here),
            None => fs::symlink_metadata(path).is_err(),
        }
    }

    /// Both machines have written a file. In a shared folder, this machine's is sent next.
    fn keep_own(&self, path: &Path, there: &Stamp) -> Result<(), Error> {
        if *there == Stamp::Folder || self.is_shared(path) {
            return Ok(());
        }
        let cause = "the program wrote it on the other machine without having seen the one that \
                     is here, which is kept. Name it in an argument, or remove it";
        Err(Error::file(path, cause))
    }

    /// Says whether there was still something to fetch.
    fn fetch_one(&self, path: &Path, there: &Stamp) -> Result<bool, Error> {
        let failed = |error: io::Error| Error::file(path, error);
        match there {
            Stamp::Folder => fs::create_dir_all(path).map_err(failed)?,
            Stamp::Link(target) => {
                let _ = fs::remove_file(path);
                symlink(target, path).map_err(failed)?;
            }
            Stamp::File { mode, .. } => {
                let real = path.canonicalize().ok().filter(|_| !self.is_shared(path));
                let real = real.as_deref().unwrap_or(path);
                let mut draft = NamedTempFile::new_in(paths::folder_of(real)).map_err(failed)?;
                let job = self.connection.ask(self.request(frame::GET, path))?;
                loop {
                    let answer = job.receive()?;
                    match answer.kind {
                        frame::STDOUT => draft.write_all(&answer.body).map_err(failed)?,
                        _ if answer.body.is_empty() => break,
                        _ => return Ok(false),
                    }
                }
                fs::set_permissions(&draft, Permissions::from_mode(*mode)).map_err(failed)?;
                draft.persist(real).map_err(|it| failed(it.error))?;
            }
        }
        Ok(true)
    }

    /// What the other machine has in its copy of `top`, by this machine's paths.
    fn list(&self, top: &Path) -> Result<Vec<(PathBuf, Stamp)>, Error> {
        let job = self.connection.ask(self.request(frame::LIST, top))?;
        let (top_there, mut listed) = (self.there(top), Vec::new());
        loop {
            let answer = job.receive()?;
            if answer.kind != frame::ENTRY {
                return Ok(listed);
            }
            let (inner, stamp) = entry(&answer, &top_there)
                .ok_or_else(|| job.refusal(format!("it listed {:?}", answer.text())))?;
            listed.push((top.components().chain(inner.components()).collect(), stamp));
        }
    }
}

/// An entry's path from `top`, which it cannot leave, and its stamp.
fn entry<'a>(answer: &'a Frame, top: &Path) -> Option<(&'a Path, Stamp)> {
    let [path, kind, mode, size, seconds, nanoseconds, target] = answer.fields();
    let inner = Path::new(OsStr::from_bytes(path)).strip_prefix(top).ok()?;
    if inner.components().any(|step| step == Component::ParentDir) {
        return None;
    }
    let stamp = match kind {
        b"d" => Stamp::Folder,
        b"l" => Stamp::Link(OsStr::from_bytes(target).into()),
        _ => Stamp::File {
            mode: u32::try_from(frame::number(mode)? & 0o777).ok()?,
            size: frame::number(size)?.try_into().ok()?,
            seconds: frame::number(seconds)?,
            nanoseconds: frame::number(nanoseconds)?,
        },
    };
    Some((inner, stamp))
}
