//! Whole folders in the cache, such as a project's build, each of which counts as one entry.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use walkdir::WalkDir;

use crate::disk::Entry;

/// A run holds this file while it uses the tree, and leaves the tree's size in it.
const LOCK: &str = "lock";

/// The trees in a folder. None of them is walked.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = Entry> {
    let trees = fs::read_dir(folder).into_iter().flatten().flatten();
    trees.filter_map(|tree| {
        tree.file_type().ok().filter(|kind| kind.is_dir())?;
        let lock = tree.path().join(LOCK);
        Some(Entry {
            bytes: fs::read_to_string(&lock).ok()?.trim().parse().unwrap_or(0),
            last_used: lock.metadata().ok()?.modified().ok()?,
            path: tree.path(),
            is_tree: true,
        })
    })
}

/// Deletes a tree unless a run is using it, and says whether it did.
pub(crate) fn delete(tree: &Path) -> io::Result<bool> {
    let lock = File::open(tree.join(LOCK))?;
    if lock.try_lock().is_err() {
        return Ok(false);
    }
    for item in fs::read_dir(tree)? {
        let item = item?;
        if item.file_type()?.is_dir() {
            // Go, for one, leaves folders that cannot be written to.
            let inside = WalkDir::new(item.path()).into_iter().flatten();
            for folder in inside.filter(|it| it.file_type().is_dir()) {
                fs::set_permissions(folder.path(), Permissions::from_mode(0o700))?;
            }
            fs::remove_dir_all(item.path())?;
        } else if item.file_name() != LOCK {
            fs::remove_file(item.path())?;
        }
    }
    fs::remove_file(tree.join(LOCK))?;
    // A run may have claimed the name again already.
    let _ = fs::remove_dir(tree);
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cache, Usage};

    #[test]
    fn a_tree_is_counted_and_deleted_unless_it_is_in_use() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        let [idle, busy] = ["idle", "busy"].map(|name| cache.trees().unwrap().join(name));
        for tree in [&idle, &busy] {
            fs::create_dir_all(tree.join("build/deep")).unwrap();
            fs::write(tree.join(LOCK), "1000").unwrap();
        }
        let held = File::open(busy.join(LOCK)).unwrap();
        held.lock().unwrap();
        assert_eq!(cache.usage().bytes, 2000);
        let (entries, bytes) = (1, 1000);
        assert_eq!(cache.clean().unwrap(), Usage { entries, bytes });
        assert!(!idle.exists() && busy.join("build/deep").exists());
    }
}
