//! Shows a directive that failed beside the text that it was held against.

use std::collections::BTreeSet;

use trimaran_worker::{Checked, FileCheck};

use super::shim::{Diagnostic, Kind, Place};

/// Several directives can fail at once, as in different `-LABEL` blocks.
const MOST_FAILURES: usize = 3;
const MOST_NOTES: usize = 8;
const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 8;
/// The most bytes that are shown of one line.
const WIDTH: usize = 160;

/// What FileCheck printed about a directive that it cannot read, within bounds.
pub fn complaint(printed: &str) -> String {
    let lines = printed.lines().take(MOST_NOTES);
    let lines = lines.map(|line| clip(line.as_bytes(), 0, 4 * WIDTH));
    lines.collect::<Vec<_>>().join("\n")
}

pub fn mismatch(check: &FileCheck, input: &[u8], diagnostics: &[Diagnostic]) -> Checked {
    let failures: Vec<Failure> = diagnostics
        .chunk_by(|one, next| one.directive == next.directive)
        .map(|diagnostics| Failure { check, diagnostics })
        .collect();
    let shown = failures.iter().take(MOST_FAILURES);
    let mut parts: Vec<String> = shown.map(|failure| failure.log(input)).collect();
    if failures.len() > MOST_FAILURES {
        parts.push(format!("and {} more", failures.len() - MOST_FAILURES));
    }
    let summary = match failures.first() {
        Some(failure) => failure.summary(),
        None => format!("FileCheck does not accept {}", check.input_name),
    };
    Checked::Mismatch {
        summary,
        log: parts.join("\n\n"),
    }
}

/// One directive, with all that FileCheck says of it. The first diagnostic is the failure itself.
struct Failure<'a> {
    check: &'a FileCheck,
    diagnostics: &'a [Diagnostic],
}

impl Failure<'_> {
    fn summary(&self) -> String {
        let line = self.diagnostics[0].directive.line;
        format!("`{}` (line {line}) {}", self.directive(), self.problem())
    }

    fn log(&self, input: &[u8]) -> String {
        let (file, line) = (
            &self.check.directives_name,
            self.diagnostics[0].directive.line,
        );
        let mut log = vec![format!(
            "{file}:{line}: `{}` {}",
            self.directive(),
            self.problem()
        )];
        let notes = self.diagnostics.iter().map(|diagnostic| &diagnostic.note);
        let notes = notes.filter(|note| !note.is_empty()).take(MOST_NOTES);
        log.extend(notes.map(|note| format!("  {}", clip(note.as_bytes(), 0, WIDTH))));
        if input.is_empty() {
            log.push(format!("  {} is empty", self.check.input_name));
        } else {
            log.extend(self.excerpt(input));
        }
        log.join("\n")
    }

    fn problem(&self) -> String {
        let input = &self.check.input_name;
        match self.diagnostics[0].kind {
            Kind::Missing | Kind::NearMiss => format!("has no match in {input}"),
            Kind::Excluded => format!("has a match in {input}"),
            Kind::WrongLine => format!("matches on the wrong line of {input}"),
            Kind::Invalid => format!("cannot be applied to {input}"),
        }
    }

    /// The directive from its prefix on, without the comment marker before it.
    fn directive(&self) -> String {
        let place = self.diagnostics[0].directive;
        let line = lines(&self.check.directives).nth(place.line as usize - 1);
        let line = line.unwrap_or_default();
        let before_pattern = line[..offset(line, place)].trim_ascii_end();
        let is_keyword = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_:{}".contains(byte);
        let marker = before_pattern.iter().rposition(|byte| !is_keyword(byte));
        let start = marker.map_or(0, |index| index + 1);
        clip(line[start..].trim_ascii_end(), 0, WIDTH)
    }

    /// The numbered lines around each place that matters, with a caret under that place.
    fn excerpt(&self, input: &[u8]) -> Vec<String> {
        let marks = self.marks();
        let around = |(place, _): &(Place, &str)| {
            let line = place.line as usize;
            line.saturating_sub(LINES_BEFORE)..=line + LINES_AFTER
        };
        let wanted: BTreeSet<usize> = marks.iter().flat_map(around).collect();
        let last = wanted.last().copied().unwrap_or_default();
        let mut shown = Vec::new();
        let mut numbered = (1..=last).zip(lines(input)).peekable();
        while let Some((number, line)) = numbered.next() {
            if !wanted.contains(&number) {
                continue;
            }
            if !shown.is_empty() && !wanted.contains(&(number - 1)) {
                shown.push("   ...".to_owned());
            }
            let here = marks
                .iter()
                .filter(|(place, _)| place.line as usize == number);
            let here: Vec<_> = here
                .map(|&(place, label)| (offset(line, place), label))
                .collect();
            // What follows the last newline is a line only if there is something to show on it.
            if !line.is_empty() || !here.is_empty() || numbered.peek().is_some() {
                shown.extend(marked_line(number, line, &here));
            }
        }
        shown
    }

    fn marks(&self) -> Vec<(Place, &'static str)> {
        let failure = &self.diagnostics[0];
        let label = match failure.kind {
            Kind::Excluded | Kind::WrongLine => "the match",
            _ => "the search starts here",
        };
        let mut marks = vec![(failure.input, label)];
        let near_miss = self.diagnostics.iter().find(|it| it.kind == Kind::NearMiss);
        marks.extend(near_miss.map(|it| (it.input, "the nearest to a match")));
        marks
    }
}

/// The line, or its part around the first mark, and below it a caret for each mark in that part.
fn marked_line(number: usize, line: &[u8], marks: &[(usize, &str)]) -> Vec<String> {
    let first_mark = marks.first().map_or(0, |&(at, _)| at);
    let start = if line.len() > WIDTH {
        first_mark.saturating_sub(WIDTH / 2)
    } else {
        0
    };
    let text = format!("{number:>6} | {}", clip(line, start, WIDTH));
    let mut shown = vec![text.trim_end().to_owned()];
    for &(at, label) in marks {
        if (start..=start + WIDTH).contains(&at) {
            let before = clip(&line[..at], start, WIDTH);
            let blank = |character| if character == '\t' { '\t' } else { ' ' };
            let indent: String = before.chars().map(blank).collect();
            shown.push(format!("       | {indent}^ {label}"));
        }
    }
    shown
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text.split(|&byte| byte == b'\n');
    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// Where in its line a place is, given that a run of blanks counts as one column.
fn offset(line: &[u8], place: Place) -> usize {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let columns = line.chunk_by(|one, next| is_blank(one) && is_blank(next));
    let before = columns.take((place.column as usize).saturating_sub(1));
    before.map(<[u8]>::len).sum()
}

/// At most `width` bytes from `start` on, with an ellipsis on each side where there are more.
fn clip(line: &[u8], start: usize, width: usize) -> String {
    let end = line.len().min(start + width);
    let before = if start > 0 { "…" } else { "" };
    let after = if end < line.len() { "…" } else { "" };
    format!(
        "{before}{}{after}",
        String::from_utf8_lossy(&line[start..end])
    )
}
