//! The counts that close every report.

#![warn(missing_docs)]

use std::collections::HashSet;

use crate::text::one_line;
use crate::wording::count;
use crate::{Cell, Oracle, Results, Status, TestResult};

/// What every report says of the cells that `--changed` passed over.
pub const UNCHANGED: &str = "not run again: unchanged since the last pass";

const STATUSES: [Status; 6] = [
    Status::Passed,
    Status::Failed,
    Status::Error,
    Status::Flaky,
    Status::Xfailed,
    Status::Skipped,
];

impl Cell {
    /// The program's own tests, each with the status that reports give it. A test that failed in a
    /// green cell, such as a flaky one, has the cell's status, so that it turns no report red.
    pub fn tests(&self) -> impl Iterator<Item = (&TestResult, Status)> {
        self.detail.tests.iter().map(|test| {
            let is_excused = test.status.is_bad() && !self.status.is_bad();
            (test, if is_excused { self.status } else { test.status })
        })
    }
}

impl Results {
    /// The statuses that occur, each with its number of cells.
    pub fn status_counts(&self) -> Vec<(Status, usize)> {
        let counted =
            STATUSES.map(|status| (status, self.cells_where(|cell| cell.status == status)));
        counted
            .into_iter()
            .filter(|&(_, cells)| cells > 0)
            .collect()
    }

    /// "6 cells of 2 cases in 1.2 s: 5 passed, 1 failed".
    pub fn headline(&self) -> String {
        let cells = count(self.cells.len(), "cell");
        let cases = count(self.cases_where(|_| true), "case");
        let shard = self
            .selection
            .shard
            .map(|shard| format!(" (shard {shard})"));
        let size = format!(
            "{cells} of {cases}{} in {:.1} s",
            shard.unwrap_or_default(),
            self.seconds
        );
        with_statuses(size, self.status_counts())
    }

    /// "60 tests in 6 cells: 59 passed, 1 failed", if any program reported tests of its own.
    pub fn test_headline(&self) -> Option<String> {
        let cells = self.cells_where(|cell| !cell.detail.tests.is_empty());
        if cells == 0 {
            return None;
        }
        let tests = || self.cells.iter().flat_map(Cell::tests);
        let size = format!(
            "{} in {}",
            count(tests().count(), "test"),
            count(cells, "cell")
        );
        let counts = STATUSES.map(|status| (status, tests().filter(|it| it.1 == status).count()));
        Some(with_statuses(size, counts))
    }

    /// The distinct warnings of the compilers and linkers, each with the first cell that has it.
    pub fn warnings(&self) -> Vec<(&str, &Cell)> {
        let (mut seen, mut distinct) = (HashSet::new(), Vec::new());
        for cell in &self.cells {
            let warnings = cell
                .detail
                .warnings
                .iter()
                .map(|warning| warning.trim_end());
            distinct.extend(
                warnings
                    .filter(|&text| seen.insert(text))
                    .map(|text| (text, cell)),
            );
        }
        distinct
    }

    /// What the run did not do, and so what a green verdict does not prove. Each is one line,
    /// which may hold users' text.
    pub fn remarks(&self) -> Vec<String> {
        let cached = self.cells_where(|cell| cell.build_cached);
        let built =
            self.cells_where(|cell| cell.detail.build_only && cell.status == Status::Passed);
        let among_themselves =
            self.cases_where(|cell| cell.detail.compared_with == Oracle::OtherCells);
        let unchecked = self.cases_where(|cell| {
            matches!(
                cell.detail.compared_with,
                Oracle::OtherCells | Oracle::Nothing
            )
        });
        let agreement = match among_themselves {
            0 => String::new(),
            cases if cases == unchecked => ", so the cells only had to agree".to_owned(),
            cases => format!("; in {cases} of them, the cells had to agree"),
        };
        let nothing = format!("compared with nothing: no expected output or reference{agreement}");
        let left_out = self
            .left_out
            .iter()
            .map(|what| format!("left out: {}", one_line(what)));
        [
            (
                self.cells_where(|cell| cell.detail.unchanged),
                "cell",
                UNCHANGED,
            ),
            (cached, "build", "from the cache"),
            (built, "cell", "build-only: built, but not run"),
            (
                self.cells_where(|cell| cell.detail.not_run),
                "cell",
                "not run: the run stopped first",
            ),
            (unchecked, "case", nothing.as_str()),
            (self.warnings().len(), "warning", "from the build"),
        ]
        .into_iter()
        .filter(|&(number, ..)| number > 0)
        .map(|(number, noun, what)| format!("{} {what}", count(number, noun)))
        .chain(left_out)
        .collect()
    }

    fn cells_where(&self, test: impl Fn(&Cell) -> bool) -> usize {
        self.cells.iter().filter(|cell| test(cell)).count()
    }

    fn cases_where(&self, test: impl Fn(&Cell) -> bool) -> usize {
        let cells = self.cells.iter().filter(|cell| test(cell));
        cells
            .map(|cell| (&cell.suite, &cell.case))
            .collect::<HashSet<_>>()
            .len()
    }
}

/// "`size`: 5 passed, 1 failed", without the statuses that do not occur.
fn with_statuses(size: String, counts: impl IntoIterator<Item = (Status, usize)>) -> String {
    let occurring = counts.into_iter().filter(|&(_, number)| number > 0);
    let statuses = occurring.map(|(status, number)| match status {
        Status::Error => count(number, "error"),
        _ => format!("{number} {status}"),
    });
    match statuses.collect::<Vec<_>>().join(", ") {
        statuses if statuses.is_empty() => size,
        statuses => format!("{size}: {statuses}"),
    }
}
