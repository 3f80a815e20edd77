//! How one output differs from another, at a cost that does not depend on their size.

#![warn(missing_docs)]

#[cfg(test)]
mod tests;

use std::fmt::Write;

use similar::{Algorithm, ChangeTag, DiffOp};
use trimaran_files::Encoding;

use crate::text::{character_start, decode, one_line};

const DIFF_BYTES: usize = 16_000;
/// How many lines are compared, from where the outputs part.
const WINDOW_LINES: usize = 1000;
const CONTEXT_LINES: usize = 3;
/// How many lines of one side of one change are shown, so that the other side gets its turn.
const CHANGE_LINES: usize = 40;
const LINE_BYTES: usize = 160;
const QUOTE_BYTES: usize = 48;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// How an output differs from the wanted one, in words and as a diff.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Difference {
    /// One line, which names no file or target.
    pub summary: String,
    /// A unified diff. Lines that start with a backslash are remarks.
    pub diff: String,
}

impl Difference {
    /// Both texts are empty if the outputs are equal.
    pub fn between(wanted: &[u8], got: &[u8], wanted_name: &str, got_name: &str) -> Difference {
        if wanted == got {
            return Difference::default();
        }
        let mismatch = Mismatch::of(wanted, got);
        let header = format!(
            "--- {}\n+++ {}\n",
            one_line(wanted_name),
            one_line(got_name)
        );
        Difference {
            summary: other_encoding(wanted, got)
                .or_else(|| invisible_difference(wanted, got))
                .unwrap_or_else(|| first_difference(wanted, got, &mismatch)),
            diff: header + &hunks(wanted, got, &mismatch),
        }
    }
}

/// The first place where the outputs differ.
struct Mismatch {
    line_start: usize,
    /// Counted from 0.
    line: usize,
    column: usize,
}

impl Mismatch {
    fn of(wanted: &[u8], got: &[u8]) -> Mismatch {
        let shared = &wanted[..shared_length(wanted, got)];
        let line_start = shared.iter().rposition(is_newline).map_or(0, |end| end + 1);
        Mismatch {
            line_start,
            line: shared[..line_start]
                .iter()
                .filter(|byte| is_newline(byte))
                .count(),
            column: shared.len() - line_start,
        }
    }
}

fn shared_length(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

fn is_newline(byte: &u8) -> bool {
    *byte == b'\n'
}

fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(is_newline)
}

/// A line's text, the blanks after it, and its line end.
fn split_line(line: &[u8]) -> (&[u8], &[u8], &[u8]) {
    let body = line
        .strip_suffix(b"\r\n")
        .or(line.strip_suffix(b"\n"))
        .unwrap_or(line);
    let length = body
        .iter()
        .rposition(|byte| !b" \t".contains(byte))
        .map_or(0, |last| last + 1);
    (&body[..length], &body[length..], &line[body.len()..])
}

/// Texts in two encodings differ in every line, which would hide the cause.
fn other_encoding(wanted: &[u8], got: &[u8]) -> Option<String> {
    match [wanted, got].map(|text| Encoding::of_mark(text).unwrap_or(Encoding::Utf8)) {
        [wanted, got] if wanted == got => None,
        [wanted, Encoding::Utf8] => Some(format!(
            "the expected output is in {wanted}; save it as UTF-8"
        )),
        [_, got] => Some(format!("it is in {got}, and the expected output is not")),
    }
}

/// Says in words what differs, if all of it is hard to see in a diff.
fn invisible_difference(wanted: &[u8], got: &[u8]) -> Option<String> {
    let texts = [wanted, got].map(|text| text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
    let mark = match [wanted, got].map(|text| text.starts_with(BYTE_ORDER_MARK)) {
        [true, false] => Some("a byte-order mark (wanted, but not printed)"),
        [false, true] => Some("a byte-order mark (printed, but not wanted)"),
        _ => None,
    };
    let (mut line_ends, mut spaces, mut final_newline) = (None, None, None);
    let [mut wanted_lines, mut got_lines] = texts.map(lines);
    loop {
        let (wanted_line, got_line) = match (wanted_lines.next(), got_lines.next()) {
            (None, None) => break,
            (one, other) => (one.unwrap_or_default(), other.unwrap_or_default()),
        };
        let (wanted_text, wanted_blanks, wanted_end) = split_line(wanted_line);
        let (got_text, got_blanks, got_end) = split_line(got_line);
        if wanted_text != got_text {
            return None;
        }
        if wanted_blanks != got_blanks {
            spaces = Some("trailing spaces");
        }
        match (wanted_end.len(), got_end.len()) {
            (1.., 0) => final_newline = Some("a final newline (wanted, but not printed)"),
            (0, 1..) => final_newline = Some("a final newline (printed, but not wanted)"),
            (2, 1) => line_ends = Some("line ends (wanted CRLF, got LF)"),
            (1, 2) => line_ends = Some("line ends (wanted LF, got CRLF)"),
            _ => {}
        }
    }
    let kinds: Vec<&str> = [mark, line_ends, spaces, final_newline]
        .into_iter()
        .flatten()
        .collect();
    Some(format!("it differs only in {}", kinds.join(" and ")))
}

fn first_difference(wanted: &[u8], got: &[u8], mismatch: &Mismatch) -> String {
    let quote = |output: &[u8]| match lines(&output[mismatch.line_start..]).next() {
        None if output.is_empty() => "no output".to_owned(),
        None => "the end of the output".to_owned(),
        Some(line) => format!(
            "\"{}\"",
            one_line(&around(line, mismatch.column, QUOTE_BYTES))
        ),
    };
    let line = mismatch.line + 1;
    format!(
        "at line {line}, wanted {}, got {}",
        quote(wanted),
        quote(got)
    )
}

/// About `width` bytes of a line that include `column`, without the newline.
fn around(line: &[u8], column: usize, width: usize) -> String {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    let column = column.min(line.len());
    let start = if column < width * 3 / 4 || line.len() <= width {
        0
    } else {
        column - width / 2
    };
    let start = character_start(line, start);
    let end = character_start(line, line.len().min(start + width));
    let before = if start > 0 { "…" } else { "" };
    let after = if end < line.len() { "…" } else { "" };
    format!("{before}{}{after}", decode(&line[start..end]))
}

fn hunks(wanted: &[u8], got: &[u8], mismatch: &Mismatch) -> String {
    let context: Vec<&[u8]> = lines(&wanted[..mismatch.line_start])
        .rev()
        .take(CONTEXT_LINES)
        .collect();
    let start = mismatch.line_start - context.iter().map(|line| line.len()).sum::<usize>();
    let first_line = mismatch.line - context.len();
    let [old, new] =
        [wanted, got].map(|text| lines(&text[start..]).take(WINDOW_LINES).collect::<Vec<_>>());
    let unread = |text: &[u8], window: &[&[u8]]| {
        start + window.iter().map(|line| line.len()).sum::<usize>() < text.len()
    };
    let cut = unread(wanted, &old) || unread(got, &new);

    let mut operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    if cut && matches!(operations[..], [.., _, DiffOp::Equal { .. }, _]) {
        // The windows' edges do not line up, so their last change may not be a real one.
        operations.pop();
    }
    let mut diff = String::new();
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
        let range = |from: usize, to: usize| {
            format!(
                "{},{}",
                first_line + from + usize::from(to > from),
                to - from
            )
        };
        let old_range = range(first.old_range().start, last.old_range().end);
        let new_range = range(first.new_range().start, last.new_range().end);
        let _ = writeln!(diff, "@@ -{old_range} +{new_range} @@");
        for operation in hunk {
            write_operation(&mut diff, operation, &old, &new);
        }
    }
    if diff.len() > DIFF_BYTES {
        let end = diff.as_bytes()[..DIFF_BYTES].iter().rposition(is_newline);
        diff.truncate(end.map_or(0, |end| end + 1));
        diff.push_str("\\ The rest of the differences is left out\n");
    } else if cut {
        let _ = writeln!(
            diff,
            "\\ The diff stops at line {}",
            first_line + WINDOW_LINES
        );
    }
    diff
}

fn write_operation(diff: &mut String, operation: DiffOp, old: &[&[u8]], new: &[&[u8]]) {
    let (old, new) = (&old[operation.old_range()], &new[operation.new_range()]);
    if let DiffOp::Equal { .. } = operation {
        write_lines(diff, ChangeTag::Equal, old, &[]);
    } else {
        write_lines(diff, ChangeTag::Delete, old, new);
        write_lines(diff, ChangeTag::Insert, new, old);
    }
}

/// Of a long line, shows the place where it parts from its counterpart in `others`.
fn write_lines(diff: &mut String, sign: ChangeTag, lines: &[&[u8]], others: &[&[u8]]) {
    for (index, line) in lines.iter().enumerate().take(CHANGE_LINES) {
        let column = others
            .get(index)
            .map_or(0, |other| shared_length(line, other));
        let _ = writeln!(diff, "{sign}{}", around(line, column, LINE_BYTES));
        if !line.ends_with(b"\n") {
            diff.push_str("\\ No newline at end of file\n");
        }
    }
    if lines.len() > CHANGE_LINES {
        let _ = writeln!(diff, "\\ {} more lines", lines.len() - CHANGE_LINES);
    }
}
