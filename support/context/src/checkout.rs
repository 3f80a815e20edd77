//! Spells absolute paths so that checkouts at different places make equal keys.

use std::path::{Path, PathBuf};

/// These stand for the two folders. No path or argument can hold a NUL.
const HERE: &str = "\0here";
const ROOT: &str = "\0root";

/// Where another build system has called one of Trimaran's tools.
#[derive(Debug, Clone)]
pub struct Checkout {
    /// The project's folder.
    pub root: PathBuf,
    /// The current folder, which has a new name for each probe of a configure step.
    pub here: PathBuf,
}

impl Checkout {
    /// Whether a path is absolute, and in the project or the current folder.
    pub fn holds(&self, path: &Path) -> bool {
        self.folders().any(|(folder, _)| path.starts_with(folder))
    }

    /// The path with a mark in place of the folder that it starts with.
    pub fn portable_path(&self, path: &str) -> String {
        let marked = self.folders().find_map(|(folder, mark)| {
            let rest = path.strip_prefix(folder)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| format!("{mark}{rest}"))
        });
        marked.unwrap_or_else(|| path.to_owned())
    }

    /// The same for all paths in a tool's messages.
    pub fn portable_text(&self, text: &str) -> String {
        self.folders()
            .fold(text.to_owned(), |text, (folder, mark)| {
                text.replace(&format!("{folder}/"), &format!("{mark}/"))
            })
    }

    /// The same for the paths in a driver's arguments, as in `-I/a` and `-Wl,--script=/a/b`. The
    /// value of a macro is no path to the driver, and stays as it is.
    pub fn portable_arguments(&self, arguments: &[String]) -> Vec<String> {
        let portable_piece = |piece: &str| {
            let bare = piece.trim_end_matches([',', '=']);
            let flag_length = bare.find('/').filter(|_| bare.starts_with('-'));
            let (flag, path) = bare.split_at(flag_length.unwrap_or(0));
            [flag, &self.portable_path(path), &piece[bare.len()..]].concat()
        };
        let mut portable: Vec<String> = Vec::new();
        for word in arguments {
            if word.starts_with("-D") || portable.last().is_some_and(|last| last == "-D") {
                portable.push(word.clone());
            } else {
                portable.push(
                    word.split_inclusive([',', '='])
                        .map(portable_piece)
                        .collect(),
                );
            }
        }
        portable
    }

    /// Puts this checkout's folders in place of the marks.
    pub fn local(&self, text: &str) -> String {
        if !text.contains('\0') {
            return text.to_owned();
        }
        text.replace(HERE, &self.here.to_string_lossy())
            .replace(ROOT, &self.root.to_string_lossy())
    }

    /// The current folder comes first, unless it is above the root.
    fn folders(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let here = self
            .here
            .to_str()
            .filter(|_| !self.root.starts_with(&self.here));
        let root = self.root.to_str().filter(|root| *root != "/");
        here.zip(Some(HERE)).into_iter().chain(root.zip(Some(ROOT)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_move_with_the_checkout_and_macros_do_not() {
        let at = |root: &str, here: &str| Checkout {
            root: root.into(),
            here: here.into(),
        };
        let line = "-I/p /p/b/1/a.c -Wl,-T=/p/s,-x /pp/a.c /x/p/a.c -DA=/p/a -D B=/p";
        let words: Vec<String> = line.split(' ').map(String::from).collect();
        let portable = at("/p", "/p/b/1").portable_arguments(&words).join(" ");
        assert_eq!(
            at("/q", "/q/b/2").local(&portable),
            "-I/q /q/b/2/a.c -Wl,-T=/q/s,-x /pp/a.c /x/p/a.c -DA=/p/a -D B=/p"
        );
    }
}
