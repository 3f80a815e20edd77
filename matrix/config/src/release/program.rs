//! `[[release.program]]`.

use super::{OVERRIDE, PROGRAM, Smoke, labels};
use crate::{Error, Placed, Settings, Suite, Table, TargetTable};

/// One of several programs and libraries that ship together.
#[derive(Debug)]
pub struct ReleaseProgram {
    /// The name of its file, if not its source's.
    pub name: Option<String>,
    /// Its source or folder, from the root.
    pub source: Placed<String>,
    /// Whether it is a static library.
    pub is_library: bool,
    /// Its own tests.
    pub smoke: Smoke,
    /// Its own settings, which follow those of `[release]`.
    pub suite: Suite,
}

pub(super) fn read_all(
    release: &Table,
    shared: &Suite,
    known: &TargetTable,
) -> Result<Vec<ReleaseProgram>, Error> {
    let tables = release.tables("program", &[PROGRAM, Settings::BUILD_KEYS])?;
    if !tables.is_empty() && release.place_of("source").is_some() {
        return Err(release.wrong("source", "belongs in a `[[release.program]]` of its own"));
    }
    let read = |table: &Table| {
        let mut suite = Suite::without_cases(table, &[OVERRIDE, Settings::BUILD_KEYS], known)?;
        suite.name.clone_from(&shared.name);
        suite.prepare.clone_from(&shared.prepare);
        suite.front_end = suite.front_end.take().or(shared.front_end.clone());
        Ok(ReleaseProgram {
            name: labels::read(table, "name")?,
            source: table.require("source")?,
            is_library: is_library(table)?,
            smoke: Smoke::read(table)?,
            suite,
        })
    };
    tables.iter().map(read).collect()
}

pub(super) fn is_library(table: &Table) -> Result<bool, Error> {
    let is_library = table.value("library")?.unwrap_or(false);
    if is_library && table.place_of("source").is_none() {
        let predicate = "needs one of its files as `source`, and takes the others as `sources`";
        return Err(table.wrong("library", predicate));
    }
    Ok(is_library)
}
