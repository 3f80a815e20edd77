//! Text with placeholders such as `{dir}`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use trimaran_files::{path_argument, paths};
use trimaran_targets::{Profile, Target};

use crate::{Error, Place, Placed};

/// What any setting of a case may use.
pub const OF_CASE: &[&str] = &[
    "root", "file", "dir", "stem", "profile", "target", "arch", "triple", "sysroot", "cc", "cxx",
    "ar",
];

/// Those that differ between targets.
pub const OF_TARGET: &[&str] = OF_CASE.split_at(5).1;

/// What `{results}` expands to until the program is launched. No setting can hold a NUL.
pub const RESULTS: &str = "\0results\0";

/// Knows the paths that `{sysroot}`, `{cc}`, `{cxx}` and `{ar}` stand for on one target.
pub trait Tools: Sync {
    /// The path for a placeholder's name, or why there is none.
    fn path(&self, placeholder: &str) -> Result<PathBuf, String>;
}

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

/// What the placeholders stand for. One that has no value here stays as it was written.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    /// The root, as an absolute path.
    pub root: &'a Path,
    /// The case's source, from the root.
    pub file: &'a Path,
    /// The cell's target and profile.
    pub cell: Option<(&'a Target, Profile)>,
    /// The paths of a front end's own placeholders, by name.
    pub paths: &'a [(&'a str, &'a Path)],
    tools: Option<ToolPath<'a>>,
}

type ToolPath<'a> = &'a dyn Fn(&str) -> Option<PathBuf>;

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

    /// Text in which braces mean nothing.
    pub(crate) fn literal(text: String, place: Place) -> Template {
        let parts = vec![Part::Text(text.clone())];
        Template { parts, text, place }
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
        self.names_the_case() || self.varies_by_cell()
    }

    /// Whether the text depends on the case's source.
    pub fn names_the_case(&self) -> bool {
        ["file", "dir", "stem"].iter().any(|name| self.uses(name))
    }

    /// Whether the text can differ between the cells of a case.
    pub fn varies_by_cell(&self) -> bool {
        self.uses("profile") || OF_TARGET.iter().any(|name| self.uses(name))
    }

    /// For commands that start in the root: `{file}` and `{dir}` are relative.
    pub fn expand(&self, values: Values) -> String {
        self.fill(|name, _| values.of(name))
    }

    /// For a program that starts elsewhere: `{file}` and `{dir}` are absolute.
    pub fn expand_absolute(&self, values: Values) -> String {
        self.fill(|name, before| values.absolute(name, before))
    }

    /// As [`Template::expand_glob`], for a glob that does not start in the root.
    pub fn expand_absolute_glob(&self, values: Values) -> String {
        self.fill(|name, before| globset::escape(&values.absolute(name, before)))
    }

    /// A file's name may hold characters that mean something in a glob.
    pub fn expand_glob(&self, values: Values) -> String {
        self.fill(|name, _| globset::escape(&values.of(name)))
    }

    /// For a JSON pointer, in which each value is part of one key even if it holds a `/`.
    pub(crate) fn expand_pointer(&self, values: Values) -> String {
        self.fill(|name, _| {
            match name {
                "file" => values.file.display().to_string(),
                _ => values.of(name),
            }
            .replace('~', "~0")
            .replace('/', "~1")
        })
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
    /// The values for one case, before targets come into it.
    pub fn new(root: &'a Path, file: &'a Path) -> Self {
        Values {
            root,
            file,
            cell: None,
            paths: &[],
            tools: None,
        }
    }

    /// The values for one of its cells.
    pub fn on(self, target: &'a Target, profile: Profile) -> Self {
        let cell = Some((target, profile));
        Values { cell, ..self }
    }

    /// The same values, but for another source.
    pub(crate) fn for_file(self, file: &'a Path) -> Self {
        Values { file, ..self }
    }

    /// Has `expand` work with these values and the paths of `tools`. It is an error if it uses one
    /// that the tools do not have.
    pub fn with_tools<T>(
        self,
        tools: Option<&dyn Tools>,
        expand: impl FnOnce(Values) -> T,
    ) -> Result<T, String> {
        let missing = OnceCell::new();
        let path = |name: &str| tools?.path(name).map_err(|why| missing.set(why)).ok();
        let expanded = expand(Values {
            tools: Some(&path),
            ..self
        });
        missing.into_inner().map_or(Ok(expanded), Err)
    }

    fn of(&self, placeholder: &str) -> String {
        let path = match (placeholder, self.cell) {
            ("results", _) => return RESULTS.to_owned(),
            ("target", Some((target, _))) => return target.to_string(),
            ("arch", Some((target, _))) => return target.architecture.name.to_owned(),
            ("triple", Some((target, _))) => return target.llvm_triple(),
            ("profile", Some((_, profile))) => return profile.to_string(),
            ("stem", _) => Some(self.file.file_stem().unwrap_or_default().into()),
            ("root", _) => Some(self.root.to_owned()),
            ("file", _) => Some(path_argument(self.file)),
            ("dir", _) if paths::folder_of(self.file) == Path::new("") => Some(".".into()),
            ("dir", _) => Some(path_argument(paths::folder_of(self.file))),
            _ => match self.paths.iter().find(|(name, _)| *name == placeholder) {
                Some((_, path)) => Some(path.to_path_buf()),
                None => self.tools.and_then(|path| path(placeholder)),
            },
        };
        path.map_or_else(
            || format!("{{{placeholder}}}"),
            |path| path.display().to_string(),
        )
    }

    /// The value that follows the text `before`, with `{file}` and `{dir}` made absolute.
    fn absolute(&self, placeholder: &str, before: &str) -> String {
        let follows_root = before.ends_with(&format!("{}/", self.root.display()));
        if follows_root || !matches!(placeholder, "file" | "dir") {
            return self.of(placeholder);
        }
        paths::tidy(&self.root.join(self.of(placeholder)))
            .display()
            .to_string()
    }
}
