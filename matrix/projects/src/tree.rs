//! The user's files that a project may read, and their copy.

use std::collections::HashMap;
use std::fs::{self, File, FileType, Metadata, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use trimaran_files::paths;

use crate::Error;

/// More than this is no one project's sources, and would be copied for each target.
const MOST_BYTES: u64 = 16 << 30;
const MOST_FILES: usize = 1_000_000;

/// Version control's and Trimaran's own folders, and what an in-source run of CMake leaves.
const LEFT_OUT: &[&str] = &[
    ".git",
    ".hg",
    ".svn",
    ".trimaran",
    "CMakeCache.txt",
    "CMakeFiles",
];

/// A folder with one of these is the build folder of CMake, Meson or Cargo.
const BUILD_MARKERS: &[&str] = &["CMakeCache.txt", "meson-private", "CACHEDIR.TAG"];

/// Cargo writes this among the sources whenever it is missing or out of date.
const LOCK_FILE: &str = "Cargo.lock";

/// A list of the files below one folder.
#[derive(Debug)]
pub struct Tree {
    top: PathBuf,
    /// Each folder comes before what it holds. The paths are from the top.
    entries: Vec<(PathBuf, Metadata)>,
}

impl Tree {
    /// The folder that holds all that a project in `dir` may refer to: its repository, or else the
    /// nearest folder above both `dir` and `root`.
    pub fn top_for(root: &Path, dir: &Path) -> PathBuf {
        let shared = root.ancestors().find(|folder| dir.starts_with(folder));
        let shared = shared.unwrap_or(dir);
        // Some people keep their whole home folder in a repository.
        let home = std::env::home_dir();
        let mut folders = shared
            .ancestors()
            .take_while(|it| Some(*it) != home.as_deref());
        let repository = folders.find(|folder| folder.join(".git").exists());
        repository.unwrap_or(shared).to_owned()
    }

    /// Lists `top` without build folders, and without the absolute paths that `is_excluded`.
    /// The way down to the project's `dir` is always taken.
    pub fn read(
        top: &Path,
        dir: &Path,
        is_excluded: &dyn Fn(&Path) -> bool,
    ) -> Result<Tree, Error> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let (path, kind) = (entry.path(), entry.file_type());
            let is_build_folder =
                || kind.is_dir() && BUILD_MARKERS.iter().any(|name| path.join(name).exists());
            let is_plain = kind.is_dir() || kind.is_file() || kind.is_symlink();
            let is_left_out = LEFT_OUT.iter().any(|name| entry.file_name() == *name);
            dir.starts_with(path)
                || is_plain && !is_left_out && !is_excluded(path) && !is_build_folder()
        };
        let (mut entries, mut bytes) = (Vec::new(), 0);
        let walk = walkdir::WalkDir::new(top).min_depth(1).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            let found = entry.and_then(|entry| Ok((entry.metadata()?, entry)));
            let (metadata, entry) = match found {
                Ok(found) => found,
                // A build by hand could not read it either.
                Err(error) if error.io_error().is_some_and(is_out_of_reach) => continue,
                Err(error) => return Err(Error::file(error.path().unwrap_or(top), &error)),
            };
            bytes += metadata.len();
            entries.push((paths::relative(top, entry.path()), metadata));
            if bytes > MOST_BYTES || entries.len() > MOST_FILES {
                return Err(Error::Refused(format!(
                    "{} holds more than 16 GiB or a million files, and a project is built in a \
                     copy of it. Name what the build does not need in `exclude`",
                    top.display()
                )));
            }
        }
        Ok(Tree {
            top: top.to_owned(),
            entries,
        })
    }

    /// The folder that was listed.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Its regular files, as absolute paths.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.entries.iter().filter(|(_, it)| it.is_file());
        files.map(|(path, _)| self.top.join(path))
    }

    /// Copies it to a new folder, with its times and modes.
    pub(crate) fn copy_to(&self, copy: &Path) -> Result<(), Error> {
        self.write(copy, true)
    }

    /// Makes a copy from the time `copied_at` equal to it. Only the files whose contents change get
    /// a new time, so a build system rebuilds what it must, even after a checkout of older files.
    pub(crate) fn update(&self, copy: &Path, copied_at: Option<SystemTime>) -> Result<(), Error> {
        if !copied_at.is_some_and(|time| self.can_update(copy, time)) {
            remove(copy)?;
        }
        self.write(copy, false)
    }

    /// No file's time would tell a build system that a file is gone or that a link leads elsewhere.
    /// Nor would it run a script again whose output among the sources has been undone. After any of
    /// those, only a new copy gets the project rebuilt.
    fn can_update(&self, copy: &Path, copied_at: SystemTime) -> bool {
        let kinds: HashMap<&Path, FileType> = (self.entries.iter())
            .map(|(path, metadata)| (path.as_path(), metadata.file_type()))
            .collect();
        let is_as_copied = |entry: walkdir::DirEntry| {
            let (path, kind) = (paths::relative(copy, entry.path()), entry.file_type());
            if entry.file_name() == LOCK_FILE && kind.is_file() {
                kinds.contains_key(&*path) || fs::remove_file(entry.path()).is_ok()
            } else if kinds.get(&*path) != Some(&kind) {
                false
            } else if kind.is_symlink() {
                let wanted = self.link_target(&self.top.join(&path), copy);
                wanted.ok() == fs::read_link(entry.path()).ok()
            } else {
                let written_at = fs::metadata(entry.path()).and_then(|it| it.modified());
                kind.is_dir() || written_at.is_ok_and(|time| time <= copied_at)
            }
        };
        let mut walk = walkdir::WalkDir::new(copy).min_depth(1).into_iter();
        walk.all(|entry| entry.is_ok_and(is_as_copied))
    }

    fn write(&self, copy: &Path, keeps_times: bool) -> Result<(), Error> {
        fs::create_dir_all(copy).map_err(|error| Error::file(copy, error))?;
        for (path, metadata) in &self.entries {
            let (from, to) = (self.top.join(path), copy.join(path));
            let written = if metadata.is_dir() {
                fs::create_dir_all(&to).and_then(|()| fs::set_permissions(&to, writable(metadata)))
            } else if metadata.is_symlink() {
                let _ = fs::remove_file(&to);
                self.link_target(&from, copy)
                    .and_then(|target| symlink(target, &to))
            } else {
                copy_file(&from, metadata, &to, keeps_times)
            };
            match written {
                Err(_) if File::open(&from).is_err_and(|error| is_out_of_reach(&error)) => {}
                other => other.map_err(|error| Error::file(&to, error))?,
            }
        }
        Ok(())
    }

    /// A link into the tree leads into the copy, and any other leads where it did.
    fn link_target(&self, link: &Path, copy: &Path) -> io::Result<PathBuf> {
        let written = fs::read_link(link)?;
        let target = paths::tidy(&paths::folder_of(link).join(&written));
        Ok(match target.strip_prefix(&self.top) {
            Ok(_) if written.is_relative() && !leaves(&self.top, link, &written) => written,
            Ok(inside) => copy.join(inside),
            Err(_) => target,
        })
    }
}

/// Whether a relative link passes through the folders above `top` on its way.
fn leaves(top: &Path, link: &Path, written: &Path) -> bool {
    let mut steps = written.ancestors();
    steps.any(|step| !paths::tidy(&paths::folder_of(link).join(step)).starts_with(top))
}

fn is_out_of_reach(error: &io::Error) -> bool {
    use io::ErrorKind::{NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | PermissionDenied)
}

/// The copy is there to be built in, even if the original is read-only.
fn writable(metadata: &Metadata) -> Permissions {
    let own = if metadata.is_dir() { 0o700 } else { 0o600 };
    Permissions::from_mode(metadata.permissions().mode() & 0o777 | own)
}

fn copy_file(from: &Path, metadata: &Metadata, to: &Path, keeps_time: bool) -> io::Result<()> {
    let may_be_same = !keeps_time && fs::metadata(to).is_ok_and(|old| old.len() == metadata.len());
    if may_be_same && fs::read(to).ok() == Some(fs::read(from)?) {
        return fs::set_permissions(to, writable(metadata));
    }
    if !keeps_time {
        let _ = fs::remove_file(to);
    }
    fs::copy(from, to)?;
    fs::set_permissions(to, writable(metadata))?;
    if keeps_time {
        let file = File::open(to)?;
        let time = if is_compiled(to, &file) {
            SystemTime::UNIX_EPOCH + Duration::from_secs(1)
        } else {
            metadata.modified()?
        };
        file.set_modified(time)?;
    }
    Ok(())
}

/// What an earlier `make` left in the tree is for another machine, yet looks up to date. It may as
/// well be a test's data, so it is copied, but made older than any source.
fn is_compiled(path: &Path, file: &File) -> bool {
    const MAGICS: [&[u8]; 6] = [
        b"\x7fELF",
        b"!<arch>\n",
        b"!<thin>\n",
        b"BC\xc0\xde",
        b"\0asm",
        b"\xcf\xfa\xed\xfe",
    ];
    let mut start = Vec::new();
    let _ = file.take(8).read_to_end(&mut start);
    let extensions = ["o", "obj", "lo", "la", "exe", "dll"];
    MAGICS.iter().any(|magic| start.starts_with(magic))
        || path
            .extension()
            .is_some_and(|own| extensions.iter().any(|it| own == *it))
}

/// Removes a file or a folder, if it is there. A test may have left folders that are read-only.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    let removed = match fs::symlink_metadata(path) {
        Err(_) => Ok(()),
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_up(path);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
    };
    removed.map_err(|error| Error::file(path, error))
}

fn open_up(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            open_up(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests;
