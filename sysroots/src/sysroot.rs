//! A folder of headers and libraries for a target.

use std::fs;
use std::path::{Path, PathBuf};

use trimaran_targets::{Platform, Target};

/// Either a root file system (`usr/include`, `usr/lib`) or a prefix (`include`, `lib`). It holds a
/// C library, or only libraries that come on top of the driver's.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Sysroot {
    pub path: PathBuf,
    triple: String,
}

impl Sysroot {
    pub fn new(path: PathBuf, target: &Target) -> Sysroot {
        let triple = target.gnu_triple();
        Sysroot { path, triple }
    }

    /// The one that Debian's cross packages install, which its clang and gcc find by themselves.
    pub fn of_distribution(target: &Target) -> Option<Sysroot> {
        let sysroot = Sysroot::new(Path::new("/usr").join(target.gnu_triple()), target);
        sysroot.path.join("lib").is_dir().then_some(sysroot)
    }

    pub fn include_folders(&self) -> Vec<PathBuf> {
        let multiarch = format!("usr/include/{}", self.triple);
        self.existing(&[&multiarch, "usr/include", "include"])
    }

    pub fn library_folders(&self) -> Vec<PathBuf> {
        let usr = format!("usr/lib/{}", self.triple);
        let multiarch = [usr.as_str(), &usr["usr/".len()..]];
        self.existing(&[&multiarch[..], &["usr/lib64", "lib64", "usr/lib", "lib"]].concat())
    }

    pub fn is_root_file_system(&self) -> bool {
        self.path.join("usr/include").is_dir()
    }

    /// The C library that programs can be linked against here.
    pub fn libc(&self) -> Option<Platform> {
        let folders = self.library_folders();
        let holds = |name| folders.iter().any(|folder| folder.join(name).exists());
        let platform = match holds("libc.so.6") {
            true => Platform::Glibc,
            false => Platform::Musl,
        };
        holds("crt1.o").then_some(platform)
    }

    fn existing(&self, folders: &[&str]) -> Vec<PathBuf> {
        let folders = folders.iter().map(|folder| self.path.join(folder));
        folders.filter(|f| fs::read_dir(f).is_ok()).collect()
    }
}
