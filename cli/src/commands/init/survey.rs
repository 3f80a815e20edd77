//! Finds the files that look like a compiler's tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use trimaran_files::extension_of;
use walkdir::{DirEntry, WalkDir};

/// No more of a tree is looked at, so that `init` in a home folder ends soon.
const MOST_FILES: usize = 200_000;

/// What tools have made or fetched.
const NOT_ENTERED: &[&str] = &["target", "build", "node_modules", "vendor", "third_party"];

/// The extensions of what lies among tests and is none.
const NO_SOURCES: &[&str] = &[
    "", "a", "bat", "cfg", "cmake", "csv", "err", "exp", "expect", "expected", "golden", "h",
    "hpp", "html", "in", "json", "lock", "log", "md", "o", "ok", "out", "output", "png", "ref",
    "result", "sh", "snap", "stderr", "stdin", "stdout", "toml", "txt", "xml", "yaml", "yml",
];

/// The files of a project, from its root.
pub struct Survey {
    pub files: BTreeSet<PathBuf>,
}

/// The sources of one kind in and below a folder of tests.
pub struct Group<'a> {
    pub folder: &'a Path,
    pub extension: String,
    pub sources: Vec<&'a Path>,
}

impl Survey {
    /// What cannot be read is left out, as is a name that is not UTF-8.
    pub fn of(root: &Path) -> Survey {
        let is_own = |entry: &DirEntry| {
            let name = entry.file_name().to_str();
            name.is_some_and(|name| !name.starts_with('.') && !NOT_ENTERED.contains(&name))
        };
        let walk = WalkDir::new(root).min_depth(1).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(is_own).flatten();
        let files = entries
            .take(MOST_FILES)
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned()));
        Survey {
            files: files.collect(),
        }
    }

    /// For each outermost folder that is named as tests are, its most common kind of source.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let mut by_folder = BTreeMap::<&Path, BTreeMap<String, Vec<&Path>>>::new();
        for file in &self.files {
            let folders = file.ancestors().skip(1);
            if let Some(folder) = folders.filter(|folder| holds_tests(folder)).last()
                && !NO_SOURCES.contains(&extension_of(file).as_str())
                // `a.c.tags` belongs to `a.c`.
                && !(file.with_extension("").extension().is_some() && self.files.contains(&file.with_extension("")))
                && let Some(extension) = file.extension()
            {
                let kinds = by_folder.entry(folder).or_default();
                let extension = extension.to_string_lossy().into_owned();
                kinds.entry(extension).or_default().push(file);
            }
        }
        // Where each source has a twin, such as its tokens, the kind that the project has more of wins.
        let mut totals = BTreeMap::<String, usize>::new();
        for file in &self.files {
            *totals.entry(extension_of(file)).or_default() += 1;
        }
        let mut groups = Vec::new();
        for (folder, kinds) in by_folder {
            let weight =
                |(kind, files): &(String, Vec<&Path>)| (files.len(), totals.get(kind).copied());
            if let Some((extension, sources)) = kinds.into_iter().max_by_key(weight) {
                groups.push(Group {
                    folder,
                    extension,
                    sources,
                });
            }
        }
        groups
    }
}

impl Group<'_> {
    /// Whether most of its cases are folders with a `main`.
    pub fn has_folder_cases(&self) -> bool {
        let folders: BTreeSet<_> = self.sources.iter().map(|file| file.parent()).collect();
        let mains = self.sources.iter().filter(|file| is_main(file)).count();
        mains * 2 > folders.len() && mains * 4 >= self.sources.len()
    }

    /// Its sources, without the parts of folder cases.
    pub fn cases(&self) -> Vec<&Path> {
        let mut cases = self.sources.clone();
        if self.has_folder_cases() {
            cases.retain(|file| is_main(file));
        }
        cases
    }
}

fn is_main(file: &Path) -> bool {
    file.file_stem().is_some_and(|stem| stem == "main")
}

fn holds_tests(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_usual = |word: &str| {
        word.starts_with("test") || ["t", "corpus", "spec", "specs", "cases"].contains(&word)
    };
    name.to_lowercase().split(['_', '-']).any(is_usual)
}
