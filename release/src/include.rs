//! The files that ship beside the program.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use trimaran_config::{Destination, Error, Include, Template};
use trimaran_files::paths;
use trimaran_producers::{find_files, matches_nothing};
use walkdir::{DirEntry, WalkDir};

use crate::archive::Entry;
use crate::dist;

/// Every archive holds them all, and they are kept in memory meanwhile.
const MOST_BYTES: u64 = 1 << 30;

/// A file that ships beside the programs.
pub struct Included {
    /// Its path from the root.
    pub source: PathBuf,
    pub entry: Entry,
    /// The entry of the config that names it.
    pub include: Include,
}

impl Included {
    /// An error that shows where the config names it.
    pub fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        refuse(&self.include.files, &self.source, cause)
    }
}

/// The files that `includes` name, and those in the folders that they name, sorted by their path in
/// the archive.
pub fn read(
    root: &Path,
    includes: &[Include],
    program: &str,
    out: &Path,
) -> Result<Vec<Included>, Error> {
    let real_out = out.canonicalize().ok();
    let released = LazyCell::new(|| dist::released_files(out));
    // Otherwise each release would hold the ones before it.
    let is_released = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        paths::folder_of(&root.join(path)).canonicalize().ok() == real_out
            && (dist::looks_released(&name, program) || released.contains(&*name))
    };
    let (mut found, mut sizes, mut bytes) = (Vec::new(), BTreeMap::new(), 0);
    for include in includes {
        let pattern = &include.files;
        for (path, shipped) in files_of(root, include)? {
            if is_released(&path) {
                continue;
            }
            let checked = check_name(&shipped).and_then(|()| check(root, pattern, &path));
            let size = checked.map_err(|problem| refuse(pattern, &path, problem))?;
            if sizes.insert(path.clone(), size).is_none() {
                bytes += size;
            }
            if bytes > MOST_BYTES {
                return Err(refuse(pattern, &path, "the files would pass 1 GiB"));
            }
            found.push((shipped, path, include));
        }
    }
    found.sort_by(|one, other| one.0.cmp(&other.0));
    let load = |(shipped, source, include): (PathBuf, PathBuf, &Include)| {
        let entry = entry(&root.join(&source), &shipped);
        Ok(Included {
            entry: entry.map_err(|error| refuse(&include.files, &source, error))?,
            source,
            include: include.clone(),
        })
    };
    found.into_iter().map(load).collect()
}

/// Each file's path from the root, and its path in the archive. As in a glob, hidden files in a
/// folder are passed over.
fn files_of(root: &Path, include: &Include) -> Result<Vec<(PathBuf, PathBuf)>, Error> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let pattern = &include.files;
    let mut files = Vec::new();
    for start in find_files(root, &pattern.expand_root(root), &pattern.place)? {
        let start = paths::relative(root, &root.join(start));
        let walk = WalkDir::new(root.join(&start)).follow_links(true);
        for entry in walk
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible)
        {
            let entry = entry.map_err(|error| pattern.place.error(error.to_string()))?;
            if !entry.file_type().is_dir() {
                let path = paths::relative(root, entry.path());
                let shipped = path_in_archive(&include.destination, &start, &path);
                files.push((path, shipped));
            }
        }
    }
    if files.is_empty() {
        return Err(matches_nothing(pattern));
    }
    Ok(files)
}

/// `file` is, or is below, what the glob `matched`.
fn path_in_archive(destination: &Destination, matched: &Path, file: &Path) -> PathBuf {
    let below = |folder| file.strip_prefix(folder).unwrap_or(file);
    let path = match destination {
        Destination::Same => file.to_owned(),
        Destination::Path(path) => Path::new(path).join(below(matched)),
        Destination::Folder(folder) => Path::new(folder).join(below(paths::folder_of(matched))),
        Destination::Headers => {
            let include = file.ancestors().find(|folder| folder.ends_with("include"));
            Path::new("include").join(below(include.unwrap_or(paths::folder_of(matched))))
        }
    };
    path.iter().filter(|part| *part != ".").collect()
}

fn check_name(shipped: &Path) -> Result<(), String> {
    let name = shipped.to_str().ok_or("its name is not UTF-8")?;
    if name.contains(|c: char| c.is_control() || "\\:".contains(c)) {
        return Err(
            "a backslash, colon or control character would unpack differently on Windows".into(),
        );
    }
    Ok(())
}

/// Checks that the file may ship, and gives its size.
fn check(root: &Path, pattern: &Template, path: &Path) -> Result<u64, String> {
    // A wildcard may find a symlink to a private file elsewhere, which must not ship by accident.
    // A link that `include` names itself was chosen by the user.
    let real = |path: &Path| root.join(path).canonicalize().map_err(|e| e.to_string());
    let (file, named) = (real(path)?, real(pattern.text.as_ref()));
    if !file.starts_with(real("".as_ref())?) && !named.is_ok_and(|named| file.starts_with(named)) {
        return Err(
            "a symlink leads out of the project. If that is meant, list the link by its name"
                .into(),
        );
    }
    let metadata = fs::metadata(file).map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err("it is not a regular file".into());
    }
    Ok(metadata.len())
}

fn entry(file: &Path, path: &Path) -> std::io::Result<Entry> {
    Ok(Entry {
        path: path.display().to_string(),
        // As in Git, only the owner's bit counts, so the umask of a checkout does not.
        executable: fs::metadata(file)?.permissions().mode() & 0o100 != 0,
        bytes: fs::read(file)?.into(),
    })
}

fn refuse(pattern: &Template, path: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("cannot include {}: {cause}", path.display());
    pattern.place.error(message)
}
