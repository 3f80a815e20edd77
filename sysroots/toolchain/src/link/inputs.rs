//! The files that a linker's command line depends on.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use trimaran_sysroots::files_named_by;

use crate::dependencies::{prerequisites, shadowing_paths};

/// zig has these libraries built in. Any other that is not on the path is in the linker's own
/// folders.
const BUILT_IN: &[&str] = &[
    "System", "c", "c++", "dl", "m", "pthread", "resolv", "rt", "unwind", "util",
];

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

/// The files in a linker's `--dependency-file`, each of which has an empty rule on a line of its
/// own. lld escapes their names, and GNU ld does not.
pub fn files_read(rules: &str, root: &Path) -> Option<Vec<PathBuf>> {
    let names = rules
        .lines()
        .skip(1)
        .filter_map(|line| line.strip_suffix(':'));
    let find = |name: &str| {
        let mut spellings = prerequisites(&format!("rule: {name}"))
            .into_iter()
            .chain([name.into()]);
        spellings.rfind(|path| root.join(path).is_file())
    };
    names.map(find).collect()
}

/// Every file that a link with these words reads, and every path where a new library would be
/// found first. `read` is what the linker itself listed. Gives nothing if that cannot be told.
pub fn link_inputs(words: &[&str], mut read: Vec<PathBuf>, root: &Path) -> Option<Vec<PathBuf>> {
    let mut folders: Vec<PathBuf> = values_of("-L", words).map(PathBuf::from).collect();
    let mut watched = Vec::new();
    for name in values_of("-l", words) {
        let files = match name.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None => LIBRARY_FILES
                .iter()
                .map(|f| f.replace("NAME", name))
                .collect(),
        };
        let paths = folders
            .iter()
            .flat_map(|folder| files.iter().map(|file| folder.join(file)));
        let paths: Vec<PathBuf> = paths.collect();
        if !BUILT_IN.contains(&name) && !paths.iter().any(|path| root.join(path).is_file()) {
            return None;
        }
        watched.extend(paths);
    }
    // A script's names are looked for in the root too, and its `-l` prefers a shared library.
    folders.push(PathBuf::new());
    for path in shadowing_paths(&read, &folders) {
        if path.extension().is_some_and(|extension| extension == "a") {
            watched.push(path.with_extension("so"));
        }
        watched.push(path);
    }
    read.extend(words.iter().flat_map(|word| files_named_by(word, root)));
    watched.extend(read);
    // A thin archive only points at its members, of which the probe takes none.
    let is_thin = |path: &PathBuf| {
        let mut magic = [0; 7];
        let read = File::open(root.join(path)).and_then(|mut file| file.read_exact(&mut magic));
        read.is_ok() && magic == *b"!<thin>"
    };
    (!watched.iter().any(is_thin)).then_some(watched)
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
    fn what_a_script_led_to_and_earlier_folders_are_watched() {
        let root = project(&[("b/libx.so", "GROUP ( libx.so.1 )"), ("b/libx.so.1", "\0")]);
        let read = files_read("out: \\\n b/libx.so.1\n\nb/libx.so.1:\n", root.path()).unwrap();
        let inputs = link_inputs(&["-La", "-L", "b", "-lx"], read, root.path()).unwrap();
        for name in ["a/libx.a", "b/libx.so", "a/libx.so.1", "b/libx.so.1"] {
            assert!(inputs.contains(&name.into()), "{name}");
        }
    }

    #[test]
    fn what_cannot_be_followed_is_not_cached() {
        let root = project(&[("thin.a", "!<thin>\n")]);
        assert_eq!(link_inputs(&["thin.a"], Vec::new(), root.path()), None);
        assert_eq!(link_inputs(&["-lnowhere"], Vec::new(), root.path()), None);
    }
}
