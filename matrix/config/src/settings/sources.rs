//! The entries of `sources`: a glob, or `{ files, exclude, cflags, targets }`.

use std::sync::Arc;

use trimaran_toml::Item;

use super::{Layer, SourceGlob, expand, parse};
use crate::template::OF_CASE;
use crate::{Error, Exclude, Keys, Table, TargetPatterns, TargetTable, Template, Values};

const KEYS: Keys = &[
    ("files", r#"["runtime/*.c"]"#),
    ("exclude", r#"["*/windows.c"]"#),
    ("cflags", r#"["-fno-builtin"]"#),
    ("targets", r#"["x86_64*"]"#),
];

/// One entry of `sources`, as it was written.
#[derive(Debug, Clone, Default)]
pub struct SourceEntry {
    files: Vec<Template>,
    exclude: Arc<Exclude>,
    cflags: Vec<Template>,
    targets: Option<TargetPatterns>,
}

/// One glob of `sources` for one cell, with what its entry says about the files.
#[derive(Debug, Clone)]
pub struct SourceSet {
    /// Finds the files.
    pub glob: SourceGlob,
    /// Leaves some of them out.
    pub exclude: Arc<Exclude>,
    /// More flags for these files alone.
    pub cflags: Vec<String>,
}

pub fn read(table: &Table, key: &str) -> Result<Option<Vec<SourceEntry>>, Error> {
    let entry = |item| match item {
        Item::Text(glob) => Ok(SourceEntry {
            files: vec![Template::parse(glob, OF_CASE)?],
            ..SourceEntry::default()
        }),
        Item::Table(table) => read_entry(&table),
    };
    let items = table.texts_or_tables(key, &[KEYS])?;
    items
        .map(|items| items.into_iter().map(entry).collect())
        .transpose()
}

fn read_entry(table: &Table) -> Result<SourceEntry, Error> {
    let files = table.filled_list("files")?;
    let targets = table.filled_list("targets")?;
    Ok(SourceEntry {
        files: Template::parse_all(files.ok_or_else(|| table.missing("files"))?, OF_CASE)?,
        exclude: Arc::new(Exclude::read(table)?),
        cflags: parse::templates(table, "cflags")?.unwrap_or_default(),
        targets: targets
            .map(|patterns| TargetPatterns::parse(patterns, &TargetTable::default()))
            .transpose()?,
    })
}

/// The globs of the entries that are for the cell's target.
pub fn for_cell(entries: &[SourceEntry], layer: &Layer, values: Values) -> Vec<SourceSet> {
    let mut sets = Vec::new();
    for entry in entries {
        if let (Some(patterns), Some((target, _))) = (&entry.targets, values.cell)
            && !patterns.matches(target)
        {
            continue;
        }
        for glob in expand::globs(&entry.files, layer, values) {
            sets.push(SourceSet {
                glob,
                exclude: entry.exclude.clone(),
                cflags: expand::flags(&entry.cflags, layer, values),
            });
        }
    }
    sets
}
