//! Reads the values of settings. Each parser takes a table and a key, and gives `None` if the key is
//! absent.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use trimaran_model::Reason;
use trimaran_process::Signal;
use trimaran_targets::Profile;

use crate::template::OF_CASE;
use crate::{Error, Keys, Placed, Table, Template};

type Parsed<T> = Result<Option<T>, Error>;

/// How a program is meant to end.
#[derive(Debug, Clone, PartialEq)]
pub enum Declared {
    /// With this exit code.
    Exit(u8),
    /// With any exit code but 0, and not by a signal.
    Nonzero,
    /// By one of these, or by the target's trap instruction.
    Signal {
        /// The signals that were named.
        signals: Vec<Signal>,
        /// Whether the target's trap signal counts too.
        trap: bool,
    },
}

/// A program's stdin.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Input<File> {
    /// The contents of a file.
    File(File),
    /// This very text.
    Text(String),
}

/// What a program's stdout is held against.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Expected<File> {
    /// The contents of a file.
    File(File),
    /// The text that a lookup found.
    Text(Arc<[u8]>),
    /// Nothing, not even the other cells' stdout.
    Ignored,
}

/// One entry of `normalize`.
#[derive(Debug, Clone)]
pub struct Replacement {
    /// What to look for.
    pub pattern: regex::bytes::Regex,
    /// What takes the place of each match.
    pub replace: String,
}

/// The format in which a program reports its own tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResultsFormat {
    /// The Test Anything Protocol, on stdout.
    Tap,
    /// JUnit XML, in the file `{results}`.
    Junit,
    /// The Unity framework's, on stdout.
    Unity,
    /// That of Rust's test harness, on stdout.
    Libtest,
    /// That of Go's `-test.v`, on stdout.
    Go,
}

/// The value of `xfail`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct XfailSetting {
    /// Why the cell fails.
    pub why: String,
    /// Patterns for the program's own tests that fail. With none, it is about the whole cell.
    pub tests: Vec<String>,
}

/// What turns IR into an object.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Codegen {
    /// The LLVM that Trimaran links.
    #[default]
    BuiltIn,
    /// The C driver.
    Driver,
    /// The C driver, from the C that Tri's other back end writes.
    C,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum NumberOrWord {
    Number(i64),
    Word(String),
}

impl<T> From<OneOrMany<T>> for Vec<T> {
    fn from(value: OneOrMany<T>) -> Vec<T> {
        match value {
            OneOrMany::One(one) => vec![one],
            OneOrMany::Many(many) => many,
        }
    }
}

/// Reads both `exit` and `signal`.
pub fn ending(table: &Table, _: &str) -> Parsed<Declared> {
    let signals = table.get::<OneOrMany<String>>("signal")?;
    match (table.value("exit")?, signals) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => Err(table.wrong("signal", "and `exit` rule each other out")),
        (Some(NumberOrWord::Number(code @ 0..=255)), _) => Ok(Some(Declared::Exit(code as u8))),
        (Some(NumberOrWord::Word(word)), _) if word == "nonzero" => Ok(Some(Declared::Nonzero)),
        (Some(_), _) => Err(table.wrong("exit", "is a number from 0 to 255, or \"nonzero\"")),
        (None, Some(Placed { value, place })) => {
            let mut names: Vec<String> = value.into();
            if names.is_empty() {
                return Err(table.wrong("signal", "is empty"));
            }
            let trap = names.extract_if(.., |name| name == "trap").count() > 0;
            let named = |name: &String| {
                let unknown = place.error(format!("unknown signal `{name}`"));
                let known: Vec<&str> = Signal::names().chain(["trap"]).collect();
                Signal::named(name).ok_or_else(|| unknown.suggest(name, known.iter().copied()))
            };
            let signals = names.iter().map(named).collect::<Result<_, _>>()?;
            Ok(Some(Declared::Signal { signals, trap }))
        }
    }
}

pub fn template(table: &Table, key: &str) -> Parsed<Template> {
    table
        .get(key)?
        .map(|text| Template::parse(text, OF_CASE))
        .transpose()
}

/// A path, or `false`.
pub fn expected(table: &Table, key: &str) -> Parsed<Expected<Template>> {
    if let Ok(Some(false)) = table.value(key) {
        return Ok(Some(Expected::Ignored));
    }
    Ok(template(table, key)?.map(Expected::File))
}

pub fn templates(table: &Table, key: &str) -> Parsed<Vec<Template>> {
    table
        .list(key)?
        .map(|list| Template::parse_all(list, OF_CASE))
        .transpose()
}

/// One text, or a list with at least one.
pub fn texts(table: &Table, key: &str) -> Parsed<Vec<String>> {
    match table.value::<OneOrMany<String>>(key)?.map(Vec::from) {
        Some(texts) if texts.is_empty() => Err(table.wrong(key, "is empty")),
        texts => Ok(texts),
    }
}

/// As [`texts`], but none of them may be empty.
pub fn filled_texts(table: &Table, key: &str) -> Parsed<Vec<String>> {
    let texts = texts(table, key)?;
    if texts.iter().flatten().any(String::is_empty) {
        return Err(table.wrong(
            key,
            "is a text to look for, and an empty one is always found",
        ));
    }
    Ok(texts)
}

/// The program's arguments, which may tell it where to write its report.
pub fn arguments(table: &Table, key: &str) -> Parsed<Vec<Template>> {
    let allowed = &[OF_CASE, &["results"]].concat();
    table
        .list(key)?
        .map(|list| Template::parse_all(list, allowed))
        .transpose()
}

pub fn variables(table: &Table, key: &str) -> Parsed<Vec<(String, Template)>> {
    variables_with(table, key, &[OF_CASE, &["results"]].concat())
}

pub fn variables_with(
    table: &Table,
    key: &str,
    allowed: &[&'static str],
) -> Parsed<Vec<(String, Template)>> {
    let Some(Placed { value, place }) = table.get::<BTreeMap<String, String>>(key)? else {
        return Ok(None);
    };
    let variable = |(name, value): (String, String)| {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(place.error(format!("`{name}` cannot be a variable's name")));
        }
        let place = place.clone();
        Ok(Some((
            name,
            Template::parse(Placed { value, place }, allowed)?,
        )))
    };
    value.into_iter().map(variable).collect()
}

pub fn codegen(table: &Table, key: &str) -> Parsed<Codegen> {
    let known = [
        ("builtin", Codegen::BuiltIn),
        ("driver", Codegen::Driver),
        ("c", Codegen::C),
    ];
    table.get(key)?.map(|name| word(&name, &known)).transpose()
}

pub fn pointer_widths(table: &Table, key: &str) -> Parsed<Vec<u32>> {
    match table.value::<Vec<u32>>(key)? {
        Some(widths) if widths.is_empty() || widths.iter().any(|w| ![32, 64].contains(w)) => {
            Err(table.wrong(key, "holds 32, 64 or both"))
        }
        widths => Ok(widths),
    }
}

/// One of a few words.
pub fn word<T: Copy>(placed: &Placed<String>, words: &[(&str, T)]) -> Result<T, Error> {
    let typed = &placed.value;
    let found = words
        .iter()
        .find(|(word, _)| word.eq_ignore_ascii_case(typed));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let error = placed.error(format!("`{typed}` is not allowed here"));
        error.suggest(typed, words.iter().map(|(word, _)| *word))
    })
}

pub fn words<T: Copy + PartialEq>(table: &Table, key: &str, known: &[(&str, T)]) -> Parsed<Vec<T>> {
    let Some(list) = table.filled_list(key)? else {
        return Ok(None);
    };
    let mut values = Vec::new();
    for placed in &list {
        let value = word(placed, known)?;
        if !values.contains(&value) {
            values.push(value);
        }
    }
    Ok(Some(values))
}

pub fn profiles(table: &Table) -> Parsed<Vec<Profile>> {
    let known = [Profile::Debug, Profile::Release].map(|profile| (profile.name(), profile));
    words(table, "profiles", &known)
}

/// The reasons that `xfail` can cover. A broken toolchain is never one.
pub fn reasons(table: &Table, key: &str) -> Parsed<Vec<Reason>> {
    let known = [
        ("output", Reason::Output),
        ("exit", Reason::Exit),
        ("signal", Reason::Signal),
        ("timeout", Reason::Timeout),
        ("output-limit", Reason::OutputLimit),
        ("compile", Reason::Compile),
        ("link", Reason::Link),
    ];
    words(table, key, &known)
}

/// A time that is more than nothing and at most a week.
pub fn seconds(number: f64) -> Option<Duration> {
    (0.001..=604_800.0)
        .contains(&number)
        .then(|| Duration::from_secs_f64(number))
}

pub fn duration(table: &Table, key: &str) -> Parsed<Duration> {
    let wrong = || table.wrong(key, "is in seconds, from 0.001 to a week");
    let number = table.value(key)?;
    number.map(|n| seconds(n).ok_or_else(wrong)).transpose()
}

/// Bytes, or a number with K, M or G, which count in 1024s however they are spelt.
pub fn parse_size(text: &str) -> Option<u64> {
    let text = text.trim().to_lowercase();
    let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let shift = match text[digits.len()..].trim() {
        "" | "b" => 0,
        "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        _ => return None,
    };
    digits.parse::<u64>().ok()?.checked_mul(1 << shift)
}

pub fn stack(table: &Table, key: &str) -> Parsed<u64> {
    let bytes = table.value(key)?.map(|size| match size {
        NumberOrWord::Number(bytes) => u64::try_from(bytes).ok(),
        NumberOrWord::Word(size) => parse_size(&size),
    });
    let in_range = |bytes: &u64| (64 << 10..=16 << 30).contains(bytes);
    let wrong = || {
        table.wrong(
            key,
            "is a size from 64 KiB to 16 GiB, in bytes or with a unit",
        )
    };
    bytes
        .map(|b| b.filter(in_range).ok_or_else(wrong))
        .transpose()
}

/// A path, or the text itself: `{ text = "…" }`, or any string with a line end in it.
pub fn input(table: &Table, key: &str) -> Parsed<Input<Template>> {
    #[derive(Deserialize)]
    #[serde(untagged, deny_unknown_fields)]
    enum Written {
        Plain(String),
        Text { text: String },
    }
    let Some(Placed { value, place }) = table.get(key)? else {
        return Ok(None);
    };
    Ok(Some(match value {
        Written::Plain(text) if text.contains('\n') || text.is_empty() => Input::Text(text),
        Written::Text { text } => Input::Text(text),
        Written::Plain(value) => Input::File(Template::parse(Placed { value, place }, OF_CASE)?),
    }))
}

pub fn replacements(table: &Table, key: &str) -> Parsed<Vec<Replacement>> {
    /// Also read from a pair.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        pattern: String,
        replace: String,
    }
    let compile = |placed: Placed<Written>| {
        let pattern = regex::bytes::Regex::new(&placed.value.pattern);
        let pattern = pattern.map_err(|error| placed.error(error.to_string()))?;
        let replace = placed.value.replace;
        Ok(Replacement { pattern, replace })
    };
    let list = table.list(key)?;
    list.map(|list| list.into_iter().map(compile).collect())
        .transpose()
}

/// A reason, or `{ test = …, reason = … }` for some of a program's own tests.
pub fn xfail(table: &Table, key: &str) -> Parsed<XfailSetting> {
    const KEYS: Keys = &[
        ("test", r#"["parses_nan", "overflow_*"]"#),
        ("reason", r#""the reason""#),
    ];
    if let Ok(why) = table.value(key) {
        let tests = Vec::new();
        return Ok(why.map(|why| XfailSetting { why, tests }));
    }
    let Some(table) = table.table(key, &[KEYS])? else {
        return Ok(None);
    };
    Ok(Some(XfailSetting {
        tests: texts(&table, "test")?.ok_or_else(|| table.missing("test"))?,
        why: table.require("reason")?.value,
    }))
}

pub fn results_format(table: &Table, key: &str) -> Parsed<ResultsFormat> {
    let known = [
        ("tap", ResultsFormat::Tap),
        ("junit", ResultsFormat::Junit),
        ("unity", ResultsFormat::Unity),
        ("libtest", ResultsFormat::Libtest),
        ("go", ResultsFormat::Go),
    ];
    table.get(key)?.map(|name| word(&name, &known)).transpose()
}

/// A program that ends well cannot be saying that it skipped its work.
pub fn skip_exit(table: &Table, key: &str) -> Parsed<u8> {
    match table.value::<i64>(key)?.map(u8::try_from) {
        Some(Ok(0) | Err(_)) => Err(table.wrong(key, "is a number from 1 to 255")),
        code => Ok(code.and_then(Result::ok)),
    }
}

/// What FileCheck's directives start with.
pub fn check_prefix(table: &Table, key: &str) -> Parsed<String> {
    let is_prefix = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    match table.value::<String>(key)? {
        Some(prefix) if !is_prefix(&prefix) => Err(table.wrong(
            key,
            "is a prefix of letters, digits, `-` and `_`, without its colon",
        )),
        prefix => Ok(prefix),
    }
}
