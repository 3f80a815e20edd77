//! Joins the results of shards and of per-target jobs into those of one run.

mod agreement;
mod coverage;

use std::fs;
use std::path::PathBuf;

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};
use trimaran_model::wording::count;
use trimaran_model::{Cell, Results, SCHEMA, Selection, Status, Verdict};

use crate::grid::Mark;

/// The results of one job.
pub(crate) struct Part {
    pub name: String,
    pub results: Results,
}

/// Merges results files. Whatever keeps them from being one whole run, an unreadable file
/// included, becomes the `error` of the outcome, which still holds every cell that was found.
pub fn merge(files: &[PathBuf]) -> Results {
    let (mut parts, mut problems) = (Vec::new(), Vec::new());
    for file in files {
        let name = file.display().to_string();
        match fs::read(file).map(|bytes| Results::from_json(&bytes)) {
            Ok(Ok(results)) => parts.push(Part { name, results }),
            Ok(Err(error)) => problems.push(format!("{name} {error}")),
            Err(error) => problems.push(format!("cannot read {name}: {error}")),
        }
    }
    join(parts, problems)
}

pub(crate) fn join(parts: Vec<Part>, mut problems: Vec<String>) -> Results {
    problems.extend(parts.iter().filter_map(own_problem));
    problems.extend(coverage::gaps(&parts));

    let all = || parts.iter().map(|part| &part.results);
    let mut targets = IndexMap::new();
    for info in all().flat_map(|results| &results.targets) {
        targets.entry(&info.target).or_insert(info);
    }
    let selection = all()
        .map(|results| &results.selection)
        .max_by_key(|selection| selection.cases);
    let mut merged = Results {
        schema: SCHEMA,
        trimaran: distinct(all().map(|results| &results.trimaran)).join(", "),
        llvm: distinct(all().map(|results| &results.llvm)).join(", "),
        // The jobs ran side by side.
        seconds: all().map(|results| results.seconds).fold(0.0, f64::max),
        interrupted: all().any(|results| results.interrupted),
        merged: true,
        selection: Selection {
            profiles: distinct(all().flat_map(|results| &results.selection.profiles)),
            shard: None,
            ..selection.cloned().unwrap_or_default()
        },
        targets: targets.into_values().cloned().collect(),
        blessed: distinct(all().flat_map(|results| &results.blessed)),
        ..Results::default()
    };
    merged.cells = cells(parts, &mut problems);
    agreement::judge(&mut merged.cells);
    merged.error = (!problems.is_empty()).then(|| problems.join("\n"));
    merged
}

/// Why the part cannot be trusted, unless a cell of its own will go on saying so.
fn own_problem(Part { name, results }: &Part) -> Option<String> {
    let in_error = results
        .cells
        .iter()
        .any(|cell| cell.status == Status::Error);
    match results.verdict() {
        Verdict::Untrusted(why) if results.error.is_some() || !in_error => {
            Some(format!("{name}: {why}"))
        }
        Verdict::Interrupted => Some(format!("{name} stopped early")),
        _ => None,
    }
}

fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
    let texts: IndexSet<&String> = texts.filter(|text| !text.is_empty()).collect();
    texts.into_iter().cloned().collect()
}

/// Every cell once, with those of one case together. Of a repeated cell, the worse result is kept.
fn cells(parts: Vec<Part>, problems: &mut Vec<String>) -> Vec<Cell> {
    let mut cells = IndexMap::new();
    let mut repeats = Vec::new();
    let (names, lists): (Vec<_>, Vec<_>) = parts
        .into_iter()
        .map(|part| (part.name, part.results.cells))
        .unzip();
    for (name, list) in names.iter().zip(lists) {
        for cell in list {
            match cells.entry(cell.identity().map(str::to_owned)) {
                Entry::Vacant(entry) => {
                    entry.insert((name, cell));
                }
                Entry::Occupied(mut entry) => {
                    let (first, kept) = entry.get_mut();
                    let Cell {
                        case,
                        target,
                        profile,
                        ..
                    } = &cell;
                    repeats.push(format!(
                        "{case} on {target} ({profile}) is in {first} and in {name}"
                    ));
                    if Mark::of(Some(&cell)) < Mark::of(Some(kept)) {
                        *kept = cell;
                    }
                }
            }
        }
    }
    if let Some(example) = repeats.first() {
        problems.push(format!(
            "{} repeated: {example}",
            count(repeats.len(), "cell")
        ));
    }
    cells.sort_by(|one, _, other, _| one[..2].cmp(&other[..2]));
    cells.into_values().map(|(_, cell)| cell).collect()
}
