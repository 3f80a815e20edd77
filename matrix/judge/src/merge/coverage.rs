//! Checks that the parts of a split run add up to every case, on each target and profile.

use std::collections::{BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};
use trimaran_model::wording::{count, list};
use trimaran_model::{BUILD_CASE, Selection, Shard};

use super::{Part, Wanted};

/// A target and a profile.
type Column<'a> = (&'a str, &'a str);

/// What keeps the parts from being one whole run.
pub fn gaps(parts: &[Part], wanted: &Wanted) -> Vec<String> {
    // A job that could not start knows nothing of its cases, and its own error says enough.
    let started = |part: &&Part| part.results.error.is_none() || !part.results.cells.is_empty();
    let parts: Vec<&Part> = parts.iter().filter(started).collect();
    let Some(first) = parts.first() else {
        return Vec::new();
    };
    let chosen = &first.results.selection;
    if let Some(other) = parts
        .iter()
        .find(|part| part.results.selection.digest != chosen.digest)
    {
        let chose = |part: &Part| {
            format!(
                "{} chose {}",
                part.name,
                count(part.results.selection.cases, "case")
            )
        };
        return vec![format!(
            "the parts ran different cases: {} and {}, which are not the same ones; \
             give every job the same commit, paths and filters",
            chose(first),
            chose(other),
        )];
    }

    let is_rerun = |part: &&Part| part.results.selection.last_failed;
    if parts.iter().any(is_rerun) {
        // Each job ran its own failures, which no other knows of.
        if !parts.iter().all(is_rerun) {
            return vec!["only some of the parts ran with --last-failed".to_owned()];
        }
        let shards = parts.iter().filter_map(|part| part.results.selection.shard);
        return shard_gap(&shards.collect::<Vec<_>>()).into_iter().collect();
    }

    let mut columns: IndexMap<Column, Vec<&Part>> = IndexMap::new();
    for part in &parts {
        for column in columns_of(part) {
            columns.entry(column).or_default().push(part);
        }
    }
    let mut everywhere = cases(&parts, None);
    everywhere.retain(|(suite, _)| !chosen.projects.iter().any(|project| project == suite));
    let blank: Vec<&Part> = parts
        .iter()
        .copied()
        .filter(|part| columns_of(part).is_empty())
        .collect();
    let mut gaps: IndexMap<String, Vec<String>> = IndexMap::new();
    for (&(target, profile), parts) in &columns {
        // An empty shard that names no target stands in for any.
        let shards = parts
            .iter()
            .chain(&blank)
            .filter_map(|part| part.results.selection.shard);
        let present = cases(parts, Some((target, profile)));
        let most_chosen = parts.iter().map(|part| part.results.selection.cases).max();
        let absent = most_chosen.unwrap_or(0).saturating_sub(present.len());
        let absent = absent.max(everywhere.difference(&present).count());
        let gap = shard_gap(&shards.collect::<Vec<_>>()).or_else(|| {
            (absent > 0).then(|| format!("there is no result of {}", count(absent, "case")))
        });
        if let Some(gap) = gap {
            gaps.entry(gap)
                .or_default()
                .push(format!("{target} ({profile})"));
        }
    }
    let placed = |(gap, places): (String, Vec<String>)| {
        if places.len() == columns.len() {
            gap
        } else {
            format!("{gap} for {}", list(places, 6))
        }
    };
    let present: Vec<Column> = columns.keys().copied().collect();
    let absent = absent_columns(&present, chosen, wanted);
    gaps.into_iter().map(placed).chain(absent).collect()
}

/// Names the wanted targets and profiles of which no part has results.
fn absent_columns(present: &[Column], chosen: &Selection, wanted: &Wanted) -> Option<String> {
    fn names<'a>(typed: &'a [String], configured: &'a [String]) -> Vec<Option<&'a str>> {
        let names = if typed.is_empty() { configured } else { typed };
        if names.is_empty() {
            return vec![None];
        }
        names.iter().map(|name| Some(name.as_str())).collect()
    }
    let mut absent = Vec::new();
    for target in names(&wanted.targets, &chosen.configured_targets) {
        for profile in names(&wanted.profiles, &chosen.configured_profiles) {
            let is_it = |column: &Column| {
                let is_target =
                    |name| column.0 == name || column.0.starts_with(&format!("{name}-linux-"));
                target.is_none_or(is_target) && profile.is_none_or(|name| column.1 == name)
            };
            if !present.is_empty() && !present.iter().any(is_it) {
                absent.push(
                    target
                        .into_iter()
                        .chain(profile)
                        .collect::<Vec<_>>()
                        .join(" in "),
                );
            }
        }
    }
    (!absent.is_empty()).then(|| {
        format!(
            "there are no results for {}; if that is meant, name the others with --target and --profile",
            list(absent, 6)
        )
    })
}

fn columns_of(part: &Part) -> IndexSet<Column<'_>> {
    let results = &part.results;
    if results.cells.is_empty() {
        let profiles = &results.selection.profiles;
        let targets = results.targets.iter().map(|info| info.target.as_str());
        targets
            .flat_map(|target| {
                profiles
                    .iter()
                    .map(move |profile| (target, profile.as_str()))
            })
            .collect()
    } else {
        results
            .cells
            .iter()
            .map(|cell| (cell.target.as_str(), cell.profile.as_str()))
            .collect()
    }
}

/// The cases that have a cell in `column`, or in any.
fn cases<'a>(parts: &[&'a Part], column: Option<Column>) -> HashSet<(&'a str, &'a str)> {
    let cells = parts.iter().flat_map(|part| &part.results.cells);
    cells
        .filter(|cell| column.is_none_or(|column| column == (&cell.target, &cell.profile)))
        .filter(|cell| cell.case != BUILD_CASE)
        .map(|cell| (cell.suite.as_str(), cell.case.as_str()))
        .collect()
}

fn shard_gap(shards: &[Shard]) -> Option<String> {
    let first = shards.first()?;
    if let Some(other) = shards.iter().find(|shard| shard.count != first.count) {
        return Some(format!(
            "shards {first} and {other} come from different splits"
        ));
    }
    let present: BTreeSet<usize> = shards.iter().map(|shard| shard.index).collect();
    let missing = (1..=first.count).filter(|index| !present.contains(index));
    // The count comes from a file, so it must not decide how much work is done.
    let named: Vec<String> = missing
        .take(20)
        .map(|index| Shard { index, ..*first }.to_string())
        .collect();
    match (named.len(), first.count.saturating_sub(present.len())) {
        (0, _) => None,
        (1, _) => Some(format!("shard {} is missing", named[0])),
        (shown, all) if shown < all => {
            Some(format!("{all} shards are missing, from {} on", named[0]))
        }
        _ => Some(format!("shards {} are missing", named.join(", "))),
    }
}
