//! One self-contained page. It is whole without its script, which adds the filter and the keys.

mod chart;
mod diff;
mod failures;
mod spans;
mod table;

use std::io::{self, Write};

use askama::Template;
use chart::Chart;
use failures::Cards;
use table::Table;
use trimaran_model::text::{clip, one_line, visible};
use trimaran_model::{Cell, Results, Verdict};

use crate::grid::Grid;

/// How every page starts.
pub(crate) const SIGNATURE: &str = "<!doctype html>\n<!-- A Trimaran report -->";

/// How many items of each list are laid out before the reader asks for more.
const FIRST_FAILURES: usize = 25;
const FIRST_ROWS: usize = 200;
const MOST_WARNINGS: usize = 500;
const WARNING_BYTES: usize = 4000;
/// A grid with more columns than this needs the page's whole width.
const NARROW_COLUMNS: usize = 6;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    results: &'a Results,
    verdict: Verdict,
    doubt: Option<String>,
    grid: &'a Grid<'a>,
    narrow: bool,
    cards: Cards<'a>,
    /// The cases, and the programs' own tests.
    tables: [Table; 2],
    charts: [Chart; 2],
    /// The first of them, each after the name of a case that has it.
    warnings: Vec<(String, String)>,
    more_warnings: usize,
}

pub(crate) fn write(results: &Results, sink: &mut dyn Write) -> io::Result<()> {
    let grid = Grid::of(results);
    let cards = Cards::of(&grid);
    let verdict = results.verdict();
    let warnings = results.warnings();
    let shown =
        |(text, cell): &(&str, &Cell)| (one_line(&cell.case), clip(&visible(text), WARNING_BYTES));
    let page = Page {
        warnings: warnings.iter().take(MOST_WARNINGS).map(shown).collect(),
        more_warnings: warnings.len().saturating_sub(MOST_WARNINGS),
        results,
        doubt: results.doubt().map(|doubt| visible(&doubt)),
        verdict,
        grid: &grid,
        narrow: grid.targets.len() * grid.profiles.len() <= NARROW_COLUMNS,
        tables: [
            Table::of_cases(&grid, &cards),
            Table::of_tests(&grid, &cards),
        ],
        cards,
        charts: [Chart::by_target(&grid), Chart::slowest_cases(&grid)],
    };
    page.write_into(sink)
}

/// A target's name on two lines, which keeps its column narrow.
fn heading(target: &str) -> (String, String) {
    let (architecture, system) = target.split_once('-').unwrap_or((target, ""));
    (one_line(architecture), one_line(system))
}
