//! Tells each failure: where, in which phase, the evidence, and how to see it again.

use trimaran_model::text::{clip, one_line};
use trimaran_model::wording::{count, list};
use trimaran_model::{Cell, Phase, Reason};

use super::page::{CYAN, FAINT, GREEN, PLAIN, Page, RED, STRONG, WARNING, style_of};
use crate::failure::{Failure, failed_tests, failures, tell_failed_tests};
use crate::grid::{Grid, Mark};

/// How much is told, unless the user asks for everything.
struct Limits {
    /// Failures in full. As many again get a line each.
    failures: usize,
    /// Lines of one text.
    lines: usize,
    /// Cases that fail alike, and failed tests of one cell.
    names: usize,
    /// Bytes of one test's message.
    message: usize,
}

const BRIEF: Limits = Limits {
    failures: 40,
    lines: 40,
    names: 10,
    message: 800,
};
const EVERYTHING: Limits = Limits {
    failures: usize::MAX,
    lines: usize::MAX,
    names: usize::MAX,
    message: usize::MAX,
};
const LINE_BYTES: usize = 1000;

pub fn write(page: &mut Page, grid: &Grid, verbose: bool) {
    let limits = if verbose { &EVERYTHING } else { &BRIEF };
    let mut failures = failures(grid).into_iter();
    for failure in failures.by_ref().take(limits.failures) {
        page.gap();
        heading(page, &failure);
        body(page, grid, &failure, limits);
    }
    page.gap();
    let untold = failures.len();
    for failure in failures.take(limits.failures) {
        heading(page, &failure);
        page.line(2, &[(PLAIN, &one_line(&failure.example().problem()))]);
    }
    if untold > 0 {
        let hint = format!(
            "{} not told in full; --verbose tells all",
            count(untold, "failure")
        );
        page.line(0, &[(FAINT, &hint)]);
    }
}

fn heading(page: &mut Page, failure: &Failure) {
    let mark = Mark::of(Some(failure.example()));
    let cases = match failure.alike.len() {
        0 => one_line(failure.case),
        others => format!(
            "{} and {}",
            one_line(failure.case),
            count(others, "more case")
        ),
    };
    let label = format!("[{}]", one_line(&failure.label));
    page.line(
        0,
        &[
            (style_of(mark), mark.word()),
            (STRONG, &cases),
            (WARNING, &label),
        ],
    );
}

fn body(page: &mut Page, grid: &Grid, failure: &Failure, limits: &Limits) {
    let example = failure.example();
    let detail = &example.detail;
    page.line(2, &[(STRONG, &one_line(&example.problem()))]);
    if failure.groups.is_empty() {
        field(page, "on:", &grid.places(&failure.cells));
        let tests = tell_failed_tests(example, limits.names, limits.message);
        quote(page, "tests:", &tests, &EVERYTHING);
        output(page, example, limits);
    }
    for group in &failure.groups {
        let one_target = group.iter().all(|cell| cell.target == group[0].target);
        let verb = if one_target { "alone:" } else { "agree:" };
        field(page, verb, &grid.places(group));
        output(page, group[0], limits);
    }
    quote(page, "stderr:", &detail.stderr, limits);
    quote(page, "log:", &detail.log, limits);
    quote(page, "warnings:", &failure.warnings(), limits);
    for note in failure.notes() {
        page.line(
            2,
            &[(CYAN, "note:"), (PLAIN, &note.replace('\n', "\n        "))],
        );
    }
    if !failure.alike.is_empty() {
        field(
            page,
            "likewise:",
            &list(failure.cases_alike(), limits.names),
        );
    }
    if let Some(artifacts) = &detail.artifacts {
        field(page, "artifacts:", artifacts);
    }
    if !detail.reproduce.is_empty() {
        page.line(2, &[(FAINT, "reproduce:")]);
        page.line(4, &[(CYAN, &detail.reproduce)]);
    }
}

fn field(page: &mut Page, name: &str, value: &str) {
    page.line(2, &[(FAINT, name), (PLAIN, &one_line(value))]);
}

/// The diff, or else what the program printed.
fn output(page: &mut Page, cell: &Cell, limits: &Limits) {
    let detail = &cell.detail;
    if detail.diff.is_empty()
        && cell.reason != Some(Reason::UnexpectedPass)
        && !is_told_by_tests(cell)
    {
        quote(page, "stdout:", &detail.stdout, limits);
    }
    for line in shortened(&detail.diff, limits.lines.saturating_mul(2)) {
        let style = match line.chars().next() {
            Some('-') => RED,
            Some('+') => GREEN,
            Some('@' | '\\') => FAINT,
            _ => PLAIN,
        };
        let text = line.trim_end_matches([' ', '\t']);
        let blanks = line[text.len()..].replace(' ', "·").replace('\t', "→");
        let changed = style == RED || style == GREEN;
        page.line(
            4,
            &[(
                style,
                &if changed {
                    format!("{text}{blanks}")
                } else {
                    line
                },
            )],
        );
    }
}

/// Whether the failed tests' messages say it all, so that stdout would only list the other tests.
fn is_told_by_tests(cell: &Cell) -> bool {
    let mut tests = failed_tests(cell).peekable();
    cell.detail.phase == Some(Phase::Compare)
        && tests.peek().is_some()
        && tests.all(|test| !test.message.is_empty())
}

fn quote(page: &mut Page, name: &str, text: &str, limits: &Limits) {
    if !text.is_empty() {
        page.line(2, &[(FAINT, name)]);
        for line in shortened(text, limits.lines) {
            page.line(4, &[(PLAIN, &line)]);
        }
    }
}

/// The text's first and last lines, about `most` in all.
fn shortened(text: &str, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = text
        .split_terminator('\n')
        .map(|line| clip(line, LINE_BYTES))
        .collect();
    if lines.len() > most {
        let middle = most * 3 / 4..lines.len() - most / 4;
        let gap = format!("[... {} left out ...]", count(middle.len(), "line"));
        lines.splice(middle, [gap]);
    }
    lines
}
