//! Joins the results of shards and of per-target jobs into those of one run.

mod agreement;
mod coverage;
mod projects;
mod sources;
#[cfg(test)]
mod tests;

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};
use trimaran_model::wording::count;
use trimaran_model::{BUILD_CASE, Cell, Results, SCHEMA, Selection, Status};

/// The results of one job.
pub struct Part {
    /// What messages call it.
    pub name: String,
    /// What it found.
    pub results: Results,
}

/// The targets and profiles that a merge must cover. Where a list is empty, the config's counts.
#[derive(Debug, Default)]
pub struct Wanted {
    /// Each is a target's full name, or an architecture for Linux with any C library.
    pub targets: Vec<String>,
    /// Their names.
    pub profiles: Vec<String>,
}

/// Merges the parts, of which an error is one that could not be read. Whatever keeps them from
/// being one whole run becomes the `error` of the outcome, which still holds every cell found.
pub fn join(read: Vec<Result<Part, String>>, wanted: &Wanted) -> Results {
    let (mut parts, mut problems) = (Vec::new(), Vec::new());
    for part in read {
        match part {
            Ok(part) => parts.push(part),
            Err(problem) => problems.push(problem),
        }
    }
    problems.extend(parts.iter().filter_map(own_problem));
    problems.extend(coverage::gaps(&parts, wanted));
    let sources = sources::unite(&parts, &mut problems);

    let all = || parts.iter().map(|part| &part.results);
    let mut targets = IndexMap::new();
    for info in all().flat_map(|results| &results.targets) {
        targets.entry(&info.target).or_insert(info);
    }
    let selection = all()
        .map(|results| &results.selection)
        .max_by_key(|selection| selection.cases);
    // What one job left out, another may have run.
    let mut left_out = distinct(all().flat_map(|results| &results.left_out));
    left_out.retain(|what| all().all(|results| results.left_out.contains(what)));
    let mut merged = Results {
        sources,
        left_out,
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
    if problems.is_empty() {
        projects::add_unlisted(&mut merged.cells, &merged.selection);
    }
    agreement::judge(&mut merged.cells);
    merged.error = (!problems.is_empty()).then(|| problems.join("\n"));
    merged
}

/// Why the part cannot be trusted. What its cells show, they will go on showing in the merge.
fn own_problem(Part { name, results }: &Part) -> Option<String> {
    if results.interrupted {
        return Some(format!("{name} stopped early"));
    }
    let why = results.error.as_ref()?;
    Some(format!("{name}: {why}"))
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
                    // Every shard builds a project, and tells if that fails.
                    if case != BUILD_CASE {
                        repeats.push(format!(
                            "{case} on {target} ({profile}) is in {first} and in {name}"
                        ));
                    }
                    if cell.status.is_bad() && kept.status != Status::Error {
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
