//! Lookups: settings whose values a suite already keeps in a comment, a file or JSON.
//!
//! A [`Lookup`] is what the user wrote. A [`LookupReader`] searches the files, and gives layers that
//! look as if the values had been written in the lookups' place.

mod reader;
mod search;
mod value;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::bytes::{Regex, RegexBuilder};
use trimaran_files::paths;

use self::value::Raw;
use super::{Layer, Settings, expand, parse};
use crate::{Error, Keys, Place, Placed, Table, Template, Values};

pub use reader::{LookedUp, LookupReader};

const KEYS: Keys = &[
    ("file", r#""{dir}/results.json""#),
    ("pointer", r#""/{stem}/return_code""#),
    ("pattern", "'// expect: (.*)'"),
    ("replace", r#""$1: $2""#),
    ("relative-to", r#""tests""#),
    ("optional", "true"),
    ("default", "0"),
];

/// A setting that may be looked up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    Skip,
    FrontendArgs,
    Xfail,
    CompileError,
    Expected,
    Exit,
    Stderr,
    Args,
    Stdin,
}

impl Setting {
    /// In the order of their search: the earlier ones decide whether a cell needs the later ones.
    const ALL: [Setting; 9] = [
        Setting::Skip,
        Setting::FrontendArgs,
        Setting::Xfail,
        Setting::CompileError,
        Setting::Expected,
        Setting::Exit,
        Setting::Stderr,
        Setting::Args,
        Setting::Stdin,
    ];

    fn key(self) -> &'static str {
        match self {
            Setting::Skip => "skip",
            Setting::FrontendArgs => "frontend-args",
            Setting::Xfail => "xfail",
            Setting::CompileError => "compile-error",
            Setting::Expected => "expected",
            Setting::Exit => "exit",
            Setting::Stderr => "stderr",
            Setting::Args => "args",
            Setting::Stdin => "stdin",
        }
    }

    /// Whether `settings` have a value for it that takes the place of all earlier layers' values.
    fn is_replaced_by(self, settings: &Settings) -> bool {
        match self {
            Setting::Skip => settings.skip.is_some(),
            Setting::Xfail => settings.xfail.is_some(),
            Setting::Expected => settings.expected_file.is_some(),
            Setting::Exit => settings.ending.is_some(),
            Setting::Args => settings.args.is_some(),
            Setting::Stdin => settings.stdin.is_some(),
            Setting::FrontendArgs | Setting::CompileError | Setting::Stderr => false,
        }
    }
}

/// Where to find the value of one setting, for each case.
#[derive(Debug)]
pub struct Lookup {
    setting: Setting,
    /// The case's source, if there is none.
    file: Option<Template>,
    pointer: Option<Template>,
    pattern: Option<Regex>,
    replace: Option<String>,
    relative_to: Option<Template>,
    optional: bool,
    default: Option<serde_json::Value>,
    place: Place,
}

/// Whether the value of `key` is a lookup, and not one of the tables that `stdin` and `xfail` take.
pub(super) fn is_at(table: &Table, key: &str) -> bool {
    let own_keys: &[&str] = match key {
        "stdin" => &["text"],
        "xfail" => &["test", "reason"],
        _ => &[],
    };
    Setting::ALL.iter().any(|setting| setting.key() == key)
        && table
            .keys_of(key)
            .is_some_and(|mut keys| !keys.any(|inner| own_keys.contains(&inner)))
}

/// The lookups among a table's settings.
pub(super) fn read_all(table: &Table) -> Result<Vec<Arc<Lookup>>, Error> {
    if is_at(table, "exit") && table.place_of("signal").is_some() {
        return Err(table.wrong("signal", "and `exit` rule each other out"));
    }
    let mut lookups = Vec::new();
    for setting in Setting::ALL {
        if is_at(table, setting.key())
            && let Some(inner) = table.table(setting.key(), &[KEYS])?
        {
            lookups.push(Arc::new(Lookup::read(setting, &inner)?));
        }
    }
    Ok(lookups)
}

impl Lookup {
    fn read(setting: Setting, table: &Table) -> Result<Lookup, Error> {
        let lookup = Lookup {
            setting,
            file: parse::template(table, "file")?,
            pointer: parse::template(table, "pointer")?,
            pattern: table.get("pattern")?.map(compile).transpose()?,
            replace: table.value("replace")?,
            relative_to: parse::template(table, "relative-to")?,
            optional: table.value("optional")?.unwrap_or(false),
            default: table.value("default")?,
            place: table.place.clone(),
        };
        if lookup.file.is_none() && lookup.is_whole_file() {
            let error = table.place.error("a lookup needs a `pattern` or a `file`");
            return Err(error.help("for example, `{ pattern = '// expect: (.*)' }`"));
        }
        if let Some(pointer) = &lookup.pointer
            && !(pointer.text.is_empty() || pointer.text.starts_with('/'))
        {
            return Err(table.wrong("pointer", "is a JSON pointer, which starts with `/`"));
        }
        lookup.check_groups(table)?;
        if let Some(default) = &lookup.default {
            let mut settings = Settings::default();
            value::set(&mut settings, &lookup, &Raw::Json(default.clone())).map_err(|misfit| {
                let place = table.place_of("default").unwrap_or(table.place.clone());
                place.error(format!("`{}` {}", setting.key(), misfit.wanted))
            })?;
        }
        Ok(lookup)
    }

    /// A group that is not there would quietly stand for no text.
    fn check_groups(&self, table: &Table) -> Result<(), Error> {
        static REFERENCE: LazyLock<regex::Regex> = LazyLock::new(|| {
            regex::Regex::new(r"\$\$|\$\{([^}]*)\}|\$([0-9A-Za-z_]+)")
                .expect("the pattern is valid")
        });
        let only_asks_whether = matches!(self.setting, Setting::Skip | Setting::Xfail);
        match (&self.pattern, &self.replace) {
            (None, Some(_)) => Err(table.wrong("replace", "has no effect without a `pattern`")),
            (Some(pattern), None) if pattern.captures_len() == 1 && !only_asks_whether => {
                Err(table.wrong("pattern", "needs a group, in parentheses, around the value"))
            }
            (Some(pattern), Some(replace)) => {
                let is_group = |name: &str| match name.parse::<usize>() {
                    Ok(index) => index < pattern.captures_len(),
                    Err(_) => pattern.capture_names().any(|known| known == Some(name)),
                };
                let references = REFERENCE.captures_iter(replace);
                let mut names = references.filter_map(|found| found.get(1).or(found.get(2)));
                match names.find(|name| !is_group(name.as_str())) {
                    Some(name) => Err(table
                        .wrong(
                            "replace",
                            &format!("names the group `{}`, which `pattern` lacks", name.as_str()),
                        )
                        .help("write `${1}` before a letter or digit, and `$$` for a dollar sign")),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// The file that it searches for a cell, from the root. `layer` is the one that holds it.
    pub fn file(&self, layer: &Layer, values: Values) -> PathBuf {
        let Some(template) = &self.file else {
            return values.file.to_owned();
        };
        if template.uses("file") || template.uses("dir") {
            let file = &self.case_path(values);
            expand::path(template, layer, values.for_file(file))
        } else {
            expand::path(template, layer, values)
        }
    }

    fn pointer(&self, values: Values) -> Option<String> {
        let pointer = self.pointer.as_ref()?;
        Some(pointer.expand_pointer(values.for_file(&self.case_path(values))))
    }

    /// What `{file}` stands for in this lookup.
    fn case_path(&self, values: Values) -> PathBuf {
        let Some(folder) = &self.relative_to else {
            return values.file.to_owned();
        };
        let absolute = |path: &Path| paths::tidy(&values.root.join(path));
        let folder = folder.expand(values);
        paths::relative(&absolute(folder.as_ref()), &absolute(values.file))
    }

    fn is_whole_file(&self) -> bool {
        self.pattern.is_none() && self.pointer.is_none()
    }

    /// Whether it says no more than `expected = "FILE"`, whose file `--bless` may have yet to write.
    pub fn is_plain_expected_file(&self) -> bool {
        self.setting == Setting::Expected
            && self.is_whole_file()
            && !self.optional
            && self.default.is_none()
    }

    fn templates(&self) -> impl Iterator<Item = &Template> {
        let all = [&self.file, &self.pointer, &self.relative_to];
        all.into_iter().flatten()
    }

    /// Whether it can find other values for a case's other cells.
    pub fn varies_by_cell(&self) -> bool {
        self.templates().any(Template::varies_by_cell)
    }

    /// Whether it gives the program an input that depends on the case.
    pub(super) fn hands_over_the_case(&self) -> bool {
        matches!(self.setting, Setting::Args | Setting::Stdin)
            && (self.file.is_none() || self.templates().any(Template::names_the_case))
    }

    /// Whether it is about the program's `main`, and not about tests in the same sources.
    pub(super) fn is_main_only(&self) -> bool {
        !matches!(self.setting, Setting::Skip | Setting::FrontendArgs)
    }

    /// The error for a lookup that no case of `suite` has a value for. `example` is one case's reason.
    pub fn finds_nothing(&self, suite: &str, example: &str) -> Error {
        let key = self.setting.key();
        let message = format!("the lookup of `{key}` finds nothing in any case of suite `{suite}`");
        let error = self.place.error(message);
        error.help(format!("for example, {example}"))
    }
}

/// `.` matches any byte, so that a line which is not UTF-8 is taken whole.
fn compile(pattern: Placed<String>) -> Result<Regex, Error> {
    let mut builder = RegexBuilder::new(&pattern.value);
    let built = builder.multi_line(true).unicode(false).build();
    built.map_err(|error| pattern.error(error.to_string()))
}

#[cfg(test)]
mod tests;
