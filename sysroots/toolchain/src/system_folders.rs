//! Keeps a second C library from being mixed with zig's.
//!
//! A build system that finds a library in a sysroot names the sysroot's folders to the compiler.
//! To gcc and clang those are the system's own, so naming them changes nothing. zig brings a C
//! library of its own, maybe of another version, whose headers and libraries they would hide.

use std::path::{Path, PathBuf};

use trimaran_files::paths;
use trimaran_sysroots::LIBC_PARTS;
use trimaran_targets::Kernel;

use crate::flags::Flag;
use crate::{DriverKind, Sysroot, Toolchain};

impl Toolchain {
    /// The folders of headers that zig brings, in the order of search. Any other driver has none.
    pub fn bundled_headers(&self) -> Option<Vec<PathBuf>> {
        if self.driver.kind != DriverKind::Zig {
            return None;
        }
        let mut folders = self.header_folders(&[])?;
        folders.retain(|folder| folder.is_dir());
        Some(folders)
    }

    /// The folder that a flag puts before zig's headers, if those of another C library are there.
    pub(crate) fn other_libc_headers<'a>(&self, flag: Flag<'a>) -> Option<&'a str> {
        let folder = flag.value_of("-I").or(flag.value_of("-isystem"))?;
        let tidy = paths::tidy(folder.as_ref());
        let mut systems = self.systems_around(&tidy);
        let is_of_libc = systems.any(|it| it.is_include_folder(&tidy) && it.has_libc_headers());
        is_of_libc.then_some(folder)
    }

    /// The flag for zig's own part of the C library, where `path` is that part of another's.
    pub(crate) fn own_libc_part(&self, path: &str) -> Option<String> {
        let path = paths::tidy(path.as_ref());
        let file = path.file_name()?.to_str()?;
        let (name, kind) = file.strip_prefix("lib")?.split_once('.')?;
        let is_part = LIBC_PARTS.contains(&name) && (kind == "a" || kind.starts_with("so"));
        let mut systems = self.systems_around(&path);
        let is_of_libc = is_part && systems.any(|it| it.is_library_folder(paths::folder_of(&path)));
        is_of_libc.then(|| format!("-l{name}"))
    }

    /// Those of the target's sysroot, Debian's for it and this machine's own that hold `path`.
    fn systems_around(&self, path: &Path) -> impl Iterator<Item = Sysroot> {
        let has_own_libc = self.driver.kind == DriverKind::Zig
            && matches!(self.target.system().kernel, Kernel::Linux | Kernel::Nt);
        let others = [Path::new("/usr").join(self.target.gnu_triple()), "/".into()];
        let others = others.map(|root| Sysroot::new(root, &self.target));
        let all = self.sysroot.clone().into_iter().chain(others);
        all.filter(move |it| has_own_libc && path.starts_with(paths::tidy(&it.path)))
    }
}
