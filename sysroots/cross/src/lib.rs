//! The variables and files with which any build system builds for a target.
//!
//! [`Toolchain::set_up`] writes small files into one folder, and gives the variables that lead
//! make, pkg-config, CMake, Meson, Cargo and Go to them. This crate starts no process, and never
//! knows where the compilers or the emulator come from.

#![warn(missing_docs)]

mod cargo;
mod cmake;
mod compilers;
mod environment;
mod go;
mod meson;
mod pkg_config;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use trimaran_targets::Target;

pub use environment::{Environment, WriteError};

/// What builds and runs one target's programs. All paths are absolute.
#[derive(Debug, Clone)]
pub struct Toolchain {
    /// What to build for.
    pub target: Target,
    /// The C compiler, which also links.
    pub cc: PathBuf,
    /// The C++ compiler.
    pub cxx: PathBuf,
    /// The archiver.
    pub ar: PathBuf,
    /// What gives an archive its index.
    pub ranlib: PathBuf,
    /// The folders of headers of a compiler that brings its own C library.
    pub bundled_headers: Option<Vec<PathBuf>>,
    /// Where other libraries are looked for. Those of this machine are never found.
    pub sysroot: Option<PathBuf>,
    /// The folder around a project's sources and its build, if it holds nothing else. The project
    /// may look for its own files there.
    pub project: Option<PathBuf>,
    /// The words before a program that run it, which are empty for a native one. `None` means that
    /// no words do.
    pub emulator: Option<Vec<String>>,
}

/// The variables of whoever asked for the build.
type Inherited = BTreeMap<OsString, OsString>;

impl Toolchain {
    /// Writes the files into `folder`, which is absolute and serves this target alone. A file that
    /// is already right is not touched, so that no build system configures again.
    pub fn set_up(&self, folder: &Path) -> Result<Environment, WriteError> {
        self.set_up_with(folder, &std::env::vars_os().collect())
    }

    fn set_up_with(&self, folder: &Path, inherited: &Inherited) -> Result<Environment, WriteError> {
        let mut environment = Environment::new(folder, inherited);
        compilers::set_up(self, inherited, &mut environment)?;
        pkg_config::set_up(self, inherited, &mut environment)?;
        cmake::set_up(self, &mut environment)?;
        meson::set_up(self, &mut environment)?;
        cargo::set_up(self, inherited, &mut environment)?;
        go::set_up(self, inherited, &mut environment)?;
        Ok(environment)
    }

    /// The emulator's words, if programs need any and have them.
    fn emulator_words(&self) -> Option<&[String]> {
        self.emulator.as_deref().filter(|words| !words.is_empty())
    }
}

/// The value of the first of `names` that is set and not empty.
fn first_set<'a>(inherited: &'a Inherited, names: &[&str]) -> Option<&'a OsString> {
    let values = names.iter();
    let mut values = values.filter_map(|name| inherited.get(&OsString::from(name)));
    values.find(|value| !value.is_empty())
}
