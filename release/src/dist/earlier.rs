//! What earlier releases left in the output folder.

use std::collections::BTreeSet;
use std::mem;
use std::path::Path;

use super::{CHECKSUMS, MANIFEST, checksums};
use crate::manifest::{DOCUMENT, Manifest, Sha256};

/// The files of earlier releases that are still as they were written.
#[derive(Default)]
pub struct Earlier {
    /// Each lists only its archives among those files.
    pub releases: Vec<Manifest>,
    /// The names of the files, with the manifest and the checksums.
    pub files: BTreeSet<String>,
    /// The program and the name of each unchanged file whose archive is gone. That program's next
    /// release may replace it, but none removes it.
    pub strays: BTreeSet<(String, String)>,
}

impl Earlier {
    pub fn in_folder(out: &Path) -> Earlier {
        let Some(mut latest) = read(&out.join(MANIFEST)) else {
            return Earlier::default();
        };
        let is_unchanged = |name: &str, hash: &Sha256| {
            !name.contains('/') && hash_if_regular(&out.join(name)).as_ref() == Some(hash)
        };
        let mut files = BTreeSet::from([MANIFEST.to_owned()]);
        if is_unchanged(CHECKSUMS, &Sha256::of(checksums(latest.files()).as_bytes())) {
            files.insert(CHECKSUMS.to_owned());
        }
        let mut releases = mem::take(&mut latest.kept);
        releases.push(latest);
        let mut strays = BTreeSet::new();
        for release in &mut releases {
            for mut artifact in mem::take(&mut release.artifacts) {
                (artifact.other_files).retain(|file| is_unchanged(&file.name, &file.sha256));
                if is_unchanged(&artifact.archive.name, &artifact.archive.sha256) {
                    release.artifacts.push(artifact);
                } else {
                    let names = artifact.other_files.into_iter().map(|file| file.name);
                    strays.extend(names.map(|name| (release.name.clone(), name)));
                }
            }
            files.extend(release.files().map(|file| file.name.clone()));
        }
        Earlier {
            releases,
            files,
            strays,
        }
    }
}

/// The hash of the file at `path`, unless it is missing or no regular file.
pub fn hash_if_regular(path: &Path) -> Option<Sha256> {
    Sha256::of_file(regular(path)?).ok()
}

fn read(path: &Path) -> Option<Manifest> {
    serde_json::from_str(&DOCUMENT.read_unedited(regular(path)?)?).ok()
}

/// Only a regular file can be Trimaran's: it writes no symlink, and reading a pipe might never end.
fn regular(path: &Path) -> Option<&Path> {
    Some(path).filter(|path| path.symlink_metadata().is_ok_and(|file| file.is_file()))
}
