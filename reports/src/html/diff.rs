//! Lays a unified diff out side by side.

use trimaran_model::text::one_line;

use super::spans;
use super::spans::Span;

/// A diff with the wanted lines on the left, and the printed ones on the right.
pub struct SideBySide {
    pub names: [String; 2],
    pub rows: Vec<[Side; 2]>,
}

/// Half a row.
#[derive(Default)]
pub struct Side {
    /// The style sheet's class.
    pub kind: &'static str,
    pub number: Option<usize>,
    pub spans: Vec<Span>,
}

impl SideBySide {
    /// Keeps about `most` rows. There is nothing to show for an empty diff.
    pub fn of(diff: &str, most: usize) -> Option<SideBySide> {
        let mut lines = diff.split_terminator('\n').peekable();
        lines.peek()?;
        let mut name = |sign: &str| {
            lines
                .next_if(|line| line.starts_with(sign))
                .map(|line| one_line(&line[sign.len()..]))
        };
        let names = [name("--- "), name("+++ ")].map(Option::unwrap_or_default);
        let mut layout = Layout::default();
        lines.for_each(|line| layout.add(line));
        layout.pair_changes();
        if layout.rows.len() > most {
            layout.rows.truncate(most);
            layout.rows.push([
                remark("The JSON report has more of this diff"),
                Side::default(),
            ]);
        }
        Some(SideBySide {
            names,
            rows: layout.rows,
        })
    }
}

#[derive(Default)]
struct Layout<'a> {
    rows: Vec<[Side; 2]>,
    /// The next line's number, on each side.
    numbers: [usize; 2],
    /// The lines of the change at hand, on each side, with their signs.
    change: [Vec<&'a str>; 2],
}

impl<'a> Layout<'a> {
    fn add(&mut self, line: &'a str) {
        let open_side = self.change.iter().rposition(|lines| !lines.is_empty());
        match (line.chars().next(), open_side) {
            (Some('-'), _) => self.change[0].push(line),
            (Some('+'), _) => self.change[1].push(line),
            (Some('\\'), Some(side)) => self.change[side].push(line),
            (Some('\\'), None) => self.rows.push([remark(&line[1..]), remark(&line[1..])]),
            (Some('@'), _) => {
                self.pair_changes();
                for (number, range) in self.numbers.iter_mut().zip(line.split(' ').skip(1)) {
                    *number = range
                        .split(['-', '+', ','])
                        .find_map(|start| start.parse().ok())
                        .unwrap_or(1);
                }
                if !self.rows.is_empty() {
                    self.rows.push([remark("⋯"), remark("⋯")]);
                }
            }
            _ => {
                self.pair_changes();
                let text = line.strip_prefix(' ').unwrap_or(line);
                let row = [0, 1].map(|side| self.numbered(side, "same", spans::of_text(text)));
                self.rows.push(row);
            }
        }
    }

    fn pair_changes(&mut self) {
        let change = std::mem::take(&mut self.change);
        for index in 0..change[0].len().max(change[1].len()) {
            let row = [0, 1].map(|side| {
                let Some(line) = change[side].get(index) else {
                    return Side::default();
                };
                let (sign, text) = line.split_at(1);
                if sign == "\\" {
                    return remark(text);
                }
                let other = change[1 - side]
                    .get(index)
                    .filter(|other| !other.starts_with('\\'));
                let changed = other.map_or(0..0, |other| differing(text, &other[1..]));
                self.numbered(side, ["wanted", "got"][side], spans::of_line(text, changed))
            });
            self.rows.push(row);
        }
    }

    fn numbered(&mut self, side: usize, kind: &'static str, spans: Vec<Span>) -> Side {
        let number = self.numbers[side];
        self.numbers[side] = number.saturating_add(1);
        Side {
            kind,
            number: Some(number),
            spans,
        }
    }
}

fn remark(text: &str) -> Side {
    Side {
        kind: "remark",
        number: None,
        spans: spans::of_text(text.trim_start()),
    }
}

/// The bytes of `line` between the start and the end that it shares with `other`.
fn differing(line: &str, other: &str) -> std::ops::Range<usize> {
    fn shared(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
        one.zip(other)
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    }
    let start = shared(line.chars(), other.chars());
    start..line.len() - shared(line[start..].chars().rev(), other[start..].chars().rev())
}
