//! Brings home the files that a program has written on the other machine.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{CWD, Mode, mkfifoat};
use tempfile::NamedTempFile;
use trimaran_files::paths;

use super::{Agreed, Copies, Stamp};
use crate::Error;
use crate::frame::{self, Frame};

/// What the other machine has in its copy of one file or folder, by this machine's paths.
#[derive(Default)]
struct Listing {
    /// Parents come first.
    entries: Vec<(PathBuf, Stamp)>,
    /// The folders whose contents are not known.
    unreadable: Vec<PathBuf>,
}

impl Copies {
    /// Does here what programs have done there, in each file or folder of `tops`.
    ///
    /// A file here is replaced or removed only if the program has seen it as it is. Nothing is
    /// removed unless all could be fetched, as the program may have renamed it.
    pub fn fetch<'a>(&mut self, tops: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Error> {
        let (mut outcome, mut gone) = (Ok(()), Vec::new());
        for top in tops {
            let listing = self.list(top)?;
            let present: HashSet<&PathBuf> = listing.entries.iter().map(|(path, _)| path).collect();
            let is_gone = |known: &PathBuf| {
                !present.contains(known)
                    && !listing.unreadable.iter().any(|it| known.starts_with(it))
            };
            gone.extend(self.agreed_in(top).into_iter().filter(is_gone));
            // A link that has just been made must not lead a later entry out of `top`.
            let mut links: Vec<PathBuf> = Vec::new();
            for (path, there) in listing.entries {
                if links.iter().any(|link| path.starts_with(link)) {
                    continue;
                }
                if matches!(there, Stamp::Link(_)) {
                    links.push(path.clone());
                }
                outcome = outcome.and(self.update(path, there));
            }
        }
        outcome?;
        self.remove_here(gone);
        Ok(())
    }

    fn update(&mut self, path: PathBuf, there: Stamp) -> Result<(), Error> {
        if self.agreed.get(&path).is_some_and(|it| it.there == there) {
            return Ok(());
        }
        if !self.is_as_agreed(&path) {
            return self.keep_own(&path, &there);
        }
        if self.fetch_one(&path, &there)?
            && let Some(here) = self.stamp_here(&path)
        {
            self.agreed.insert(path, Agreed { here, there });
        }
        Ok(())
    }

    /// The copy of a link to a folder is a folder, but to remove the link is to leave its target.
    fn remove_here(&mut self, mut gone: Vec<PathBuf>) {
        gone.sort();
        gone.dedup_by(|inner, outer| {
            inner == outer || outer.is_symlink() && inner.starts_with(&*outer)
        });
        for path in gone.iter().rev() {
            if self.is_as_agreed(path) {
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
            }
            self.forget(path);
        }
    }

    /// Both machines have written a file. In a shared folder, this machine's is sent next.
    fn keep_own(&self, path: &Path, there: &Stamp) -> Result<(), Error> {
        if there.is_folder() || self.is_shared(path) {
            return Ok(());
        }
        let cause = "the program wrote it on the other machine without having seen the one that \
                     is here, which is kept. Name it in an argument, or remove it";
        Err(Error::file(path, cause))
    }

    /// Says whether there was still something to fetch.
    fn fetch_one(&mut self, path: &Path, there: &Stamp) -> Result<bool, Error> {
        let failed = |error: io::Error| Error::file(path, error);
        match there {
            Stamp::Folder { .. } => fs::create_dir_all(path).map_err(failed)?,
            Stamp::Link(target) => {
                let _ = fs::remove_file(path);
                let inner = target.strip_prefix(&self.prefix);
                let target = inner.map_or(target.clone(), |it| Path::new("/").join(it));
                symlink(target, path).map_err(failed)?;
            }
            Stamp::Pipe { mode } => {
                let _ = fs::remove_file(path);
                mkfifoat(CWD, path, Mode::from_raw_mode(*mode)).map_err(|it| failed(it.into()))?;
                self.pipes_from_there.insert(path.to_owned());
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
                if real
                    .symlink_metadata()
                    .is_ok_and(|it| it.is_file() && it.nlink() > 1)
                {
                    // Its other names are to have the new contents too.
                    fs::copy(&draft, real).map_err(failed)?;
                } else {
                    draft.persist(real).map_err(|it| failed(it.error))?;
                }
            }
        }
        Ok(true)
    }

    fn list(&self, top: &Path) -> Result<Listing, Error> {
        let job = self.connection.ask(self.request(frame::LIST, top))?;
        let (top_there, mut listing) = (self.there(top), Listing::default());
        loop {
            let answer = job.receive()?;
            if answer.kind != frame::ENTRY {
                return Ok(listing);
            }
            let (inner, stamp) = entry(&answer, &top_there)
                .ok_or_else(|| job.refusal(format!("it listed {:?}", answer.text())))?;
            let path = top.components().chain(inner.components()).collect();
            match stamp {
                Some(stamp) => listing.entries.push((path, stamp)),
                None => listing.unreadable.push(path),
            }
        }
    }
}

/// An entry's path from `top`, which it cannot leave, and its stamp if it could be read.
fn entry<'a>(answer: &'a Frame, top: &Path) -> Option<(&'a Path, Option<Stamp>)> {
    let [path, kind, mode, size, seconds, nanoseconds, target] = answer.fields();
    let inner = Path::new(OsStr::from_bytes(path)).strip_prefix(top).ok()?;
    if inner.components().any(|step| step == Component::ParentDir) {
        return None;
    }
    if kind == b"?" {
        return Some((inner, None));
    }
    let mode = u32::try_from(frame::number(mode)? & 0o777).ok()?;
    let stamp = match kind {
        b"d" => Stamp::Folder { mode },
        b"p" => Stamp::Pipe { mode },
        b"l" => Stamp::Link(OsStr::from_bytes(target).into()),
        _ => Stamp::File {
            mode,
            size: frame::number(size)?.try_into().ok()?,
            seconds: frame::number(seconds)?,
            nanoseconds: frame::number(nanoseconds)?,
        },
    };
    Some((inner, Some(stamp)))
}
