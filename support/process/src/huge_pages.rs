//! Makes a large program quicker to start.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use crate::interrupted;

/// A multiple of a huge page, which takes a moment even from a slow disk.
const PIECE: u64 = 8 << 20;

/// Asks Linux to cache a file in huge pages, for as long as it caches it at all.
///
/// A program of zig's size otherwise spends most of its start on mapping small ones. The file is
/// not changed, and a kernel that cannot do this refuses at once.
pub fn cache_in_huge_pages(program: &Path) -> io::Result<()> {
    let file = File::open(program)?;
    let pieces = 0..file.metadata()?.len() / PIECE;
    for piece in pieces.take_while(|_| !interrupted()) {
        let (offset, length) = ((piece * PIECE) as libc::off_t, PIECE as usize);
        let access = libc::PROT_READ | libc::PROT_EXEC;
        // SAFETY: the mapping is new, only the kernel reads it, and it is gone after this block.
        unsafe {
            let fd = file.as_raw_fd();
            let at = libc::mmap(
                std::ptr::null_mut(),
                length,
                access,
                libc::MAP_PRIVATE,
                fd,
                offset,
            );
            if at == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            // The first is for what is yet to be read from disk, and the second for the rest.
            libc::madvise(at, length, libc::MADV_HUGEPAGE);
            libc::madvise(at, length, libc::MADV_COLLAPSE);
            libc::munmap(at, length);
        }
    }
    Ok(())
}
