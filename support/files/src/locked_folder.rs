//! Changes several files of a folder at once, so that a kill leaves all the changes or none.
//!
//! The system can rename only one thing atomically. So a twin of the folder is made from hard
//! links, is changed out of sight, and is exchanged with the folder. The folder itself is then
//! changed out of sight and exchanged back, since shells and programs may have it open.

mod twin;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::destination::same_inode;
use twin::Twin;

/// A folder that no other Trimaran changes meanwhile, on file systems that have locks.
#[derive(Debug)]
pub struct LockedFolder {
    path: PathBuf,
    _lock: File,
}

impl LockedFolder {
    /// Creates the folder if it is missing, and waits for its lock.
    pub fn lock(path: &Path) -> io::Result<LockedFolder> {
        fs::create_dir_all(path)?;
        let path = path.canonicalize()?;
        loop {
            let lock = File::open(&path)?;
            // What was opened may have been another process's twin, which is gone by now.
            if lock.lock().is_err() || same_inode(&lock.metadata()?, &path.metadata()?) {
                return Ok(LockedFolder { path, _lock: lock });
            }
        }
    }

    /// Copies the files named `arriving` here from the folder `from`, and removes those named
    /// `leaving`. The caller has proof that Trimaran wrote all that this replaces.
    ///
    /// A folder that can have no twin, such as a mount point, is changed file by file, in the
    /// order given. An error still leaves it as it was.
    pub fn update(&self, from: &Path, arriving: &[String], leaving: &[String]) -> io::Result<()> {
        let change =
            |folder: &Path, scratch: &Path| apply(folder, scratch, from, arriving, leaving);
        if let Ok(mut twin) = Twin::of(&self.path) {
            change(&twin.hidden(), twin.scratch())?;
            twin.adopt(arriving);
            if twin.exchange().is_ok() {
                // The twin is showing. If the folder cannot follow, it comes back unchanged.
                let changed = change(&twin.hidden(), twin.scratch());
                return twin.exchange().and(changed);
            }
        }
        change(&self.path, &self.path)
    }
}

/// Everything is first copied to `scratch`, on the folder's own file system, so that a full disk
/// stops the change before any file has moved.
fn apply(
    folder: &Path,
    scratch: &Path,
    from: &Path,
    arriving: &[String],
    leaving: &[String],
) -> io::Result<()> {
    let mut staging = tempfile::Builder::new()
        .prefix(".trimaran-")
        .tempdir_in(scratch)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    fs::create_dir(&new)?;
    fs::create_dir(&old)?;
    let set_aside = |name: &String| (folder.join(name), old.join(name));
    let mut moves: Vec<_> = leaving.iter().map(set_aside).collect();
    for name in arriving {
        fs::copy(from.join(name), new.join(name))?;
        if folder.join(name).exists() {
            moves.push(set_aside(name));
        }
        moves.push((new.join(name), folder.join(name)));
    }
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            let mut made = moves[..done].iter().rev();
            let undone = made.all(|(from, to)| fs::rename(to, from).is_ok());
            // If the earlier files cannot be moved back, the staging folder has the only copies.
            staging.disable_cleanup(!undone);
            return Err(error);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    #[test]
    fn a_move_that_fails_takes_back_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("a"), "old").unwrap();
        apply(folder, folder, folder, &[], &["a".into(), "absent".into()]).unwrap_err();
        assert_eq!(names(folder), ["a"]);
    }

    #[test]
    fn the_folder_and_all_else_in_it_stay_the_very_same() {
        let top = tempfile::tempdir().unwrap();
        let path = |name: &str| top.path().join(name);
        fs::create_dir_all(path("out/sub")).unwrap();
        for name in ["new", "out/old", "out/sub/mine"] {
            fs::write(path(name), name).unwrap();
        }
        std::os::unix::fs::symlink("absent", path("out/link")).unwrap();
        let identities = || {
            let kept = ["out", "out/sub", "out/sub/mine", "out/link"];
            kept.map(|name| {
                path(name)
                    .symlink_metadata()
                    .map(|m| (m.ino(), m.nlink()))
                    .unwrap()
            })
        };
        let before = identities();
        let folder = LockedFolder::lock(&path("out")).unwrap();
        folder
            .update(top.path(), &["new".into()], &["old".into()])
            .unwrap();
        assert_eq!(identities(), before);
        assert_eq!(names(&path("out")), ["link", "new", "sub"]);
        assert_eq!(names(top.path()), ["new", "out"]);
    }

    #[test]
    fn a_file_that_is_saved_while_the_twin_shows_is_kept() {
        let top = tempfile::tempdir().unwrap();
        let out = top.path().join("out");
        fs::create_dir(&out).unwrap();
        fs::write(out.join("edited"), "before").unwrap();
        let twin = Twin::of(&out).unwrap();
        twin.exchange().unwrap();
        fs::create_dir(out.join("sub")).unwrap();
        fs::write(out.join("sub/late"), "late").unwrap();
        crate::overwrite(&out.join("edited"), b"after").unwrap();
        twin.exchange().unwrap();
        drop(twin);
        assert_eq!(fs::read(out.join("sub/late")).unwrap(), b"late");
        assert_eq!(fs::read(out.join("edited")).unwrap(), b"after");
        assert_eq!(names(top.path()), ["out"]);
    }
}
