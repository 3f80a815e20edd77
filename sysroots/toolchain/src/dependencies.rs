//! The files that a tool says it read, and the paths where a new file would be read instead.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The files that the first rule of a dependency file, such as that of `-MD`, depends on.
pub fn prerequisites(rules: &str) -> Vec<PathBuf> {
    let rules = rules.replace("\\\n", " ");
    let rule = rules.lines().next().unwrap_or_default();
    let list = rule.split_once(": ").map_or("", |(_, list)| list);
    let list = list.replace("\\ ", "\0").replace("\\#", "#");
    let unescape = |word: &str| word.replace('\0', " ").replace("$$", "$").into();
    list.split_ascii_whitespace().map(unescape).collect()
}

/// Every path at which a search of `folders` could find a file before it came to one of `read`.
///
/// Tools report the path that they found, which is a folder and the name that was asked for. They
/// do not say where one ends and the other begins, so each possible name counts, in every folder.
pub fn shadowing_paths(read: &[PathBuf], folders: &[PathBuf]) -> Vec<PathBuf> {
    in_each(folders, &possible_names(read, folders))
}

/// Each name by which a search of `folders` could have come to one of `read`.
pub fn possible_names(read: &[PathBuf], folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let folders: BTreeSet<&Path> = folders.iter().map(|folder| plain(folder)).collect();
    let mut names = BTreeSet::new();
    for file in read {
        let found_as = folders.iter().flat_map(|f| plain(file).strip_prefix(f));
        names.extend(
            found_as
                .filter(|name| name.is_relative())
                .map(Path::to_owned),
        );
    }
    names
}

/// Each name in each folder.
pub fn in_each(folders: &[PathBuf], names: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let folders: BTreeSet<&Path> = folders.iter().map(|folder| plain(folder)).collect();
    let paths = folders.into_iter();
    paths
        .flat_map(|folder| names.iter().map(|name| folder.join(name)))
        .collect()
}

/// A name as a dependency file spells it.
pub fn escape(name: &str) -> String {
    name.replace('$', "$$")
        .replace('#', "\\#")
        .replace(' ', "\\ ")
}

fn plain(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(line: &str) -> Vec<PathBuf> {
        line.split(',').map(PathBuf::from).collect()
    }

    #[test]
    fn rules_are_unescaped() {
        let rules = "out\\ put: a\\ b.c \\\n  é/\\#1.h $$x.h\n";
        assert_eq!(prerequisites(rules), paths("a b.c,é/#1.h,$x.h"));
    }

    #[test]
    fn each_name_is_watched_in_each_folder() {
        let watched = shadowing_paths(&paths("b/../v.h,/usr/sys/w.h"), &paths("./b,/usr"));
        assert_eq!(
            watched,
            paths("/usr/../v.h,/usr/sys/w.h,b/../v.h,b/sys/w.h")
        );
    }
}
