//! What another build system needs to build for a target.

use std::path::{Path, PathBuf};
use std::{fs, io};

use trimaran_context::Error;
use trimaran_cross::{Environment, Toolchain};
use trimaran_process::{shell_line, write_executable};
use trimaran_targets::Platform;

use crate::TargetTools;

/// musl's `isnan` and its kin are macros with a `long long` constant, for which clang blames the
/// code that uses them. A project with `-std=c89 -pedantic -Werror` could not be built.
const FOR_MUSL: &str = "-Wno-long-long";

impl TargetTools {
    /// Writes the target's compilers and each build system's files into `folder`, which is
    /// absolute. The compilers always get `flags`, and the paths in their cache keys start at
    /// `root`. `project` is a folder that holds nothing but the project and its build.
    pub fn cross_environment(
        &self,
        folder: &Path,
        root: &Path,
        project: Option<&Path>,
        flags: &[String],
    ) -> Result<(Toolchain, Environment), Error> {
        let wrappers = self.write_wrappers(folder, root)?;
        let mut flags = flags.to_vec();
        if self.target().platform == Platform::Musl {
            flags.push(FOR_MUSL.to_owned());
        }
        let with_flags = |compiler| with_flags(compiler, &flags, &folder.join("with-flags"));
        let runner = self.runner.iter().flatten().next();
        let toolchain = Toolchain {
            target: self.target().clone(),
            cc: with_flags(wrappers.cc)?,
            cxx: with_flags(wrappers.cxx)?,
            ar: wrappers.ar,
            ranlib: wrappers.ranlib,
            bundled_headers: self.toolchain.bundled_headers(),
            sysroot: trimaran_config::Tools::path(self, "sysroot").ok(),
            project: project.map(Path::to_owned),
            emulator: runner.and_then(|runner| runner.prefix()),
        };
        let environment = toolchain.set_up(folder);
        let environment = environment.map_err(|error| Error::Toolchain(error.to_string()))?;
        Ok((toolchain, environment))
    }
}

/// A script in `folder` that starts the compiler with `flags` before its own arguments. One that is
/// already right keeps its time.
fn with_flags(compiler: PathBuf, flags: &[String], folder: &Path) -> io::Result<PathBuf> {
    if flags.is_empty() {
        return Ok(compiler);
    }
    let script = folder.join(compiler.file_name().unwrap_or_default());
    let (compiler, flags) = (shell_line([&compiler]), shell_line(flags));
    let text = format!("#!/bin/sh\nexec {compiler} {flags} \"$@\"\n");
    if !fs::read(&script).is_ok_and(|old| old == text.as_bytes()) {
        fs::create_dir_all(folder)?;
        let _ = fs::remove_file(&script);
        write_executable(&script, text.as_bytes())?;
    }
    Ok(script)
}
