//! Gathers the cells that failed in the same way, so that a report tells each failure once.

use indexmap::{IndexMap, IndexSet};
use trimaran_model::text::{clip, excerpt, one_line};
use trimaran_model::{Cell, Phase, Reason, Status, TestResult};

use crate::grid::{Grid, Mark, Row};
use crate::label::{divergence, label};

/// Up to this many cases that fail alike are still told one by one.
const TOLD_APART: usize = 3;
const TEST_NAME_BYTES: usize = 300;

/// The cells of one case that went wrong in the same way.
pub(crate) struct Failure<'a> {
    pub case: &'a str,
    pub label: String,
    /// Never empty.
    pub cells: Vec<&'a Cell>,
    /// For a case that diverged: the cells that agree with each other, the most first.
    pub groups: Vec<Vec<&'a Cell>>,
    /// The failures of other cases that this one stands for.
    pub alike: Vec<Failure<'a>>,
}

/// The failures of a run: errors first, and flaky cells last. One that many cases share is
/// listed once.
pub(crate) fn failures<'a>(grid: &'a Grid) -> Vec<Failure<'a>> {
    let mut kinds: IndexMap<_, Vec<Failure>> = IndexMap::new();
    for failure in grid.rows.iter().flat_map(|row| failures_of(grid, row)) {
        let example = failure.example();
        let kind = (
            failure.label.clone(),
            Symptom::of(example),
            evidence(example),
        );
        kinds.entry(kind).or_default().push(failure);
    }
    let mut failures = Vec::new();
    for mut kind in kinds.into_values() {
        if kind.len() > TOLD_APART {
            kind[0].alike = kind.split_off(1);
        }
        failures.append(&mut kind);
    }
    failures.sort_by_key(|failure| Mark::of(Some(failure.example())));
    failures
}

/// The failures of one case.
pub(crate) fn failures_of<'a>(grid: &Grid, row: &'a Row) -> Vec<Failure<'a>> {
    let mut by_symptom: IndexMap<_, Vec<&Cell>> = IndexMap::new();
    for &cell in &row.cells {
        if cell.status.is_bad() || cell.status == Status::Flaky {
            let way = (!cell.diverged()).then(|| (Symptom::of(cell), hunks(cell)));
            by_symptom.entry(way).or_default().push(cell);
        }
    }
    let failures = by_symptom.into_values().map(|cells| Failure {
        case: &row.name,
        label: if cells[0].diverged() {
            label_of_divergence(grid, &cells)
        } else {
            label(grid, row, &cells)
        },
        groups: agreeing_groups(&cells),
        cells,
        alike: Vec::new(),
    });
    failures.collect()
}

impl<'a> Failure<'a> {
    /// The cell whose texts are shown.
    pub fn example(&self) -> &'a Cell {
        self.groups.get(1).map_or(self.cells[0], |odd| odd[0])
    }

    pub fn cases_alike(&self) -> impl Iterator<Item = &'a str> {
        self.alike.iter().map(|failure| failure.case)
    }

    pub fn notes(&self) -> IndexSet<&'a str> {
        self.cells
            .iter()
            .flat_map(|cell| &cell.detail.notes)
            .map(String::as_str)
            .collect()
    }

    /// The distinct warnings of its cells' compilers, but for those that its log shows anyway.
    pub fn warnings(&self) -> String {
        let all = self.cells.iter().flat_map(|cell| &cell.detail.warnings);
        let mut distinct: IndexSet<&str> = all.map(|warning| warning.trim_end()).collect();
        distinct.retain(|warning| !self.example().detail.log.contains(warning));
        Vec::from_iter(distinct).join("\n")
    }
}

/// Those of the program's own tests that went wrong.
pub(crate) fn failed_tests(cell: &Cell) -> impl Iterator<Item = &TestResult> {
    cell.detail.tests.iter().filter(|test| test.status.is_bad())
}

/// The first `most` of them, each name above at most `message_bytes` of its message.
pub(crate) fn tell_failed_tests(cell: &Cell, most: usize, message_bytes: usize) -> String {
    let mut tests = failed_tests(cell);
    let mut lines = Vec::new();
    for test in tests.by_ref().take(most) {
        let name = clip(&one_line(&test.name), TEST_NAME_BYTES);
        lines.push(format!("{} {name}", Mark::of_status(test.status).word()));
        let message = excerpt(test.message.trim_end().as_bytes(), message_bytes);
        lines.extend(message.lines().map(|line| format!("  {line}")));
    }
    let untold = tests.count();
    if untold > 0 {
        lines.push(format!("and {untold} more"));
    }
    lines.join("\n")
}

fn agreeing_groups<'a>(cells: &[&'a Cell]) -> Vec<Vec<&'a Cell>> {
    let mut groups: IndexMap<_, Vec<&Cell>> = IndexMap::new();
    for &cell in cells.iter().filter(|cell| cell.diverged()) {
        // Long outputs may differ only in the part that their excerpts leave out.
        groups
            .entry((
                (&cell.detail.stdout, &cell.detail.output_digest),
                hunks(cell),
            ))
            .or_default()
            .push(cell);
    }
    groups.sort_by_key(|(_, hunks), group| (!hunks.is_empty(), usize::MAX - group.len()));
    groups.into_values().collect()
}

/// When a case diverges, all its cells fail. So its label says which cells differ from which.
fn label_of_divergence(grid: &Grid, cells: &[&Cell]) -> String {
    match &agreeing_groups(cells)[..] {
        [usual, odd] => format!("diverged: {}", divergence(grid, usual, odd)),
        [_] => "diverged".to_owned(),
        groups => format!("diverged {} ways", groups.len()),
    }
}

/// What the program printed, unless it was cut off: cases that crash alike got differently far.
fn evidence(cell: &Cell) -> &str {
    match cell.reason {
        Some(Reason::Signal | Reason::Timeout | Reason::OutputLimit | Reason::UnexpectedPass) => "",
        _ => &cell.detail.stdout,
    }
}

/// The diff without its header, which may name the target.
fn hunks(cell: &Cell) -> &str {
    let diff = &cell.detail.diff;
    diff.find("\n@@").map_or(diff, |header| &diff[header..])
}

/// What a failure looks like, without the names, addresses and order that vary between equal ones.
#[derive(PartialEq, Eq, Hash)]
struct Symptom {
    status: Status,
    reason: Option<Reason>,
    phase: Option<Phase>,
    texts: [String; 3],
    failed_tests: Vec<(String, String)>,
}

impl Symptom {
    fn of(cell: &Cell) -> Symptom {
        let detail = &cell.detail;
        // After its first line, a linker lists the callers, which differ from case to case.
        let log = match cell.reason {
            Some(Reason::Link) => detail.log.lines().next().unwrap_or_default(),
            _ => &detail.log,
        };
        let varies = |word: &str| {
            let names = [&cell.case, &cell.target, &detail.file];
            word.contains('/') || word.starts_with("0x") || names.iter().any(|name| *name == word)
        };
        let general = |text: &str| {
            let words = text.split([' ', '\n', ':', '(', ')']);
            let mut words: Vec<&str> = words.filter(|word| !varies(word)).collect();
            words.sort_unstable();
            words.join(" ")
        };
        Symptom {
            status: cell.status,
            reason: cell.reason,
            phase: detail.phase,
            texts: [
                detail.message.replace(&cell.case, ""),
                general(log),
                general(&detail.stderr),
            ],
            failed_tests: failed_tests(cell)
                .map(|test| (test.name.clone(), general(&test.message)))
                .collect(),
        }
    }
}
