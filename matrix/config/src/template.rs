//! Text with placeholders such as `{dir}`.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use trimaran_files::{path_argument, paths};

use crate::{Error, Place, Placed};

/// What any setting of a case may use.
pub const OF_CASE: &[&str] = &["root", "file", "dir", "stem", "target"];

/// Text from a config or a comment, whose placeholders are filled in for each cell.
#[derive(Debug, Clone)]
pub struct Template {
    parts: Vec<Part>,
    /// The text as it was written.
    pub text: String,
    /// Where it was written.
    pub place: Place,
}

#[derive(Debug, Clone, PartialEq)]
enum Part {
    Text(String),
    Placeholder(&'static str),
}

/// What the placeholders stand for.
#[derive(Debug, Clone, Copy)]
pub struct Values<'a> {
    /// The root, as an absolute path.
    pub root: &'a Path,
    /// The case's source, from the root.
    pub file: &'a Path,
    /// The target's name.
    pub target: &'a str,
    /// The file that a front end must write.
    pub out: Option<&'a Path>,
}

impl Template {
    /// Only a word in braces is a placeholder, so JSON and a shell's `${NAME}` stay as they are.
    /// `{{word}}` gives `{word}`.
    pub fn parse(placed: Placed<String>, allowed: &[&'static str]) -> Result<Template, Error> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\{\{([A-Za-z][0-9A-Za-z_-]*)\}\}|\{([A-Za-z][0-9A-Za-z_-]*)\}")
                .expect("the pattern is valid")
        });
        let text = &placed.value;
        if text.contains('\0') {
            return Err(placed.error("a NUL cannot be part of an argument or a path"));
        }
        let mut parts = Vec::new();
        let mut done = 0;
        for found in WORD.captures_iter(text) {
            let whole = found.get_match();
            let (_, [word]) = found.extract();
            let part = match allowed.iter().find(|&&name| name == word) {
                _ if found.get(1).is_some() => Part::Text(format!("{{{word}}}")),
                Some(name) => Part::Placeholder(name),
                None if text[..whole.start()].ends_with('$') => continue,
                None => {
                    let known: Vec<String> = allowed.iter().map(|n| format!("{{{n}}}")).collect();
                    let error = placed.error(format!(
                        "unknown placeholder `{{{word}}}` (for that text itself, write `{{{{{word}}}}}`)"
                    ));
                    return Err(error.suggest(whole.as_str(), known.iter().map(String::as_str)));
                }
            };
            parts.extend([Part::Text(text[done..whole.start()].into()), part]);
            done = whole.end();
        }
        parts.push(Part::Text(text[done..].into()));
        Ok(Template {
            parts,
            text: placed.value,
            place: placed.place,
        })
    }

    /// Parses each item of a list.
    pub fn parse_all(
        list: Vec<Placed<String>>,
        allowed: &[&'static str],
    ) -> Result<Vec<Template>, Error> {
        let parse = |placed| Template::parse(placed, allowed);
        list.into_iter().map(parse).collect()
    }

    /// Whether the text has this placeholder, named without its braces.
    pub fn uses(&self, placeholder: &'static str) -> bool {
        self.parts.contains(&Part::Placeholder(placeholder))
    }

    /// Whether the text can differ between cases or targets.
    pub fn varies_by_case(&self) -> bool {
        ["file", "dir", "stem", "target"]
            .iter()
            .any(|name| self.uses(name))
    }

    /// For commands that start in the root: `{file}` and `{dir}` are relative.
    pub fn expand(&self, values: Values) -> String {
        self.fill(|name, _| values.of(name))
    }

    /// For a program that starts elsewhere: `{file}` and `{dir}` are absolute.
    pub fn expand_absolute(&self, values: Values) -> String {
        let root = format!("{}/", values.root.display());
        self.fill(|name, before| match name {
            "file" | "dir" if !before.ends_with(&root) => {
                let path = paths::tidy(&values.root.join(values.of(name)));
                path.display().to_string()
            }
            _ => values.of(name),
        })
    }

    /// A file's name may hold characters that mean something in a glob.
    pub fn expand_glob(&self, values: Values) -> String {
        self.fill(|name, _| globset::escape(&values.of(name)))
    }

    /// Fills in `{root}`, and leaves the others for later.
    pub fn expand_root(&self, root: &Path) -> String {
        self.fill(|name, _| match name {
            "root" => root.display().to_string(),
            _ => format!("{{{name}}}"),
        })
    }

    fn fill(&self, value: impl Fn(&str, &str) -> String) -> String {
        let mut text = String::new();
        for part in &self.parts {
            match part {
                Part::Text(literal) => text.push_str(literal),
                Part::Placeholder(name) => text.push_str(&value(name, &text)),
            }
        }
        text
    }
}

impl<'a> Values<'a> {
    /// The values for one case and target, with no `{out}`.
    pub fn new(root: &'a Path, file: &'a Path, target: &'a str) -> Self {
        Values {
            root,
            file,
            target,
            out: None,
        }
    }

    fn of(&self, placeholder: &str) -> String {
        let path = match placeholder {
            "target" => return self.target.to_owned(),
            "stem" => self.file.file_stem().unwrap_or_default().into(),
            "root" => self.root.to_owned(),
            "file" => path_argument(self.file),
            "dir" if paths::folder_of(self.file) == Path::new("") => ".".into(),
            "dir" => path_argument(paths::folder_of(self.file)),
            _ => self
                .out
                .expect("`{out}` has a value wherever it is allowed")
                .to_owned(),
        };
        path.display().to_string()
    }
}
