//! `exclude`: files that are neither cases nor checks, whatever they look like.

use std::path::Path;

use globset::GlobSet;

use crate::patterns::glob_set;
use crate::{Error, Placed, Table};

/// The `exclude` of a suite, or of `[matrix]`.
#[derive(Debug, Default)]
pub struct Exclude {
    /// The patterns as the config has them.
    pub patterns: Vec<Placed<String>>,
    globs: GlobSet,
}

impl Exclude {
    pub(crate) fn read(table: &Table) -> Result<Exclude, Error> {
        let patterns = table.list("exclude")?.unwrap_or_default();
        let globs = glob_set(patterns.iter())?;
        Ok(Exclude { patterns, globs })
    }

    /// Whether any pattern matches this path from the root.
    pub fn is_match(&self, file: &Path) -> bool {
        self.globs.is_match(file)
    }

    /// Whether a pattern such as `vendor/*` matches all that can lie in this folder.
    pub fn covers(&self, folder: &Path) -> bool {
        let mut matching = self.matches(&folder.join("*"));
        matching.any(|index| self.patterns[index].value.ends_with("/*"))
    }

    /// The indices of the patterns that match this path from the root.
    pub fn matches(&self, file: &Path) -> impl Iterator<Item = usize> + use<> {
        self.globs.matches(file).into_iter().map(|glob| glob / 2)
    }
}
