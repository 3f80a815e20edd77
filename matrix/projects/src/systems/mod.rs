//! The build systems, one to a file.

use std::path::PathBuf;

use crate::{Error, Site, Test};

/// Every build system that `project` can name. Of two that a folder has, the first is preferred.
pub const SYSTEMS: &[&dyn BuildSystem] = &[];

/// What configures and builds one kind of project.
pub trait BuildSystem: Sync {
    /// Its name in `project` and `--project`.
    fn name(&self) -> &'static str;

    /// The file by which a folder is known to be such a project.
    fn marker(&self) -> &'static str;

    /// Whether the build folder stays from one run to the next. A source then has a new time
    /// exactly when its contents have changed.
    fn keeps_build_folder(&self) -> bool {
        false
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
