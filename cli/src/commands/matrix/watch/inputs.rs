//! The files that Tri programs read, which need not lie below the root.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use trimaran_files::extension_of;
use trimaran_tri::{Session, entries_at, on_big_stack};

/// The absolute paths of all that the Tri programs among `sources` read, or fail to read. A run
/// that `has_ended_early` may have met a broken manifest before it knew any source.
pub fn of(root: &Path, sources: &BTreeSet<PathBuf>, has_ended_early: bool) -> BTreeSet<PathBuf> {
    let of_tri = sources.iter().filter(|file| extension_of(file) == "tri");
    let mut entries: Vec<PathBuf> = of_tri.map(|file| root.join(file)).collect();
    if has_ended_early {
        entries.extend(entries_at(root).unwrap_or_default());
    }
    on_big_stack(|| entries.iter().flat_map(|entry| read_by(entry)).collect())
}

fn read_by(entry: &Path) -> Vec<PathBuf> {
    match Session::new(entry).files() {
        Ok(files) => files,
        Err(error) => Vec::from_iter(error.place().map(|(manifest, ..)| manifest)),
    }
}
