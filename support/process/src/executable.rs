//! Writes a file that is about to be executed.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// Creates an executable file, and returns once executing it cannot fail with "Text file busy".
///
/// A child that another thread starts meanwhile holds a copy of the open file until its own exec.
/// That copy also holds the lock, so getting the lock again means that every copy is closed.
pub fn write_executable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut options = File::options();
    let mut file = options
        .write(true)
        .create_new(true)
        .mode(0o777)
        .open(path)?;
    file.write_all(bytes)?;
    file.lock()?;
    drop(file);
    File::open(path)?.lock_shared()
}
