//! Turns what a lookup found into the value of its setting.

use std::sync::Arc;

use serde_json::Value;

use super::{Lookup, Setting};
use crate::{Declared, Expected, Input, Settings, Template, XfailSetting};

/// What a lookup found.
pub enum Raw {
    /// All of a file's text.
    Whole(Arc<[u8]>),
    /// At least one match of its pattern.
    Matches(Vec<Match>),
    /// The value at its pointer, or its default.
    Json(Value),
}

/// The text that one match gives.
pub struct Match {
    pub text: Vec<u8>,
    pub line: usize,
}

/// A value that its setting cannot have.
pub struct Misfit {
    /// Completes the sentence that starts with the setting's key.
    pub wanted: &'static str,
    pub line: usize,
}

/// Gives the lookup's setting the value `raw`. A `false` is a value that sets nothing.
pub fn set(settings: &mut Settings, lookup: &Lookup, raw: &Raw) -> Result<(), Misfit> {
    let literals = |words: Vec<String>| {
        let literal = |word| Template::literal(word, lookup.place.clone());
        Some(words.into_iter().map(literal).collect())
    };
    match lookup.setting {
        Setting::Expected => settings.expected_file = Some(Expected::Text(raw.stream()?.into())),
        Setting::Stdin => {
            let text = String::from_utf8(raw.stream()?);
            let text = text.map_err(|_| raw.misfit("must be UTF-8 unless it is a whole file"))?;
            settings.stdin = Some(Input::Text(text));
        }
        Setting::Exit => settings.ending = Some(raw.ending()?),
        Setting::Stderr => settings.stderr = Some(raw.messages()?),
        Setting::CompileError => {
            settings.compile_error = match raw {
                Raw::Json(Value::Bool(fails)) => fails.then(Vec::new),
                _ => Some(raw.messages()?),
            };
            // With no message to look for, the compiler still has to fail.
            if let Some(messages) = settings.compile_error.as_mut().filter(|m| m.is_empty()) {
                messages.push(String::new());
            }
        }
        Setting::Args => settings.args = literals(raw.words()?),
        Setting::FrontendArgs => settings.frontend_args = literals(raw.words()?),
        Setting::Skip => settings.skip = raw.reason(lookup)?,
        Setting::Xfail => {
            let tests = Vec::new();
            settings.xfail = raw.reason(lookup)?.map(|why| XfailSetting { why, tests });
        }
    }
    Ok(())
}

impl Raw {
    fn misfit(&self, wanted: &'static str) -> Misfit {
        let line = match self {
            Raw::Matches(matches) => matches[0].line,
            _ => 1,
        };
        Misfit { wanted, line }
    }

    /// The whole file, each match, the JSON value, or each item of a JSON list.
    fn pieces(&self, wanted: &'static str) -> Result<Vec<(String, usize)>, Misfit> {
        let decode = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let scalar = |value: &Value| match value {
            Value::String(text) => Ok((text.clone(), 1)),
            Value::Number(number) => Ok((number.to_string(), 1)),
            _ => Err(self.misfit(wanted)),
        };
        match self {
            Raw::Whole(text) => Ok(vec![(decode(text), 1)]),
            Raw::Matches(all) => Ok(all.iter().map(|m| (decode(&m.text), m.line)).collect()),
            Raw::Json(Value::Array(items)) => items.iter().map(scalar).collect(),
            Raw::Json(value) => Ok(vec![scalar(value)?]),
        }
    }

    /// What a program prints or reads. A match or an item is a line, unless it ends its last itself.
    fn stream(&self) -> Result<Vec<u8>, Misfit> {
        let lines: Vec<Vec<u8>> = match self {
            Raw::Whole(text) => return Ok(text.to_vec()),
            Raw::Json(Value::String(text)) => return Ok(text.clone().into()),
            Raw::Matches(matches) => matches.iter().map(|found| found.text.clone()).collect(),
            Raw::Json(_) => {
                let pieces = self.pieces("is a text, or a list of lines")?;
                pieces.into_iter().map(|(text, _)| text.into()).collect()
            }
        };
        let mut stream = Vec::new();
        for line in lines {
            stream.extend(line.strip_suffix(b"\n").unwrap_or(&line));
            stream.push(b'\n');
        }
        Ok(stream)
    }

    fn ending(&self) -> Result<Declared, Misfit> {
        const WANTED: &str = "is a number from 0 to 255, or \"nonzero\"";
        let mut ending = None;
        for (text, line) in self.pieces(WANTED)? {
            let misfit = |wanted| Misfit { wanted, line };
            let declared = match text.trim() {
                "nonzero" => Declared::Nonzero,
                code => Declared::Exit(code.parse().map_err(|_| misfit(WANTED))?),
            };
            if *ending.get_or_insert(declared.clone()) != declared {
                return Err(misfit("has one value, and this differs from the first"));
            }
        }
        ending.ok_or_else(|| self.misfit(WANTED))
    }

    /// Texts to look for. In a whole file, each line is one.
    fn messages(&self) -> Result<Vec<String>, Misfit> {
        let pieces = self.pieces("is a text, or a list of texts")?;
        let texts: Vec<&str> = match self {
            Raw::Whole(_) => pieces[0].0.lines().collect(),
            _ => pieces.iter().map(|(text, _)| text.as_str()).collect(),
        };
        let filled = texts.into_iter().map(str::trim).filter(|t| !t.is_empty());
        Ok(filled.map(str::to_owned).collect())
    }

    /// A text is split as a shell would split it. The items of a list are words already.
    fn words(&self) -> Result<Vec<String>, Misfit> {
        let mut words = Vec::new();
        for (text, line) in self.pieces("is a text, or a list of words")? {
            let misfit = |wanted| Misfit { wanted, line };
            if text.contains('\0') {
                return Err(misfit("cannot hold a NUL"));
            } else if matches!(self, Raw::Json(Value::Array(_))) {
                words.push(text);
            } else {
                let unclosed = || misfit("is split as by a shell, so each quote must be closed");
                words.extend(shlex::split(&text).ok_or_else(unclosed)?);
            }
        }
        Ok(words)
    }

    fn reason(&self, lookup: &Lookup) -> Result<Option<String>, Misfit> {
        let reason = if let Raw::Json(Value::Bool(flag)) = self {
            flag.to_string()
        } else {
            let pieces = self.pieces("is a reason, `true` or `false`")?;
            let texts: Vec<&str> = pieces.iter().map(|(text, _)| text.trim()).collect();
            texts.join("; ")
        };
        let (file, line) = (&lookup.place.file, lookup.place.line);
        Ok(match reason.to_lowercase().as_str() {
            "false" => None,
            "true" | "" => Some(format!("the lookup at {file}:{line} says so")),
            _ => Some(reason),
        })
    }
}
