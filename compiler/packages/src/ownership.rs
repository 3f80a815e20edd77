//! Which package or project a source file belongs to.

use std::path::{Path, PathBuf};

use trimaran_files::paths::folder_of;
use trimaran_toml::{CONFIG_FILE, Error};

use crate::{MANIFEST, Manifest, Package};

/// The entry file of a program that has a folder.
pub const MAIN_FILE: &str = "main.tri";

/// The entry file of a package's library.
pub const LIBRARY_FILE: &str = "lib.tri";

const BOUNDARIES: [&str; 6] = [
    MAIN_FILE,
    "main.c",
    "main.ll",
    "main.bc",
    CONFIG_FILE,
    MANIFEST,
];

/// What a file is to its package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its `lib.tri`.
    Library,
    /// The entry of one of its programs, or the `main.tri` of a subfolder, such as an example.
    Program,
    /// A module, which is checked and tested with this entry file.
    Module(PathBuf),
}

impl Package {
    /// The package that the file at this absolute path is a part of. The file need not exist.
    pub fn holding(file: &Path) -> Result<Option<(Package, Role)>, Error> {
        let Some(package) = Manifest::above(folder_of(file))?.and_then(|it| it.package) else {
            return Ok(None);
        };
        let role = if package.library.as_deref() == Some(file) {
            Some(Role::Library)
        } else if package.entries().any(|entry| entry == file) || is_named(file, MAIN_FILE) {
            Some(Role::Program)
        } else {
            boundary_above(file).and_then(|folder| {
                if folder == package.folder {
                    package.entries().next().cloned().map(Role::Module)
                } else {
                    file_named(folder, MAIN_FILE).map(Role::Module)
                }
            })
        };
        Ok(role.map(|role| (package, role)))
    }
}

impl Manifest {
    /// The nearest manifest in or above `folder`. The search ends at a `trimaran.toml`, whose
    /// folder is a project of its own.
    pub fn above(folder: &Path) -> Result<Option<Manifest>, Error> {
        for folder in folder.ancestors() {
            let manifest = Manifest::in_folder(folder)?;
            if manifest.is_some() || folder.join(CONFIG_FILE).exists() {
                return Ok(manifest);
            }
        }
        Ok(None)
    }
}

/// The `main.tri` of the project that has the file at this absolute path as a module.
pub fn project_above(file: &Path) -> Option<PathBuf> {
    file_named(boundary_above(file)?, MAIN_FILE)
}

/// The nearest folder around `file` that starts a program or a project. Hidden files have none.
fn boundary_above(file: &Path) -> Option<&Path> {
    let is_visible = |path: &&Path| {
        let name = path.file_name().unwrap_or_default();
        !name.as_encoded_bytes().starts_with(b".")
    };
    let mut folders = file.ancestors().take_while(is_visible).map(folder_of);
    folders.find(|folder| files_in(folder).any(|file| is_boundary(&file)))
}

/// Whether a subfolder that holds this file is another program, package or project.
pub fn is_boundary(file: &Path) -> bool {
    BOUNDARIES.iter().any(|name| is_named(file, name))
}

/// Whether the file has this name, in any letter case.
pub fn is_named(file: &Path, name: &str) -> bool {
    file.file_name()
        .is_some_and(|it| it.eq_ignore_ascii_case(name))
}

/// The file of this name in `folder`, in any letter case.
pub(crate) fn file_named(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = Some(folder.join(name)).filter(|file| file.is_file());
    exact.or_else(|| files_in(folder).filter(|file| is_named(file, name)).min())
}

/// A folder that cannot be read counts as empty here. Whoever reads its sources reports it.
fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
