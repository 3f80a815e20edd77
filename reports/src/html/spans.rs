//! Cuts text into runs that are styled alike, with a stand-in for each invisible character.

use std::ops::Range;

use trimaran_model::text::escape;

/// Text that has one style.
#[derive(Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    /// It stands in for characters that cannot be seen.
    pub is_escape: bool,
    /// It is the part of its line that differs.
    pub changed: bool,
}

/// Any text, in which blanks and newlines stand for themselves.
pub fn of_text(text: &str) -> Vec<Span> {
    gather(
        text.trim_end_matches('\n')
            .chars()
            .map(|character| (character, escape(character), false)),
    )
}

/// A line that differs from another in the bytes `changed`, where even a blank may matter.
pub fn of_line(line: &str, changed: Range<usize>) -> Vec<Span> {
    let trailing = line.trim_end().len();
    gather(line.char_indices().map(|(at, character)| {
        let stand_in = match character {
            ' ' => (at >= trailing).then(|| "·".to_owned()),
            '\t' => Some("→\t".to_owned()),
            '\r' => escape(character),
            _ if character.is_whitespace() => Some(character.escape_unicode().to_string()),
            _ => escape(character),
        };
        (character, stand_in, changed.contains(&at))
    }))
}

fn gather(characters: impl Iterator<Item = (char, Option<String>, bool)>) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for (character, stand_in, changed) in characters {
        let is_escape = stand_in.is_some();
        if spans
            .last()
            .is_none_or(|last| (last.is_escape, last.changed) != (is_escape, changed))
        {
            spans.push(Span {
                text: String::new(),
                is_escape,
                changed,
            });
        }
        let last = spans.len() - 1;
        match stand_in {
            Some(stand_in) => spans[last].text.push_str(&stand_in),
            None => spans[last].text.push(character),
        }
    }
    spans
}
