//! Searches one file for what a lookup names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use regex::bytes::Regex;
use serde_json::Value;
use trimaran_files::Encoding;

use super::Lookup;
use super::value::{Match, Raw};
use crate::{Document, Error, Place};

/// The largest file that is searched.
const MOST_BYTES: u64 = 256 << 20;

/// What was found, or else a sentence that says what is missing.
pub type Found = Result<Raw, String>;

/// The files that were read and parsed so far, by their paths from the root. `None` is a missing one.
#[derive(Default)]
pub struct Files {
    texts: HashMap<PathBuf, Option<Arc<[u8]>>>,
    documents: HashMap<PathBuf, Option<Value>>,
}

impl Files {
    pub fn search(
        &mut self,
        lookup: &Lookup,
        root: &Path,
        file: &Path,
        pointer: Option<&str>,
    ) -> Result<Found, Error> {
        let shown = file.display();
        let missing = || Ok(Err(format!("there is no {shown}")));
        let mut own_line = None;
        let text = if let Some(pointer) = pointer {
            let Some(document) = self.document(root, file)? else {
                return missing();
            };
            match (document.pointer(pointer), &lookup.pattern) {
                (None | Some(Value::Null), _) => {
                    return Ok(Err(format!("{shown} has no `{pointer}`")));
                }
                (Some(value), None) => return Ok(Ok(Raw::Json(value.clone()))),
                (Some(Value::String(text)), Some(_)) => text.as_bytes().into(),
                (Some(other), Some(_)) => other.to_string().as_bytes().into(),
            }
        } else {
            // A lookup in a comment would find its own pattern.
            own_line = (Path::new(&lookup.place.file) == file).then_some(lookup.place.line);
            let Some(text) = self.text(root, file)? else {
                return missing();
            };
            text
        };
        let Some(pattern) = &lookup.pattern else {
            return Ok(Ok(Raw::Whole(text)));
        };
        let mut found = matches(pattern, lookup.replace.as_deref(), &text);
        found.retain(|found| Some(found.line) != own_line);
        if found.is_empty() {
            return Ok(Err(format!("nothing in {shown} matches `{pattern}`")));
        }
        Ok(Ok(Raw::Matches(found)))
    }

    /// The start of a line in a file that was searched.
    pub fn place(&self, file: &Path, line: usize) -> Option<Place> {
        let text = self.texts.get(file)?.as_ref()?;
        Some(place_in(file, text, line))
    }

    fn text(&mut self, root: &Path, file: &Path) -> Result<Option<Arc<[u8]>>, Error> {
        if !self.texts.contains_key(file) {
            self.texts.insert(file.to_owned(), read(root, file)?);
        }
        Ok(self.texts[file].clone())
    }

    fn document(&mut self, root: &Path, file: &Path) -> Result<Option<&Value>, Error> {
        if !self.documents.contains_key(file) {
            let parse = |text: Arc<[u8]>| {
                serde_json::from_slice(&text).map_err(|error| {
                    let mut place = place_in(file, &text, error.line());
                    place.column = error.column().max(1);
                    place.error(format!("this is not valid JSON: {error}"))
                })
            };
            let document = self.text(root, file)?.map(parse).transpose()?;
            self.documents.insert(file.to_owned(), document);
        }
        Ok(self.documents[file].as_ref())
    }
}

/// A file's text, with no byte-order mark and with `\n` for each line end.
fn read(root: &Path, file: &Path) -> Result<Option<Arc<[u8]>>, Error> {
    let path = root.join(file);
    let metadata = match fs::metadata(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            return Ok(None);
        }
        other => other.map_err(|error| Error::unreadable(file, error))?,
    };
    if !metadata.is_file() {
        return Err(Error::unreadable(file, "it is not a regular file"));
    }
    if metadata.len() > MOST_BYTES {
        return Err(Error::unreadable(file, "a lookup searches at most 256 MiB"));
    }
    let bytes = fs::read(path).map_err(|error| Error::unreadable(file, error))?;
    if let Some(encoding) = Encoding::of_mark(&bytes).filter(|found| *found != Encoding::Utf8) {
        return Err(Error::unreadable(file, format!("it is {encoding}")).help("save it as UTF-8"));
    }
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let lines: Vec<&[u8]> = if bytes.contains(&b'\n') {
        let lines = bytes.split(|&byte| byte == b'\n');
        lines.map(|l| l.strip_suffix(b"\r").unwrap_or(l)).collect()
    } else {
        bytes.split(|&byte| byte == b'\r').collect()
    };
    Ok(Some(lines.join(&b'\n').into()))
}

/// Of alternatives with a group each, the one that matched gives the text.
fn matches(pattern: &Regex, replace: Option<&str>, text: &[u8]) -> Vec<Match> {
    let (mut line, mut counted) = (1, 0);
    let mut found = Vec::new();
    for groups in pattern.captures_iter(text) {
        let whole = groups.get_match();
        let passed = &text[counted..whole.start()];
        line += passed.iter().filter(|&&byte| byte == b'\n').count();
        counted = whole.start();
        let mut text = Vec::new();
        if let Some(replace) = replace {
            groups.expand(replace.as_bytes(), &mut text);
        } else if groups.len() == 1 {
            text.extend(whole.as_bytes());
        } else if let Some(group) = groups.iter().skip(1).flatten().next() {
            text.extend(group.as_bytes());
        }
        found.push(Match { text, line });
    }
    found
}

fn place_in(file: &Path, text: &[u8], line: usize) -> Place {
    let mut lines = text.split(|&byte| byte == b'\n');
    let excerpt = lines.nth(line.saturating_sub(1)).unwrap_or_default();
    let (name, excerpt) = (file.to_string_lossy(), String::from_utf8_lossy(excerpt));
    Document::within(&name, &excerpt, line, 0).place(0..0)
}
