//! The record that Trimaran built a file, for outputs whose own bytes must stay as they are.
//!
//! The record is the file's hash, so any edit voids it. It is an extended attribute of the file,
//! and so depends on no cache, checkout or home folder. On a file system without such attributes
//! it is a hidden file beside the output.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{XattrFlags, fsetxattr, getxattr};

use crate::replace::draft;

const ATTRIBUTE: &str = "user.trimaran.blake3";

/// Replaces the file at `path`, and records that Trimaran did.
pub fn write(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    let (draft, hash) = (draft(path, contents, mode)?, blake3::hash(contents));
    let attached = fsetxattr(&draft, ATTRIBUTE, hash.as_bytes(), XattrFlags::empty());
    draft.persist(path)?;
    if attached.is_err() {
        crate::overwrite(&sidecar(path), hash.as_bytes())?;
    }
    Ok(())
}

/// Whether the file at `path` has a record that fits what it now holds.
pub fn is_unedited(path: &Path) -> bool {
    let mut attribute = [0; blake3::OUT_LEN];
    let recorded = match getxattr(path, ATTRIBUTE, &mut attribute) {
        Ok(_) => Ok(attribute.to_vec()),
        Err(_) => fs::read(sidecar(path)),
    };
    recorded.is_ok_and(|recorded| hash_of(path).is_ok_and(|hash| hash == recorded[..]))
}

fn hash_of(path: &Path) -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    Ok(hasher.update_reader(File::open(path)?)?.finalize())
}

fn sidecar(path: &Path) -> PathBuf {
    let mut name = OsString::from(".");
    name.push(path.file_name().unwrap_or_default());
    name.push(".trimaran");
    path.with_file_name(name)
}
