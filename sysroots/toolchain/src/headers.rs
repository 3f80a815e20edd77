//! Which headers a compilation read, and where a new file would be read in their place.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use trimaran_cache::{Digest, Files, Memo};

use crate::volatile;

/// The files that a makefile rule from `-MD` depends on.
pub fn prerequisites(rules: &str) -> Vec<String> {
    let rules = rules.replace("\\\n", " ");
    let rule = rules.lines().next().unwrap_or_default();
    let list = rule.split_once(": ").map_or("", |(_, list)| list);
    let list = list.replace("\\ ", "\0").replace("\\#", "#");
    let unescape = |word: &str| word.replace('\0', " ").replace("$$", "$");
    list.split_ascii_whitespace().map(unescape).collect()
}

/// The header folders that a driver's `-v` output names.
pub fn search_folders(answer: &str) -> Option<impl Iterator<Item = &str>> {
    let (before, list) = answer.split_once("#include \"...\" search starts here:")?;
    let (list, _) = list.split_once("End of search list.")?;
    let absent = before.lines().filter_map(|line| {
        line.strip_prefix("ignoring nonexistent directory \"")?
            .strip_suffix('"')
    });
    Some(absent.chain(list.lines().filter_map(|line| line.strip_prefix(' '))))
}

/// Reads sources for the names that they look up, each distinct one once.
#[derive(Default)]
pub struct Scanner {
    scanned: Memo<Digest, Option<Arc<Lookups>>>,
}

#[derive(Debug, Default, PartialEq)]
struct Lookups {
    /// Names in quotes, which are looked for beside the file first.
    quoted: Vec<String>,
    /// Names that `__has_include` asks about. The compiler does not list those that it misses.
    tested: Vec<String>,
    /// It includes a name that a macro gives.
    computed: bool,
}

impl Scanner {
    /// The paths where a new file could change what a compilation that read `read` would do.
    /// Gives nothing if the result also hangs on something else, such as the time.
    pub fn rivals(
        &self,
        files: &Files,
        read: &[PathBuf],
        search: &[PathBuf],
    ) -> Option<Vec<PathBuf>> {
        let mut rivals = Vec::new();
        let mut names = BTreeSet::new();
        let mut folders: BTreeSet<&Path> = search.iter().map(PathBuf::as_path).collect();
        for file in read {
            let scan = || scan(&fs::read(file).ok()?).map(Arc::new);
            let lookups = self.scanned.get(files.digest(file).ok()??, scan)?;
            let beside = file.parent()?;
            rivals.extend(lookups.quoted.iter().map(|name| beside.join(name)));
            names.extend(lookups.tested.iter().map(PathBuf::from));
            if lookups.computed {
                folders.insert(beside);
            }
        }
        for file in &read[1..] {
            let found_as = folders.iter().filter_map(|f| file.strip_prefix(f).ok());
            names.extend(found_as.map(Path::to_owned));
        }
        for folder in folders {
            rivals.extend(names.iter().map(|name| folder.join(name)));
        }
        Some(rivals)
    }
}

fn scan(text: &[u8]) -> Option<Lookups> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?x-u)
              \#[\ \t]*define[\ \t]+__has_include\w*
            | \#[\ \t]*(?:include|include_next|import|embed)\b[\ \t]*
              (?: "(?<quoted>[^"\n]+)" | (?<computed>[^<\ \t]) )
            | __has_(?:include|include_next|embed)\s*\(\s*
              (?: "(?<quoted_test>[^"\n]+)" | <(?<test>[^>\n]+)> | (?<unknowable>\w) )"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    if volatile::is_volatile(text) {
        return None;
    }
    let mut lookups = Lookups::default();
    for found in PATTERN.captures_iter(text) {
        let group = |name| Some(String::from_utf8_lossy(found.name(name)?.as_bytes()).into_owned());
        if found.name("unknowable").is_some() {
            return None;
        }
        lookups
            .quoted
            .extend(group("quoted").or(group("quoted_test")));
        lookups
            .tested
            .extend(group("test").or(group("quoted_test")));
        lookups.computed |= group("computed").is_some();
    }
    Some(lookups)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_unescaped() {
        let rules = "out\\ put: a\\ b.c \\\n  é/\\#1.h $$x.h\n";
        assert_eq!(prerequisites(rules), ["a b.c", "é/#1.h", "$x.h"]);
    }

    #[test]
    fn every_kind_of_lookup_is_found() {
        let text = b"#include <a.h>\n# include \"b.h\"\n#if __has_include(<c.h>)\n#include NAME\n";
        let lookups = Lookups {
            quoted: vec!["b.h".into()],
            tested: vec!["c.h".into()],
            computed: true,
        };
        assert_eq!(scan(text), Some(lookups));
        assert!(scan(b"#define __has_include(x) 0").is_some());
    }

    #[test]
    fn what_hangs_on_more_than_headers_is_not_cached() {
        for text in ["puts(__TIME__);", "#if __has_include(NAME)"] {
            assert_eq!(scan(text.as_bytes()), None, "{text}");
        }
    }
}
