//! Reads how a module ended under wasmtime, which users may name as their `runner`.
//!
//! It reports a trap as exit code 134 and its own failure as 1, and either would satisfy
//! `exit = "nonzero"`.

use trimaran_process::{Ending, Finished, Signal};

use crate::{Error, Launch};

/// Starts the report that ends its stderr.
const REPORT: &[u8] = b"Error: failed to run main module `";

/// Words of a trap's name, and the signal that the built-in engine has for it. Any other trap is a
/// bad access to memory, a table or the stack.
const TRAPS: &[(&str, &str)] = &[("unreachable", "SIGABRT"), ("integer", "SIGFPE")];

/// Takes the report off the output. A trap becomes a signal, and any other cause an error.
pub fn review(finished: &mut Finished, launch: Launch) -> Result<(), Error> {
    if !matches!(finished.ending, Ending::Exited(1 | 134)) {
        return Ok(());
    }
    let stderr = launch.stderr_of(finished);
    let Some(start) = stderr.windows(REPORT.len()).rposition(|w| w == REPORT) else {
        return Ok(());
    };
    let report = String::from_utf8_lossy(&stderr.split_off(start)).into_owned();
    let trap = report
        .lines()
        .find_map(|line| line.split_once("wasm trap: "));
    let Some((_, trap)) = trap else {
        return Err(Error::RunnerFailed {
            runner: "wasmtime",
            cause: report,
        });
    };
    let known = TRAPS.iter().find(|(words, _)| trap.contains(words));
    let signal = Signal::named(known.map_or("SIGSEGV", |(_, signal)| signal));
    finished.ending = signal.map_or(finished.ending, Ending::Signalled);
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::messages::tests::finished;

    fn reviewed(code: i32, cause: &str) -> Result<Finished, Error> {
        let stderr =
            format!("own textError: failed to run main module `p`\n\nCaused by:\n    1: {cause}\n");
        let mut run = finished(Ending::Exited(code), "", &stderr);
        review(&mut run, Launch::new(Path::new("p"), Path::new("."))).map(|()| run)
    }

    #[test]
    fn a_trap_is_a_signal_and_any_other_cause_an_error() {
        for (trap, signal) in [
            ("wasm `unreachable` instruction executed", "SIGABRT"),
            ("integer divide by zero", "SIGFPE"),
            ("invalid conversion to integer", "SIGFPE"),
            ("out of bounds memory access", "SIGSEGV"),
            ("call stack exhausted", "SIGSEGV"),
        ] {
            let run = reviewed(134, &format!("wasm trap: {trap}")).unwrap();
            assert_eq!(run.ending.to_string(), format!("was killed by {signal}"));
            assert_eq!(run.stderr, b"own text");
        }
        let error = reviewed(1, "unknown import: `host::absent`").unwrap_err();
        assert!(error.to_string().contains("host::absent"));
    }
}
