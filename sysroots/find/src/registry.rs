//! The sysroots that `trimaran sysroot add` made known.
//!
//! Each has its target's name in one folder. A symbolic link there leads to a folder of the
//! user's, and a real folder is what Trimaran unpacked: a tarball, or packages.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use trimaran_files::folders;
use trimaran_targets::{Target, TargetName};

use crate::{Sysroot, Unfit, tarball};

/// Why the registry could not be changed.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {}: {cause}", path.display())]
pub struct RegistryError {
    verb: &'static str,
    path: PathBuf,
    cause: io::Error,
}

/// The user's registered sysroots.
pub struct Registry {
    pub(crate) folder: PathBuf,
}

/// One entry of the registry.
#[derive(Debug, Clone)]
pub struct Registered {
    /// What it is for.
    pub target: Target,
    /// Where its files are.
    pub sysroot: Sysroot,
    /// The files are Trimaran's own copy.
    pub is_unpacked: bool,
}

impl Registry {
    /// There is none for a user without a data folder.
    pub fn open() -> Option<Registry> {
        let folder = folders::data()?.join("sysroots");
        Some(Registry { folder })
    }

    /// A variant, or a target with a glibc version, shares the sysroot of its base.
    pub fn get(&self, target: &Target) -> Option<Registered> {
        let entry = self.folder.join(target.base_name());
        let is_unpacked = entry.symlink_metadata().ok()?.is_dir();
        Some(Registered {
            sysroot: Sysroot::new(fs::read_link(&entry).unwrap_or(entry), target),
            target: Target::new(target.architecture, target.platform),
            is_unpacked,
        })
    }

    /// Registers a folder or unpacks a tarball, in place of what the target had. If that fails,
    /// nothing has changed.
    pub fn add(&self, name: TargetName, path: &Path) -> Result<Registered, RegistryError> {
        self.try_add(name, path).map_err(|cause| RegistryError {
            verb: "add",
            path: path.into(),
            cause,
        })
    }

    fn try_add(&self, name: TargetName, path: &Path) -> io::Result<Registered> {
        let path = path.canonicalize()?;
        fs::create_dir_all(&self.folder)?;
        if path.starts_with(self.folder.canonicalize()?) {
            let problem = "it is among Trimaran's own copies, which `sysroot remove` deletes";
            return Err(io::Error::other(problem));
        }
        let staging = tempfile::tempdir_in(&self.folder)?;
        let new = staging.path().join("new");
        let new = if path.is_dir() {
            symlink(&path, &new).map(|()| new)?
        } else {
            tarball::unpack(&path, &new)?
        };
        let target = target_for(name, &new).map_err(io::Error::other)?;
        self.replace(&target, &new, staging.path())
    }

    /// Makes `new`, which is in the folder `staging`, the target's entry.
    pub(crate) fn replace(
        &self,
        target: &Target,
        new: &Path,
        staging: &Path,
    ) -> io::Result<Registered> {
        let entry = self.folder.join(target.base_name());
        // The old entry goes away with the staging folder, whose removal follows no link.
        if renameat_with(CWD, new, CWD, &entry, RenameFlags::EXCHANGE).is_err() {
            let _ = fs::rename(&entry, staging.join("old"));
            fs::rename(new, &entry)?;
        }
        self.get(target).ok_or(io::ErrorKind::NotFound.into())
    }

    /// Deletes what Trimaran unpacked. Of a user's folder, only the link to it goes.
    pub fn remove(&self, registered: &Registered) -> Result<(), RegistryError> {
        let entry = self.folder.join(registered.target.base_name());
        let removed = tempfile::tempdir_in(&self.folder).and_then(|staging| {
            fs::rename(&entry, staging.path().join("old"))?;
            staging.close()
        });
        removed.map_err(|cause| RegistryError {
            verb: "remove",
            path: entry,
            cause,
        })
    }
}

/// A bare architecture means the target whose C library is there, or else the usual one.
fn target_for(name: TargetName, root: &Path) -> Result<Target, Unfit> {
    let mut fitting = name.candidates().into_iter().map(|target| {
        let sysroot = Sysroot::new(root.to_owned(), &target);
        sysroot.check(&target).map(|()| target)
    });
    let preferred = fitting.next().expect("a name means some target");
    preferred.or_else(|problem| fitting.flatten().next().ok_or(problem))
}
