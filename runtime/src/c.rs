//! The C runtime's source.

macro_rules! files {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../c/", $name))),)*]
    };
}

/// Each file's name and text. The first is the one to compile, and includes the others.
pub const C_FILES: &[(&str, &str)] = files![
    "runtime.c",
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
