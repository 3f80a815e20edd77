//! The source files in a folder.

use std::collections::{HashSet, VecDeque};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use trimaran_files::extension_of;
use trimaran_packages::is_boundary;

use crate::Diagnostics;

/// The `.tri` files in and below `root`, the shallowest first. A subfolder that is another program
/// or project is left out.
pub fn modules_below(root: &Path) -> Result<Vec<PathBuf>, Diagnostics> {
    let real = |path: &Path| path.canonicalize().map_err(Diagnostics::unreadable(path));
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    let (mut folders, mut links) = (VecDeque::from([root.to_owned()]), VecDeque::new());
    // Links come last and are followed only to what is new, so a folder keeps its own name and a
    // loop of links ends.
    while let Some(folder) = folders.pop_front().or_else(|| links.pop_front()) {
        let is_root = folder == root;
        if !is_root {
            if seen.is_empty() {
                seen.extend(real(root)?.ancestors().map(Path::to_owned));
            }
            if !seen.insert(real(&folder)?) {
                continue;
            }
        }
        let listing = Listing::of(&folder)?;
        if !is_root && listing.files.iter().any(|file| is_boundary(file)) {
            continue;
        }
        files.extend(with_extension(listing.files, "tri"));
        folders.extend(listing.folders);
        links.extend(listing.linked_folders);
    }
    Ok(files)
}

/// The files with this extension in `folder` itself, sorted.
pub fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, Diagnostics> {
    Ok(with_extension(Listing::of(folder)?.files, extension))
}

fn with_extension(mut files: Vec<PathBuf>, extension: &str) -> Vec<PathBuf> {
    files.retain(|file| extension_of(file) == extension);
    files
}

/// What a folder holds: sorted, and without the hidden entries that editors and archivers leave.
#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    linked_folders: Vec<PathBuf>,
}

impl Listing {
    fn of(folder: &Path) -> Result<Listing, Diagnostics> {
        let entries = folder.read_dir().and_then(Iterator::collect);
        let mut entries: Vec<DirEntry> = entries.map_err(Diagnostics::unreadable(folder))?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_cached_key(DirEntry::file_name);
        let mut listing = Listing::default();
        for entry in entries {
            let path = entry.path();
            let kind = entry.file_type().map_err(Diagnostics::unreadable(&path))?;
            if kind.is_dir() {
                listing.folders.push(path);
            } else if kind.is_symlink() && path.is_dir() {
                listing.linked_folders.push(path);
            } else {
                listing.files.push(path);
            }
        }
        Ok(listing)
    }
}
