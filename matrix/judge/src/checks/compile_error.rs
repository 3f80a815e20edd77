//! `compile-error`.
//!
//! A diagnostic holds more than the compiler's own words. It quotes lines of the source, among
//! them comments that say which error is expected, and it names the file, which is often called
//! after that error. Finding the wanted text there proves nothing.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use trimaran_model::{Phase, Reason};

use crate::{COLOUR, Check, Fault, Observation};

/// The compiler rejects the program, and says each of some texts.
pub struct FailsToCompile {
    /// What it must say.
    pub texts: Vec<String>,
    /// The source, as the compiler was given it.
    pub path: PathBuf,
    /// The source's text.
    pub source: String,
}

/// `12 | code`, as clang, gcc, rustc and Tri quote a line of any file.
static NUMBERED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\s>]*\d+\s*[|│┃]").expect("the pattern is valid"));

/// `    ^~~~`, which LLVM and Python put below the line that they quote.
static CARETS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\s|~-]*\^[\s^~-]*$").expect("the pattern is valid"));

impl Check for FailsToCompile {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let first = self.texts.first().map_or("", String::as_str);
        let (fault, message) = match observation {
            Observation::Built | Observation::Ran(_) => {
                let message = format!("it compiled, but should have failed with {first:?}");
                return Err(Fault::new(Reason::Compile, Phase::FrontEnd, message).into());
            }
            Observation::Failed(fault) => {
                let message = &fault.message;
                let message = format!("{message}, which is not the compile error {first:?}");
                (fault.clone(), message)
            }
            Observation::Rejected(fault) => {
                let Some(text) = self.texts.iter().find(|t| !self.is_said(t, &fault.log)) else {
                    return Ok(());
                };
                let mut fault = fault.clone();
                if fault.log.contains(text) {
                    let note = "the text stands only in a quoted source line or a file's name";
                    fault = fault.with_note(note);
                }
                let message = format!("the compiler's error does not contain {text:?}");
                (fault, message)
            }
        };
        Err(Fault { message, ..fault }.into())
    }
}

impl FailsToCompile {
    /// Whether `text` stands in the log, at least partly in the compiler's own words.
    fn is_said(&self, text: &str, log: &str) -> bool {
        let mut is_own = vec![true; log.len()];
        for range in self.quotations(text, log).chain(self.file_names(text, log)) {
            is_own[range].fill(false);
        }
        let has_own_word = |at: usize| {
            (at..at + text.len()).any(|i| is_own[i] && !log.as_bytes()[i].is_ascii_whitespace())
        };
        text.trim().is_empty() || log.match_indices(text).any(|(at, _)| has_own_word(at))
    }

    fn quotations(&self, text: &str, log: &str) -> impl Iterator<Item = Range<usize>> {
        // A line that is nothing but the wanted text is where the case states it. gcc repeats an
        // `#error` line as its message.
        let is_message = |line: &str| {
            text.lines().any(|wanted| wanted.trim() == line)
                || line.starts_with('#') && line[1..].trim_start().starts_with("error ")
        };
        let source = self.source.split(['\n', '\r']).map(str::trim);
        let source: HashSet<&str> = source.filter(|line| !is_message(line)).collect();
        // A single word after a colon is more likely the subject of the message.
        let ends_in_source = |line: &str| {
            let tails = line.match_indices([':', '>', '|']);
            let mut tails = tails.map(|(at, _)| line[at + 1..].trim());
            let tail = tails.find(|tail| tail.contains(' ') && source.contains(tail));
            tail.map(str::len)
        };

        let lines: Vec<&str> = log.split_inclusive('\n').collect();
        let plain: Vec<_> = lines.iter().map(|l| COLOUR.replace_all(l, "")).collect();
        let (mut ranges, mut start) = (Vec::new(), 0);
        for (index, line) in lines.iter().enumerate() {
            let end = start + line.trim_end().len();
            let shown = plain[index].trim();
            let is_underlined = plain.get(index + 1).is_some_and(|l| CARETS.is_match(l));
            if NUMBERED.is_match(shown) || is_underlined || source.contains(shown) {
                ranges.push(start..end);
            } else if let Some(length) = ends_in_source(line) {
                ranges.push(end - length..end);
            }
            start += line.len();
        }
        ranges.into_iter()
    }

    /// A text that names the file in full does mean the file.
    fn file_names(&self, text: &str, log: &str) -> Vec<Range<usize>> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        if text.contains(&*name) {
            return Vec::new();
        }
        let stem = self.path.file_stem().unwrap_or_default().display();
        let mut ranges = Vec::new();
        for spelling in [self.path.display().to_string(), format!("{stem}.")] {
            // Without the second test, `overflow.c` would hide the last word of "an overflow."
            let found = log.match_indices(&spelling).map(|(at, s)| at..at + s.len());
            ranges.extend(found.filter(|range| {
                !spelling.ends_with('.') || log[range.end..].starts_with(char::is_alphanumeric)
            }));
        }
        ranges
    }
}
