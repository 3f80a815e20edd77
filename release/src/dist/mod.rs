//! Puts a release into the output folder, whole or not at all.
//!
//! The folder may hold anything of the user's. A file there is Trimaran's only if the manifest
//! beside it lists its name and its present hash.

mod earlier;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::archive::Format;
use crate::manifest::{Manifest, Sha256};

const MANIFEST: &str = "manifest.json";
const CHECKSUMS: &str = "SHA256SUMS";

#[derive(Debug, Default, PartialEq)]
pub struct Published {
    /// The earlier release's archives that have no successor of the same name.
    pub removed: Vec<String>,
    /// Others' files that could be taken for a part of this release.
    pub look_alikes: Vec<String>,
}

/// `packed` holds the archives that the manifest lists.
pub fn publish(manifest: &Manifest, packed: &Path, out: &Path) -> Result<Published, Error> {
    let cannot_write = || Error::cannot(format!("write to {}", out.display()));
    let names = write_listings(manifest, packed).map_err(Error::cannot("write the manifest"))?;
    fs::create_dir_all(out).map_err(cannot_write())?;
    // Two releases at once take turns, on file systems that have locks.
    let turn = File::open(out).map_err(cannot_write())?;
    let _ = turn.lock();

    let own = earlier::own_files(out);
    let is_in_place = |name: &&String| {
        let wanted = Sha256::of_file(&packed.join(name)).ok();
        wanted.is_some() && earlier::hash_if_regular(&out.join(name)) == wanted
    };
    let arriving: Vec<&String> = names.iter().filter(|name| !is_in_place(name)).collect();
    let is_foreign =
        |name: &String| !own.contains(name) && out.join(name).symlink_metadata().is_ok();
    if let Some(name) = arriving.iter().find(|name| is_foreign(name)) {
        return Err(Error::Untrusted(format!(
            "will not write over {}: Trimaran did not write it, or it has changed since. Move it \
             away, or choose another folder with --out",
            out.join(name).display()
        )));
    }
    let removed: Vec<String> = own.iter().filter(|n| !names.contains(n)).cloned().collect();
    exchange(packed, out, &arriving, &removed).map_err(cannot_write())?;

    let present = fs::read_dir(out).into_iter().flatten().flatten();
    let present: BTreeSet<String> = present.flat_map(|e| e.file_name().into_string()).collect();
    let start = format!("{}-{}-", manifest.name, manifest.version);
    let looks_it = |name: &String| name.starts_with(&start) && !names.contains(name);
    Ok(Published {
        removed,
        look_alikes: present.into_iter().filter(looks_it).collect(),
    })
}

/// Whether a release of `program` could have written a file of this name.
pub fn looks_released(name: &str, program: &str) -> bool {
    let is_archive = Format::ALL.iter().any(|f| name.ends_with(f.extension()));
    [MANIFEST, CHECKSUMS].contains(&name)
        || (is_archive && name.starts_with(&format!("{program}-")))
}

/// Gives the names of all the release's files, with the manifest last.
fn write_listings(manifest: &Manifest, packed: &Path) -> io::Result<Vec<String>> {
    let archives = manifest.artifacts.iter().map(|artifact| &artifact.archive);
    let sums = checksums(archives.clone().map(|file| (&file.name, &file.sha256)));
    fs::write(packed.join(CHECKSUMS), sums)?;
    fs::write(
        packed.join(MANIFEST),
        serde_json::to_string_pretty(manifest)? + "\n",
    )?;
    let names = archives.map(|file| file.name.clone());
    Ok(names
        .chain([CHECKSUMS, MANIFEST].map(String::from))
        .collect())
}

/// In the format of `sha256sum`.
fn checksums<'a>(files: impl Iterator<Item = (&'a String, &'a Sha256)>) -> String {
    let lines = files.map(|(name, Sha256(hash))| format!("{hash}  {name}\n"));
    lines.collect()
}

/// Everything is first copied to the folder's own file system, so that a full disk stops the
/// release before any file has moved.
fn exchange(packed: &Path, out: &Path, arriving: &[&String], removed: &[String]) -> io::Result<()> {
    let mut staging = tempfile::Builder::new()
        .prefix(".trimaran-")
        .tempdir_in(out)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    fs::create_dir(&new)?;
    fs::create_dir(&old)?;
    let set_aside = |name: &String| (out.join(name), old.join(name));
    let mut moves: Vec<_> = removed.iter().map(set_aside).collect();
    for &name in arriving {
        fs::copy(packed.join(name), new.join(name))?;
        moves.extend(out.join(name).exists().then(|| set_aside(name)));
        moves.push((new.join(name), out.join(name)));
    }
    // If the earlier files cannot be moved back, this folder has the only copies.
    move_all(&moves).map_err(|stuck| {
        staging.disable_cleanup(!stuck.undone);
        stuck.error
    })
}

#[derive(Debug)]
struct Stuck {
    error: io::Error,
    undone: bool,
}

fn move_all(moves: &[(PathBuf, PathBuf)]) -> Result<(), Stuck> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            let mut made = moves[..done].iter().rev();
            let undone = made.all(|(from, to)| fs::rename(to, from).is_ok());
            return Err(Stuck { error, undone });
        }
    }
    Ok(())
}
