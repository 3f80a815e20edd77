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

/// The last line of each stream.
pub fn last_lines(finished: &Finished) -> impl Iterator<Item = String> {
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
        let note = "qemu: uncaught target signal 6 (Aborted) - core dumped";
        for own in ["", "a line\n", "no line end"] {
            let mut stream = format!("{own}{note}\n").into_bytes();
            assert_eq!(take_note(&mut stream, "qemu: uncaught").unwrap(), note);
            assert_eq!(stream, own.as_bytes());
        }
    }
}
