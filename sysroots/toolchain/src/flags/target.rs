//! The flags that tell a driver of the target and its sysroot.

use std::path::PathBuf;

use trimaran_targets::{Platform, Target};

use crate::{Driver, DriverKind, Sysroot};

/// Flags that say what to build for, when compiling and when linking.
pub(crate) fn target(driver: &Driver, target: &Target, sysroot: Option<&Sysroot>) -> Vec<String> {
    let mut flags = match driver.kind {
        DriverKind::Zig => vec!["-target".to_owned(), zig_triple(target, sysroot)],
        DriverKind::Clang => vec![format!("--target={}", target.gnu_triple())],
        DriverKind::Gcc => Vec::new(),
    };
    // zig builds its libraries for the CPU and the code model of the link.
    if driver.kind == DriverKind::Zig {
        flags.extend(
            target
                .architecture
                .zig_cpu
                .map(|cpu| format!("-mcpu={cpu}")),
        );
        if target.board().is_some_and(|it| it.needs_medium_code_model) {
            flags.push("-mcmodel=medany".into());
        }
    }
    if let Some(sysroot) = sysroot.filter(|sysroot| replaces_libc(driver, sysroot))
        && sysroot.is_root_file_system()
    {
        flags.push(format!("--sysroot={}", sysroot.path.display()));
    }
    flags
}

/// Left alone, zig links against an old glibc, which lacks what the sysroot's libraries use.
fn zig_triple(target: &Target, sysroot: Option<&Sysroot>) -> String {
    let mut target = target.clone();
    if target.platform == Platform::Glibc && target.glibc.is_none() {
        target.glibc = sysroot.and_then(|sysroot| sysroot.glibc_version(&target));
    }
    target.zig_triple()
}

/// zig always brings its own C library, so a sysroot only adds to what it has.
fn replaces_libc(driver: &Driver, sysroot: &Sysroot) -> bool {
    driver.kind != DriverKind::Zig && sysroot.libc().is_some()
}

/// Debian's cross gcc looks in its own C library before any `--sysroot`.
pub(crate) fn sysroot_headers(driver: &Driver, sysroot: &Sysroot) -> Vec<String> {
    let finds_them = driver.kind == DriverKind::Clang && sysroot.is_root_file_system();
    match (replaces_libc(driver, sysroot), finds_them) {
        (true, true) => Vec::new(),
        (true, false) => with_each("-isystem", sysroot.include_folders()),
        (false, _) => with_each("-idirafter", sysroot.include_folders()),
    }
}

/// A prefix is not passed as `--sysroot`: the linker would put it in front of the absolute paths
/// in its own `libc.so`.
pub(crate) fn sysroot_libraries(driver: &Driver, sysroot: &Sysroot) -> Vec<String> {
    let mut flags = with_each("-L", sysroot.library_folders());
    if replaces_libc(driver, sysroot) {
        flags.extend(with_each("-B", sysroot.library_folders()));
        // clang would look for libgcc in the sysroot alone, and few have it.
        if driver.kind == DriverKind::Clang && sysroot.is_root_file_system() && !sysroot.has_gcc() {
            flags.push("--gcc-toolchain=/usr".into());
        }
    }
    flags
}

fn with_each(flag: &str, folders: Vec<PathBuf>) -> Vec<String> {
    let pair = |folder: PathBuf| [flag.to_owned(), folder.to_string_lossy().into_owned()];
    folders.into_iter().flat_map(pair).collect()
}
