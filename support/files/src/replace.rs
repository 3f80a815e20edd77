//! Replaces one of the user's files.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path};

use crate::paths;

/// The file is whole at every moment, even one that is being executed, and stays a symlink if it
/// is one. A device or a pipe is written to. `mode` is before the umask.
pub fn replace_file(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, contents);
    }
    let path = path.canonicalize().or_else(|_| path::absolute(path))?;
    let folder = paths::folder_of(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)?;
    file.write_all(contents)?;
    file.persist(&path)?;
    Ok(())
}
