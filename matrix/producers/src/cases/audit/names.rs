//! What a file's name says about it: whether it looks like a check, and of which case.

use std::path::Path;

/// The words that test suites use for what a program must print.
const OUTPUT_WORDS: &[&str] = &[
    "ans",
    "answer",
    "baseline",
    "correct",
    "exp",
    "expect",
    "expected",
    "gold",
    "golden",
    "good",
    "ok",
    "out",
    "output",
    "ref",
    "reference",
    "result",
    "snap",
    "stdout",
    "want",
];

const SEPARATORS: [char; 3] = ['.', '_', '-'];

/// The stream of a program that a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stream {
    Stdout,
    Stdin,
}

/// A file whose name makes it look like a case's expected output or stdin.
#[derive(Debug, PartialEq)]
pub struct Lookalike {
    pub stream: Stream,
    /// The name leaves no doubt, as `a.expected` does. `a.out` might be anything.
    pub is_certain: bool,
    /// What its case may be called, in lower case and the longest first. The empty name stands
    /// for the folder's `main`.
    pub case_names: Vec<String>,
}

impl Lookalike {
    pub fn of(file: &Path) -> Option<Lookalike> {
        let name = lower_case_name(file);
        let certain = |stream, stem: &str| {
            let shorter = stem.rmatch_indices('.').map(|(at, _)| &stem[..at]);
            let case_names = [stem]
                .into_iter()
                .chain(shorter)
                .map(str::to_owned)
                .collect();
            Some(Lookalike {
                stream,
                is_certain: true,
                case_names,
            })
        };
        match name.rsplit_once('.') {
            Some((stem, "expected")) => return certain(Stream::Stdout, stem),
            Some((stem, "stdin")) => return certain(Stream::Stdin, stem),
            Some(("expected", "txt")) => return certain(Stream::Stdout, ""),
            _ => {}
        }
        let mut rest = name.strip_suffix(".txt").unwrap_or(&name);
        let mut case_names = Vec::new();
        let is_plain_text = rest != name || !name.contains('.');
        if is_plain_text && file.ancestors().skip(1).any(holds_expected_files) {
            case_names.push(rest.to_owned());
        }
        if let Some((word, after)) = rest.split_once(SEPARATORS)
            && OUTPUT_WORDS.contains(&word)
            && !after.contains('.')
        {
            case_names.push(after.to_owned());
        }
        while !rest.is_empty() {
            let (before, word) = rest.rsplit_once(SEPARATORS).unwrap_or(("", rest));
            if !OUTPUT_WORDS.contains(&word) {
                break;
            }
            case_names.push(before.to_owned());
            rest = before;
        }
        if case_names.is_empty() {
            return None;
        }
        Some(Lookalike {
            stream: Stream::Stdout,
            is_certain: false,
            case_names,
        })
    }
}

/// Whether a folder has a name such as `expected` or `golden_outputs`.
/// Builds go to `out`, and `good` and the like hold valid programs.
pub fn holds_expected_files(folder: &Path) -> bool {
    let name = lower_case_name(folder);
    let is_usual = |word: &str| OUTPUT_WORDS.contains(&word.trim_end_matches('s'));
    !["out", "good", "ok", "correct"].contains(&&*name) && name.split(SEPARATORS).all(is_usual)
}

pub fn lower_case_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_which_cases_a_file_may_belong_to() {
        for (file, wanted) in [
            ("A.c.Expected", &["a.c", "a"][..]),
            ("expected.txt", &[""]),
            ("a.expected_output", &["a.expected", "a"]),
            ("a_b-out.txt", &["a_b"]),
            ("expected_a.txt", &["a"]),
            ("stdout.txt", &[""]),
            ("golden/a.txt", &["a"]),
            ("a.txt", &[]),
            ("a_out.c", &[]),
            ("a.c.otags", &[]),
        ] {
            let found = Lookalike::of(Path::new(file)).map(|found| found.case_names);
            assert_eq!(found.unwrap_or_default(), wanted, "{file}");
        }
    }
}
