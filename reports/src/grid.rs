//! The cells of a run, laid out by case, target and profile.

use indexmap::{IndexMap, IndexSet};
use trimaran_model::text::one_line;
use trimaran_model::{Cell, Results, Status, TargetInfo};

/// A run's cells, with a row for each case and a column for each target and profile.
pub(crate) struct Grid<'a> {
    pub targets: IndexSet<&'a str>,
    pub profiles: IndexSet<&'a str>,
    pub rows: Vec<Row<'a>>,
    pub target_infos: &'a [TargetInfo],
}

/// The cells of one case.
pub(crate) struct Row<'a> {
    /// The case, with its suite where two suites have a case of that name.
    pub name: String,
    pub folder: Folder<'a>,
    /// The case without its folder.
    pub short_name: &'a str,
    /// In the order of the grid's columns.
    pub cells: Vec<&'a Cell>,
}

/// What the grids group cases by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Folder<'a> {
    /// Only a run of several suites names them.
    pub suite: Option<&'a str>,
    /// It is empty, or ends with a slash.
    pub path: &'a str,
}

impl Folder<'_> {
    /// "exec: tests/loops/". It is empty for the top folder of the only suite.
    pub fn heading(&self) -> String {
        one_line(&match (self.suite, self.path) {
            (None, path) => path.to_owned(),
            (Some(suite), "") => format!("{suite}:"),
            (Some(suite), path) => format!("{suite}: {path}"),
        })
    }
}

/// A case's folder and the rest of its name. A slash in the name of a test, after `::`, is text.
fn split_folder(case: &str) -> (&str, &str) {
    let path = case.split_once("::").map_or(case, |(path, _)| path);
    let slash = path.trim_end_matches('/').rfind('/');
    case.split_at(slash.map_or(0, |index| index + 1))
}

impl<'a> Grid<'a> {
    pub fn of(results: &'a Results) -> Grid<'a> {
        let mut targets: IndexSet<&str> =
            results.targets.iter().map(|info| &*info.target).collect();
        let mut profiles = IndexSet::new();
        let mut cases: IndexMap<&str, IndexMap<&str, Vec<&Cell>>> = IndexMap::new();
        for cell in &results.cells {
            targets.insert(&cell.target);
            profiles.insert(&*cell.profile);
            cases
                .entry(&cell.case)
                .or_default()
                .entry(&cell.suite)
                .or_default()
                .push(cell);
        }
        cases.sort_keys();
        profiles.sort();
        let mut neighbours = results.cells.windows(2);
        let has_suites = neighbours.any(|pair| pair[0].suite != pair[1].suite);
        let mut rows = Vec::new();
        for (case, suites) in cases {
            let ambiguous = suites.len() > 1;
            for (suite, mut cells) in suites {
                cells.sort_by_key(|cell| (targets.get_index_of(&*cell.target), &cell.profile));
                let name = if ambiguous {
                    format!("{case} ({suite})")
                } else {
                    case.to_owned()
                };
                let (path, short_name) = split_folder(case);
                let folder = Folder {
                    suite: has_suites.then_some(suite),
                    path,
                };
                rows.push(Row {
                    name,
                    folder,
                    short_name,
                    cells,
                });
            }
        }
        Grid {
            targets,
            profiles,
            rows,
            target_infos: &results.targets,
        }
    }

    /// The row's cell for each profile of each target. A run that was cut short has holes.
    pub fn slots(&self, row: &Row<'a>) -> Vec<Option<&'a Cell>> {
        let mut slots = vec![None; self.targets.len() * self.profiles.len()];
        for &cell in &row.cells {
            let target = self.targets.get_index_of(&*cell.target);
            let profile = self.profiles.get_index_of(&*cell.profile);
            if let (Some(target), Some(profile)) = (target, profile) {
                slots[target * self.profiles.len() + profile] = Some(cell);
            }
        }
        slots
    }

    /// Names some cells of one row by their targets, and by their profiles where that matters.
    pub fn places(&self, cells: &[&Cell]) -> String {
        if let [first, _, ..] = cells
            && self.profiles.len() > 1
            && cells.iter().all(|cell| cell.profile == first.profile)
        {
            let targets: Vec<&str> = cells.iter().map(|cell| &*cell.target).collect();
            return format!("{}, in {}", targets.join(", "), first.profile);
        }
        let targets = cells.chunk_by(|one, other| one.target == other.target);
        let places = targets.map(|cells| {
            if cells.len() == self.profiles.len() {
                return cells[0].target.clone();
            }
            let profiles: Vec<&str> = cells.iter().map(|cell| &*cell.profile).collect();
            format!("{} ({})", cells[0].target, profiles.join(", "))
        });
        places.collect::<Vec<_>>().join(", ")
    }
}

/// What a grid shows for a cell, with the most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mark {
    Error,
    Failed,
    Flaky,
    Xfailed,
    Passed,
    Unchanged,
    Built,
    Skipped,
    Absent,
}

impl Mark {
    pub fn of(cell: Option<&Cell>) -> Mark {
        match cell {
            None => Mark::Absent,
            Some(cell) if cell.status == Status::Passed && cell.detail.build_only => Mark::Built,
            Some(cell) if cell.status == Status::Passed && cell.detail.unchanged => Mark::Unchanged,
            Some(cell) => Mark::of_status(cell.status),
        }
    }

    pub fn of_status(status: Status) -> Mark {
        match status {
            Status::Error => Mark::Error,
            Status::Failed => Mark::Failed,
            Status::Flaky => Mark::Flaky,
            Status::Xfailed => Mark::Xfailed,
            Status::Passed => Mark::Passed,
            Status::Skipped => Mark::Skipped,
        }
    }

    pub fn worst<'a>(cells: impl Iterator<Item = &'a Cell>) -> Mark {
        cells
            .map(|cell| Mark::of(Some(cell)))
            .min()
            .unwrap_or(Mark::Absent)
    }

    /// Whether there is nothing to look into. A flaky cell is worth a look.
    pub fn is_green(self) -> bool {
        self > Mark::Flaky
    }

    pub fn word(self) -> &'static str {
        match self {
            Mark::Error => "ERROR",
            Mark::Failed => "FAIL",
            Mark::Flaky => "flaky",
            Mark::Xfailed => "xfail",
            Mark::Passed => "ok",
            Mark::Unchanged => "same",
            Mark::Built => "built",
            Mark::Skipped => "skip",
            Mark::Absent => "-",
        }
    }

    /// For a grid with too many columns for words.
    pub fn letter(self) -> &'static str {
        match self {
            Mark::Passed => ".",
            Mark::Unchanged => "=",
            _ => &self.word()[..1],
        }
    }
}
