//! One self-contained page. It is whole without its script, which adds the filter and the keys.

mod chart;
mod diff;
mod failures;
mod spans;

use std::io::{self, Write};

use askama::Template;
use chart::Chart;
use failures::Cards;
use trimaran_model::text::{clip, one_line, visible};
use trimaran_model::{Cell, Results, Verdict};

use crate::grid::{Grid, Mark};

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
    rows: Vec<GridRow>,
    charts: [Chart; 2],
    /// The first of them, each after the name of a case that has it.
    warnings: Vec<(String, String)>,
    more_warnings: usize,
}

struct GridRow {
    name: String,
    is_green: bool,
    squares: Vec<Square>,
}

struct Square {
    mark: Mark,
    /// The number of the card that tells this cell's failure.
    card: Option<usize>,
    hint: String,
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
        rows: rows(&grid, &cards),
        cards,
        charts: [Chart::by_target(&grid), Chart::slowest_cases(&grid)],
    };
    page.write_into(sink)
}

/// Failures first.
fn rows(grid: &Grid, cards: &Cards) -> Vec<GridRow> {
    let square = |cell: Option<&Cell>| Square {
        mark: Mark::of(cell),
        card: cell.and_then(|cell| cards.number_of(cell)),
        hint: cell.map_or("did not run".to_owned(), hint),
    };
    let mut rows: Vec<_> = grid
        .rows
        .iter()
        .map(|row| (Mark::worst(row.cells.iter().copied()), row))
        .collect();
    rows.sort_by_key(|&(worst, _)| worst);
    let rows = rows.into_iter().map(|(worst, row)| GridRow {
        name: one_line(&row.name),
        is_green: worst > Mark::Flaky,
        squares: grid.slots(row).into_iter().map(square).collect(),
    });
    rows.collect()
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
        clip(&one_line(&cell.problem()), 200)
    }
}

/// A target's name on two lines, which keeps its column narrow.
fn heading(target: &str) -> (String, String) {
    let (architecture, system) = target.split_once('-').unwrap_or((target, ""));
    (one_line(architecture), one_line(system))
}
