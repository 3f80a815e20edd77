//! Installs the distribution's static QEMU without root.
//!
//! The package is only unpacked. Installing it would also register QEMU in the machine's
//! binfmt_misc, which Trimaran does not need.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use trimaran_files::folders;
use trimaran_targets::{ARCHITECTURES, Target};

use crate::PackageError;
use crate::apt::Apt;

/// From Debian 13 on, the first holds only links, and the second is static itself.
const PACKAGES: [&str; 2] = ["qemu-user-static", "qemu-user"];

/// Where the emulators belong, if the user has a data folder.
pub fn folder() -> Option<PathBuf> {
    Some(folders::data()?.join("qemu"))
}

/// The same for qemu-system.
pub fn system_folder() -> Option<PathBuf> {
    Some(folder()?.join("system"))
}

/// Whether `folder` has the emulator of a Linux target.
pub fn is_in(folder: &Path, target: &Target) -> bool {
    let name = target.emulator();
    folder.join(&name).is_file() || folder.join(name + "-static").is_file()
}

/// Puts the emulators of all the known architectures into `folder`. A new folder appears whole or
/// not at all.
pub fn install(folder: &Path) -> Result<(), PackageError> {
    let data = folder.parent().expect("QEMU is inside the data folder");
    fs::create_dir_all(data)?;
    let staging = tempfile::tempdir_in(data)?;
    let new = staging.path().join("new");
    fs::create_dir(&new)?;
    let apt = Apt::open(staging.path().join("apt"), None)?;
    for package in PACKAGES.into_iter().filter(|package| apt.has(package)) {
        for (_, tarball) in apt.download_alone(&[package])? {
            unpack_emulators(&tarball, &new)?;
        }
        if fs::read_dir(&new)?.next().is_some() {
            return Ok(move_into_place(&new, folder)?);
        }
    }
    Err(PackageError::NoQemu {
        said: apt.complaints,
    })
}

fn unpack_emulators(tarball: &Path, into: &Path) -> io::Result<()> {
    for entry in tar::Archive::new(File::open(tarball)?).entries_with_seek()? {
        let mut entry = entry?;
        let path = entry.path()?.to_string_lossy().into_owned();
        let name = path.strip_prefix("./usr/bin/");
        if let Some(name) = name.filter(|name| is_emulator(name))
            && entry.header().entry_type().is_file()
        {
            entry.unpack(into.join(name))?;
        }
    }
    Ok(())
}

fn is_emulator(name: &str) -> bool {
    let name = name.strip_suffix("-static").unwrap_or(name);
    let architecture = name.strip_prefix("qemu-");
    ARCHITECTURES
        .iter()
        .any(|row| Some(row.qemu) == architecture)
}

/// A folder that is there already lacks an emulator, or another `setup` has just made it. Its
/// files may be running, so each is replaced by itself.
pub(crate) fn move_into_place(new: &Path, folder: &Path) -> io::Result<()> {
    if fs::rename(new, folder).is_err() {
        for entry in fs::read_dir(new)? {
            let entry = entry?;
            fs::rename(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    Ok(())
}
