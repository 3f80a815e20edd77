//! The variables for a build, and the folder of files that they name.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use trimaran_process::{shell_line, write_executable};

use crate::{Inherited, first_set};

/// What a build needs on top of the caller's variables.
#[derive(Debug, Clone)]
pub struct Environment {
    /// The variables to add. Each name is there once.
    pub variables: Vec<(OsString, OsString)>,
    /// The file for `cmake --toolchain`, which `CMAKE_TOOLCHAIN_FILE` also names.
    pub cmake_toolchain_file: PathBuf,
    /// The file for `meson setup --cross-file`.
    pub meson_cross_file: PathBuf,
    folder: PathBuf,
}

/// A file of the environment could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    /// The file.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

impl Environment {
    pub(crate) fn new(folder: &Path, inherited: &Inherited) -> Environment {
        let mut path = folder.join("bin").into_os_string();
        path.push(":");
        path.push(first_set(inherited, &["PATH"]).map_or(OsStr::new("/usr/bin:/bin"), |it| it));
        Environment {
            variables: vec![("PATH".into(), path)],
            cmake_toolchain_file: folder.join("toolchain.cmake"),
            meson_cross_file: folder.join("meson.ini"),
            folder: folder.to_owned(),
        }
    }

    /// The value that a build gets for a variable, if that is not the caller's.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let (_, value) = self.variables.iter().find(|(own, _)| own == name)?;
        Some(value)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.variables.push((name.into(), value.into()));
    }

    /// Writes a shell script into the folder. One whose name starts with `bin/` is on the `PATH`.
    pub fn write_script(&self, name: &str, body: &str) -> Result<PathBuf, WriteError> {
        let path = self.folder.join(name);
        write(&path, &format!("#!/bin/sh\n{body}\n"), 0o755)?;
        Ok(path)
    }

    /// Writes a script that runs `words` and then its own arguments.
    pub(crate) fn write_alias(
        &self,
        name: &str,
        words: &[impl AsRef<OsStr>],
    ) -> Result<PathBuf, WriteError> {
        self.write_script(name, &format!("exec {} \"$@\"", shell_line(words)))
    }

    /// A word for `program` that can be the value of a variable such as `CC`. Shells, make, Cargo
    /// and Go each split such a value by rules of their own, so a path with a space or a quote in
    /// it gets a plain name on the `PATH`.
    pub(crate) fn plain_word(&self, name: &str, program: &Path) -> Result<OsString, WriteError> {
        let is_plain = |c: char| c.is_alphanumeric() || "/._-+".contains(c);
        if program.to_string_lossy().chars().all(is_plain) {
            return Ok(program.into());
        }
        let alias = format!("trimaran-{name}");
        self.write_alias(&format!("bin/{alias}"), &[program])?;
        Ok(alias.into())
    }
}

/// Replaces a file in one step, unless it already holds `text`.
pub(crate) fn write(path: &Path, text: &str, mode: u32) -> Result<(), WriteError> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let replace = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let drafts = tempfile::tempdir_in(folder)?;
        let draft = drafts.path().join("draft");
        write_executable(&draft, text.as_bytes())?;
        fs::set_permissions(&draft, Permissions::from_mode(mode))?;
        fs::rename(draft, path)
    };
    replace().map_err(|cause| WriteError {
        path: path.to_owned(),
        cause,
    })
}
