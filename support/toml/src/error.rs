//! Bad input, and where it is.

use std::fmt;
use std::path::{Path, PathBuf};

use trimaran_files::Encoding;

/// Something that keeps a run from starting.
#[derive(Debug, Clone, thiserror::Error)]
pub struct Error {
    /// What is wrong.
    pub kind: ErrorKind,
    /// The spot in a config or a source that is to blame, if one is.
    pub place: Option<Box<Place>>,
    /// How to mend it.
    pub help: Option<String>,
}

/// What is wrong with a config, a setting or a file that they name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(
    missing_docs,
    reason = "each message says what its variant and fields mean"
)]
pub enum ErrorKind {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("this is not valid TOML: {cause}")]
    Syntax { cause: String },
    #[error("unknown key `{key}`")]
    UnknownKey { key: String },
    #[error("`{key}` is missing here")]
    MissingKey { key: String },
    #[error("this {found} is the wrong type or value for `{key}`")]
    WrongType { key: String, found: &'static str },
    #[error("`{key}` {predicate}")]
    WrongValue { key: String, predicate: String },
    #[error("this looks like the setting `{key}`, but is not one")]
    NearMiss { key: &'static str },
    #[error("this setting cannot be read, because the file is {encoding}")]
    WrongEncoding { encoding: Encoding },
    #[error("{0}")]
    Other(String),
}

impl<T: Into<String>> From<T> for ErrorKind {
    fn from(message: T) -> ErrorKind {
        ErrorKind::Other(message.into())
    }
}

/// A spot in a config or a source.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file's name, as messages show it.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The line's text.
    pub excerpt: String,
}

/// A value, and where the user wrote it.
#[derive(Debug, Clone)]
pub struct Placed<T> {
    /// What was written.
    pub value: T,
    /// Where it starts.
    pub place: Place,
}

impl Error {
    /// An error with no place and no advice.
    pub fn new(kind: impl Into<ErrorKind>) -> Error {
        Error {
            kind: kind.into(),
            place: None,
            help: None,
        }
    }

    /// Adds advice on how to mend it.
    pub fn help(mut self, help: impl Into<String>) -> Error {
        self.help = Some(help.into());
        self
    }

    /// Suggests the one of `known` that is near `typed`, or else lists them.
    pub fn suggest<'a>(self, typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
        self.help(match trimaran_suggest::nearest(typed, known.clone()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of `{}`", known.collect::<Vec<_>>().join("`, `")),
        })
    }

    /// A file or folder that cannot be read.
    pub fn unreadable(path: &Path, cause: impl fmt::Display) -> Error {
        let (path, cause) = (path.to_owned(), cause.to_string());
        Error::new(ErrorKind::Unreadable { path, cause })
    }
}

impl Place {
    /// An error at this place.
    pub fn error(&self, kind: impl Into<ErrorKind>) -> Error {
        Error {
            place: Some(Box::new(self.clone())),
            ..Error::new(kind)
        }
    }
}

impl<T> Placed<T> {
    /// An error at this value.
    pub fn error(&self, kind: impl Into<ErrorKind>) -> Error {
        self.place.error(kind)
    }

    /// Another value at the same place.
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
        self.kind.fmt(f)?;
        if let Some(place) = &self.place {
            write!(f, "\n{:>5} | {}", place.line, place.excerpt)?;
        }
        match &self.help {
            Some(help) => write!(f, "\nhelp: {help}"),
            None => Ok(()),
        }
    }
}
