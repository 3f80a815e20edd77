//! `--suite`, `--filter`, `--shard` and `--last-failed`. They all take whole cases.

use std::path::Path;

use globset::GlobSet;
use trimaran_cache::Digest;
use trimaran_config::{Error, name_patterns};
use trimaran_model::{Selection, Shard};
use trimaran_producers::Case;

use crate::run::State;

#[derive(Debug, Clone, Default)]
pub struct Selector {
    pub suites: Vec<String>,
    pub filters: Vec<String>,
    pub shard: Option<Shard>,
    pub last_failed: bool,
}

impl Selector {
    /// `cases` are sorted, so every machine deals the same shards.
    pub fn select(
        &self,
        root: &Path,
        mut cases: Vec<Case>,
    ) -> Result<(Vec<Case>, Selection), Error> {
        let mut suites: Vec<&str> = cases.iter().map(|case| case.suite.as_str()).collect();
        suites.dedup();
        if let Some(unknown) = self
            .suites
            .iter()
            .find(|name| !suites.contains(&name.as_str()))
        {
            let error = Error::new(format!("no case found in a suite `{unknown}`"));
            return Err(error.suggest(unknown, suites.iter().copied()));
        }
        cases.retain(|case| self.suites.is_empty() || self.suites.contains(&case.suite));

        let filters = self.filters.iter().map(|filter| matcher(filter, &cases));
        let filters = filters.collect::<Result<Vec<GlobSet>, Error>>()?;
        cases.retain(|case| filters.is_empty() || filters.iter().any(|f| f.is_match(&case.name)));

        let mut selection = self.describe(&cases);
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let mut cases: Vec<Case> = cases.into_iter().skip(index - 1).step_by(count).collect();
        // After sharding, because each machine only knows of its own shard's failures.
        if self.last_failed {
            let failed = State::new(root).last_failed()?;
            cases.retain(|case| failed.contains(&(case.suite.clone(), case.name.clone())));
            selection = self.describe(&cases);
        }
        Ok((cases, selection))
    }

    fn describe(&self, cases: &[Case]) -> Selection {
        let names: String = cases
            .iter()
            .map(|c| format!("{}\0{}\0", c.suite, c.name))
            .collect();
        Selection {
            cases: cases.len(),
            digest: Digest::of(names.as_bytes()).to_string(),
            profiles: Vec::new(),
            shard: self.shard,
            last_failed: self.last_failed,
        }
    }
}

/// A filter matches whole names. A plain word that is no case's name matches names that hold it.
fn matcher(filter: &str, cases: &[Case]) -> Result<GlobSet, Error> {
    let bad = |error| Error::new(format!("--filter: {error}"));
    let anywhere = format!("*{filter}*");
    let is_plain = !filter.contains(['*', '?', '[', '{']);
    for pattern in [filter]
        .into_iter()
        .chain(is_plain.then_some(anywhere.as_str()))
    {
        let globs = GlobSet::new(name_patterns(pattern).map_err(bad)?).map_err(bad)?;
        if cases.iter().any(|case| globs.is_match(&case.name)) {
            return Ok(globs);
        }
    }
    let error = Error::new(format!("no case found that matches `--filter {filter}`"));
    Err(error.help("`--list` shows the names, and `*` matches anything in them"))
}
