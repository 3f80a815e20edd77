//! Unpacks a sysroot's tarball, without root and without trusting it.
//!
//! Symbolic links are made last, so nothing is ever written through one.

mod links;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use tar::{Archive, Entry, EntryType};

use links::Links;

const MOST_BYTES: u64 = 16 << 30;
const MOST_ENTRIES: usize = 1_000_000;

/// Unpacks into a new folder, and gives the sysroot's top: that folder, or the one folder that the
/// tarball wraps everything in.
pub(crate) fn unpack(tarball: &Path, into: &Path) -> io::Result<PathBuf> {
    fs::create_dir(into)?;
    let mut links = Links::default();
    extract_all(tarball, into, &mut links, &[])?;
    let wrapper = wrapper(into, &links)?;
    let top = into.join(&wrapper);
    links.below(&wrapper).create_in(&top)?;
    Ok(top)
}

/// Unpacks packages over each other into a new folder, without their documentation.
pub(crate) fn unpack_packages(tarballs: &[PathBuf], into: &Path) -> io::Result<()> {
    const SKIPPED: &[&str] = &["./usr/share/doc", "./usr/share/locale", "./usr/share/man"];
    fs::create_dir(into)?;
    let mut links = Links::default();
    for tarball in tarballs {
        extract_all(tarball, into, &mut links, SKIPPED)?;
    }
    links.create_in(into)
}

fn extract_all(tarball: &Path, into: &Path, links: &mut Links, skipped: &[&str]) -> io::Result<()> {
    let mut archive = Archive::new(decompressed(tarball)?);
    let mut bytes = 0u64;
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry.map_err(damaged)?;
        bytes = bytes.saturating_add(entry.size());
        if bytes > MOST_BYTES || count >= MOST_ENTRIES {
            let gibibytes = MOST_BYTES >> 30;
            return Err(io::Error::other(format!(
                "it holds more than the limit of {gibibytes} GiB or {MOST_ENTRIES} entries"
            )));
        }
        if trimaran_process::interrupted() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let name = entry.path()?.into_owned();
        if !skipped.iter().any(|folder| name.starts_with(folder)) {
            extract(&mut entry, &name, into, links).map_err(|error| at_entry(&name, error))?;
        }
    }
    // The checksum of a compressed stream comes after the last entry.
    let mut rest = archive.into_inner().take(MOST_BYTES);
    io::copy(&mut rest, &mut io::sink()).map_err(damaged)?;
    Ok(())
}

fn decompressed(tarball: &Path) -> io::Result<Box<dyn Read>> {
    const TAR_MAGIC_AT: usize = 257;
    let mut file = BufReader::new(File::open(tarball)?);
    Ok(match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Box::new(lzma_rust2::XzReader::new(file, true)),
        start
            if start
                .get(TAR_MAGIC_AT..)
                .is_some_and(|m| m.starts_with(b"ustar")) =>
        {
            Box::new(file)
        }
        _ => {
            return Err(io::Error::other(
                "it is no folder, .tar, .tar.gz or .tar.xz",
            ));
        }
    })
}

fn extract(
    entry: &mut Entry<impl Read>,
    name: &Path,
    into: &Path,
    links: &mut Links,
) -> io::Result<()> {
    let name = inside(name)?;
    let path = into.join(&name);
    let kind = entry.header().entry_type();
    if kind.is_dir() {
        return fs::create_dir_all(path);
    }
    let is_file = kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse();
    // Devices and pipes are of no use to a compiler.
    if !(is_file || kind.is_symlink() || kind.is_hard_link()) {
        return Ok(());
    }
    // A later entry replaces an earlier one, and must not change its hard links.
    links.0.remove(&name);
    let _ = fs::remove_file(&path);
    fs::create_dir_all(path.parent().unwrap_or(into))?;
    let destination = entry.link_name()?.unwrap_or_default().into_owned();
    match kind {
        EntryType::Symlink => drop(links.0.insert(name, destination)),
        EntryType::Link => {
            let original = inside(&destination)?;
            match links.0.get(&original).cloned() {
                Some(destination) => drop(links.0.insert(name, destination)),
                None => fs::hard_link(into.join(original), path)?,
            }
        }
        _ => {
            let mode = entry.header().mode().unwrap_or(0) & 0o111 | 0o644;
            let mut file = File::options()
                .write(true)
                .create_new(true)
                .mode(mode)
                .open(path)?;
            if io::copy(entry, &mut file)? != entry.size() {
                return Err(io::Error::other("the tarball is cut short"));
            }
        }
    }
    Ok(())
}

/// A name without its `.` parts.
fn inside(name: &Path) -> io::Result<PathBuf> {
    let parts = name.components().filter(|part| *part != Component::CurDir);
    if parts
        .clone()
        .any(|part| !matches!(part, Component::Normal(_)))
    {
        return Err(escapes());
    }
    Ok(parts.collect())
}

/// The one folder that holds everything, unless it is a part of a sysroot. Else an empty path.
fn wrapper(unpacked: &Path, links: &Links) -> io::Result<PathBuf> {
    let entries = fs::read_dir(unpacked)?.collect::<io::Result<Vec<_>>>()?;
    if let [only] = &entries[..]
        && only.file_type()?.is_dir()
        && let name = PathBuf::from(only.file_name())
        && !["usr", "include", "lib", "lib64"]
            .map(Path::new)
            .contains(&&*name)
        && links
            .0
            .keys()
            .all(|link| link.starts_with(&name) && *link != name)
    {
        return Ok(name);
    }
    Ok(PathBuf::new())
}

fn escapes() -> io::Error {
    io::Error::other("it escapes the sysroot")
}

fn at_entry(name: &Path, error: io::Error) -> io::Error {
    io::Error::other(format!("its entry `{}`: {error}", name.display()))
}

fn damaged(error: io::Error) -> io::Error {
    io::Error::other(format!("it is damaged or cut short ({error})"))
}
