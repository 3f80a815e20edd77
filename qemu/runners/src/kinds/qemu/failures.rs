//! Tells QEMU's own failures from its guest's. Its abort ends it as a guest's SIGABRT or SIGSEGV
//! does, and its refusal to start as a guest's `exit(1)` does.

use trimaran_process::{Ending, Finished};
use trimaran_targets::Target;

use crate::{Error, Launch, messages};

/// Starts the line that QEMU prints when a guest dies of a signal that dumps core.
const GUEST_DIED: &str = "qemu: uncaught target signal ";

/// The signals that QEMU's own crash can end it with. All of them dump core.
const CRASHES: [&str; 6] = [
    "SIGABRT", "SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP",
];

/// Fails on a crash that QEMU did not put down to the guest. This holds whatever a version prints
/// for its own crash, and if it prints nothing, but only for a process that is known to be QEMU.
pub fn check_signal(target: &Target, finished: &Finished) -> Result<(), Error> {
    let Ending::Signalled(signal) = finished.ending else {
        return Ok(());
    };
    let would_say =
        target.architecture.qemu_reports_crashes && CRASHES.contains(&signal.to_string().as_str());
    if !would_say || says_guest_died(finished) {
        return Ok(());
    }
    Err(failed(&complaint(target, finished).unwrap_or_else(|| {
        format!(
            "it was killed by {signal}, and did not say that the program was\n\
             note: it says so on the program's stderr, so a program that is meant to crash must \
             leave that open"
        )
    })))
}

/// Fails if QEMU complained, and takes its line on a guest's fatal signal off the output.
pub fn review(target: &Target, finished: &mut Finished, launch: Launch) -> Result<(), Error> {
    if let Some(line) = complaint(target, finished) {
        return Err(failed(&line));
    }
    messages::take_note(launch.stderr_of(finished), GUEST_DIED);
    Ok(())
}

fn says_guest_died(finished: &Finished) -> bool {
    messages::final_lines(finished).any(|line| line.contains(GUEST_DIED))
}

fn complaint(target: &Target, finished: &Finished) -> Option<String> {
    let name = target.emulator();
    let is_signed = |line: &str| {
        let signatures = [format!("{name}: "), format!("{name}-static: ")];
        signatures.iter().any(|own| line.contains(own.as_str())) && !line.contains(": warning: ")
    };
    let mut lines = messages::final_lines(finished);
    match finished.ending {
        Ending::Signalled(_) => lines.find(|line| {
            is_signed(line)
                || line.contains("qemu: fatal")
                || line.contains("received signal outside vCPU context")
                || is_own_assertion(line, finished)
        }),
        Ending::Exited(1) if finished.stdout.starts_with(b"usage: qemu-") => {
            Some("it refused its arguments, and printed its usage".into())
        }
        Ending::Exited(1 | 255) => lines.find(|line| {
            let starts = [
                "qemu: unhandled ",
                "qemu: unknown ",
                "mmap stack: ",
                "Error while loading /",
            ];
            (is_signed(line) && line.starts_with(&name))
                || starts.iter().any(|start| line.starts_with(start))
        }),
        _ => None,
    }
}

/// QEMU asserts with GLib, and so may a guest. The line is the guest's only if QEMU said that the
/// guest died and the file is none of QEMU's.
fn is_own_assertion(line: &str, finished: &Finished) -> bool {
    let Some((_, file)) = line.split_once("Bail out! ERROR:") else {
        return false;
    };
    let folders = ["accel/", "fpu/", "linux-user/", "target/", "tcg/"];
    let file = file.trim_start_matches("../");
    folders.iter().any(|folder| file.starts_with(folder)) || !says_guest_died(finished)
}

fn failed(cause: &str) -> Error {
    Error::RunnerFailed {
        runner: "the emulator",
        cause: cause.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use trimaran_process::Signal;
    use trimaran_targets::TargetName;

    use super::*;
    use crate::messages::tests::finished;

    #[test]
    fn what_qemu_says_decides_whose_failure_it_was() {
        let target = "aarch64"
            .parse::<TargetName>()
            .unwrap()
            .candidates()
            .remove(0);
        let launch = Launch::new(Path::new("program"), Path::new("."));
        let (abort, term) = (Ending::Signalled(Signal(6)), Ending::Signalled(Signal(15)));
        let died = "qemu: uncaught target signal 6 (Aborted) - core dumped\n";
        let bail = |file| format!("Bail out! ERROR:{file}.c:9:f: assertion failed\n");
        for (ending, stdout, stderr, is_qemus) in [
            (abort, &*bail("../../accel/tcg/cpu-exec"), "", true),
            (abort, &bail("accel/tcg/cpu-exec"), "", true),
            (abort, &bail("accel/tcg/cpu-exec"), died, true),
            (abort, "", "words of a later version\n", true),
            (abort, "", "", true),
            (abort, "", died, false),
            (abort, &bail("../tests/list"), died, false),
            (term, "", "", false),
            (
                Ending::Exited(1),
                "usage: qemu-aarch64 [options]\n",
                "",
                true,
            ),
            (Ending::Exited(1), "usage: mine [options]\n", "", false),
            (
                Ending::Exited(255),
                "",
                "mmap stack: Cannot allocate memory\n",
                true,
            ),
            (
                Ending::Exited(255),
                "",
                "qemu-aarch64: a: Invalid ELF image\n",
                true,
            ),
            (
                Ending::Exited(1),
                "",
                "qemu-aarch64: warning: no feature\n",
                false,
            ),
        ] {
            let mut run = finished(ending, stdout, stderr);
            let result = check_signal(&target, &run).and(review(&target, &mut run, launch));
            assert_eq!(result.is_err(), is_qemus, "{ending}: {stdout}{stderr}");
        }
    }
}
