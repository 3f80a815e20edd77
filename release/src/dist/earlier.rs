//! Which files in the output folder an earlier release wrote.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::{CHECKSUMS, MANIFEST, checksums};
use crate::manifest::{GENERATOR, Sha256};

/// The part of a manifest that every schema must keep.
#[derive(Deserialize)]
struct Earlier {
    generator: String,
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Artifact {
    archive: Archive,
}

#[derive(Deserialize)]
struct Archive {
    name: String,
    sha256: Sha256,
}

/// The names of those that are still as they were written.
pub fn own_files(out: &Path) -> BTreeSet<String> {
    let Some(earlier) = read(&out.join(MANIFEST)) else {
        return BTreeSet::new();
    };
    let archives = earlier.artifacts.iter().map(|artifact| &artifact.archive);
    let archives = archives.map(|archive| (&archive.name, &archive.sha256));
    let sums = Sha256::of(checksums(archives.clone()).as_bytes());
    let listed = archives.map(|(name, hash)| (name.as_str(), hash));
    let is_unchanged = |&(name, hash): &(&str, &Sha256)| {
        !name.contains('/') && hash_if_regular(&out.join(name)).as_ref() == Some(hash)
    };
    let own = listed.chain([(CHECKSUMS, &sums)]).filter(is_unchanged);
    let names = own.map(|(name, _)| name).chain([MANIFEST]);
    names.map(String::from).collect()
}

/// Trimaran writes no symlink, and reading a pipe might never end.
pub fn hash_if_regular(path: &Path) -> Option<Sha256> {
    is_regular(path).then(|| Sha256::of_file(path).ok())?
}

fn read(path: &Path) -> Option<Earlier> {
    let text = is_regular(path).then(|| fs::read(path).ok())??;
    let earlier: Earlier = serde_json::from_slice(&text).ok()?;
    (earlier.generator == GENERATOR).then_some(earlier)
}

fn is_regular(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file())
}
