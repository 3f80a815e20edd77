//! What another build system needs to build for a target.

use std::path::{Path, PathBuf};

use trimaran_context::Error;
use trimaran_cross::{Environment, Toolchain};
use trimaran_process::{shell_line, write_executable};

use crate::TargetTools;

impl TargetTools {
    /// Writes the target's compilers and each build system's files into `folder`, which is
    /// absolute. The compilers always get `flags`, and the paths in their cache keys start at
    /// `root`.
    pub fn cross_environment(
        &self,
        folder: &Path,
        root: &Path,
        flags: &[String],
    ) -> Result<(Toolchain, Environment), Error> {
        let wrappers = self.write_wrappers(folder, root)?;
        let with_flags = |compiler: PathBuf| -> Result<PathBuf, Error> {
            if flags.is_empty() {
                return Ok(compiler);
            }
            let name = compiler.file_name().unwrap_or_default().display();
            let script = folder.join(format!("shipping-{name}"));
            let (compiler, flags) = (shell_line([&compiler]), shell_line(flags));
            let text = format!("#!/bin/sh\nexec {compiler} {flags} \"$@\"\n");
            let _ = std::fs::remove_file(&script);
            write_executable(&script, text.as_bytes())?;
            Ok(script)
        };
        let runner = self.runner.iter().flatten().next();
        let toolchain = Toolchain {
            target: self.target().clone(),
            cc: with_flags(wrappers.cc)?,
            cxx: with_flags(wrappers.cxx)?,
            ar: wrappers.ar,
            ranlib: wrappers.ranlib,
            sysroot: trimaran_config::Tools::path(self, "sysroot").ok(),
            emulator: runner.and_then(|runner| runner.prefix()),
        };
        let environment = toolchain.set_up(folder);
        let environment = environment.map_err(|error| Error::Toolchain(error.to_string()))?;
        Ok((toolchain, environment))
    }
}
