//! Checks that the parts of a split run saw the same project.

use std::collections::btree_map::{BTreeMap, Entry};

use trimaran_model::Sources;
use trimaran_model::wording::list;

use super::Part;

/// All that the parts saw. Where two of them differ, that is added to `problems`.
pub fn unite(parts: &[Part], problems: &mut Vec<String>) -> Sources {
    let mut differ = |one: &Part, other: &Part, what: String| {
        problems.push(format!(
            "{} and {} ran different sources: {what}; run every job again from one checkout",
            one.name, other.name
        ));
    };
    let commit_of = |part: &Part| part.results.sources.commit.clone();
    let mut commits = parts
        .iter()
        .filter_map(|part| Some((part, commit_of(part)?)));
    let first = commits.next();
    if let Some((first, commit)) = &first
        && let Some((part, other)) = commits.find(|(_, other)| other != commit)
    {
        differ(first, part, format!("the commits {commit} and {other}"));
    }

    let mut files: BTreeMap<&String, (&Part, &String)> = BTreeMap::new();
    for part in parts {
        let mut changed = Vec::new();
        for (file, digest) in &part.results.sources.files {
            match files.entry(file) {
                Entry::Vacant(entry) => drop(entry.insert((part, digest))),
                Entry::Occupied(known) if known.get().1 == digest => {}
                Entry::Occupied(known) => changed.push((known.get().0, file)),
            }
        }
        if let Some((earlier, _)) = changed.first() {
            let files = list(changed.iter().map(|(_, file)| file), 5);
            differ(earlier, part, format!("{files} changed"));
        }
    }
    let files = files
        .into_iter()
        .map(|(f, (_, digest))| (f.clone(), digest.clone()));
    Sources {
        commit: first.map(|(_, commit)| commit),
        files: files.collect(),
    }
}
