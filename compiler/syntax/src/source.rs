//! The texts of a program, and places in them.

use std::fmt;
use std::sync::OnceLock;

/// Every text that a program is made of, the library's included.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// Adds a text under the name that messages show for it.
    ///
    /// A byte-order mark is dropped and every line ends in LF, whatever the editor wrote.
    pub fn add(&mut self, name: &str, text: &str) -> FileId {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = if !text.contains('\r') {
            text.to_owned()
        } else if text.contains('\n') {
            text.replace("\r\n", "\n")
        } else {
            text.replace('\r', "\n")
        };
        self.files.push(SourceFile {
            name: name.to_owned(),
            text,
            line_starts: OnceLock::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Gives a file another name and text, which is read as [`add`](Self::add) reads it.
    pub fn replace(&mut self, id: FileId, name: &str, text: &str) {
        self.add(name, text);
        self.files.swap_remove(id.0 as usize);
    }

    /// The file that [`add`](Self::add) gave this id for.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// In the order of their ids.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter()
    }

    pub(crate) fn whole(&self, file: FileId) -> Span {
        let end = self.file(file).text.len() as u32;
        Span {
            file,
            start: 0,
            end,
        }
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// The line that `span` starts in, from 1.
    pub fn line(&self, span: Span) -> u32 {
        self.file(span.file).line_of(span.start).0
    }

    /// Where `span` starts.
    pub fn location(&self, span: Span) -> Location<'_> {
        let file = self.file(span.file);
        let (line, line_start) = file.line_of(span.start);
        let before = &file.text[line_start..span.start as usize];
        let characters = if before.is_ascii() {
            before.len()
        } else {
            before.chars().count()
        };
        Location {
            file: &file.name,
            line,
            column: characters as u32 + 1,
        }
    }
}

/// One text of a program.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The `FILE` of a panic or a diagnostic.
    pub name: String,
    /// Without a byte-order mark, and with every line ending in LF.
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// The number of the line that holds `offset`, and the offset of that line's start.
    pub(crate) fn line_of(&self, offset: u32) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, starts[line - 1] as usize)
    }
}

/// Identifies a file among the [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span {
            end: last.end.max(self.end),
            ..self
        }
    }

    /// The offsets, for slicing the file's text.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Displays as `FILE:LINE:COL`. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The name that messages give the file.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The character in the line, from 1.
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
