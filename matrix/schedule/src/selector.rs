//! `--suite`, `--filter`, `--exclude` and `--shard`. They all take whole cases.

use globset::GlobSet;
use trimaran_cache::Digest;
use trimaran_config::{Config, Error, name_patterns};
use trimaran_model::{Event, Observer, Selection, Shard, count};
use trimaran_producers::Case;

/// Which of the cases that were found run.
#[derive(Debug, Clone, Default)]
pub struct Selector {
    /// Only some paths were searched, so the project may have more cases.
    pub has_paths: bool,
    /// Only the cases of these suites, if there are any.
    pub suites: Vec<String>,
    /// Only the cases that one of these patterns matches, if there are any.
    pub filters: Vec<String>,
    /// None of the cases that one of these patterns matches.
    pub excludes: Vec<String>,
    /// Only this share of them.
    pub shard: Option<Shard>,
    /// Only the cells that failed when they last ran.
    pub last_failed: bool,
}

impl Selector {
    /// Applies `--suite`, `--filter` and `--exclude`, and says in `left_out` what they leave out.
    pub(crate) fn choose(
        &self,
        mut cases: Vec<Case>,
        left_out: &mut Vec<String>,
        observer: Observer,
    ) -> Result<Vec<Case>, Error> {
        let mut suites: Vec<&str> = cases.iter().map(|case| case.suite.as_str()).collect();
        suites.dedup();
        if let Some(unknown) = self.suites.iter().find(|s| !suites.contains(&s.as_str())) {
            let error = Error::new(format!("no case found in a suite `{unknown}`"));
            return Err(error.suggest(unknown, suites.iter().copied()));
        }
        let found = cases.len();
        cases.retain(|case| self.suites.is_empty() || self.suites.contains(&case.suite));
        if cases.len() < found {
            let others = count(found - cases.len(), "case");
            left_out.push(format!("{others} of other suites"));
        }

        let found = cases.len();
        let filters = self.filters.iter().map(|filter| matcher(filter, &cases));
        let filters = filters.collect::<Result<Vec<GlobSet>, Error>>()?;
        let is_named = |case: &Case| filters.iter().any(|filter| filter.is_match(&case.name));
        cases.retain(|case| filters.is_empty() || case.is_build() || is_named(case));
        if cases.len() < found {
            let others = count(found - cases.len(), "case");
            left_out.push(format!("{others} that no --filter matches"));
        }

        let found = cases.len();
        let excludes = self.excludes.iter().map(|pattern| exclusion(pattern));
        let excludes = excludes.collect::<Result<Vec<GlobSet>, Error>>()?;
        for (pattern, globs) in self.excludes.iter().zip(&excludes) {
            if !cases.iter().any(|case| globs.is_match(&case.name)) {
                let warning = format!("`--exclude {pattern}` matches none of the chosen cases");
                observer(Event::Warning(&warning));
            }
        }
        cases.retain(|case| case.is_build() || !excludes.iter().any(|it| it.is_match(&case.name)));
        if cases.is_empty() && found > 0 {
            return Err(Error::new("`--exclude` leaves no case"));
        }
        if cases.len() < found {
            let others = count(found - cases.len(), "case");
            left_out.push(format!("{others} that --exclude names"));
        }
        Ok(cases)
    }

    /// This shard's share. The cases are sorted, so every machine deals the same shards.
    pub(crate) fn deal<T>(&self, cases: Vec<T>) -> Vec<T> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        cases.into_iter().skip(index - 1).step_by(count).collect()
    }

    /// Whether the case at this place among the chosen ones is in this shard.
    pub(crate) fn takes(&self, place: usize) -> bool {
        self.shard
            .is_none_or(|shard| place % shard.count == shard.index - 1)
    }

    /// Whether every case of the project runs.
    pub(crate) fn takes_all(&self) -> bool {
        let is_narrowed = self.has_paths || self.last_failed || self.shard.is_some();
        !is_narrowed && self.suites.is_empty() && self.takes_all_names()
    }

    /// Whether no pattern leaves a case out.
    pub(crate) fn takes_all_names(&self) -> bool {
        self.filters.is_empty() && self.excludes.is_empty()
    }

    /// The suites of the projects that `--suite` leaves of the `cases`, before any is built.
    pub(crate) fn projects_among(&self, cases: &[Case]) -> Vec<String> {
        let suites = cases
            .iter()
            .filter(|it| it.is_build())
            .map(|it| it.suite.clone());
        suites
            .filter(|it| self.suites.is_empty() || self.suites.contains(it))
            .collect()
    }

    /// What a merge needs to know of the chosen cases, and of the `projects` that they are from.
    pub(crate) fn describe(
        &self,
        cases: &[Case],
        projects: Vec<String>,
        config: &Config,
    ) -> Selection {
        let names = cases.iter().filter(|case| !case.is_of_project);
        let names = names.map(|c| format!("{}\0{}\0", c.suite, c.name));
        let names = names.chain(
            projects
                .iter()
                .map(|it| format!("{it}\0{:?}\0{:?}\0", self.filters, self.excludes)),
        );
        let (targets, profiles) = (config.targets.iter(), config.profiles.iter());
        Selection {
            cases: cases.iter().filter(|case| !case.is_build()).count(),
            digest: Digest::of(names.collect::<String>().as_bytes()).to_string(),
            profiles: Vec::new(),
            projects,
            shard: self.shard,
            last_failed: self.last_failed,
            configured_targets: targets.flatten().map(ToString::to_string).collect(),
            configured_profiles: profiles.flatten().map(ToString::to_string).collect(),
        }
    }
}

/// A pattern matches whole names, and all in a folder or a source that it names. Unlike a filter,
/// it never matches a part of a name, so it cannot leave out a case by accident.
fn exclusion(pattern: &str) -> Result<GlobSet, Error> {
    let bad = |error| Error::new(format!("--exclude: {error}"));
    let mut globs = Vec::new();
    for ending in ["", "/*", "::*"] {
        let pattern = format!("{}{ending}", pattern.trim_end_matches('/'));
        globs.extend(name_patterns(&pattern).map_err(bad)?);
    }
    GlobSet::new(globs).map_err(bad)
}

/// A filter matches whole names. A plain word that is no case's name matches names that hold it.
fn matcher(filter: &str, cases: &[Case]) -> Result<GlobSet, Error> {
    let bad = |error| Error::new(format!("--filter: {error}"));
    let mut patterns = vec![filter.to_owned()];
    if !filter.contains(['*', '?', '[', '{']) {
        patterns.push(format!("*{filter}*"));
    }
    for pattern in &patterns {
        let globs = GlobSet::new(name_patterns(pattern).map_err(bad)?).map_err(bad)?;
        if cases.iter().any(|case| globs.is_match(&case.name)) {
            return Ok(globs);
        }
    }
    // It may be meant for a test of a project that could not be built.
    if cases.iter().any(Case::is_build) {
        return Ok(GlobSet::empty());
    }
    let error = Error::new(format!("no case found that matches `--filter {filter}`"));
    Err(error.help("`--list` shows the names, and `*` matches anything in them"))
}
