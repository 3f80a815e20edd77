//! The library's files on disk. They are built into Trimaran, and an editor can only open a file.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use trimaran_syntax::SourceFile;

use crate::paths;

pub struct Library {
    folder: PathBuf,
}

impl Library {
    pub fn below(cache: &Path) -> Library {
        let folder = cache.join("library").join(env!("CARGO_PKG_VERSION"));
        let folder = paths::in_real_folder(&folder);
        Library { folder }
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.folder)
    }

    /// Names an empty program, which is on no disk, for questions about the library alone.
    pub fn empty_program(&self) -> PathBuf {
        self.folder.join("empty.tri")
    }

    pub fn path_of(&self, file: &SourceFile) -> PathBuf {
        self.folder.join(&file.name)
    }

    /// Writes a read-only copy of `file`, unless there is one.
    pub fn unpack(&self, file: &SourceFile) -> io::Result<()> {
        let path = self.path_of(file);
        if fs::read(&path).is_ok_and(|bytes| bytes == file.text.as_bytes()) {
            return Ok(());
        }
        trimaran_files::overwrite(&path, file.text.as_bytes())?;
        fs::set_permissions(&path, Permissions::from_mode(0o444))
    }
}
