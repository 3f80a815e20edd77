//! Globs that find files: `*` stays within a folder, and `**` crosses folders.

mod stamps;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use globset::GlobBuilder;
use regex::Regex;
use trimaran_config::{Error, Place, Template};
use trimaran_files::paths;
use walkdir::{DirEntry, WalkDir};

use self::stamps::Stamps;
use super::substrings::SubstringIndex;

/// Sorting a tree's index costs about as much as this many plain searches.
const SEARCHES_BEFORE_INDEX: usize = 16;

/// Answers many globs, such as `{dir}/{stem}_*.s` for each case, from one walk of each folder.
#[derive(Default)]
pub struct Globs {
    trees: HashMap<Walk, Tree>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Walk {
    start: PathBuf,
    depth: usize,
    with_hidden: bool,
}

/// What a walk found, from its start.
#[derive(Default)]
struct Tree {
    paths: Vec<PathBuf>,
    stamps: Stamps,
    searches: usize,
    index: Option<SubstringIndex>,
}

/// The files and folders that `pattern` matches, from the root and sorted. As in a shell,
/// wildcards pass over hidden names.
pub fn find_files(root: &Path, pattern: &str, place: &Place) -> Result<Vec<PathBuf>, Error> {
    Globs::default().find(root, pattern, place)
}

impl Globs {
    /// As [`find_files`], but blind to files that were made since it first looked in their folder.
    pub fn find(
        &mut self,
        root: &Path,
        pattern: &str,
        place: &Place,
    ) -> Result<Vec<PathBuf>, Error> {
        self.search(root, pattern, place, |_| true)
    }

    /// As [`find_files`]. It only walks again if one of the folders has changed.
    pub fn find_now(
        &mut self,
        root: &Path,
        pattern: &str,
        place: &Place,
    ) -> Result<Vec<PathBuf>, Error> {
        self.search(root, pattern, place, |tree| tree.stamps.are_current())
    }

    fn search(
        &mut self,
        root: &Path,
        pattern: &str,
        place: &Place,
        is_usable: fn(&Tree) -> bool,
    ) -> Result<Vec<PathBuf>, Error> {
        let (start, rest) = split_at_first_wildcard(pattern);
        let start = paths::tidy(&root.join(start));
        let from_root = |path: &Path| paths::relative(root, path);
        if rest.is_empty() || !start.is_dir() {
            let exists = rest.is_empty() && start.exists();
            return Ok(exists.then(|| from_root(&start)).into_iter().collect());
        }
        let glob = GlobBuilder::new(&rest).literal_separator(true).build();
        let glob = glob.map_err(|error| place.error(error.to_string()))?;
        let walk = Walk {
            start: start.clone(),
            depth: if rest.contains("**") {
                usize::MAX
            } else {
                rest.split('/').count()
            },
            with_hidden: rest.starts_with('.') || rest.contains("/."),
        };
        let tree = match self.trees.entry(walk) {
            Entry::Occupied(known) if is_usable(known.get()) => known.into_mut(),
            other => {
                let tree = other.key().tree(place)?;
                other.insert_entry(tree).into_mut()
            }
        };
        let mut found = tree.candidates(&rest);
        if !found.is_empty() {
            let glob = glob.compile_matcher();
            found.retain(|path| glob.is_match(path));
        }
        Ok(found
            .iter()
            .map(|path| from_root(&start.join(path)))
            .collect())
    }
}

impl Walk {
    fn tree(&self, place: &Place) -> Result<Tree, Error> {
        let is_visible = |entry: &DirEntry| {
            self.with_hidden || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk = WalkDir::new(&self.start)
            .min_depth(1)
            .max_depth(self.depth)
            .follow_links(true)
            .sort_by_file_name();
        let (mut tree, started) = (Tree::default(), SystemTime::now());
        tree.stamps.add(&self.start, started);
        for entry in walk.into_iter().filter_entry(is_visible) {
            let path = match entry {
                Ok(entry) => {
                    if entry.file_type().is_dir() && entry.depth() < self.depth {
                        tree.stamps.add(entry.path(), started);
                    }
                    entry.into_path()
                }
                Err(error) if error.loop_ancestor().is_some() => continue,
                // A broken symlink only matters if it matches, and reading it will then say so.
                Err(error) => match error.path().filter(|path| path.is_symlink()) {
                    Some(path) => path.to_owned(),
                    None => return Err(place.error(error.to_string())),
                },
            };
            tree.paths
                .extend(path.strip_prefix(&self.start).map(Path::to_owned));
        }
        Ok(tree)
    }
}

impl Tree {
    /// The paths that may match `glob`, in order.
    fn candidates(&mut self, glob: &str) -> Vec<&PathBuf> {
        self.searches += 1;
        if self.searches == SEARCHES_BEFORE_INDEX {
            let texts = self
                .paths
                .iter()
                .map(|path| path.as_os_str().as_encoded_bytes());
            self.index = Some(SubstringIndex::new(texts));
        }
        let index = self.index.as_ref();
        match index.and_then(|index| index.holding_rarest(&literals(glob))) {
            Some(found) => found.into_iter().map(|at| &self.paths[at]).collect(),
            None => self.paths.iter().collect(),
        }
    }
}

/// Pieces of text that every match of `glob` holds.
fn literals(glob: &str) -> Vec<String> {
    static CLASS_OR_ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)\[[!^]?.[^\]]*\]|\\.").expect("the pattern is valid"));
    let mut glob = CLASS_OR_ESCAPE.replace_all(glob, "*").into_owned();
    if let Some((open, close)) = glob.find('{').zip(glob.rfind('}')).filter(|(a, b)| a < b) {
        glob.replace_range(open..=close, "*");
    }
    let pieces = glob
        .split(['*', '?', '/'])
        .filter(|piece| !piece.is_empty());
    pieces.map(str::to_owned).collect()
}

/// The folders that a pattern names outright, and the rest of it. A character alone in brackets
/// is no wildcard: that is how one is escaped.
fn split_at_first_wildcard(pattern: &str) -> (String, String) {
    let literal = |piece: &str| {
        let mut text = String::new();
        let mut rest = piece;
        while let Some(next) = rest.chars().next() {
            rest = match (next, rest.as_bytes()) {
                (
                    _,
                    [
                        b'[',
                        escaped @ (b'*' | b'?' | b'[' | b']' | b'{' | b'}'),
                        b']',
                        ..,
                    ],
                ) => {
                    text.push(char::from(*escaped));
                    &rest[3..]
                }
                ('*' | '?' | '[' | '{', _) => return None,
                _ => {
                    text.push(next);
                    &rest[next.len_utf8()..]
                }
            };
        }
        Some(text)
    };
    let pieces: Vec<&str> = pattern.trim_end_matches('/').split('/').collect();
    let start: Vec<String> = pieces.iter().map_while(|piece| literal(piece)).collect();
    (start.join("/"), pieces[start.len()..].join("/"))
}

/// The error for a glob that has to find a file, and finds none.
pub fn matches_nothing(pattern: &Template) -> Error {
    let error = pattern
        .place
        .error(format!("`{}` matches no file", pattern.text));
    error.help(
        "paths start at the config's folder; `*` stays within a folder, and `**` crosses folders",
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use trimaran_config::Document;

    #[test]
    fn one_star_stays_in_a_folder_and_two_cross_folders() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        for file in ["a.c", "t/b.c", "t/u/c.c", "t/.old/d.c", "[x]/e.c"] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "").unwrap();
        }
        std::os::unix::fs::symlink("..", root.join("t/u/loop")).unwrap();
        let place = Document::new("", "").place(0..0);
        for (pattern, wanted) in [
            ("*.c", &["a.c"][..]),
            ("./t/*.c", &["t/b.c"]),
            ("t/**/*.c", &["t/b.c", "t/u/c.c"]),
            ("t/*/*.c", &["t/u/c.c"]),
            ("[[]x[]]/*.c", &["[x]/e.c"]),
            ("t/.old/d.c", &["t/.old/d.c"]),
            ("none/*.c", &[]),
        ] {
            let wanted: Vec<PathBuf> = wanted.iter().map(PathBuf::from).collect();
            assert_eq!(
                find_files(root, pattern, &place).unwrap(),
                wanted,
                "{pattern}"
            );
        }
    }

    #[test]
    fn a_search_for_now_sees_each_change_however_soon_it_comes() {
        let root = tempfile::tempdir().unwrap();
        let (root, place) = (root.path(), Document::new("", "").place(0..0));
        fs::create_dir(root.join("gen")).unwrap();
        let mut globs = Globs::default();
        for name in ["gen/a.c", "gen/b.c", "c.c"] {
            fs::write(root.join(name), "").unwrap();
            assert_eq!(
                globs.find_now(root, "**/*.c", &place).unwrap(),
                [Path::new(name)]
            );
            fs::remove_file(root.join(name)).unwrap();
        }
    }

    fn indexed(names: impl Iterator<Item = String>) -> Tree {
        Tree {
            paths: names.map(PathBuf::from).collect(),
            searches: SEARCHES_BEFORE_INDEX - 1,
            ..Tree::default()
        }
    }

    #[test]
    fn a_glob_with_a_stem_is_tried_on_that_stems_files_alone() {
        let mut tree = indexed((0..2000).map(|n| format!("t/x_c{n}_part.s")));
        for glob in ["t/x_c17_*.s", "**/*_c17_part.[sS]", "*/*c17_*.{s,c}"] {
            assert_eq!(tree.candidates(glob), [Path::new("t/x_c17_part.s")]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_index_loses_no_match(
            names in prop::collection::vec("([ab]/)?[ab\\]]{1,3}", 1..30),
            glob in r"(\*\*/)?([ab*?/]|\[!?[ab\]]\]|\{a,b\*\}|\\a){1,4}",
        ) {
            let matcher = GlobBuilder::new(&glob).literal_separator(true).build();
            let matcher = matcher.unwrap().compile_matcher();
            let mut tree = indexed(names.iter().cloned());
            let found = tree.candidates(&glob).into_iter().filter(|path| matcher.is_match(path));
            let wanted = names.iter().filter(|name| matcher.is_match(name));
            prop_assert!(found.eq(wanted.map(Path::new)));
        }
    }
}
