//! Chooses the lines of the closing grid: cases by folder, and counts where there are too many.

use indexmap::IndexMap;
use trimaran_model::text::one_line;
use trimaran_model::wording::count;

use crate::grid::{Folder, Grid, Mark, Row};

/// With more cases than this, those that ended alike share a line.
const ROWS: usize = 60;
/// Cases that ended alike, and are not green, keep their own lines if they are no more than this.
const NAMED: usize = 20;
/// Cases are counted by folder, or else by suite, if that takes no more lines than this.
const COUNTS: usize = 40;
/// An indented name of this width leaves room for the three default targets in words.
const NAME_WIDTH: usize = 58;

/// A case, or several that ended alike.
pub struct Line {
    /// The first line of a folder stands under this.
    pub heading: Option<String>,
    pub name: String,
    pub marks: Vec<Mark>,
}

/// Cases with the same marks.
struct Alike<'a> {
    rows: Vec<&'a Row<'a>>,
    marks: Vec<Mark>,
}

/// The lines to show, and the number of cases that none of them stands for.
pub fn lines(grid: &Grid) -> (Vec<Line>, usize) {
    let (mut in_folders, counted, left_out) = choose(grid);
    let mut totals = Vec::new();
    if let Some(by_folder) = split(&counted, |row| row.folder) {
        in_folders.extend(by_folder);
    } else if let Some(by_suite) = split(&counted, |row| row.folder.suite) {
        totals.extend(by_suite.into_iter().map(|alike| {
            let suite = alike.rows[0].folder.suite;
            total(alike, suite)
        }));
    } else {
        totals.extend(counted.into_iter().map(|alike| total(alike, None)));
    }

    let mut folders: IndexMap<Folder, Vec<Alike>> = IndexMap::new();
    for alike in in_folders {
        folders.entry(alike.rows[0].folder).or_default().push(alike);
    }
    folders.sort_keys();
    let mut lines = Vec::new();
    for (folder, entries) in folders {
        let mut heading = Some(folder.heading()).filter(|text| !text.is_empty());
        let indent = if heading.is_some() { "  " } else { "" };
        for Alike { rows, marks } in entries {
            let name = match rows[..] {
                [row] => tail(&one_line(row.short_name)),
                _ => count(rows.len(), "case"),
            };
            lines.push(Line {
                heading: heading.take(),
                name: format!("{indent}{name}"),
                marks,
            });
        }
    }
    lines.append(&mut totals);
    (lines, left_out)
}

/// The cases to name, those to count, and the number of those for which there is no room.
fn choose<'a>(grid: &'a Grid) -> (Vec<Alike<'a>>, Vec<Alike<'a>>, usize) {
    let marks_of = |row| grid.slots(row).into_iter().map(Mark::of).collect();
    let alone = |row| Alike {
        rows: vec![row],
        marks: marks_of(row),
    };
    if grid.rows.len() <= ROWS {
        return (grid.rows.iter().map(alone).collect(), Vec::new(), 0);
    }
    let mut patterns: IndexMap<Vec<Mark>, Vec<&Row>> = IndexMap::new();
    for row in &grid.rows {
        patterns.entry(marks_of(row)).or_default().push(row);
    }
    patterns.sort_by_key(|marks, _| marks.iter().copied().min());
    let (mut named, mut counted, mut left_out) = (Vec::new(), Vec::new(), 0);
    for (marks, rows) in patterns {
        let is_green = marks.iter().all(|mark| mark.is_green());
        let all_passed = marks.iter().all(|&mark| mark == Mark::Passed);
        if named.len() + counted.len() >= ROWS && !all_passed {
            left_out += rows.len();
        } else if rows.len() == 1 || !is_green && rows.len() <= NAMED {
            named.extend(rows.into_iter().map(alone));
        } else {
            counted.push(Alike { rows, marks });
        }
    }
    (named, counted, left_out)
}

/// Parts the cases further by their `key`, unless that gives too many lines.
fn split<'a, K: Ord>(counted: &[Alike<'a>], key: impl Fn(&'a Row) -> K) -> Option<Vec<Alike<'a>>> {
    let mut parts = Vec::new();
    for Alike { rows, marks } in counted {
        let mut rows = rows.clone();
        rows.sort_by_key(|row| key(row));
        parts.extend(
            rows.chunk_by(|one, next| key(one) == key(next))
                .map(|rows| Alike {
                    rows: rows.to_vec(),
                    marks: marks.clone(),
                }),
        );
    }
    (parts.len() <= COUNTS).then_some(parts)
}

/// A count of cases from any number of folders.
fn total(alike: Alike, suite: Option<&str>) -> Line {
    let cases = count(alike.rows.len(), "case");
    Line {
        heading: None,
        name: match suite {
            Some(suite) => format!("{cases} of {}", tail(&one_line(suite))),
            None => cases,
        },
        marks: alike.marks,
    }
}

/// The end of a long name, which is the part that tells cases apart.
fn tail(name: &str) -> String {
    match name.chars().count().checked_sub(NAME_WIDTH) {
        None | Some(0) => name.to_owned(),
        Some(excess) => "…".chars().chain(name.chars().skip(excess + 1)).collect(),
    }
}
