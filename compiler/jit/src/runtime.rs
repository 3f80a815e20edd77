//! Loads `cells.c`, which is embedded as a shared library.

use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::mem::transmute;
use std::os::fd::FromRawFd;

use crate::anchors::Anchors;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.so"));

type Action = unsafe extern "C" fn();
type Fork = unsafe extern "C" fn() -> i32;
type Run = unsafe extern "C" fn(entry: u64, anchors: *const [i64; 4], file_names: *const u8);

/// Tri's runtime in this process. Its symbols are among the process's own.
pub struct Runtime {
    fork: Fork,
    roll_back: Action,
    run: Run,
}

impl Runtime {
    pub fn load() -> io::Result<Runtime> {
        // SAFETY: each name ends with a NUL, the descriptor is new, and each function has the type
        // that `cells.c` gives it.
        unsafe {
            let descriptor = libc::memfd_create(c"tri-runtime".as_ptr(), libc::MFD_CLOEXEC);
            if descriptor < 0 {
                return Err(io::Error::last_os_error());
            }
            let mut file = File::from_raw_fd(descriptor);
            file.write_all(LIBRARY)?;
            let path = CString::new(format!("/proc/self/fd/{descriptor}"))?;
            if libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL).is_null() {
                return Err(io::Error::other(
                    CStr::from_ptr(libc::dlerror()).to_string_lossy(),
                ));
            }
            transmute::<*mut c_void, Action>(address_of(c"tri_cell_start"))();
            Ok(Runtime {
                fork: transmute::<*mut c_void, Fork>(address_of(c"tri_cell_fork")),
                roll_back: transmute::<*mut c_void, Action>(address_of(c"tri_cell_roll_back")),
                run: transmute::<*mut c_void, Run>(address_of(c"tri_cell_run")),
            })
        }
    }

    /// Whether the runtime or a library of this process defines it.
    pub fn has_symbol(name: &str) -> bool {
        CString::new(name).is_ok_and(|name| !address_of(&name).is_null())
    }

    /// Gives 0 in the child, and the child's id in the parent.
    pub fn fork(&self) -> io::Result<i32> {
        // SAFETY: the other threads are the main one, which waits, and the runtime's idle ones.
        let child = unsafe { (self.fork)() };
        if child < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(child)
    }

    /// In the child of the last fork, once its parent has died: goes back to where each file that
    /// is being read was then.
    pub fn roll_back(&self) {
        // SAFETY: this is the only thread, and no cell is running.
        unsafe { (self.roll_back)() }
    }

    /// Returns only if the cell comes to its end.
    ///
    /// # Safety
    ///
    /// `entry` must be the address of a cell's `tri_main`, and `anchors` must have all of its sites.
    pub unsafe fn run(&self, entry: u64, anchors: &Anchors) {
        // SAFETY: the caller vouches for both.
        unsafe { (self.run)(entry, anchors.table.as_ptr(), anchors.file_names.as_ptr()) }
    }
}

fn address_of(name: &CStr) -> *mut c_void {
    // SAFETY: the name ends with a NUL.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}
