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

use crate::manifest::{Artifact, DOCUMENT, File, Manifest, Sha256};
use crate::{Error, formats};
use earlier::Earlier;

const MANIFEST: &str = "manifest.json";
pub const CHECKSUMS: &str = "SHA256SUMS";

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
    let manifest = joined(release, earlier.releases)?;
    write_listings(&manifest, packed).map_err(Error::cannot("write the manifest"))?;

    let listings = [CHECKSUMS, MANIFEST].map(String::from);
    let archives = release.files().map(|archive| archive.name.clone());
    let mut arriving: Vec<String> = archives.chain(listings.clone()).collect();
    arriving.retain(|name| {
        let present = earlier::hash_if_regular(&out.join(name));
        present.is_none() || present != Sha256::of_file(&packed.join(name)).ok()
    });
    let is_users = |name: &&String| {
        !earlier.files.contains(*name)
            && !earlier
                .strays
                .contains(&(release.name.clone(), name.to_string()))
            && out.join(name).symlink_metadata().is_ok()
    };
    if let Some(name) = arriving.iter().find(is_users) {
        return Err(OutputError::users_file("the release", out.join(name)).into());
    }
    let archives = manifest.files().map(|archive| archive.name.clone());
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
    let outdated = same_program.flat_map(Manifest::files);
    Ok(Published {
        removed,
        outdated: outdated.map(|archive| archive.name.clone()).collect(),
        look_alikes: look_alikes.cloned().collect(),
    })
}

/// The manifest of the folder once `release` is in it.
///
/// A target's files give way only to those of the same program for the same target. Those that
/// were made just as the new ones were join them, and any others keep the description of their own
/// release.
fn joined(release: &Manifest, earlier: Vec<Manifest>) -> Result<Manifest, Error> {
    let mut manifest = release.clone();
    let is_replaced = |old: &File| release.files().any(|new| new.name == old.name);
    for mut other in earlier {
        let gives_way = |old: &Artifact| {
            is_replaced(&old.archive)
                || other.name == release.name
                    && release.artifacts.iter().any(|new| new.target == old.target)
        };
        other.artifacts.retain(|old| !gives_way(old));
        if let Some(taken) = other.files().find(|old| is_replaced(old))
            && other.name != release.name
        {
            return Err(Error::Taken {
                file: taken.name.clone(),
                program: other.name.clone(),
            });
        }
        for artifact in &mut other.artifacts {
            let is_written_again = |old: &File| release.files().any(|new| new == old);
            (artifact.other_files).retain(|old| !is_replaced(old) || is_written_again(old));
        }
        if other.has_origin_of(release) {
            manifest.artifacts.append(&mut other.artifacts);
        } else if !other.artifacts.is_empty() {
            manifest.kept.push(other);
        }
    }
    Ok(manifest)
}

/// Whether a release of `program` could have written a file of this name.
pub fn looks_released(name: &str, program: &str) -> bool {
    let is_archive = formats::endings().any(|ending| name.ends_with(ending));
    [MANIFEST, CHECKSUMS].contains(&name)
        || (is_archive && name.starts_with(&format!("{program}-")))
}

/// The names of the files in `out` that releases of any program wrote.
pub fn released_files(out: &Path) -> BTreeSet<String> {
    Earlier::in_folder(out).files
}

fn write_listings(manifest: &Manifest, packed: &Path) -> io::Result<()> {
    fs::write(packed.join(CHECKSUMS), checksums(manifest.files()))?;
    let json = serde_json::to_vec_pretty(manifest)?;
    fs::write(packed.join(MANIFEST), DOCUMENT.with_checksum(&json))
}

/// In the format of `sha256sum`.
pub fn checksums<'a>(files: impl Iterator<Item = &'a File>) -> String {
    let lines = files.map(|file| format!("{}  {}\n", file.sha256.0, file.name));
    lines.collect()
}
