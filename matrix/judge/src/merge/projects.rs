//! A project may list other tests for each target, so the jobs of a split run know different cases.

use std::collections::HashSet;

use indexmap::IndexSet;
use trimaran_model::{BUILD_CASE, Cell, Detail, NOT_LISTED, Selection, Status};

/// Adds the cells that one whole run would have had for the tests that a target does not list.
pub fn add_unlisted(cells: &mut Vec<Cell>, selection: &Selection) {
    if selection.projects.is_empty() || selection.last_failed {
        return;
    }
    let columns: IndexSet<_> = cells.iter().map(|it| (&it.target, &it.profile)).collect();
    let known: HashSet<_> = cells.iter().map(Cell::identity).collect();
    let mut seen = HashSet::new();
    let mut added = Vec::new();
    for cell in cells
        .iter()
        .filter(|it| selection.projects.contains(&it.suite))
    {
        if cell.case == BUILD_CASE || !seen.insert((&cell.suite, &cell.case)) {
            continue;
        }
        for &(target, profile) in &columns {
            if known.contains(&[&cell.suite, &cell.case, target, profile].map(String::as_str)) {
                continue;
            }
            added.push(Cell {
                suite: cell.suite.clone(),
                case: cell.case.clone(),
                target: target.clone(),
                profile: profile.clone(),
                status: Status::Skipped,
                reason: None,
                build_cached: false,
                detail: Detail {
                    file: cell.detail.file.clone(),
                    message: NOT_LISTED.to_owned(),
                    ..Detail::default()
                },
            });
        }
    }
    cells.extend(added);
    cells.sort_by(|one, other| (&one.suite, &one.case).cmp(&(&other.suite, &other.case)));
}
