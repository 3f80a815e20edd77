//! Bad input, and where it is.

use std::fmt;
use std::path::Path;

/// Something that keeps a run from starting.
#[derive(Debug, Clone, thiserror::Error)]
pub struct Error {
    message: String,
    place: Option<Box<Place>>,
    help: Option<String>,
}

/// A spot in a config or a source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The line's text.
    pub excerpt: String,
}

/// A value, and where the user wrote it.
#[derive(Debug, Clone)]
pub struct Placed<T> {
    pub value: T,
    pub place: Place,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Error {
            message: message.into(),
            place: None,
            help: None,
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Error {
        self.help = Some(help.into());
        self
    }

    /// Suggests the one of `known` that is near `typed`, or else lists them.
    pub fn suggest<'a>(self, typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
        self.help(match trimaran_targets::nearest(typed, known.clone()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of `{}`", known.collect::<Vec<_>>().join("`, `")),
        })
    }

    pub fn unreadable(path: &Path, cause: impl fmt::Display) -> Error {
        Error::new(format!("cannot read {}: {cause}", path.display()))
    }
}

impl Place {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error {
            place: Some(Box::new(self.clone())),
            ..Error::new(message)
        }
    }
}

impl<T> Placed<T> {
    pub fn error(&self, message: impl Into<String>) -> Error {
        self.place.error(message)
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Placed<U> {
        let (value, place) = (change(self.value), self.place);
        Placed { value, place }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}:{}:{}: ", place.file, place.line, place.column)?;
        }
        f.write_str(&self.message)?;
        if let Some(place) = &self.place {
            write!(f, "\n{:>5} | {}", place.line, place.excerpt)?;
        }
        match &self.help {
            Some(help) => write!(f, "\nhelp: {help}"),
            None => Ok(()),
        }
    }
}
