//! `tri.lock`: the commit that each git dependency stands for.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use trimaran_toml::{Document, Error, Keys};

use crate::text;

/// The name of the lock file, which lies beside the manifest of the workspace or the package.
pub const LOCK_FILE: &str = "tri.lock";

const HEADER: &str =
    "# Written by Trimaran. Commit it; `trimaran update` moves it to newer commits.\n";

const SECTIONS: Keys = &[("git", "[]")];

const GIT: Keys = &[
    ("url", r#""https://example.org/shapes.git""#),
    ("rev", r#""v1.2.0""#),
    ("commit", r#""6f1ed002ab5595859014ebf0951522d9a1b2c3d4""#),
];

/// What a manifest asks of git.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pin {
    /// The repository. A relative path is from the lock file's folder.
    pub url: String,
    /// The branch, tag or commit.
    pub rev: String,
}

/// The commit of each pin.
pub(crate) type Commits = BTreeMap<Pin, String>;

/// A file that is missing has no pins.
pub(crate) fn read(file: &Path) -> Result<Commits, Error> {
    let mut commits = Commits::new();
    if file.symlink_metadata().is_err() {
        return Ok(commits);
    }
    let (name, text) = (text::shown(file), text::read(file)?);
    let document = Document::new(&name, &text);
    let top = document.table(&[SECTIONS]);
    let top = top.map_err(|error| error.help("`trimaran update` writes it anew"))?;
    for table in top.tables("git", &[GIT])? {
        let pin = Pin {
            url: table.require("url")?.value,
            rev: table.require("rev")?.value,
        };
        let commit: String = table.require("commit")?.value;
        if !is_commit(&commit) {
            return Err(table.wrong("commit", "is not the whole hash of a commit"));
        }
        if is_commit(&pin.rev) && pin.rev != commit {
            return Err(table.wrong("commit", "is not the commit that `rev` names"));
        }
        if commits.insert(pin, commit).is_some() {
            return Err(table.place.error("this `url` and `rev` are listed twice"));
        }
    }
    Ok(commits)
}

pub(crate) fn write(file: &Path, commits: &Commits) -> Result<(), Error> {
    let mut text = HEADER.to_owned();
    for (Pin { url, rev }, commit) in commits {
        let [url, rev] = [url, rev].map(|it| toml::Value::from(it.as_str()));
        let _ = write!(
            text,
            "\n[[git]]\nurl = {url}\nrev = {rev}\ncommit = \"{commit}\"\n"
        );
    }
    let written = trimaran_files::overwrite(file, text.as_bytes());
    written.map_err(|error| Error::new(format!("cannot write {}: {error}", text::shown(file))))
}

/// Whether it is a whole SHA-1 or SHA-256 hash, as git prints it.
pub(crate) fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64)
        && text
            .bytes()
            .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}
