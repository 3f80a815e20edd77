//! Tells what the emulator and the loader say from what the program does.

use trimaran_process::{Ending, Finished};

/// QEMU's note on a guest's fatal signal, which it prints for some targets only.
const UNCAUGHT: &[u8] = b"qemu: uncaught target signal ";

/// Takes QEMU's note off the end of a stream. It follows whatever the program last wrote, which
/// need not have ended its line.
pub fn remove_signal_note(stream: &mut Vec<u8>) {
    let line = last_line(stream);
    let start = stream.len() - line.len();
    if let Some(at) = line.windows(UNCAUGHT.len()).rposition(|w| w == UNCAUGHT) {
        stream.truncate(start + at);
    }
}

/// QEMU's last words, if it was QEMU that failed. Its own abort looks like a guest's SIGSEGV, and
/// its refusal to start like a guest's `exit(1)`.
pub fn emulator_failure(finished: &Finished, emulator: &str) -> Option<String> {
    let own = |line: &str| {
        [": ", "-static: "]
            .iter()
            .any(|end| line.contains(&format!("{emulator}{end}")))
    };
    last_lines(finished).find(|line| match finished.ending {
        Ending::Signalled(_) => {
            (own(line) && (line.contains("Assertion") || line.contains("QEMU internal")))
                || line.contains("Bail out! ERROR:../")
                || line.contains("received signal outside vCPU context")
        }
        Ending::Exited(1 | 255) => own(line) && line.starts_with(emulator),
        _ => false,
    })
}

/// The dynamic loader's complaint, if the program never started.
pub fn loader_failure(finished: &Finished) -> Option<String> {
    last_lines(finished).find(|line| match finished.ending {
        Ending::Exited(127) => line.contains(": error while loading shared libraries: "),
        Ending::Exited(1) => line.contains(": version `GLIBC_") && line.contains("' not found"),
        _ => false,
    })
}

fn last_lines(finished: &Finished) -> impl Iterator<Item = String> {
    let streams = [&finished.stderr, &finished.stdout].into_iter();
    streams.map(|stream| String::from_utf8_lossy(last_line(stream)).trim().to_owned())
}

/// With its line end, and no longer than a message would be.
fn last_line(stream: &[u8]) -> &[u8] {
    let tail = &stream[stream.len().saturating_sub(4096)..];
    let lines = tail.split_inclusive(|&byte| byte == b'\n');
    lines.into_iter().next_back().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_note_goes_and_the_programs_own_text_stays() {
        let note = "qemu: uncaught target signal 6 (Aborted) - core dumped\n";
        for own in ["", "a line\n", "no line end"] {
            let mut stream = format!("{own}{note}").into_bytes();
            remove_signal_note(&mut stream);
            assert_eq!(stream, own.as_bytes());
        }
    }
}
