//! A release's name and version, and the placeholders that stand for them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{Error, Placed, Table, check_label};

/// The keys that take no other placeholder, so that nothing else turns `{{name}}` into `{name}`.
const PLAIN_TEXTS: &[&str] = &["stdout", "stderr", "text", "description"];

/// The checked label at `key`.
pub(super) fn read(table: &Table, key: &str) -> Result<Option<String>, Error> {
    let checked = |label: Placed<String>| match check_label(key, &label.value) {
        Ok(()) => Ok(label.value),
        Err(problem) => Err(label.error(problem.kind)),
    };
    table.get(key)?.map(checked).transpose()
}

/// Fills in `{name}` and `{version}` in every text of the table. A shell's `${name}` stays.
pub(super) fn fill(table: &mut Table, (name, version): (&str, &str)) {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\{(\{(?:name|version)\})\}|\$?\{(?:name|version)\}")
            .expect("the pattern is valid")
    });
    table.rewrite_texts(&|key, text| {
        let value = |found: &Captures| match (&found[0], found.get(1)) {
            (_, Some(escaped)) if PLAIN_TEXTS.contains(&key) => escaped.as_str().to_owned(),
            ("{name}", _) => name.to_owned(),
            // The installer fills this in, for whichever version it is asked for.
            ("{version}", _) if key != "url" => version.to_owned(),
            (other, _) => other.to_owned(),
        };
        LABEL.replace_all(text, value).into_owned()
    });
}
