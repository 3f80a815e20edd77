//! Puts a release into the output folder, whole or not at all.
//!
//! The folder may hold anything of the user's. A file there is Trimaran's only if the manifest
//! beside it is unedited, and lists the file's name and its present hash.

mod earlier;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use trimaran_files::{LockedFolder, OutputError};
use trimaran_targets::ArchiveFormat::{TarGz, Zip};

use crate::manifest::{Artifact, DOCUMENT, Manifest, Sha256};
use crate::{Error, archive};
use earlier::Earlier;

const MANIFEST: &str = "manifest.json";
const CHECKSUMS: &str = "SHA256SUMS";

/// What a release did to, and found among, the other files of the folder.
#[derive(Debug, Default, PartialEq)]
pub struct Published {
    /// The archives of other versions whose place this release took.
    pub removed: Vec<String>,
    /// This program's archives for other targets that stay, but were not made as this release was.
    pub outdated: Vec<String>,
    /// Others' files that could be taken for a part of this release.
    pub look_alikes: Vec<String>,
}

/// `packed` holds the archives that `release` lists.
pub fn publish(release: &Manifest, packed: &Path, out: &Path) -> Result<Published, Error> {
    let cannot_write = || Error::cannot(format!("write to {}", out.display()));
    let folder = LockedFolder::lock(out).map_err(cannot_write())?;
    let earlier = Earlier::in_folder(out);
    let manifest = joined(release, earlier.releases);
    write_listings(&manifest, packed).map_err(Error::cannot("write the manifest"))?;

    let listings = [CHECKSUMS, MANIFEST].map(String::from);
    let archives = release.archives().map(|archive| archive.name.clone());
    let mut arriving: Vec<String> = archives.chain(listings.clone()).collect();
    arriving.retain(|name| {
        let present = earlier::hash_if_regular(&out.join(name));
        present.is_none() || present != Sha256::of_file(&packed.join(name)).ok()
    });
    let is_users = |name: &&String| {
        !earlier.files.contains(*name) && out.join(name).symlink_metadata().is_ok()
    };
    if let Some(name) = arriving.iter().find(is_users) {
        return Err(OutputError::users_file("the release", out.join(name)).into());
    }
    let archives = manifest.archives().map(|archive| archive.name.clone());
    let listed: BTreeSet<String> = archives.chain(listings).collect();
    let removed: Vec<String> = earlier.files.difference(&listed).cloned().collect();
    folder
        .update(packed, &arriving, &removed)
        .map_err(cannot_write())?;

    let present = fs::read_dir(out).into_iter().flatten().flatten();
    let present: BTreeSet<String> = present.flat_map(|e| e.file_name().into_string()).collect();
    let start = format!("{}-{}-", manifest.name, manifest.version);
    let look_alikes = present
        .difference(&listed)
        .filter(|name| name.starts_with(&start));
    let same_program = manifest
        .kept
        .iter()
        .filter(|kept| kept.name == release.name);
    let outdated = same_program.flat_map(Manifest::archives);
    Ok(Published {
        removed,
        outdated: outdated.map(|archive| archive.name.clone()).collect(),
        look_alikes: look_alikes.cloned().collect(),
    })
}

/// The manifest of the folder once `release` is in it.
///
/// An archive gives way only to one of the same program for the same target. One that was made
/// just as the new ones were joins them, and any other keeps the description of its own release.
fn joined(release: &Manifest, earlier: Vec<Manifest>) -> Manifest {
    let mut manifest = release.clone();
    for mut other in earlier {
        let gives_way = |old: &Artifact| {
            release.artifacts.iter().any(|new| {
                new.archive.name == old.archive.name
                    || other.name == release.name && new.target == old.target
            })
        };
        other.artifacts.retain(|old| !gives_way(old));
        if other.has_origin_of(release) {
            manifest.artifacts.append(&mut other.artifacts);
        } else if !other.artifacts.is_empty() {
            manifest.kept.push(other);
        }
    }
    manifest
}

/// Whether a release of `program` could have written a file of this name.
pub fn looks_released(name: &str, program: &str) -> bool {
    let endings = [TarGz, Zip].map(archive::extension);
    let is_archive = endings.iter().any(|ending| name.ends_with(ending));
    [MANIFEST, CHECKSUMS].contains(&name)
        || (is_archive && name.starts_with(&format!("{program}-")))
}

/// The names of the files in `out` that releases of any program wrote.
pub fn released_files(out: &Path) -> BTreeSet<String> {
    Earlier::in_folder(out).files
}

fn write_listings(manifest: &Manifest, packed: &Path) -> io::Result<()> {
    fs::write(packed.join(CHECKSUMS), checksums(manifest))?;
    let json = serde_json::to_vec_pretty(manifest)?;
    fs::write(packed.join(MANIFEST), DOCUMENT.with_checksum(&json))
}

/// In the format of `sha256sum`.
fn checksums(manifest: &Manifest) -> String {
    let archives = manifest.archives();
    let lines = archives.map(|archive| format!("{}  {}\n", archive.sha256.0, archive.name));
    lines.collect()
}
