//! A folder of headers and libraries for a target.

use std::fs;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef};
use serde::{Deserialize, Serialize};
use trimaran_files::paths;
use trimaran_targets::{GlibcVersion, Platform, Target};

use crate::machine::other_machine;

/// The libraries that together are the C library on Linux, as `-l` names them.
pub const LIBC_PARTS: [&str; 7] = ["c", "dl", "m", "pthread", "resolv", "rt", "util"];

/// Either a root file system (`usr/include`, `usr/lib`) or a prefix (`include`, `lib`). It holds a
/// C library, or only libraries that come on top of the driver's.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sysroot {
    /// The folder.
    pub path: PathBuf,
    /// The name of Debian's folders for the target, below `lib` and `include`.
    triple: String,
}

/// Why a folder is no sysroot for a target.
#[derive(Debug, Clone, thiserror::Error)]
#[allow(
    missing_docs,
    reason = "the messages say what the variants and their fields are"
)]
pub enum Unfit {
    #[error("it has nothing for {target} in include, lib, usr/include or usr/lib")]
    Empty { target: String },
    #[error("its libraries are {machine}, and not for {target}")]
    OtherMachine { machine: String, target: String },
    #[error("it holds {}, which {target} does not use", libc.label())]
    OtherLibc { libc: Platform, target: String },
    #[error("its libraries are for glibc, which {target} does not use")]
    BuiltForGlibc { target: String },
}

impl Sysroot {
    /// Reads nothing yet.
    pub fn new(path: PathBuf, target: &Target) -> Sysroot {
        let triple = target.gnu_triple().replace("i686", "i386");
        Sysroot { path, triple }
    }

    /// The one that Debian's cross packages install, which its clang and gcc find by themselves.
    pub fn of_distribution(target: &Target) -> Option<Sysroot> {
        let sysroot = Sysroot::new(Path::new("/usr").join(target.gnu_triple()), target);
        sysroot.path.join("lib").is_dir().then_some(sysroot)
    }

    /// The folders of headers that it has, in the order of search.
    pub fn include_folders(&self) -> Vec<PathBuf> {
        self.existing(&self.include_names())
    }

    /// The folders of libraries that it has, in the order of search.
    pub fn library_folders(&self) -> Vec<PathBuf> {
        self.existing(&self.library_names())
    }

    /// Whether a path without `..` is where it would have headers. This reads nothing.
    pub fn is_include_folder(&self, folder: &Path) -> bool {
        self.is_one_of(folder, &self.include_names())
    }

    /// Whether a path without `..` is where it would have libraries. This reads nothing.
    pub fn is_library_folder(&self, folder: &Path) -> bool {
        self.is_one_of(folder, &self.library_names())
    }

    /// Whether a C library's headers are among its own.
    pub fn has_libc_headers(&self) -> bool {
        let mut names = self.include_names().into_iter();
        names.any(|name| self.path.join(name).join("stdio.h").exists())
    }

    /// Whether it is laid out as `/` is, and not as a prefix.
    pub fn is_root_file_system(&self) -> bool {
        self.path.join("usr/include").is_dir()
    }

    /// Whether it holds gcc's own libraries.
    pub fn has_gcc(&self) -> bool {
        !self
            .existing(&["usr/lib/gcc", "usr/lib64/gcc", "lib/gcc"])
            .is_empty()
    }

    /// The C library that programs can be linked against here.
    pub fn libc(&self) -> Option<Platform> {
        let folders = self.library_folders();
        let holds = |name| folders.iter().any(|folder| folder.join(name).exists());
        let platform = if holds("libc.so.6") {
            Platform::Glibc
        } else {
            Platform::Musl
        };
        holds("crt1.o").then_some(platform)
    }

    /// The glibc that its programs run with: its own, or else the system's for the target.
    pub fn glibc_version(&self, target: &Target) -> Option<GlibcVersion> {
        let host = target.is_native().then(|| Sysroot::new("/".into(), target));
        let others = host.into_iter().chain(Sysroot::of_distribution(target));
        let sysroots = [self.clone()].into_iter().chain(others);
        let mut folders = sysroots.flat_map(|sysroot| sysroot.include_folders());
        let header = folders.find_map(|it| fs::read_to_string(it.join("features.h")).ok())?;
        let value_of = |name| {
            header.lines().find_map(
                |line| match line.split_whitespace().collect::<Vec<_>>()[..] {
                    ["#define", defined, value] if defined == name => value.parse().ok(),
                    _ => None,
                },
            )
        };
        Some(GlibcVersion {
            major: value_of("__GLIBC__")?,
            minor: value_of("__GLIBC_MINOR__")?,
        })
    }

    /// Says why this holds nothing that the target's machine could use.
    pub fn check_contents(&self, target: &Target) -> Result<(), Unfit> {
        if self.include_folders().is_empty() && self.libraries().next().is_none() {
            return Err(Unfit::Empty {
                target: target.to_string(),
            });
        }
        if !target.platform.is_linux() {
            return Ok(());
        }
        let machine_of = |library: PathBuf| {
            let file = ReadCache::new(fs::File::open(library).ok()?);
            let (start, size) = match ArchiveFile::parse(&file) {
                Ok(archive) => archive.members().next()?.ok()?.file_range(),
                Err(_) => (0, ReadRef::len(&file).ok()?),
            };
            Some(other_machine(
                &object::File::parse(file.range(start, size)).ok()?,
                target,
            ))
        };
        // One library for the target is enough: a root file system may serve several.
        let mut machines = self.libraries().filter_map(machine_of);
        if let Some(Some(machine)) = machines.next()
            && machines.all(|other| other.is_some())
        {
            return Err(Unfit::OtherMachine {
                machine,
                target: target.to_string(),
            });
        }
        Ok(())
    }

    /// Says why this is plainly no sysroot for `target`, whose C library counts too.
    pub(crate) fn check(&self, target: &Target) -> Result<(), Unfit> {
        self.check_contents(target)?;
        if !target.platform.is_linux() {
            return Ok(());
        }
        // Debian's folder for the other C library is not among this target's own.
        let with_glibc = Target::new(target.architecture, Platform::Glibc);
        let with_glibc = Sysroot::new(self.path.clone(), &with_glibc);
        match self.libc().or(with_glibc.libc()) {
            Some(libc) if libc != target.platform => Err(Unfit::OtherLibc {
                libc,
                target: target.to_string(),
            }),
            _ if self.libraries().next().is_none() && with_glibc.libraries().next().is_some() => {
                Err(Unfit::BuiltForGlibc {
                    target: target.to_string(),
                })
            }
            _ => Ok(()),
        }
    }

    /// A library that is an absolute link, and so is missing or is the host's.
    pub fn link_to_outside(&self) -> Option<PathBuf> {
        let is_outside = |to: PathBuf| to.is_absolute() && !to.starts_with(&self.path);
        self.libraries()
            .find(|library| fs::read_link(library).is_ok_and(is_outside))
    }

    fn libraries(&self) -> impl Iterator<Item = PathBuf> {
        let folders = self.library_folders().into_iter();
        let entries = folders.flat_map(fs::read_dir).flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| !path.is_dir())
    }

    fn include_names(&self) -> [String; 3] {
        let multiarch = format!("usr/include/{}", self.triple);
        [&multiarch, "usr/include", "include"].map(String::from)
    }

    fn library_names(&self) -> [String; 6] {
        let [usr, plain] = ["usr/lib", "lib"].map(|lib| format!("{lib}/{}", self.triple));
        [&usr, &plain, "usr/lib64", "lib64", "usr/lib", "lib"].map(String::from)
    }

    fn is_one_of(&self, folder: &Path, names: &[String]) -> bool {
        let inside = folder.strip_prefix(paths::tidy(&self.path));
        inside.is_ok_and(|inside| names.iter().any(|name| inside == Path::new(name)))
    }

    fn existing(&self, folders: &[impl AsRef<Path>]) -> Vec<PathBuf> {
        let folders = folders.iter().map(|folder| self.path.join(folder));
        folders.filter(|f| fs::read_dir(f).is_ok()).collect()
    }
}
