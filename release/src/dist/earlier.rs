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
        if is_unchanged(CHECKSUMS, &Sha256::of(checksums(&latest).as_bytes())) {
            files.insert(CHECKSUMS.to_owned());
        }
        let mut releases = mem::take(&mut latest.kept);
        releases.push(latest);
        for release in &mut releases {
            let artifacts = &mut release.artifacts;
            artifacts
                .retain(|artifact| is_unchanged(&artifact.archive.name, &artifact.archive.sha256));
            files.extend(release.archives().map(|archive| archive.name.clone()));
        }
        Earlier { releases, files }
    }
}

/// Trimaran writes no symlink, and reading a pipe might never end.
pub fn hash_if_regular(path: &Path) -> Option<Sha256> {
    is_regular(path).then(|| Sha256::of_file(path).ok())?
}

fn read(path: &Path) -> Option<Manifest> {
    let text = is_regular(path).then(|| DOCUMENT.read_unedited(path))??;
    serde_json::from_str(&text).ok()
}

fn is_regular(path: &Path) -> bool {
    path.symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file())
}
