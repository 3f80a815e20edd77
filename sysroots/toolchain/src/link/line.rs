//! The linker's command line, as a driver prints it under `-v`, made fit for other objects.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Stands for the folder of the output. No path or argument can hold it.
const FOLDER: &str = "\0folder";
const OBJECTS: &str = "\0objects";

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct LinkLine(pub Vec<String>);

impl LinkLine {
    /// Finds the line that linked `object` into `folder`. Relative paths start at `root`.
    pub fn find(said: &str, object: &Path, folder: &Path, root: &Path) -> Option<LinkLine> {
        let (object, folder) = (object.to_str()?, folder.to_str()?);
        let is_link = |line: &&str| line.contains(object) && !line.starts_with("COLLECT_");
        let line = said.lines().rfind(is_link)?;
        let line = line.replace(object, OBJECTS).replace(folder, FOLDER);
        // clang quotes its words. zig and gcc do not, so a space may be inside a path.
        let words = if line.trim_start().starts_with('"') {
            shlex::split(&line)?
        } else {
            split_at_spaces_outside_paths(line.trim(), root)
        };
        // gcc's plugin only serves LTO, and its options name a new temporary file each time.
        let mut kept: Vec<String> = Vec::new();
        let is_gcc = words.first()?.ends_with("/collect2");
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-plugin" if is_gcc => drop(words.next()),
                _ if is_gcc && word.starts_with("-plugin-opt") => {}
                _ => kept.push(word),
            }
        }
        kept.contains(&OBJECTS.into()).then_some(LinkLine(kept))
    }

    /// The words that name something other than the objects and the output.
    pub fn fixed_words(&self) -> impl Iterator<Item = &str> {
        let words = self.0.iter().map(String::as_str);
        // That switch of lld-link's only looks like a library.
        words.filter(|word| !word.contains('\0') && *word != "-lldmingw")
    }

    pub fn is_lld_link(&self) -> bool {
        self.0.iter().take(2).any(|word| word.ends_with("lld-link"))
    }

    /// Nobody keeps the PDB file, which takes most of a Windows link's time. Without one, lld-link
    /// would merge equal functions, whose addresses C says must differ.
    pub fn without_pdb(mut self) -> LinkLine {
        if self.is_lld_link() {
            let asks_for_pdb = |word: &String| word == "-DEBUG" || word.starts_with("-PDB");
            self.0.retain(|word| !asks_for_pdb(word));
            self.0.push("-OPT:NOICF".into());
        }
        self
    }

    pub fn for_objects(&self, objects: &[PathBuf], folder: &Path) -> Vec<OsString> {
        let folder = folder.to_string_lossy();
        let expand = |word: &String| match word.as_str() {
            OBJECTS => objects.iter().map(Into::into).collect(),
            _ => vec![word.replace(FOLDER, &folder).into()],
        };
        self.0.iter().flat_map(expand).collect()
    }
}

fn split_at_spaces_outside_paths(line: &str, root: &Path) -> Vec<String> {
    const MOST_SPACES_IN_A_PATH: usize = 8;
    let exists = |word: &str| root.join(word.strip_prefix("-L").unwrap_or(word)).exists();
    let pieces: Vec<&str> = line.split(' ').collect();
    let mut rest = pieces.as_slice();
    let mut words = Vec::new();
    while !rest.is_empty() {
        let longest = rest.len().min(MOST_SPACES_IN_A_PATH + 1);
        let mut lengths = (2..=longest).rev();
        let length = lengths.find(|&n| exists(&rest[..n].join(" "))).unwrap_or(1);
        words.push(rest[..length].join(" "));
        rest = &rest[length..];
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replay(said: &str, root: &Path) -> Vec<OsString> {
        let line = LinkLine::find(said, "/s p/probe.o".as_ref(), "/s p".as_ref(), root);
        let objects = ["a.o".into(), "b.o".into()];
        line.unwrap().for_objects(&objects, "/new".as_ref())
    }

    #[test]
    fn the_last_link_of_the_object_is_taken() {
        let said = "ld.lld -r -o crt1.o\n \"/bin/ld\" -o \"/s p/out\" \"/s p/probe.o\" -lc\ndone";
        let wanted = ["/bin/ld", "-o", "/new/out", "a.o", "b.o", "-lc"];
        assert_eq!(replay(said, "/".as_ref()), wanted);
    }

    #[test]
    fn an_unquoted_path_keeps_its_spaces() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("my lib.a"), "").unwrap();
        let said = "ld.lld -o /s p/out /s p/probe.o my lib.a -lm";
        let wanted = ["ld.lld", "-o", "/new/out", "a.o", "b.o", "my lib.a", "-lm"];
        assert_eq!(replay(said, root.path()), wanted);
    }
}
