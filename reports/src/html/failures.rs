//! A card for each failure, with as much evidence as a page of that many cards can carry.

use std::collections::HashMap;

use trimaran_model::Cell;
use trimaran_model::text::{clip, excerpt, one_line, visible};
use trimaran_model::wording::count;

use super::diff::SideBySide;
use super::spans;
use super::spans::Span;
use crate::failure::{Failure, failures, tell_failed_tests};
use crate::grid::{Grid, Mark};

/// All cards share this many rows of diffs and bytes of each kind of text.
const DIFF_ROWS: usize = 20_000;
const TEXT_BYTES: usize = 4_000_000;
/// Of a cell's failed tests, a card tells this many, each with so much of its message.
const TESTS: usize = 100;
const MESSAGE_BYTES: usize = 2000;

/// The page's failures, and which of them tells each cell's.
pub struct Cards<'a> {
    pub list: Vec<Card>,
    numbers: HashMap<[&'a str; 4], usize>,
}

/// One failure, with its texts cut to size.
pub struct Card {
    pub mark: Mark,
    pub case: String,
    pub label: String,
    pub problem: String,
    /// "3 more cases", if so many fail alike.
    pub alike: Option<String>,
    /// Some of the program's own tests, with their messages.
    pub failed_tests: Vec<Span>,
    pub outcomes: Vec<Outcome>,
    pub texts: Vec<(&'static str, Vec<Span>)>,
    pub notes: Vec<String>,
    pub artifacts: Option<String>,
    pub reproduce: String,
}

/// What some cells printed: one for a failure, or several for a case that diverged.
pub struct Outcome {
    pub places: String,
    pub diff: Option<SideBySide>,
    pub stdout: Vec<Span>,
}

impl<'a> Cards<'a> {
    /// The failures that only repeat another come last.
    pub fn of(grid: &'a Grid) -> Cards<'a> {
        let distinct = failures(grid);
        let repeats = distinct.iter().flat_map(|failure| &failure.alike);
        let all: Vec<&Failure> = distinct.iter().chain(repeats).collect();
        let mut cards = Cards {
            list: Vec::new(),
            numbers: HashMap::new(),
        };
        for (number, failure) in all.iter().enumerate() {
            // The first cards are the ones that get read, so they are whole. The rest share the room.
            let sharing_cards = if number < super::FIRST_FAILURES {
                1
            } else {
                all.len()
            };
            cards.list.push(card(grid, failure, sharing_cards));
            cards
                .numbers
                .extend(failure.cells.iter().map(|cell| (cell.identity(), number)));
        }
        cards
    }

    pub fn number_of(&self, cell: &Cell) -> Option<usize> {
        self.numbers.get(&cell.identity()).copied()
    }
}

fn card(grid: &Grid, failure: &Failure, sharing_cards: usize) -> Card {
    let text = |text: &str| {
        spans::of_text(&excerpt(
            text.as_bytes(),
            (TEXT_BYTES / sharing_cards).max(200),
        ))
    };
    let outcome = |cells: &Vec<&Cell>| {
        let detail = &cells[0].detail;
        let diff = SideBySide::of(&detail.diff, (DIFF_ROWS / sharing_cards).max(5));
        let stdout = if diff.is_none() {
            text(&detail.stdout)
        } else {
            Vec::new()
        };
        Outcome {
            places: one_line(&grid.places(cells)),
            diff,
            stdout,
        }
    };
    let example = failure.example();
    let detail = &example.detail;
    let texts = [
        ("stderr", text(&detail.stderr)),
        ("log", text(&detail.log)),
        ("warnings", text(&failure.warnings())),
    ];
    Card {
        mark: Mark::of(Some(example)),
        case: one_line(failure.case),
        label: one_line(&failure.label),
        problem: clip(&one_line(&example.problem()), 1000),
        alike: (!failure.alike.is_empty()).then(|| count(failure.alike.len(), "more case")),
        failed_tests: text(&tell_failed_tests(example, TESTS, MESSAGE_BYTES)),
        outcomes: match &failure.groups[..] {
            [] => vec![outcome(&failure.cells)],
            groups => groups.iter().map(outcome).collect(),
        },
        texts: texts
            .into_iter()
            .filter(|(_, spans)| !spans.is_empty())
            .collect(),
        notes: failure.notes().into_iter().map(visible).collect(),
        artifacts: detail.artifacts.as_deref().map(one_line),
        reproduce: visible(&detail.reproduce),
    }
}
