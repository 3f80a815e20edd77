//! The modules that a program is checked without, unless it may use them.
//!
//! Parsing the library is most of the time that a small program takes to check. A program can use a
//! module only by writing its name, or that of a method which it adds to another module's type.

use rustc_hash::FxHashSet;

use crate::LIBRARY;

/// These are reached only through their own names.
const NAMED: &[&str] = &[
    "collections",
    "env",
    "file",
    "fs",
    "metadata",
    "net",
    "os",
    "process",
    "stream",
    "task",
    "time",
];

/// These only add methods to types that are always there.
const OF_METHODS: &[&str] = &[
    "array_edit",
    "array_parts",
    "array_search",
    "combinators",
    "integer_range",
    "lazy_entries",
    "lazy_split",
    "lazy_windows",
    "number_bytes",
    "parallel",
    "pointer",
    "string_parts",
];

/// The part of [`LIBRARY`] that a program with these source texts can use, in the same order.
pub fn library_for<'t>(
    texts: impl IntoIterator<Item = &'t str>,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut written: FxHashSet<&str> = texts.into_iter().flat_map(words).collect();
    let mut left_out: Vec<Optional> = LIBRARY.iter().filter_map(Optional::new).collect();
    // A module that is needed may need others.
    while let Some(index) = left_out.iter().position(|it| it.is_used_by(&written)) {
        let lines = left_out.swap_remove(index).text.lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        written.extend(code.flat_map(words));
    }
    let is_kept = move |(path, _): &(&str, &str)| left_out.iter().all(|it| it.path != *path);
    LIBRARY.iter().copied().filter(is_kept)
}

struct Optional {
    path: &'static str,
    text: &'static str,
    /// Whatever uses the module writes one of these.
    names: Vec<&'static str>,
}

impl Optional {
    fn new(&(path, text): &(&'static str, &'static str)) -> Option<Optional> {
        let name = path.strip_prefix("std::")?;
        let names = if NAMED.contains(&name) {
            vec![name]
        } else if OF_METHODS.contains(&name) {
            text.lines().filter_map(method_name).collect()
        } else {
            return None;
        };
        Some(Optional { path, text, names })
    }

    fn is_used_by(&self, written: &FxHashSet<&str>) -> bool {
        self.names.iter().any(|name| written.contains(name))
    }
}

/// The name by which a program calls the method that `line` declares. `lazy_keys` stands in for `keys`.
fn method_name(line: &str) -> Option<&str> {
    let mut prefixes = ["    pub fn ", "    fn lazy_"].into_iter();
    words(prefixes.find_map(|it| line.strip_prefix(it))?).next()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(text: &str, module: &str) -> bool {
        library_for([text]).any(|(path, _)| path == module)
    }

    #[test]
    fn a_module_is_left_out_unless_it_is_named() {
        assert!(has("fn main() {}", "std::io"));
        assert!(!has("fn main() { let refs = 1; }", "std::fs"));
        assert!(has("use std::{env,fs};", "std::fs"));
        assert!(has(r#"println("{std::fs::exists(path)}")"#, "std::fs"));
    }

    #[test]
    fn a_method_or_another_module_brings_a_module_in() {
        assert!(!has("fn main() { [1].map(f); }", "std::array_search"));
        assert!(has("fn main() { [1].find_map(f); }", "std::array_search"));
        assert!(!has("fn main() { [1].map(f); }", "std::lazy_entries"));
        assert!(has("fn main() { map.keys(); }", "std::lazy_entries"));
        assert!(has("use std::net;", "std::stream"));
    }

    #[test]
    fn every_optional_module_exists() {
        let optional = LIBRARY.iter().filter_map(Optional::new);
        let usable = optional.filter(|module| !module.names.is_empty());
        assert_eq!(usable.count(), NAMED.len() + OF_METHODS.len());
    }
}
