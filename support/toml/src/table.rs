//! Reads TOML tables so that every error shows its line and a way to mend it.

use std::ops::Range;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Error, ErrorKind, Place, Placed};

/// The keys that a table may have, each with an example of its value.
pub type Keys = &'static [(&'static str, &'static str)];

/// Some TOML, and where it stands in its file.
pub struct Document<'a> {
    name: &'a str,
    /// Whole lines of the file, which hold the TOML from `offset` on.
    text: &'a str,
    offset: usize,
    first_line: usize,
    line_starts: Vec<usize>,
}

/// A TOML table that is known to have no key but those that it may have.
pub struct Table<'a> {
    document: &'a Document<'a>,
    entries: DeTable<'a>,
    keys: Vec<(&'static str, &'static str)>,
    /// Where the table starts.
    pub place: Place,
}

/// An item of a list that may hold both texts and tables.
pub enum Item<'a> {
    /// A string.
    Text(Placed<String>),
    /// A table.
    Table(Table<'a>),
}

impl<'a> Document<'a> {
    /// A whole TOML file, which messages call `name`.
    pub fn new(name: &'a str, text: &'a str) -> Document<'a> {
        Document::within(name, text.trim_start_matches('\u{feff}'), 1, 0)
    }

    /// TOML that starts `offset` bytes into a line of some other kind of file.
    pub fn within(name: &'a str, text: &'a str, line: usize, offset: usize) -> Document<'a> {
        let later_starts = text.match_indices('\n').map(|(at, _)| at + 1);
        Document {
            name,
            text,
            offset,
            first_line: line,
            line_starts: [0].into_iter().chain(later_starts).collect(),
        }
    }

    /// Parses the document, whose top level may have these keys.
    pub fn table(&'a self, keys: &[Keys]) -> Result<Table<'a>, Error> {
        let parsed = DeTable::parse(&self.text[self.offset..]).map_err(|error| {
            let cause = error.message().to_owned();
            let place = self.place(error.span().unwrap_or_default());
            let error = place.error(ErrorKind::Syntax { cause });
            // Text that was copied from a web page has spaces that look like any other.
            match place
                .excerpt
                .chars()
                .find(|c| c.is_whitespace() && !c.is_ascii())
            {
                Some(space) => error.help(format!(
                    "this line has the special space U+{:04X}: type a plain one instead",
                    u32::from(space)
                )),
                None => error,
            }
        })?;
        Table::new(self, parsed.span(), parsed.into_inner(), keys)
    }

    /// Where a span of the TOML starts in the file.
    pub fn place(&self, span: Range<usize>) -> Place {
        const MOST_SHOWN: usize = 200;
        let at = self.text.floor_char_boundary(self.offset + span.start);
        let index = self.line_starts.partition_point(|&start| start <= at) - 1;
        let start = self.line_starts[index];
        let line = self.text[start..]
            .chars()
            .take_while(|&c| c != '\n' && c != '\r');
        Place {
            file: self.name.to_owned(),
            line: self.first_line + index,
            column: self.text[start..at].chars().count() + 1,
            excerpt: line.take(MOST_SHOWN).collect(),
        }
    }
}

impl<'a> Table<'a> {
    fn new(
        document: &'a Document<'a>,
        span: Range<usize>,
        entries: DeTable<'a>,
        keys: &[Keys],
    ) -> Result<Table<'a>, Error> {
        let keys = keys.concat();
        let known = keys.iter().map(|(key, _)| *key);
        let unknown = entries
            .keys()
            .filter(|key| !known.clone().any(|k| k == key.get_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            let (place, key) = (document.place(key.span()), key.to_string());
            let error = place.error(ErrorKind::UnknownKey { key: key.clone() });
            return Err(match key.parse::<u32>() {
                Ok(_) => error
                    .help("a name with dots needs quotes: `[target.\"x86_64-linux-gnu.2.17\"]`"),
                Err(_) => error.suggest(&key, known),
            });
        }
        Ok(Table {
            place: document.place(span),
            document,
            entries,
            keys,
        })
    }

    /// The value of `key` with its place.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<Placed<T>>, Error> {
        let value = self.entries.get(key);
        value.map(|value| self.convert(key, value)).transpose()
    }

    /// The value of `key`.
    pub fn value<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        Ok(self.get(key)?.map(|placed| placed.value))
    }

    /// As [`Table::get`], but the key must be there.
    pub fn require<T: DeserializeOwned>(&self, key: &str) -> Result<Placed<T>, Error> {
        self.get(key)?.ok_or_else(|| self.missing(key))
    }

    /// Each item has a place of its own, since a list may span lines.
    pub fn list<T: DeserializeOwned>(&self, key: &str) -> Result<Option<Vec<Placed<T>>>, Error> {
        let Some(value) = self.entries.get(key) else {
            return Ok(None);
        };
        let items = value.get_ref().as_array();
        let items = items.ok_or_else(|| self.misfit(key, value))?.iter();
        let items = items.map(|item| self.convert(key, item));
        items.collect::<Result<_, _>>().map(Some)
    }

    /// A list that has to name something, if it is there at all.
    pub fn filled_list<T: DeserializeOwned>(
        &self,
        key: &str,
    ) -> Result<Option<Vec<Placed<T>>>, Error> {
        match self.list(key)? {
            Some(items) if items.is_empty() => Err(self.wrong(key, "is empty")),
            other => Ok(other),
        }
    }

    /// The table at `key`, which may have these keys.
    pub fn table(&self, key: &str, keys: &[Keys]) -> Result<Option<Table<'a>>, Error> {
        let value = self.entries.get(key);
        value.map(|value| self.nested(key, value, keys)).transpose()
    }

    /// The keys of the value of `key`, if that is a table.
    pub fn keys_of(&self, key: &str) -> Option<impl Iterator<Item = &str>> {
        let entries = self.entries.get(key)?.get_ref().as_table()?;
        Some(entries.keys().map(|key| key.get_ref().as_ref()))
    }

    /// A list of texts and of tables, which may have these keys.
    pub fn texts_or_tables(
        &self,
        key: &str,
        keys: &[Keys],
    ) -> Result<Option<Vec<Item<'a>>>, Error> {
        let Some(value) = self.entries.get(key) else {
            return Ok(None);
        };
        let read = |item: &Spanned<DeValue<'a>>| {
            if item.get_ref().is_table() {
                self.nested(key, item, keys).map(Item::Table)
            } else {
                self.convert(key, item).map(Item::Text)
            }
        };
        let items = value.get_ref().as_array();
        let items = items.ok_or_else(|| self.misfit(key, value))?.iter();
        items.map(read).collect::<Result<_, _>>().map(Some)
    }

    /// The tables of `[[key]]`.
    pub fn tables(&self, key: &str, keys: &[Keys]) -> Result<Vec<Table<'a>>, Error> {
        let Some(value) = self.entries.get(key) else {
            return Ok(Vec::new());
        };
        let Some(items) = value.get_ref().as_array() else {
            let error = self.wrong(key, "must be a list of tables");
            return Err(error.help("write its header in double brackets: `[[…]]`"));
        };
        items.iter().map(|v| self.nested(key, v, keys)).collect()
    }

    /// The tables of `[key.NAME]`, in the file's order.
    pub fn named_tables(
        &self,
        key: &str,
        keys: &[Keys],
    ) -> Result<Vec<(Placed<String>, Table<'a>)>, Error> {
        let Some(value) = self.entries.get(key) else {
            return Ok(Vec::new());
        };
        let entries = value.get_ref().as_table();
        let mut named = Vec::new();
        for (name, value) in entries.ok_or_else(|| self.misfit(key, value))? {
            let place = self.document.place(name.span());
            let name = name.get_ref().to_string();
            let table = self.nested(key, value, keys)?;
            named.push((Placed { value: name, place }, table));
        }
        named.sort_by_key(|(name, _)| name.place.line);
        Ok(named)
    }

    /// The name and the text of the file that it is in.
    pub fn document_text(&self) -> (&str, &str) {
        (self.document.name, self.document.text)
    }

    /// Replaces each text in it, at any depth. `rewrite` gets the nearest key, and the text.
    pub fn rewrite_texts(&mut self, rewrite: &dyn Fn(&str, &str) -> String) {
        for (key, value) in self.entries.iter_mut() {
            rewrite_value(key.get_ref(), value.get_mut(), rewrite);
        }
    }

    /// Where the value of `key` stands, if the table has it.
    pub fn place_of(&self, key: &str) -> Option<Place> {
        Some(self.document.place(self.entries.get(key)?.span()))
    }

    /// The error for a key that the table must have.
    pub fn missing(&self, key: &str) -> Error {
        let error = self.place.error(ErrorKind::MissingKey { key: key.into() });
        error.help(self.example(key))
    }

    /// An error at the value of `key`, which completes the sentence that starts with the key.
    pub fn wrong(&self, key: &str, predicate: &str) -> Error {
        let place = self.document.place(self.entries[key].span());
        let help = self.example(key);
        let (key, predicate) = (key.into(), predicate.into());
        place
            .error(ErrorKind::WrongValue { key, predicate })
            .help(help)
    }

    fn nested(
        &self,
        key: &str,
        value: &Spanned<DeValue<'a>>,
        keys: &[Keys],
    ) -> Result<Table<'a>, Error> {
        let entries = value.get_ref().as_table();
        let entries = entries.ok_or_else(|| self.misfit(key, value))?;
        Table::new(self.document, value.span(), entries.clone(), keys)
    }

    fn convert<T: DeserializeOwned>(
        &self,
        key: &str,
        value: &Spanned<DeValue<'a>>,
    ) -> Result<Placed<T>, Error> {
        let converted = T::deserialize(value.clone().into_deserializer());
        Ok(Placed {
            value: converted.map_err(|_| self.misfit(key, value))?,
            place: self.document.place(value.span()),
        })
    }

    fn misfit(&self, key: &str, value: &Spanned<DeValue>) -> Error {
        let found = value.get_ref().type_str();
        let place = self.document.place(value.span());
        let help = self.example(key);
        let key = key.into();
        place.error(ErrorKind::WrongType { key, found }).help(help)
    }

    fn example(&self, key: &str) -> String {
        let (_, example) = self
            .keys
            .iter()
            .find(|(known, _)| *known == key)
            .expect("a listed key");
        format!("for example, `{key} = {example}`")
    }
}

fn rewrite_value(key: &str, value: &mut DeValue, rewrite: &dyn Fn(&str, &str) -> String) {
    match value {
        DeValue::String(text) => *text = rewrite(key, text).into(),
        DeValue::Array(items) => {
            for item in items.iter_mut() {
                rewrite_value(key, item.get_mut(), rewrite);
            }
        }
        DeValue::Table(entries) => {
            for (key, value) in entries.iter_mut() {
                rewrite_value(key.get_ref(), value.get_mut(), rewrite);
            }
        }
        _ => {}
    }
}
