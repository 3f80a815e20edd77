//! The one line of text that semihosting gives a program, with all that a run is told.

use std::fmt::Write;

use crate::{DEFAULT_STACK, ENVIRONMENT, Launch};

/// Asks the program to say so when it exits.
pub const CONFIRM_EXIT: &str = "--confirm-exit";

/// The line has no comma, at which QEMU would split its option.
pub fn of(launch: Launch) -> String {
    let mut words = Vec::new();
    // The default is more than a small board has, so there the start code chooses.
    if launch.stack != DEFAULT_STACK {
        words.push(format!("--stack={}", launch.stack));
    }
    let own = launch.env.iter().map(|(name, value)| (&**name, &**value));
    let mut variables: Vec<(&str, &str)> = Vec::new();
    for (name, value) in ENVIRONMENT.into_iter().chain(own) {
        variables.retain(|(earlier, _)| *earlier != name);
        variables.push((name, value));
    }
    for (name, value) in variables {
        words.push(format!("--env={}={}", escaped(name), escaped(value)));
    }
    words.push(escaped(launch.name));
    words.extend(launch.args.iter().map(|arg| escaped(arg)));
    words.join(" ")
}

fn escaped(word: &str) -> String {
    let mut text = String::new();
    for byte in word.bytes() {
        if byte.is_ascii_alphanumeric() || b"./:_".contains(&byte) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    text
}
