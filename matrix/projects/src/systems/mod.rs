//! The build systems, one to a file.

mod cargo;
mod cmake;
mod commands;
mod go;
mod meson;
mod recorder;

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use trimaran_process::Supervisors;
use trimaran_targets::Target;

use crate::{Error, Site, Test};

pub use commands::Commands;

/// Every build system that `project` can name. Of two that a folder has, the first is preferred.
pub const SYSTEMS: &[&dyn BuildSystem] = &[&cmake::CMake, &meson::Meson, &cargo::Cargo, &go::Go];

/// What configures and builds one kind of project.
pub trait BuildSystem: Sync {
    /// Its name in `project` and `--project`.
    fn name(&self) -> &'static str;

    /// The files by any of which a folder is known to be such a project.
    fn markers(&self) -> &'static [&'static str];

    /// The first of those that `dir` has.
    fn marker_in(&self, dir: &Path) -> Option<&'static str> {
        let mut markers = self.markers().iter().copied();
        markers.find(|name| dir.join(name).is_file())
    }

    /// Whether the build folder stays from one run to the next. A source then has a new time
    /// exactly when its contents have changed.
    fn keeps_build_folder(&self) -> bool {
        false
    }

    /// Whether it has all that it needs of its own to build the project in `dir` for a target.
    fn is_ready_for(&self, _: &Target, _dir: &Path, _: &Supervisors) -> bool {
        true
    }

    /// Configures and builds for the site's goal. A tool that is missing is [`Error::Missing`].
    fn build(&self, site: &Site) -> Result<Products, Error>;
}

/// What a build gave. Only the list that its goal asks for need be filled.
#[derive(Debug, Clone, Default)]
pub struct Products {
    /// In the order in which the project would run them.
    pub tests: Vec<Test>,
    /// The executables that the project could ship.
    pub programs: Vec<Program>,
}

/// An executable that a project builds.
#[derive(Debug, Clone)]
pub struct Program {
    /// Its file's name, without a suffix such as `.exe`.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// Whether the project itself would install it.
    pub is_installed: bool,
}

/// Fails unless `tool` is on the `PATH`. `install` is the command that puts it there.
pub fn require(tool: &str, install: &str) -> Result<(), Error> {
    which::which(tool).map(drop).map_err(|_| Error::Missing {
        what: format!("`{tool}`"),
        install: install.to_owned(),
    })
}

impl Program {
    /// The target's executable at `path`, under its file's name.
    pub fn at(path: PathBuf, target: &Target, is_installed: bool) -> Program {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file
            .strip_suffix(target.executable_suffix())
            .unwrap_or(&file);
        Program {
            name: name.to_owned(),
            path,
            is_installed,
        }
    }
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T, Error> {
    let bytes = fs::read(file).map_err(|error| Error::file(file, error))?;
    let unreadable = |error| Error::unreadable(file.display().to_string(), error);
    serde_json::from_slice(&bytes).map_err(unreadable)
}
