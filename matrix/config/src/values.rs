//! The values of settings that are more than a string or a list.

use std::time::Duration;

use serde::Deserialize;
use trimaran_model::Reason;
use trimaran_process::Signal;
use trimaran_targets::Profile;

use super::template::OF_CASE;
use super::{Table, Template};
use crate::{Error, Placed};

/// How a program is meant to end.
#[derive(Debug, Clone, PartialEq)]
pub enum Declared {
    Exit(u8),
    Nonzero,
    /// By one of these, or by the target's trap instruction.
    Signal {
        signals: Vec<Signal>,
        trap: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Input<File> {
    File(File),
    Text(String),
}

#[derive(Debug, Clone)]
pub struct Replacement {
    pub pattern: regex::bytes::Regex,
    pub replace: String,
}

/// What turns IR into an object.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Codegen {
    #[default]
    BuiltIn,
    Driver,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum OneOrMany<T> {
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

pub(super) fn ending(table: &Table) -> Result<Option<Declared>, Error> {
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

/// One of a few words.
pub(super) fn word<T: Copy>(placed: &Placed<String>, words: &[(&str, T)]) -> Result<T, Error> {
    let typed = &placed.value;
    let found = words
        .iter()
        .find(|(word, _)| word.eq_ignore_ascii_case(typed));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let error = placed.error(format!("`{typed}` is not allowed here"));
        error.suggest(typed, words.iter().map(|(word, _)| *word))
    })
}

pub(super) fn words<T: Copy + PartialEq>(
    table: &Table,
    key: &str,
    known: &[(&str, T)],
) -> Result<Option<Vec<T>>, Error> {
    let Some(list) = table.filled_list(key)? else {
        return Ok(None);
    };
    let mut values = Vec::new();
    for placed in &list {
        let value = word(placed, known)?;
        values.extend((!values.contains(&value)).then_some(value));
    }
    Ok(Some(values))
}

pub(super) fn profiles(table: &Table) -> Result<Option<Vec<Profile>>, Error> {
    let known = [Profile::Debug, Profile::Release].map(|profile| (profile.name(), profile));
    words(table, "profiles", &known)
}

/// The reasons that `xfail` can cover. A broken toolchain is never one.
pub(super) fn reasons(table: &Table) -> Result<Option<Vec<Reason>>, Error> {
    let known = [
        ("output", Reason::Output),
        ("exit", Reason::Exit),
        ("signal", Reason::Signal),
        ("timeout", Reason::Timeout),
        ("output-limit", Reason::OutputLimit),
        ("compile", Reason::Compile),
        ("link", Reason::Link),
    ];
    words(table, "xfail-on", &known)
}

/// A time that is more than nothing and at most a week.
pub fn seconds(number: f64) -> Option<Duration> {
    (0.001..=604_800.0)
        .contains(&number)
        .then(|| Duration::from_secs_f64(number))
}

pub(super) fn duration(table: &Table, key: &str) -> Result<Option<Duration>, Error> {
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

pub(super) fn stack(table: &Table) -> Result<Option<u64>, Error> {
    let bytes = table.value("stack")?.map(|size| match size {
        NumberOrWord::Number(bytes) => u64::try_from(bytes).ok(),
        NumberOrWord::Word(size) => parse_size(&size),
    });
    let in_range = |bytes: &u64| (64 << 10..=16 << 30).contains(bytes);
    let wrong = || {
        table.wrong(
            "stack",
            "is a size from 64 KiB to 16 GiB, in bytes or with a unit",
        )
    };
    bytes
        .map(|b| b.filter(in_range).ok_or_else(wrong))
        .transpose()
}

/// A path, or the text itself: `{ text = "…" }`, or any string with a line end in it.
pub(super) fn stdin(table: &Table) -> Result<Option<Input<Template>>, Error> {
    #[derive(Deserialize)]
    #[serde(untagged, deny_unknown_fields)]
    enum Written {
        Plain(String),
        Text { text: String },
    }
    let Some(Placed { value, place }) = table.get("stdin")? else {
        return Ok(None);
    };
    Ok(Some(match value {
        Written::Plain(text) if text.contains('\n') || text.is_empty() => Input::Text(text),
        Written::Text { text } => Input::Text(text),
        Written::Plain(value) => Input::File(Template::parse(Placed { value, place }, OF_CASE)?),
    }))
}

pub(super) fn replacements(table: &Table) -> Result<Vec<Replacement>, Error> {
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
    let list = table.list("normalize")?;
    list.into_iter().flatten().map(compile).collect()
}
