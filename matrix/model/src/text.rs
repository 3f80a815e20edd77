//! Turns what programs print into text that is bounded, visible and harmless.

#![warn(missing_docs)]

#[cfg(test)]
pub(crate) mod tests;

use std::fmt::Write;

/// The bytes as text of at most `limit` bytes: all of them, or their head and tail around a line
/// that says how much is left out. Invalid UTF-8 becomes `\xNN`; control characters stay.
pub fn excerpt(bytes: &[u8], limit: usize) -> String {
    if bytes.len() <= limit {
        let whole = decode(bytes);
        if whole.len() <= limit {
            return whole;
        }
    }
    let gap = |left_out: usize| format!("\n[... {left_out} bytes left out ...]\n");
    let Some(room) = limit.checked_sub(gap(bytes.len()).len()) else {
        return "..."[..limit.min(3)].to_owned();
    };
    let head = longest_fit(room / 2, bytes.len(), |length| {
        &bytes[..character_start(bytes, length)]
    });
    let rest = &bytes[head.len()..];
    let tail = longest_fit(room / 2, rest.len(), |length| {
        &rest[character_start(rest, rest.len() - length)..]
    });
    decode(head) + &gap(rest.len() - tail.len()) + &decode(tail)
}

/// The longest `piece` of at most `most` bytes whose text, which escapes lengthen, fits in `room`.
fn longest_fit<'a>(room: usize, most: usize, piece: impl Fn(usize) -> &'a [u8]) -> &'a [u8] {
    let mut length = most.min(room);
    loop {
        match decode(piece(length)).len().checked_sub(room) {
            None | Some(0) => return piece(length),
            Some(excess) => length = length.saturating_sub(excess.div_ceil(r"\xff".len())),
        }
    }
}

/// Where the character that holds byte `at` starts.
pub fn character_start(bytes: &[u8], at: usize) -> usize {
    let starts = |&index: &usize| bytes.get(index).is_none_or(|byte| byte & 0xc0 != 0x80);
    (at.saturating_sub(3)..=at).rev().find(starts).unwrap_or(at)
}

/// The bytes as text, with `\xNN` for those that are not UTF-8.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// The text with nothing in it that a terminal or a CI runner would obey. Lines stay lines.
pub fn terminal_text(text: &str) -> String {
    // GitHub obeys `::` at the start of a line and `##[` anywhere; Azure, `##vso[` anywhere.
    let text = visible(text)
        .replace("##[", r"##\x5b")
        .replace("##vso[", r"##vso\x5b");
    let defuse = |line: &str| {
        if line.trim_start().starts_with("::") {
            line.replacen("::", r"\x3a:", 1)
        } else {
            line.to_owned()
        }
    };
    text.split_inclusive('\n').map(defuse).collect()
}

/// The text with escapes for the characters that cannot be seen, apart from tabs and newlines.
/// What is left is legal in XML.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match escape(character) {
            Some(escape) => shown.push_str(&escape),
            None => shown.push(character),
        }
    }
    shown
}

/// Like [`visible`], for a place that has room for one line only.
pub fn one_line(text: &str) -> String {
    visible(text).replace('\n', r"\n").replace('\t', r"\t")
}

/// How to show a character that has no shape of its own, or that moves the ones around it.
pub fn escape(character: char) -> Option<String> {
    let code = u32::from(character);
    match character {
        '\n' | '\t' => None,
        '\r' => Some(r"\r".to_owned()),
        '\0'..='\x1f' | '\x7f' => Some(format!("\\x{code:02x}")),
        '\u{80}'..='\u{9f}'
        | '\u{ad}'
        | '\u{61c}'
        | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}'
        | '\u{feff}'
        | '\u{fffe}'
        | '\u{ffff}' => Some(format!("\\u{{{code:x}}}")),
        _ => None,
    }
}

/// The start of the text, within `limit` bytes and an ellipsis.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(limit)])
    }
}
