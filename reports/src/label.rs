//! Says in a few words where a case fails, which hints at what is to blame.

use std::ptr;

use trimaran_model::{Cell, Phase, Status, TargetInfo};

use crate::grid::{Grid, Row};

/// The simplest description that fits exactly the `chosen` cells, among those of the row that ran.
pub(crate) fn label(grid: &Grid, row: &Row, chosen: &[&Cell]) -> String {
    let mut ran = Vec::new();
    for cell in &row.cells {
        let is_chosen = chosen.iter().any(|other| ptr::eq(*other, *cell));
        if is_chosen || is_evidence(cell, chosen[0]) {
            let Some(info) = grid.traits.iter().find(|info| info.target == cell.target) else {
                return grid.places(chosen);
            };
            ran.push(Point {
                info,
                profile: &cell.profile,
                chosen: is_chosen,
            });
        }
    }
    if ran.iter().all(|point| point.chosen) {
        let one_target = ran
            .iter()
            .all(|point| point.info.target == ran[0].info.target);
        return if one_target {
            grid.places(chosen)
        } else {
            "everywhere".to_owned()
        };
    }

    let profile = &chosen[0].profile;
    if ran
        .iter()
        .all(|point| point.chosen == (point.profile == profile))
    {
        return format!("{profile} only");
    }
    if let Some(label) = by_target(&ran) {
        return label;
    }
    ran.retain(|point| point.profile == profile);
    match by_target(&ran) {
        Some(label) if chosen.iter().all(|cell| cell.profile == *profile) => {
            format!("{label}, {profile} only")
        }
        _ => grid.places(chosen),
    }
}

/// Whether `cell` got far enough to show that it does not share the `failure`.
fn is_evidence(cell: &Cell, failure: &Cell) -> bool {
    let failed_running = matches!(failure.detail.phase, Some(Phase::Run | Phase::Compare));
    match cell.status {
        Status::Skipped | Status::Xfailed => false,
        Status::Error => failure.status == Status::Error,
        Status::Passed => !(cell.detail.build_only && failed_running),
        Status::Failed | Status::Flaky => true,
    }
}

struct Point<'a> {
    info: &'a TargetInfo,
    profile: &'a str,
    chosen: bool,
}

fn by_target(ran: &[Point]) -> Option<String> {
    let fits = |test: &dyn Fn(&TargetInfo) -> bool| {
        ran.iter().all(|point| test(point.info) == point.chosen)
    };
    let TargetInfo {
        target,
        architecture,
        platform,
        ..
    } = ran.iter().find(|point| point.chosen)?.info;
    let one_architecture = fits(&|info| info.architecture == *architecture);
    // One architecture may be all that stands for a trait, and then either can be the cause.
    let witness = if one_architecture {
        format!(" ({architecture})")
    } else {
        String::new()
    };
    let candidates = [
        (
            fits(&|info| info.big_endian),
            format!("big-endian only{witness}"),
        ),
        (
            fits(&|info| info.pointer_width == 32),
            format!("32-bit only{witness}"),
        ),
        (one_architecture, format!("{architecture} only")),
        (
            fits(&|info| info.platform == *platform),
            format!("{platform} only"),
        ),
        (
            fits(&|info| info.target == *target),
            format!("{target} only"),
        ),
        (
            fits(&|info| info.unsigned_char),
            "where char is unsigned".to_owned(),
        ),
        (
            fits(&|info| !info.unsigned_char),
            "where char is signed".to_owned(),
        ),
    ];
    candidates
        .into_iter()
        .find_map(|(fits, label)| fits.then_some(label))
}
