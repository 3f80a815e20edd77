//! The C library of bare metal.

use std::path::{Path, PathBuf};

use trimaran_files::folders;
use trimaran_targets::{Board, Target};

use crate::Sysroot;

/// Where Debian's packages put it, in a folder for each triple.
pub(crate) const OF_DISTRIBUTION: &str = "usr/lib/picolibc";

/// The C library itself, and its calls to the host.
pub(crate) const LIBRARIES: [&str; 2] = ["libc.a", "libsemihost.a"];

/// One target's picolibc.
#[derive(Debug, Clone)]
pub struct Picolibc {
    /// The folder of its headers.
    pub include: PathBuf,
    /// Its archives, in the order of a link.
    pub libraries: [PathBuf; 2],
}

impl Picolibc {
    /// The one in the sysroot, or else the machine's, or else the one that `setup` unpacked. A
    /// target with an operating system has none.
    pub fn find(target: &Target, sysroot: Option<&Sysroot>) -> Option<Picolibc> {
        let board = target.board()?;
        let own = sysroot.map(|sysroot| sysroot.path.clone());
        let machines = Path::new("/").join(OF_DISTRIBUTION).join(board.picolibc);
        let mut prefixes = own.into_iter().chain([machines]).chain(folder(board));
        prefixes.find_map(|prefix| Picolibc::below(&prefix, board))
    }

    pub(crate) fn below(prefix: &Path, board: &Board) -> Option<Picolibc> {
        let include = prefix.join("include");
        if !include.join("picolibc.h").is_file() {
            return None;
        }
        let in_folder = |folder: PathBuf| LIBRARIES.map(|name| prefix.join(&folder).join(name));
        let mut candidates = library_folders(board).into_iter().map(in_folder);
        let libraries = candidates.find(|paths| paths.iter().all(|path| path.is_file()))?;
        Some(Picolibc { include, libraries })
    }
}

/// Where `setup` puts it, if the user has a data folder.
pub(crate) fn folder(board: &Board) -> Option<PathBuf> {
    Some(folders::data()?.join("picolibc").join(board.picolibc))
}

/// The folders that may hold the libraries, the best first. `release` has those that are built for
/// speed. From Debian 13 on, riscv64's baseline is the default, which has no folder of its own.
pub(crate) fn library_folders(board: &Board) -> [PathBuf; 4] {
    let (fast, small) = (Path::new("lib/release"), Path::new("lib"));
    [
        fast.join(board.multilib),
        small.join(board.multilib),
        fast.into(),
        small.into(),
    ]
}
