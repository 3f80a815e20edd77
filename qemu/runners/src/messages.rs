//! Finds what a runner said among what the program wrote.

use trimaran_process::Finished;

/// Takes a runner's last line off a stream, from `start` on. That follows whatever the program
/// last wrote, which need not have ended its line.
pub fn take_note(stream: &mut Vec<u8>, start: &str) -> Option<String> {
    let line = last_line(stream);
    let mut windows = line.windows(start.len());
    let at = windows.rposition(|window| window == start.as_bytes())?;
    let note = stream.split_off(stream.len() - line.len() + at);
    Some(String::from_utf8_lossy(&note).trim().to_owned())
}

/// The lines at the end of each stream, the last of stderr first.
pub fn final_lines(finished: &Finished) -> impl Iterator<Item = String> {
    let streams = [&finished.stderr, &finished.stdout].into_iter();
    let lines = streams.flat_map(|stream| tail(stream).rsplit(|&byte| byte == b'\n'));
    lines.map(|line| String::from_utf8_lossy(line).trim().to_owned())
}

/// The last line of each stream.
pub fn last_lines(finished: &Finished) -> impl Iterator<Item = String> {
    let streams = [&finished.stderr, &finished.stdout].into_iter();
    streams.map(|stream| String::from_utf8_lossy(last_line(stream)).trim().to_owned())
}

/// With its line end.
fn last_line(stream: &[u8]) -> &[u8] {
    let mut lines = tail(stream).split_inclusive(|&byte| byte == b'\n');
    lines.next_back().unwrap_or_default()
}

/// As much as a runner's message takes, with a dump of the registers after it.
fn tail(stream: &[u8]) -> &[u8] {
    &stream[stream.len().saturating_sub(16 << 10)..]
}

#[cfg(test)]
pub mod tests {
    use trimaran_process::Ending;

    use super::*;

    pub fn finished(ending: Ending, stdout: &str, stderr: &str) -> Finished {
        Finished {
            ending,
            stdout: stdout.into(),
            stderr: stderr.into(),
            elapsed: Default::default(),
        }
    }

    #[test]
    fn the_note_goes_and_the_programs_own_text_stays() {
        let note = "qemu: uncaught target signal 6 (Aborted) - core dumped";
        for own in ["", "a line\n", "no line end"] {
            let mut stream = format!("{own}{note}\n").into_bytes();
            assert_eq!(take_note(&mut stream, "qemu: uncaught").unwrap(), note);
            assert_eq!(stream, own.as_bytes());
        }
    }
}
