//! The files that a linker's command line depends on.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Linker scripts and response files are small. Of anything else, the start is enough.
const MOST_SCRIPT: u64 = 64 << 10;

/// zig has these libraries built in. Any other that is not on the path is in the linker's own
/// folders.
const BUILT_IN: &[&str] = &["System", "c", "dl", "m", "pthread", "resolv", "rt", "util"];

/// The files that `-lNAME` can mean, on any platform.
const LIBRARY_FILES: &[&str] = &[
    "libNAME.so",
    "libNAME.a",
    "libNAME.dylib",
    "libNAME.tbd",
    "libNAME.dll.a",
    "NAME.dll",
    "NAME.lib",
];

/// The existing files that one argument names, as in `lib.a`, `@file` or `-Wl,--script=file`.
pub fn files_named_by(word: &str, root: &Path) -> Vec<PathBuf> {
    let attached = ["-T", "-include"].map(|flag| word.strip_prefix(flag));
    let pieces = word.split(['=', ',', '@']).chain([word]);
    let pieces = pieces.chain(attached.into_iter().flatten());
    let paths: BTreeSet<PathBuf> = pieces.map(|piece| root.join(piece)).collect();
    paths.into_iter().filter(|path| path.is_file()).collect()
}

/// Every file that a link with these words reads, and every path where a new library would be
/// found first. Gives nothing if that cannot be told.
pub fn link_inputs(words: &[&str], root: &Path) -> Option<BTreeSet<PathBuf>> {
    let mut search = Search {
        root,
        folders: values_of("-L", words).map(|f| root.join(f)).collect(),
        sysroot: values_of("--sysroot=", words).last().map(|s| root.join(s)),
        inputs: words.iter().flat_map(|w| files_named_by(w, root)).collect(),
    };
    for name in values_of("-l", words) {
        let paths = search.library_paths(name);
        if !BUILT_IN.contains(&name) && !paths.iter().any(|path| path.is_file()) {
            return None;
        }
        search.inputs.extend(paths);
    }
    search.follow_scripts()
}

/// The values of a flag, whether they are attached to it or follow it.
fn values_of<'a>(flag: &'a str, words: &'a [&'a str]) -> impl Iterator<Item = &'a str> {
    words
        .iter()
        .enumerate()
        .filter_map(move |(index, word)| match word.strip_prefix(flag)? {
            "" => words.get(index + 1).copied(),
            attached => Some(attached),
        })
}

struct Search<'a> {
    root: &'a Path,
    folders: Vec<PathBuf>,
    sysroot: Option<PathBuf>,
    inputs: BTreeSet<PathBuf>,
}

impl Search<'_> {
    fn library_paths(&self, name: &str) -> Vec<PathBuf> {
        let files = match name.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None => LIBRARY_FILES
                .iter()
                .map(|f| f.replace("NAME", name))
                .collect(),
        };
        let in_folder = |folder: &PathBuf| files.iter().map(|f| folder.join(f)).collect::<Vec<_>>();
        self.folders.iter().flat_map(in_folder).collect()
    }

    /// glibc's `libc.so` and gcc's `libgcc_s.so` are scripts that name the real libraries.
    fn follow_scripts(mut self) -> Option<BTreeSet<PathBuf>> {
        let mut seen = BTreeSet::new();
        while let Some(file) = self.inputs.difference(&seen).next().cloned() {
            let mut start = Vec::new();
            if file.is_file() {
                let mut opened = File::open(&file).ok()?.take(MOST_SCRIPT);
                opened.read_to_end(&mut start).ok()?;
            }
            // A thin archive only points at its members.
            if start.starts_with(b"!<thin>") {
                return None;
            }
            if !start.contains(&0) && !start.starts_with(b"!<arch>") {
                self.add_named_in(&String::from_utf8_lossy(&start), &file);
            }
            seen.insert(file);
        }
        Some(self.inputs)
    }

    fn add_named_in(&mut self, script: &str, file: &Path) {
        let separates = |c: char| c.is_whitespace() || "(),\"".contains(c);
        for word in script.split(separates) {
            if let Some(name) = word.strip_prefix("-l") {
                self.inputs.extend(self.library_paths(name));
                continue;
            }
            let folders = self.folders.iter().map(PathBuf::as_path);
            let folders = folders.chain([self.root]).chain(file.parent());
            let below_sysroot = self.sysroot.iter().map(|s| s.join(word.trim_matches('/')));
            let places = folders.map(|f| f.join(word)).chain(below_sysroot);
            self.inputs.extend(places.filter(|path| path.is_file()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), text).unwrap();
        }
        root
    }

    #[test]
    fn scripts_are_followed_and_earlier_folders_are_watched() {
        let root = project(&[("b/libx.so", "GROUP ( libx.so.1 )"), ("b/libx.so.1", "\0")]);
        let inputs = link_inputs(&["-La", "-L", "b", "-lx"], root.path()).unwrap();
        for name in ["a/libx.a", "b/libx.so", "b/libx.so.1"] {
            assert!(inputs.contains(&root.path().join(name)), "{name}");
        }
    }

    #[test]
    fn what_cannot_be_followed_is_not_cached() {
        let root = project(&[("thin.a", "!<thin>\n")]);
        assert_eq!(link_inputs(&["thin.a"], root.path()), None);
        assert_eq!(link_inputs(&["-lnowhere"], root.path()), None);
    }
}
