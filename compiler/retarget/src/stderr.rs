//! Catches what LLVM prints where it offers no other way to learn of a problem.

use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::sync::Mutex;

/// All threads share the process's stderr.
static CAPTURING: Mutex<()> = Mutex::new(());

/// The result of `action`, and what it wrote to stderr.
pub fn capture<T>(action: impl FnOnce() -> T) -> io::Result<(T, String)> {
    let _alone = CAPTURING.lock();
    let mut file = tempfile::tempfile()?;
    let original = io::stderr().as_fd().try_clone_to_owned()?;
    redirect(file.as_fd())?;
    let result = action();
    redirect(original.as_fd())?;
    let mut printed = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut printed)?;
    Ok((result, String::from_utf8_lossy(&printed).into_owned()))
}

fn redirect(to: BorrowedFd) -> io::Result<()> {
    // SAFETY: both descriptors are open, and stderr stays open throughout.
    match unsafe { libc::dup2(to.as_raw_fd(), libc::STDERR_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
