//! Takes a recorder's lines out of a program's stderr.

use std::io::{self, ErrorKind, Read, Write};

/// Starts a line of the recorder's. Tri can write no such byte as the first to stderr.
const MARK: &[u8] = b"\xfftri-record:";

/// What the caller writes into the stream once the program has ended. The stream itself may stay
/// open for long, held by a daemon that the program or its runner has started.
pub const END_OF_RUN: &[u8] = b"\xfftri-record:.\n";

/// No line of the recorder's is longer, with its mark.
const LINE_SIZE: usize = 4096;

/// Reads `stream` up to [`END_OF_RUN`], and gives the recorder's bytes. All else goes on to `stderr`
/// as soon as it comes.
pub fn separate(mut stream: impl Read, mut stderr: impl Write) -> io::Result<Vec<u8>> {
    let (mut events, mut pending) = (Vec::new(), Vec::new());
    let mut piece = vec![0; 64 * 1024];
    loop {
        let size = match stream.read(&mut piece) {
            Ok(0) => return Ok(events),
            Ok(size) => size,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        pending.extend_from_slice(&piece[..size]);
        let mut rest = &pending[..];
        while let Some((part, size)) = first_part(rest) {
            match part {
                // The recording is wanted even if nobody reads stderr.
                Part::Other => _ = stderr.write_all(&rest[..size]),
                Part::Events(bytes) => events.extend(bytes),
                Part::End => return Ok(events),
            }
            rest = &rest[size..];
        }
        pending.drain(..pending.len() - rest.len());
    }
}

enum Part {
    Other,
    Events(Vec<u8>),
    End,
}

/// With its size. Nothing if it takes more bytes to tell.
fn first_part(bytes: &[u8]) -> Option<(Part, usize)> {
    let Some(line) = bytes.strip_prefix(MARK) else {
        if MARK.starts_with(bytes) {
            return None;
        }
        let next_mark = memchr::memchr(MARK[0], &bytes[1..]);
        return Some((Part::Other, next_mark.map_or(bytes.len(), |at| at + 1)));
    };
    if bytes.starts_with(END_OF_RUN) {
        return Some((Part::End, END_OF_RUN.len()));
    }
    let digits = line.iter().take_while(|it| it.is_ascii_hexdigit()).count();
    // A runner that goes through a terminal adds a CR.
    let ending = match &line[digits..] {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        [] | [b'\r'] | [b'.'] if digits < LINE_SIZE => return None,
        // The program died within this line.
        _ => 0,
    };
    let value = |digit: u8| char::from(digit).to_digit(16).unwrap_or_default() as u8;
    let pairs = line[..digits].chunks_exact(2);
    let events = pairs.map(|pair| value(pair[0]) << 4 | value(pair[1]));
    Some((Part::Events(events.collect()), MARK.len() + digits + ending))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;

    use super::*;

    /// Gives at most this many bytes at a time.
    struct Trickle<'a>(&'a [u8], usize);

    impl Read for Trickle<'_> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut into[..self.1])
        }
    }

    #[test]
    fn both_come_out_whole_however_the_stream_is_cut() {
        let text = prop::collection::vec(prop::sample::select(&b"\xfft0\n"[..]), 0..6);
        let line = prop::collection::vec(any::<u8>(), 1..6);
        let parts = prop::collection::vec((text, line, any::<bool>()), 0..6);
        let holds = TestRunner::deterministic().run(&(parts, 1..40usize), |(parts, step)| {
            let (mut stream, mut texts, mut lines) = (Vec::new(), Vec::new(), Vec::new());
            for (text, line, has_cr) in parts {
                let digits: String = line.iter().map(|byte| format!("{byte:02x}")).collect();
                let ending: &[u8] = if has_cr { b"\r\n" } else { b"\n" };
                stream.extend([&text, MARK, digits.as_bytes(), ending].concat());
                texts.extend(text);
                lines.extend(line);
            }
            stream.extend([END_OF_RUN, b"from a daemon"].concat());
            let mut stderr = Vec::new();
            prop_assert_eq!(separate(Trickle(&stream, step), &mut stderr)?, lines);
            prop_assert_eq!(stderr, texts);
            Ok(())
        });
        holds.unwrap();
    }

    #[test]
    fn a_line_that_a_crash_cut_short_hides_neither_the_end_nor_other_text() {
        let stream = [MARK, b"01020", b"killed\n", MARK, b"0", END_OF_RUN].concat();
        let mut stderr = Vec::new();
        assert_eq!(separate(&stream[..], &mut stderr).unwrap(), [1, 2]);
        assert_eq!(stderr, b"killed\n");
    }
}
