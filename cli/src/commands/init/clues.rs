//! Works out where a group of tests keeps what it expects.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;
use trimaran_files::extension_of;

use super::survey::{Group, Survey};

/// The usual names of expected files.
const EXPECTED_FILES: &[&str] = &[
    "{dir}/{stem}.expected",
    "{file}.expected",
    "{dir}/expected.txt",
    "{dir}/{stem}.out",
    "{file}.out",
    "{dir}/{stem}.stdout",
    "{file}.stdout",
    "{dir}/{stem}.output",
    "{file}.expected_output",
    "{dir}/{stem}.expect",
    "{dir}/{stem}.exp",
    "{dir}/{stem}.ref",
    "{dir}/{stem}.golden",
    "{dir}/{stem}.ok",
    "{dir}/{stem}.txt",
    "{dir}/{stem}_expected.txt",
    "{dir}/expected/{stem}.txt",
    "{dir}/expected/{stem}.out",
    "{dir}/stdout.txt",
    "{dir}/output.txt",
];

/// The usual names of a setting in comments and JSON, in lower case and with `_` between words.
const LABELS: &[(&str, &[&str])] = &[
    (
        "expected",
        &[
            "output",
            "out",
            "stdout",
            "expect",
            "expected",
            "expected_output",
            "prints",
        ],
    ),
    (
        "exit",
        &[
            "exit",
            "exit_code",
            "exitcode",
            "exit_status",
            "return_code",
            "returncode",
        ],
    ),
    (
        "compile-error",
        &["error", "compile_error", "expect_error", "expected_error"],
    ),
];

/// An `output:` in a header, whose text is in quotes and may span lines.
const QUOTED_OUTPUT: &str = r#"(?s)^\s*output: *(?:'''\n?(.*?)'''|"([^"\n]*)")"#;

/// What fewer than one case in this many has is taken for chance.
const RAREST: usize = 20;

/// One setting, and how many cases have a value for it.
pub struct Clue {
    pub key: &'static str,
    pub source: Source,
    pub cases: usize,
}

/// Where the values of a setting are.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Pattern(String),
    Json {
        file: String,
        pointer: String,
        relative_to: Option<String>,
    },
    File(&'static str),
    Directives,
}

/// How many cases have each setting in each place.
type Counts = BTreeMap<(&'static str, Source), usize>;

/// For each setting, the place where most of the cases have it.
pub fn find(root: &Path, survey: &Survey, group: &Group) -> Vec<Clue> {
    let cases = group.cases();
    let mut counts = Counts::new();
    for case in &cases {
        let text = fs::read(root.join(case)).unwrap_or_default();
        for clue in in_source(&text).into_iter().chain(beside(case, survey)) {
            *counts.entry(clue).or_default() += 1;
        }
    }
    let is_near = |file: &Path| {
        [Path::new(""), group.folder]
            .map(Some)
            .contains(&file.parent())
    };
    for file in &survey.files {
        if is_near(file) && extension_of(file) == "json" {
            count_in_json(root, file, group, &mut counts);
        }
    }
    let mut clues = Vec::new();
    for key in ["expected", "check", "exit", "compile-error"] {
        let of_key = counts.iter().filter(|((other, _), _)| *other == key);
        // A key in a file of results is never there by chance.
        let is_common = |(source, count): &(&Source, usize)| {
            count * RAREST >= cases.len() || matches!(source, Source::Json { .. })
        };
        let places = of_key.map(|((_, source), &count)| (source, count));
        if let Some((source, cases)) = places.filter(is_common).max_by_key(|(_, count)| *count) {
            let source = source.clone();
            clues.push(Clue { key, source, cases });
        }
    }
    clues
}

fn setting_called(label: &str) -> Option<&'static str> {
    let label = label.to_lowercase().replace([' ', '-'], "_");
    let found = LABELS.iter().find(|(_, labels)| labels.contains(&&*label));
    found.map(|(key, _)| *key)
}

fn in_source(text: &[u8]) -> Vec<(&'static str, Source)> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?://|#|--|;|%) ?([A-Za-z][A-Za-z _-]{1,20}):").expect("it is valid")
    });
    static HEADER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?m-u){QUOTED_OUTPUT}")).expect("it is valid"));
    let mut clues = Vec::new();
    for found in COMMENT.captures_iter(text) {
        let [start, label] = [0, 1].map(|group| String::from_utf8_lossy(&found[group]));
        if label == "CHECK" {
            clues.push(("check", Source::Directives));
        } else if let Some(key) = setting_called(&label) {
            let value = if key == "exit" {
                " *([0-9]+)"
            } else {
                " ?(.*)"
            };
            clues.push((key, Source::Pattern(format!("{start}{value}"))));
        }
    }
    if HEADER.is_match(text) {
        clues.push(("expected", Source::Pattern(QUOTED_OUTPUT.into())));
    }
    clues.sort();
    clues.dedup();
    clues
}

fn beside(case: &Path, survey: &Survey) -> Vec<(&'static str, Source)> {
    let exists = |template: &&str| {
        let folder = case.parent().unwrap_or(case).to_string_lossy();
        let stem = case.file_stem().unwrap_or_default().to_string_lossy();
        let path = template
            .replace("{file}", &case.to_string_lossy())
            .replace("{dir}", &folder)
            .replace("{stem}", &stem);
        survey.files.contains(Path::new(&path))
    };
    let found = EXPECTED_FILES.iter().copied().filter(exists);
    found.map(|name| ("expected", Source::File(name))).collect()
}

/// Looks for an object for each case, under its path or its stem.
fn count_in_json(root: &Path, file: &Path, group: &Group, counts: &mut Counts) {
    let text = fs::read_to_string(root.join(file)).unwrap_or_default();
    let Ok(Value::Object(results)) = serde_json::from_str(text.trim_start_matches('\u{feff}'))
    else {
        return;
    };
    for case in group.cases() {
        let names = [
            (case.to_str(), "{file}", None),
            (
                case.strip_prefix(group.folder).ok().and_then(Path::to_str),
                "{file}",
                group.folder.to_str(),
            ),
            (
                case.file_stem().and_then(|stem| stem.to_str()),
                "{stem}",
                None,
            ),
        ];
        for (name, placeholder, relative_to) in names {
            let fields = name.and_then(|name| results.get(name)?.as_object());
            for field in fields.into_iter().flat_map(|fields| fields.keys()) {
                if let Some(key) = setting_called(field) {
                    let source = Source::Json {
                        file: file.display().to_string(),
                        pointer: format!("/{placeholder}/{field}"),
                        relative_to: relative_to.map(str::to_owned),
                    };
                    *counts.entry((key, source)).or_default() += 1;
                }
            }
        }
    }
}
