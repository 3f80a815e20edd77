//! Says in a few words where a case fails, which hints at what is to blame.
//!
//! A label parts the cells that failed, in whatever way, from those that passed. So
//! "only" always means that some other cell passed, and a cell that never ran proves nothing.

use trimaran_model::{Cell, Phase, Status, TargetInfo};

use crate::grid::{Grid, Row};

/// A cell that is evidence, and the side that it is on.
#[derive(Clone, Copy)]
struct Point<'a> {
    info: &'a TargetInfo,
    profile: &'a str,
    is_affected: bool,
}

/// The label of `failure`, which is some cells of the row that went wrong in one way.
pub(crate) fn label(grid: &Grid, row: &Row, failure: &[&Cell]) -> String {
    let is_affected = |cell: &&Cell| match failure[0].status {
        Status::Failed => matches!(cell.status, Status::Failed | Status::Xfailed),
        error_or_flaky => cell.status == error_or_flaky,
    };
    let affected: Vec<&Cell> = row.cells.iter().copied().filter(is_affected).collect();
    let needs_a_run = (affected.iter())
        .any(|cell| matches!(cell.detail.phase, Some(Phase::Run | Phase::Compare)));
    let is_spared =
        |cell: &&Cell| cell.status == Status::Passed && !(cell.detail.build_only && needs_a_run);
    let spared: Vec<&Cell> = row.cells.iter().copied().filter(is_spared).collect();

    let label = by_char(grid, failure, &spared).or_else(|| {
        let points = points(grid, &affected, &spared)?;
        let place = if spared.is_empty() {
            everywhere(&points, affected.len() == row.cells.len())?
        } else {
            by_place(&points)?
        };
        let ways = if failure.len() < affected.len() {
            ", in several ways"
        } else {
            ""
        };
        Some(place + ways)
    });
    label.unwrap_or_else(|| grid.places(failure))
}

/// The label of a case whose cells printed two outputs, of which `odd` is not the more common.
pub(crate) fn divergence(grid: &Grid, usual: &[&Cell], odd: &[&Cell]) -> String {
    let side = |these: &[&Cell], others: &[&Cell]| {
        by_char(grid, these, others)
            .or_else(|| by_place(&points(grid, these, others)?))
            .unwrap_or_else(|| grid.places(these))
    };
    if usual.len() == odd.len() {
        // Nothing says which of the two is wrong.
        format!("{} against {}", side(usual, odd), side(odd, usual)).replace(" only", "")
    } else {
        side(odd, usual)
    }
}

fn points<'a>(
    grid: &'a Grid,
    affected: &[&'a Cell],
    spared: &[&'a Cell],
) -> Option<Vec<Point<'a>>> {
    let point = |(index, cell): (usize, &&'a Cell)| {
        Some(Point {
            info: grid
                .target_infos
                .iter()
                .find(|info| info.target == cell.target)?,
            profile: &cell.profile,
            is_affected: index < affected.len(),
        })
    };
    affected
        .iter()
        .chain(spared)
        .enumerate()
        .map(point)
        .collect()
}

/// The sign of `char` often coincides with other traits, so only a rebuild can put the blame on it.
fn by_char(grid: &Grid, failure: &[&Cell], spared: &[&Cell]) -> Option<String> {
    if !failure.iter().any(|cell| cell.detail.char_sign_matters) {
        return None;
    }
    let points = points(grid, failure, spared)?;
    let unsigned = points[0].info.unsigned_char;
    let sign = if unsigned { "unsigned" } else { "signed" };
    fits(&points, |point| point.info.unsigned_char == unsigned)
        .then(|| format!("where char is {sign}"))
}

/// What all the cells have in common may be the cause too, so it is named.
fn everywhere(points: &[Point], all_ran: bool) -> Option<String> {
    let first = points[0].info;
    let shared = if fits(points, |point| point.info.target == first.target) {
        return None;
    } else if fits(points, |point| point.info.platform == first.platform) {
        format!(" (only {} ran)", first.platform)
    } else if fits(points, |point| {
        point.info.architecture == first.architecture
    }) {
        format!(" (only {} ran)", first.architecture)
    } else {
        String::new()
    };
    let extent = if all_ran { "" } else { " it was judged" };
    Some(format!("everywhere{extent}{shared}"))
}

/// The simplest description that fits exactly the affected points, of which the first is one.
fn by_place(points: &[Point]) -> Option<String> {
    let profile = points[0].profile;
    if fits(points, |point| point.profile == profile) {
        return Some(format!("{profile} only"));
    }
    by_target(points).or_else(|| {
        let (within, without): (Vec<Point>, Vec<Point>) =
            points.iter().partition(|point| point.profile == profile);
        if without.iter().any(|point| point.is_affected) {
            return None;
        }
        Some(format!("{}, {profile} only", by_target(&within)?))
    })
}

fn by_target(points: &[Point]) -> Option<String> {
    if points.iter().all(|point| point.is_affected) {
        return None;
    }
    let (affected, spared) = (name_of_side(points, true), name_of_side(points, false));
    // One architecture or C library may be all that stands for a trait. Then either can be the cause.
    let witness = affected.as_ref().map(|(_, name)| format!(" ({name})"));
    let witness = witness.unwrap_or_default();
    if fits(points, |point| point.info.big_endian) {
        return Some(format!("big-endian only{witness}"));
    }
    if fits(points, |point| point.info.pointer_width == 32) {
        return Some(format!("32-bit only{witness}"));
    }
    let only = affected.map(|(rank, name)| (rank, format!("{name} only")));
    let all_but = spared.map(|(rank, name)| (rank, format!("all but {name}")));
    let best = only
        .into_iter()
        .chain(all_but)
        .min_by_key(|(rank, _)| *rank);
    best.map(|(_, label)| label)
}

/// What one side of the points is named after. The name that hides the least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    ArchitectureAndPlatform,
    Architecture,
    Platform,
    Target,
}

/// A name that fits exactly the affected points, or exactly the others.
fn name_of_side(points: &[Point], is_affected: bool) -> Option<(Naming, String)> {
    let first = points
        .iter()
        .find(|point| point.is_affected == is_affected)?
        .info;
    let marks_the_side = |field: fn(&TargetInfo) -> &String| {
        fits(points, |point| {
            (field(point.info) == field(first)) == is_affected
        })
    };
    let (architecture, platform) = (&first.architecture, &first.platform);
    match (
        marks_the_side(|info| &info.architecture),
        marks_the_side(|info| &info.platform),
    ) {
        (true, true) => Some((
            Naming::ArchitectureAndPlatform,
            format!("{architecture} with {platform}"),
        )),
        (true, false) => Some((Naming::Architecture, architecture.clone())),
        (false, true) => Some((Naming::Platform, platform.clone())),
        (false, false) => {
            marks_the_side(|info| &info.target).then(|| (Naming::Target, first.target.clone()))
        }
    }
}

/// Whether `test` holds for exactly the affected points.
fn fits(points: &[Point], test: impl Fn(&Point) -> bool) -> bool {
    points.iter().all(|point| test(point) == point.is_affected)
}
