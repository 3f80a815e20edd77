//! The driver's command for a link, and the program that a link leaves.

use std::fs;
use std::path::{Path, PathBuf};

use trimaran_process::Command;
use trimaran_targets::ObjectFormat;

use crate::{DriverKind, Error, LinkFlags, Toolchain, flags};

impl Toolchain {
    pub(crate) fn driver_link(
        &self,
        objects: &[PathBuf],
        flags: &LinkFlags,
        folder: &Path,
    ) -> Command {
        // Debug information stays in the objects, and a macOS program would only hold their paths.
        let is_macos = self.target.system().object_format == ObjectFormat::MachO;
        self.link_command()
            .args((is_macos && self.driver.kind == DriverKind::Zig).then_some("-s"))
            .args(objects)
            .args(self.library_flags(flags))
            .args([Path::new("-o"), &self.output_in(folder)])
    }

    /// The driver, with the flags that every link has.
    pub(crate) fn link_command(&self) -> Command {
        let names_linker = |word: &String| word.contains("-fuse-ld") || word.contains("--ld-path");
        let own_flag = match self.driver.kind {
            DriverKind::Zig => Some("-O2"),
            // The host's linker only knows the host's machine.
            DriverKind::Clang if self.driver.has_lld && !self.target.is_native() => {
                (!self.driver.words.iter().any(names_linker)).then_some("-fuse-ld=lld")
            }
            DriverKind::Clang | DriverKind::Gcc => None,
        };
        self.command().args(own_flag)
    }

    pub(crate) fn library_flags(&self, flags: &LinkFlags) -> Vec<String> {
        let sysroot = self.sysroot.iter();
        let sysroot =
            sysroot.flat_map(|sysroot| flags::target::sysroot_libraries(&self.driver, sysroot));
        let is_zig = self.driver.kind == DriverKind::Zig;
        let runtime = flags::zig::sanitizer_runtime(flags).filter(|_| is_zig);
        let flags = flags.0.iter().cloned().chain(runtime);
        self.with_board(flags.chain(sysroot).chain(["-lm".into()]).collect())
    }

    fn output_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("program{}", self.target.executable_suffix()))
    }

    pub(crate) fn produce(
        &self,
        command: Command,
        folder: &Path,
    ) -> Result<(Vec<u8>, String), Error> {
        let said = self.context.run_tool(command)?.said();
        Ok((self.take_output(folder)?, said))
    }

    pub(crate) fn take_output(&self, folder: &Path) -> Result<Vec<u8>, Error> {
        let output = self.output_in(folder);
        let no_output = |_| Error::Toolchain("the linker succeeded but wrote no program".into());
        let bytes = fs::read(&output).map_err(no_output)?;
        fs::remove_file(output)?;
        Ok(bytes)
    }
}
