//! Globs that find files: `*` stays within a folder, and `**` crosses folders.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use trimaran_config::{Error, Place, Template};
use trimaran_files::paths;
use walkdir::{DirEntry, WalkDir};

/// The files and folders that `pattern` matches, from the root and sorted. As in a shell,
/// wildcards pass over hidden names.
pub fn find_files(root: &Path, pattern: &str, place: &Place) -> Result<Vec<PathBuf>, Error> {
    let (start, rest) = split_at_first_wildcard(pattern);
    let start = paths::tidy(&root.join(start));
    let from_root = |path: &Path| paths::relative(root, path);
    if rest.is_empty() || !start.is_dir() {
        let exists = rest.is_empty() && start.exists();
        return Ok(exists.then(|| from_root(&start)).into_iter().collect());
    }
    let glob = GlobBuilder::new(&rest).literal_separator(true).build();
    let glob = glob
        .map_err(|error| place.error(error.to_string()))?
        .compile_matcher();
    let depth = match rest.contains("**") {
        true => usize::MAX,
        false => rest.split('/').count(),
    };
    let wants_hidden = rest.starts_with('.') || rest.contains("/.");
    let is_visible = |entry: &DirEntry| {
        wants_hidden
            || entry.depth() == 0
            || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(&start)
        .max_depth(depth)
        .follow_links(true)
        .sort_by_file_name();
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(is_visible) {
        let path = match entry {
            Ok(entry) => entry.into_path(),
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A broken symlink only matters if it matches, and reading it will then say so.
            Err(error) => match error.path().filter(|path| path.is_symlink()) {
                Some(path) => path.to_owned(),
                None => return Err(place.error(error.to_string())),
            },
        };
        if path
            .strip_prefix(&start)
            .is_ok_and(|inner| glob.is_match(inner))
            && path != start
        {
            found.push(from_root(&path));
        }
    }
    Ok(found)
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
}
