//! `include` and `headers`.

use std::path::{Component, Path};

use trimaran_toml::Item;

use crate::settings::parse::OneOrMany;
use crate::{Error, Keys, Placed, Table, TargetPatterns, TargetTable, Template};

const ENTRY: Keys = &[
    ("files", r#"["doc/*.1"]"#),
    ("as", r#""share/man/man1/""#),
    ("targets", r#"["*-linux-*"]"#),
];

/// Files that ship beside the programs.
#[derive(Debug, Clone)]
pub struct Include {
    /// A glob, from the root.
    pub files: Template,
    /// Where they go in the archive.
    pub destination: Destination,
    /// The targets that get them, if not all.
    pub targets: Option<TargetPatterns>,
}

/// Where the files and folders that a glob matches go in an archive.
#[derive(Debug, Clone, PartialEq)]
pub enum Destination {
    /// Each keeps its path from the root.
    Same,
    /// The one match gets this path.
    Path(String),
    /// Each goes into this folder, under its own name.
    Folder(String),
    /// Each goes below `include`.
    Headers,
}

pub(super) fn read(release: &Table, known: &TargetTable) -> Result<Vec<Include>, Error> {
    let mut all = Vec::new();
    for (key, usual) in [
        ("include", Destination::Same),
        ("headers", Destination::Headers),
    ] {
        for item in release.texts_or_tables(key, &[ENTRY])?.unwrap_or_default() {
            match item {
                Item::Text(glob) => all.push(Include {
                    files: inner_glob(glob)?,
                    destination: usual.clone(),
                    targets: None,
                }),
                Item::Table(table) => all.extend(entry(&table, &usual, known)?),
            }
        }
    }
    Ok(all)
}

fn entry(table: &Table, usual: &Destination, known: &TargetTable) -> Result<Vec<Include>, Error> {
    let Placed { value, place } = table.require::<OneOrMany<String>>("files")?;
    let globs = Vec::from(value);
    if globs.is_empty() {
        return Err(table.wrong("files", "is empty"));
    }
    let destination = match table.value::<String>("as")? {
        None => usual.clone(),
        Some(path) if !stays_inside(&path) => {
            return Err(table.wrong("as", "would lie outside the archive"));
        }
        Some(path) if path.ends_with('/') || path == "." => Destination::Folder(path),
        Some(path) => Destination::Path(path),
    };
    let targets = table.filled_list("targets")?;
    let targets = targets
        .map(|it| TargetPatterns::parse(it, known))
        .transpose()?;
    let include = |value| {
        let place = place.clone();
        Ok(Include {
            files: inner_glob(Placed { value, place })?,
            destination: destination.clone(),
            targets: targets.clone(),
        })
    };
    globs.into_iter().map(include).collect()
}

fn stays_inside(path: &str) -> bool {
    let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    !path.is_empty() && Path::new(path).components().all(stays)
}

fn inner_glob(placed: Placed<String>) -> Result<Template, Error> {
    if !stays_inside(&placed.value) {
        let error = placed.error(format!("`{}` would lie outside the archive", placed.value));
        return Err(error.help(
            "an included file must be below the config's folder. For one that is elsewhere, \
             include a symlink to it",
        ));
    }
    Template::parse(placed, &[])
}
