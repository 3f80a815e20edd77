//! The page's two grids: cases by folder, and the programs' own tests by case.

use std::collections::HashMap;

use indexmap::IndexMap;
use trimaran_model::text::{clip, one_line};
use trimaran_model::{Cell, Status, TestResult};

use super::failures::Cards;
use super::{FIRST_ROWS, chart};
use crate::grid::{Grid, Mark, Row};

/// A page with more tests than this would be slow to open.
const MOST_TESTS: usize = 5000;
const HINT_BYTES: usize = 200;
const TEST_NAME_BYTES: usize = 300;
/// A name of at most this many bytes fits on one line.
const SHORT_NAME: usize = 30;

/// Rows under headings, with a column for each target and profile.
pub struct Table {
    pub title: &'static str,
    /// What a row is.
    pub item: &'static str,
    pub groups: Vec<Group>,
    /// The number of rows for which there is no room.
    pub left_out: usize,
}

pub struct Group {
    pub heading: String,
    /// Never empty.
    pub rows: Vec<TableRow>,
}

pub struct TableRow {
    pub name: String,
    pub worst: Mark,
    /// It is not laid out until the reader asks for more.
    pub is_hidden: bool,
    pub squares: Vec<Square>,
}

pub struct Square {
    pub mark: Mark,
    /// The number of the card that tells this failure.
    pub card: Option<usize>,
    pub hint: String,
}

/// One of a program's own tests, with its result in each column that has it.
struct Test<'a> {
    case: &'a Row<'a>,
    name: &'a str,
    results: Vec<Option<(&'a Cell, &'a TestResult, Status)>>,
}

impl Table {
    pub fn of_cases(grid: &Grid, cards: &Cards) -> Table {
        let square = |cell: Option<&Cell>| match cell {
            Some(cell) => Square {
                mark: Mark::of(Some(cell)),
                card: cards.number_of(cell),
                hint: hint(cell),
            },
            None => Square::absent(),
        };
        let mut cases: Vec<&Row> = grid.rows.iter().collect();
        cases.sort_by_key(|case| case.folder);
        let rows = cases.into_iter().map(|case| {
            let squares = grid.slots(case).into_iter().map(square).collect();
            (
                case.folder.heading(),
                TableRow::new(one_line(case.short_name), squares),
            )
        });
        Table {
            title: "Grid",
            item: "Case",
            groups: arrange(rows.collect()),
            left_out: 0,
        }
    }

    pub fn of_tests(grid: &Grid, cards: &Cards) -> Table {
        let mut tests: Vec<Test> = grid
            .rows
            .iter()
            .flat_map(|case| tests_of(grid, case))
            .collect();
        tests.sort_by_cached_key(|test| {
            let results = test.results.iter().flatten();
            results.map(|&(.., status)| Mark::of_status(status)).min()
        });
        let left_out = tests.len().saturating_sub(MOST_TESTS);
        let square = |result: Option<(&Cell, &TestResult, Status)>| match result {
            Some((cell, test, status)) => Square {
                mark: Mark::of_status(status),
                card: cards.number_of(cell).filter(|_| test.status.is_bad()),
                hint: test_hint(test),
            },
            None => Square::absent(),
        };
        let rows = tests.into_iter().take(MOST_TESTS).map(|test| {
            let name = clip(&one_line(test.name), TEST_NAME_BYTES);
            let squares = test.results.into_iter().map(square).collect();
            (one_line(&test.case.name), TableRow::new(name, squares))
        });
        Table {
            title: "Tests",
            item: "Test",
            groups: arrange(rows.collect()),
            left_out,
        }
    }
}

impl TableRow {
    fn new(name: String, squares: Vec<Square>) -> TableRow {
        let worst = squares.iter().map(|square| square.mark).min();
        TableRow {
            name,
            worst: worst.unwrap_or(Mark::Absent),
            is_hidden: false,
            squares,
        }
    }
}

impl Square {
    fn absent() -> Square {
        Square {
            mark: Mark::Absent,
            card: None,
            hint: "did not run".to_owned(),
        }
    }
}

/// The parts of a name between which a line may break.
pub fn pieces(name: &str) -> impl Iterator<Item = &str> {
    let is_long = name.len() > SHORT_NAME;
    name.split_inclusive(move |character| is_long && matches!(character, '/' | '_'))
}

/// Puts the rows under their headings, failures first. In a table that is not shown whole, every
/// failure comes before any green row, so a heading may occur twice.
fn arrange(mut rows: Vec<(String, TableRow)>) -> Vec<Group> {
    let is_long = rows.len() > FIRST_ROWS;
    rows.sort_by_key(|(_, row)| row.worst);
    let mut by_heading: IndexMap<_, Vec<TableRow>> = IndexMap::new();
    for (heading, row) in rows {
        let comes_later = is_long && row.worst.is_green();
        by_heading
            .entry((comes_later, heading))
            .or_default()
            .push(row);
    }
    for row in by_heading.values_mut().flatten().skip(FIRST_ROWS) {
        row.is_hidden = true;
    }
    let mut groups: Vec<Group> = Vec::new();
    for ((_, heading), rows) in by_heading {
        match groups.last_mut() {
            Some(last) if last.heading == heading => last.rows.extend(rows),
            _ => groups.push(Group { heading, rows }),
        }
    }
    groups
}

/// Lines up the tests of a case's cells by name. Tests that share a name pair off in order.
fn tests_of<'a>(grid: &Grid<'a>, case: &'a Row<'a>) -> impl Iterator<Item = Test<'a>> + use<'a> {
    let cells = grid.slots(case);
    let mut tests: IndexMap<(&str, usize), Test> = IndexMap::new();
    for (column, cell) in cells.iter().enumerate() {
        let Some(cell) = *cell else { continue };
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for (result, status) in cell.tests() {
            let name = result.name.as_str();
            let nth = uses.entry(name).or_default();
            *nth += 1;
            let test = tests.entry((name, *nth)).or_insert_with(|| Test {
                case,
                name,
                results: vec![None; cells.len()],
            });
            test.results[column] = Some((cell, result, status));
        }
    }
    tests.into_values()
}

fn hint(cell: &Cell) -> String {
    if cell.detail.message.is_empty() {
        let cached = if cell.build_cached {
            ", build cached"
        } else {
            ""
        };
        chart::duration(cell.detail.timings.total()) + cached
    } else {
        clip(&one_line(&cell.problem()), HINT_BYTES)
    }
}

fn test_hint(test: &TestResult) -> String {
    if test.message.is_empty() && test.seconds > 0.0 {
        chart::duration(test.seconds)
    } else {
        clip(&one_line(&test.message), HINT_BYTES)
    }
}
