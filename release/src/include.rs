//! The files that ship beside the program.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use trimaran_config::{Error, Template};
use trimaran_files::paths;
use trimaran_producers::{find_files, matches_nothing};
use walkdir::{DirEntry, WalkDir};

use crate::archive::Entry;
use crate::dist;

/// Every archive holds them all, and they are kept in memory meanwhile.
const MOST_BYTES: u64 = 1 << 30;

/// The files that `patterns` name, and those in the folders that they name, sorted by path.
pub fn read(
    root: &Path,
    patterns: &[Template],
    program: &str,
    out: &Path,
) -> Result<Vec<Entry>, Error> {
    let real_out = out.canonicalize().ok();
    let released = LazyCell::new(|| dist::released_files(out));
    // Otherwise each release would hold the ones before it.
    let is_released = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        paths::folder_of(&root.join(path)).canonicalize().ok() == real_out
            && (dist::looks_released(&name, program) || released.contains(&*name))
    };
    let mut found = BTreeMap::new();
    let mut bytes = 0;
    for pattern in patterns {
        for path in files_of(root, pattern)? {
            if is_released(&path) || found.contains_key(&path) {
                continue;
            }
            bytes += check(root, pattern, &path, program).map_err(|p| refuse(pattern, &path, p))?;
            if bytes > MOST_BYTES {
                return Err(refuse(pattern, &path, "the files would pass 1 GiB"));
            }
            found.insert(path, pattern);
        }
    }
    let load = |(path, pattern): (PathBuf, _)| {
        entry(root, &path).map_err(|error| refuse(pattern, &path, error))
    };
    found.into_iter().map(load).collect()
}

/// As in a glob, hidden files in a folder are passed over.
fn files_of(root: &Path, pattern: &Template) -> Result<Vec<PathBuf>, Error> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    for start in find_files(root, &pattern.expand_root(root), &pattern.place)? {
        let walk = WalkDir::new(root.join(start)).follow_links(true);
        for entry in walk
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_visible)
        {
            let entry = entry.map_err(|error| pattern.place.error(error.to_string()))?;
            if !entry.file_type().is_dir() {
                files.push(paths::relative(root, entry.path()));
            }
        }
    }
    if files.is_empty() {
        return Err(matches_nothing(pattern));
    }
    Ok(files)
}

/// Checks that the file may ship, and gives its size.
fn check(root: &Path, pattern: &Template, path: &Path, program: &str) -> Result<u64, String> {
    let name = path.to_str().ok_or("its name is not UTF-8")?;
    if name.contains(|c: char| c.is_control() || "\\:".contains(c)) {
        return Err(
            "a backslash, colon or control character would unpack differently on Windows".into(),
        );
    }
    let top = name.split('/').next().unwrap_or_default().to_lowercase();
    if let Some("" | ".exe" | ".wasm") = top.strip_prefix(&program.to_lowercase()) {
        return Err("it would take the program's place in the archive".into());
    }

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

fn entry(root: &Path, path: &Path) -> std::io::Result<Entry> {
    let file = root.join(path);
    Ok(Entry {
        path: path.display().to_string(),
        // As in Git, only the owner's bit counts, so the umask of a checkout does not.
        executable: fs::metadata(&file)?.permissions().mode() & 0o100 != 0,
        bytes: fs::read(file)?.into(),
    })
}

fn refuse(pattern: &Template, path: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("cannot include {}: {cause}", path.display());
    pattern.place.error(message)
}
