//! Reads Wine's log, which shares the program's stderr.
//!
//! On Windows a crash is an exit code, of which Linux sees the low byte: 5 for a bad pointer, 3 for
//! `abort`, and 0 if it was not the last thread that overflowed its stack. Only the log tells.

use std::sync::LazyLock;

use regex::bytes::Regex;
use trimaran_process::{Command, Ending, Signal};

use super::programs::CHANNELS;
use crate::{Error, loader};

/// Part of `user.reg`. Calls of these functions, and of no others, can be logged.
pub const WATCHED_CALLS: &str = r#"
[Software\\Wine\\Debug]
"RelayInclude"="abort;raise;_assert;_wassert"
"#;

/// What those functions exit with when no handler steps in.
const ABORTED: Ending = Ending::Exited(3);

/// Wine writes each line at once, but perhaps in the middle of one of the program's.
static LOG_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let lines = [
        "[0-9a-f]{4}:(Call |Ret  |Starting thread proc |trace:relay:|err:(seh|virtual|module):).*",
        "wine: (Unhandled|Unimplemented|Assertion|Critical) .*",
        "wine: Call from .*, aborting",
        "Read the Wine Developers Guide on .*",
    ];
    // A thread may lose the server while its process exits, and be cut off in saying so.
    let lost_server = r"wine client error:[0-9a-f]+: (.*\n|\z)";
    let pattern = format!("(?-u)({})\n|{lost_server}", lines.join("|"));
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Words of a line that tells of a crash, and the signal that Linux has for that. The first fit
/// counts.
const CRASHES: &[(&str, &str)] = &[
    ("Unhandled illegal instruction", "SIGILL"),
    ("Unhandled division by zero", "SIGFPE"),
    ("Unhandled overflow", "SIGFPE"),
    ("Unhandled exception 0x80000003", "SIGTRAP"),
    ("Unhandled exception code c0000409", "SIGABRT"),
    ("Unhandled ", "SIGSEGV"),
    (" stack overflow ", "SIGSEGV"),
    ("nested exception on signal stack", "SIGSEGV"),
    ("Exception frame is not in stack limits", "SIGSEGV"),
    ("starting debugger", "SIGABRT"),
];

/// Has Wine log the watched calls too, which is more than a terminal should be shown.
pub fn logging_calls(command: Command) -> Command {
    command.variables([("WINEDEBUG", format!("{CHANNELS},trace+relay"))])
}

/// Takes the log out of `stderr`. It is [`Error::RunnerFailed`] if Wine did not reach the program.
pub fn true_ending(ending: Ending, stderr: &mut Vec<u8>) -> Result<Ending, Error> {
    let lines = LOG_LINE.find_iter(stderr);
    let log: Vec<String> = lines
        .map(|line| String::from_utf8_lossy(line.as_bytes().trim_ascii()).into_owned())
        .collect();
    *stderr = LOG_LINE.replace_all(stderr, b"").into_owned();

    // A logged call quotes the program's own text, such as that of an assertion.
    let is_call = |line: &String| line[4..].starts_with(":Call ") || line[4..].starts_with(":Ret ");
    let (calls, log): (Vec<String>, Vec<String>) = log.into_iter().partition(is_call);

    let line_with = |words: &str| log.iter().find(|line| line.contains(words));
    if let Some(line) = line_with("wine: Unimplemented function") {
        return Err(Error::Toolchain(format!("Wine cannot run it: {line}")));
    }
    if let Some(line) = line_with(" Importing dlls for ") {
        return Err(loader::not_loaded(
            line_with(":import_dll ").unwrap_or(line),
        ));
    }
    // Wine logs the start of its own first DLL before any of the program's code runs.
    let ended_by_itself = matches!(ending, Ending::Exited(_) | Ending::Signalled(_));
    if calls.is_empty() && ended_by_itself {
        let said = [log.join("\n"), String::from_utf8_lossy(stderr).into_owned()].join("\n");
        return Err(Error::RunnerFailed {
            runner: "Wine",
            cause: format!("it {ending} before the program started\n{}", said.trim()),
        });
    }
    let crash = log.iter().find_map(|line| {
        let (_, signal) = CRASHES.iter().find(|(words, _)| line.contains(words))?;
        Signal::named(signal)
    });
    let raised = || raised(&calls).filter(|_| ending == ABORTED);
    Ok(match ending {
        Ending::Exited(_) => crash.or_else(raised).map_or(ending, Ending::Signalled),
        _ => ending,
    })
}

/// The signal of the last watched call, if that did not return.
fn raised(calls: &[String]) -> Option<Signal> {
    let is_watched = |line: &&String| line.contains(" ucrtbase.") || line.contains(" msvcrt.");
    let (_, call) = calls.iter().rfind(is_watched)?.split_once(":Call ")?;
    let number = call
        .split_once(".raise(")
        .and_then(|(_, argument)| i32::from_str_radix(argument.split_once(')')?.0, 16).ok());
    // Linux has the same numbers below 16, and Windows' SIGABRT is 22.
    let shared = number.filter(|number| (1..16).contains(number));
    shared.map(Signal).or(Signal::named("SIGABRT"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_loses_the_server_adds_nothing_to_stderr() {
        for rest in ["sendmsg: Socket operation on non-socket\n", ""] {
            let log = format!("0034:Call PE DLL\npanic: own\nwine client error:194: {rest}");
            let mut stderr = log.into_bytes();
            let ending = true_ending(Ending::Exited(101), &mut stderr).unwrap();
            assert_eq!(ending, Ending::Exited(101));
            assert_eq!(stderr, b"panic: own\n");
        }
    }
}
