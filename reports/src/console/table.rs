//! The closing case × target grid, which stays on one screen or two however large the run is.

use std::collections::BTreeSet;

use trimaran_model::text::one_line;
use trimaran_model::wording::count;

use super::lines::lines;
use super::page::{FAINT, PLAIN, Page, STRONG, style_of};
use crate::grid::{Grid, Mark};

const PAGE_WIDTH: usize = 120;
const WORD_WIDTH: usize = 5;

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
        if let Some(heading) = &line.heading {
            page.line(0, &[(STRONG, heading)]);
        }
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

/// The targets' names, without `-linux` where there are too many for whole ones.
fn short_names(targets: &[String]) -> Vec<String> {
    let shorten = |target: &String| match targets.len() {
        ..=3 => target.clone(),
        _ => target.replace("-linux-", "-"),
    };
    targets.iter().map(shorten).collect()
}
