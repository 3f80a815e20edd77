//! The flags that make every driver build the same thing.

use std::path::PathBuf;

use trimaran_targets::{Profile, Target};

use crate::{Driver, DriverKind, Sysroot};

/// Flags whose value may be the next word.
const WITH_VALUE: &[&str] = &[
    "-D",
    "-I",
    "-L",
    "-T",
    "-U",
    "-Xclang",
    "-Xlinker",
    "-idirafter",
    "-imacros",
    "-include",
    "-iquote",
    "-isystem",
    "-l",
    "-mllvm",
    "-u",
    "-x",
    "-z",
];

const FOR_LINKER_ONLY: &[&str] = &[
    "--ld-path",
    "-L",
    "-T",
    "-Wl,",
    "-Xlinker",
    "-fuse-ld",
    "-l",
    "-no-pie",
    "-pie",
    "-rdynamic",
    "-static",
    "-z",
];

/// zig builds its C library anew for each optimisation level, debug level and CPU that it is asked
/// to link with, so those stay out of a link.
const FOR_COMPILER_ONLY: &[&str] = &[
    "-D",
    "-I",
    "-O",
    "-U",
    "-W",
    "-Xclang",
    "-ansi",
    "-g",
    "-i",
    "-march",
    "-mcpu",
    "-mllvm",
    "-mtune",
    "-pedantic",
    "-std",
    "-w",
    "-x",
];

/// The `-f` flags that choose a library or a way to link. The others only shape code.
const LINKING_FEATURES: &[&str] = &[
    "-flto",
    "-fno-lto",
    "-fno-sanitize",
    "-fopenmp",
    "-fprofile",
    "-fsanitize",
];

/// What the driver is told when it links, after the objects.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LinkFlags(pub(crate) Vec<String>);

impl LinkFlags {
    /// Each of `libs` is a name such as `pthread`, a path, or a flag.
    pub fn new(cflags: &[String], libs: &[String]) -> LinkFlags {
        let concerns_linker = |flag: &str| {
            let shapes_code = flag.starts_with("-f") && !starts_with_any(flag, LINKING_FEATURES);
            starts_with_any(flag, FOR_LINKER_ONLY)
                || !(shapes_code || starts_with_any(flag, FOR_COMPILER_ONLY))
        };
        let libs = libs.iter().map(|lib| {
            let is_file = [".a", ".o", ".so"].iter().any(|end| lib.ends_with(end));
            match lib.starts_with('-') || lib.contains('/') || is_file {
                true => lib.clone(),
                false => format!("-l{lib}"),
            }
        });
        let mut flags = select(cflags, concerns_linker);
        flags.extend(libs);
        LinkFlags(flags)
    }
}

/// The user's flags without those that a compiler would warn of as unused.
pub(crate) fn for_compiler(cflags: &[String]) -> Vec<String> {
    select(cflags, |flag| !starts_with_any(flag, FOR_LINKER_ONLY))
}

fn select(flags: &[String], wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut selected = Vec::new();
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let value = WITH_VALUE.contains(&flag.as_str()).then(|| flags.next());
        if wanted(flag) {
            selected.extend([flag].into_iter().chain(value.flatten()).cloned());
        }
    }
    selected
}

fn starts_with_any(flag: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| flag.starts_with(start))
}

/// Flags for every compilation in a profile. The user's come after them, and win.
pub(crate) fn profile(kind: DriverKind, profile: Profile) -> Vec<String> {
    let level: &[&str] = match profile {
        Profile::Debug => &["-O0", "-g"],
        Profile::Release => &["-O2", "-g0"],
    };
    // Left alone, zig drops asserts and forbids `__DATE__` when it optimises, and adds checks
    // when it does not.
    let undo: &[&str] = match kind {
        DriverKind::Zig => &[
            "-UNDEBUG",
            "-Wno-date-time",
            "-fno-sanitize=undefined",
            "-fno-stack-protector",
        ],
        DriverKind::Clang | DriverKind::Gcc => &[],
    };
    level.iter().chain(undo).map(|&flag| flag.into()).collect()
}

/// Flags that say what to build for, when compiling and when linking.
pub(crate) fn target(driver: &Driver, target: &Target, sysroot: Option<&Sysroot>) -> Vec<String> {
    let mut flags = match driver.kind {
        DriverKind::Zig => vec!["-target".to_owned(), target.zig_triple()],
        DriverKind::Clang => vec![format!("--target={}", target.gnu_triple())],
        DriverKind::Gcc => Vec::new(),
    };
    if let Some(sysroot) = sysroot.filter(|sysroot| replaces_libc(driver, sysroot))
        && sysroot.is_root_file_system()
    {
        flags.push(format!("--sysroot={}", sysroot.path.display()));
    }
    flags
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

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split_whitespace().map(String::from).collect()
    }

    #[test]
    fn each_flag_reaches_the_steps_that_it_concerns() {
        let cflags = words("-I inc -DX -O1 -Wall -Wl,-z,now -L lib -pthread -fwrapv -flto -static");
        let libs = words("z vendor/libv.a -lq");
        assert_eq!(
            for_compiler(&cflags),
            words("-I inc -DX -O1 -Wall -pthread -fwrapv -flto")
        );
        assert_eq!(
            LinkFlags::new(&cflags, &libs).0,
            words("-Wl,-z,now -L lib -pthread -flto -static -lz vendor/libv.a -lq")
        );
    }
}
