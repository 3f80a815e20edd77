//! The C runtime's source.

macro_rules! files {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../c/", $name))),)*]
    };
}

/// Each file's name and text. The headers go beside the `.c` files, all of which are compiled for
/// every target.
pub const C_FILES: &[(&str, &str)] = files![
    "arrays.c",
    "checking.c",
    "deferred.c",
    "files.c",
    "input.c",
    "internal.h",
    "large.c",
    "machine.h",
    "memory.c",
    "output.c",
    "panic.c",
    "posix.c",
    "process.c",
    "start.c",
    "strings.c",
    "tri.h",
    "windows.c",
];
