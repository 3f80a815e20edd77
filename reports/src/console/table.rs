//! The closing case × target grid, which stays on one screen or two however large the run is.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use trimaran_model::text::one_line;
use trimaran_model::wording::count;

use super::page::{FAINT, PLAIN, Page, style_of};
use crate::grid::{Grid, Mark};

/// With more cases than this, those that ended alike share a line.
const ROWS: usize = 60;
/// Cases that ended alike, and are not green, keep their own lines if they are no more than this.
const NAMED: usize = 20;
const PAGE_WIDTH: usize = 120;
const NAME_WIDTH: usize = 60;
const WORD_WIDTH: usize = 5;

struct Line {
    name: String,
    marks: Vec<Mark>,
}

pub fn write(page: &mut Page, grid: &Grid) {
    if grid.rows.is_empty() {
        return;
    }
    let (lines, left_out) = lines(grid);
    let name_width = lines
        .iter()
        .map(|line| line.name.chars().count())
        .max()
        .unwrap_or(0);
    let profiles = grid.profiles.len();
    let targets: Vec<String> = grid.targets.iter().map(|target| one_line(target)).collect();
    let headings = short_names(&targets);
    let widths: Vec<usize> = headings
        .iter()
        .map(|name| name.len().max(profiles * (WORD_WIDTH + 1) - 1))
        .collect();
    let in_words = name_width + widths.iter().map(|width| width + 2).sum::<usize>() <= PAGE_WIDTH;

    page.gap();
    if in_words {
        let padded = headings
            .iter()
            .zip(&widths)
            .map(|(name, width)| format!("{name:width$}"));
        page.line(
            name_width + 2,
            &[(PLAIN, padded.collect::<Vec<_>>().join("  ").trim_end())],
        );
    } else {
        let stem = format!("{:1$}", "|", profiles * 2 + 1);
        for (index, target) in targets.iter().enumerate() {
            page.line(name_width + 2, &[(PLAIN, &(stem.repeat(index) + target))]);
        }
    }
    for line in &lines {
        let mut spans = vec![(PLAIN, format!("{:name_width$} ", line.name))];
        for (marks, width) in line.marks.chunks(profiles).zip(&widths) {
            for (index, &mark) in marks.iter().enumerate() {
                let (text, width) = match (in_words, index + 1 == profiles) {
                    (true, false) => (mark.word(), WORD_WIDTH),
                    (true, true) => (mark.word(), width + 1 - index * (WORD_WIDTH + 1)),
                    (false, last) => (mark.letter(), 1 + usize::from(last)),
                };
                spans.push((style_of(mark), format!("{text:width$}")));
            }
        }
        if let Some((_, last)) = spans.last_mut() {
            last.truncate(last.trim_end().len());
        }
        page.line(
            0,
            &spans
                .iter()
                .map(|(style, text)| (*style, text.as_str()))
                .collect::<Vec<_>>(),
        );
    }
    if left_out > 0 {
        page.line(
            0,
            &[(FAINT, &format!("and {}", count(left_out, "more case")))],
        );
    }
    if profiles > 1 {
        let order = grid
            .profiles
            .iter()
            .copied()
            .collect::<Vec<_>>()
            .join(", then ");
        page.line(0, &[(FAINT, &format!("under each target: {order}"))]);
    }
    if !in_words {
        let used: BTreeSet<Mark> = lines.iter().flat_map(|line| line.marks.clone()).collect();
        let legend = used
            .iter()
            .map(|mark| format!("{} {}", mark.letter(), mark.word()));
        page.line(0, &[(FAINT, &legend.collect::<Vec<_>>().join("   "))]);
    }
}

/// The lines to show, and the number of cases that none of them stands for.
fn lines(grid: &Grid) -> (Vec<Line>, usize) {
    let all = grid.rows.iter().map(|row| Line {
        name: tail(&one_line(&row.name)),
        marks: grid.slots(row).into_iter().map(Mark::of).collect(),
    });
    if grid.rows.len() <= ROWS {
        return (all.collect(), 0);
    }
    let mut patterns: IndexMap<Vec<Mark>, Vec<Line>> = IndexMap::new();
    for line in all {
        patterns.entry(line.marks.clone()).or_default().push(line);
    }
    patterns.sort_by_key(|marks, _| marks.iter().copied().min());
    let (mut lines, mut left_out) = (Vec::new(), 0);
    for (marks, mut alike) in patterns {
        let is_green = marks.iter().all(|&mark| mark > Mark::Flaky);
        let all_passed = marks.iter().all(|&mark| mark == Mark::Passed);
        if lines.len() >= ROWS && !all_passed {
            left_out += alike.len();
        } else if alike.len() == 1 || !is_green && alike.len() <= NAMED {
            lines.append(&mut alike);
        } else {
            lines.push(Line {
                name: count(alike.len(), "case"),
                marks,
            });
        }
    }
    (lines, left_out)
}

/// The end of a long path, which is the part that tells cases apart.
fn tail(name: &str) -> String {
    match name.chars().count().checked_sub(NAME_WIDTH) {
        None | Some(0) => name.to_owned(),
        Some(excess) => "…".chars().chain(name.chars().skip(excess + 1)).collect(),
    }
}

/// The targets' names, without `-linux` where there are too many for whole ones.
fn short_names(targets: &[String]) -> Vec<String> {
    let shorten = |target: &String| match targets.len() {
        ..=3 => target.clone(),
        _ => target.replace("-linux-", "-"),
    };
    targets.iter().map(shorten).collect()
}
