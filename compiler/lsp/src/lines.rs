//! Between offsets in a text and the protocol's positions, whose columns count UTF-16 units.

use lsp_types::{Position, Range};

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The units that the editor has before `text`: one for a byte-order mark.
    margin: u32,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Lines<'a> {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Lines {
            text,
            starts: std::iter::once(0).chain(after_breaks).collect(),
            margin: 0,
        }
    }

    /// For the compiler's `text` of a document that the editor has as `original`.
    pub fn of_document(text: &'a str, original: &str) -> Lines<'a> {
        Lines {
            margin: original.starts_with('\u{feff}').into(),
            ..Lines::new(text)
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let units = self.text[self.starts[line]..offset].encode_utf16().count();
        Position::new(line as u32, units as u32 + self.margin_of(line))
    }

    pub fn range(&self, range: std::ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line or of the text means that end, and one inside a
    /// character means its start.
    pub fn offset(&self, position: Position) -> usize {
        let line = position.line as usize;
        let Some(&start) = self.starts.get(line) else {
            return self.text.len();
        };
        let mut left = position.character.saturating_sub(self.margin_of(line)) as usize;
        for (at, character) in self.text[start..].char_indices() {
            if character == '\n' || character.len_utf16() > left {
                return start + at;
            }
            left -= character.len_utf16();
        }
        self.text.len()
    }

    fn margin_of(&self, line: usize) -> u32 {
        if line == 0 { self.margin } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn columns_count_utf16_units() {
        let lines = Lines::of_document("aé😀b\nc", "\u{feff}aé😀b\r\nc");
        assert_eq!(lines.position(7), Position::new(0, 5));
        assert_eq!(lines.position(9), Position::new(1, 0));
        let offsets = [(0, 0), (0, 4), (0, 99), (1, 99), (7, 0)];
        let offsets = offsets.map(|(line, column)| lines.offset(Position::new(line, column)));
        assert_eq!(offsets, [0, 3, 8, 10, 10]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_offset_comes_back(text in "[a\né語😀]{0,12}") {
            let lines = Lines::new(&text);
            for offset in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
                prop_assert_eq!(lines.offset(lines.position(offset)), offset);
            }
        }
    }
}
