//! The one line of text that semihosting gives a program, which says all that a run is told.

use std::ffi::OsStr;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

use crate::{DEFAULT_STACK, Launch};

/// Names the host's file in which the program is to say that it has ended.
pub const CONFIRM_EXIT: &str = "--confirm-exit=";

/// The program gets QEMU's variables, and those of `launch`. The line has no comma, at which QEMU
/// would split its option.
pub fn of(launch: Launch) -> String {
    let mut words = vec!["--inherit-env".to_owned()];
    // The default is more than a small board has, so there the start code chooses.
    if launch.stack != DEFAULT_STACK {
        words.push(format!("--stack={}", launch.stack));
    }
    for (name, value) in launch.env {
        words.push(format!("--env={}={}", escaped(name), escaped(value)));
    }
    words.push(escaped(launch.name));
    words.extend(launch.args.iter().map(escaped));
    words.join(" ")
}

/// One word of the line.
pub fn escaped(word: impl AsRef<OsStr>) -> String {
    let mut text = String::new();
    for &byte in word.as_ref().as_bytes() {
        if byte.is_ascii_alphanumeric() || b"./:_".contains(&byte) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}
