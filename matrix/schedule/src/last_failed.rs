//! The record of failed cells, for `--last-failed`.
//!
//! It is a file in `.trimaran/` with a line for each cell whose latest verdict is a failure. A line
//! is added before the failure is announced, so that even a killed run leaves it.
//!
//! A project that never fails should get no such folder. Its runs leave a mark in the cache instead.
//! If that is lost there is no record, which is an error and never a pass.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use trimaran_cache::Key;
use trimaran_config::Error;
use trimaran_engine::{Engine, PlannedCell};
use trimaran_files::overwrite;
use trimaran_model::{BUILD_CASE, Cell, Oracle};
use trimaran_producers::Case;
use trimaran_targets::Profile;

use crate::changed::CellId;
use crate::state::State;
use crate::{Column, Options, Plan};

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct FailedCell {
    suite: String,
    case: String,
    column: Column,
    /// The cells that it has to agree with, for want of an expected file.
    mates: Vec<Column>,
    /// The driver that a flag or the environment named.
    cc: Option<String>,
}

pub(crate) struct LastFailed<'a> {
    engine: &'a Engine,
    options: &'a Options,
    state: State,
    file: PathBuf,
}

/// The failed cells, by suite and case.
pub(crate) struct Failures(HashMap<(String, String), Vec<FailedCell>>);

impl<'a> LastFailed<'a> {
    pub fn of(engine: &'a Engine, options: &'a Options) -> LastFailed<'a> {
        let state = State::new(engine.root());
        let file = format!("last-failed-{}.jsonl", options.subcommand);
        LastFailed {
            engine,
            options,
            file: state.folder.join(file),
            state,
        }
    }

    /// The failures among `cases`. It is an error if some failure could not be run again as it was.
    pub fn failures(&self, cases: &[Case]) -> Result<Failures, Error> {
        let stop = |message: String| Error::new(message).help("run once without --last-failed");
        let cache = &self.engine.context.cache;
        let cells = match self.read() {
            Ok(cells) => cells,
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(stop(format!(
                    "cannot read {}: {error}",
                    self.file.display()
                )));
            }
            Err(_) if matches!(cache.get_value(self.never_failed()), Some((true, _))) => Vec::new(),
            Err(_) => {
                let (root, command) = (self.engine.root().display(), self.options.subcommand);
                let message = format!("there is no record of an earlier `{command}` in {root}");
                return Err(stop(message));
            }
        };
        let known: HashSet<_> = cases.iter().map(Case::id).collect();
        let mut failures: HashMap<_, Vec<_>> = HashMap::new();
        for cell in cells {
            let case = &cell.case;
            // A project's tests are only known once it is built.
            let is_of_project = known.contains(&(&cell.suite, BUILD_CASE));
            if !is_of_project && !known.contains(&(&cell.suite, case)) {
                if self.options.selector.has_paths {
                    continue;
                }
                return Err(stop(format!("{case} failed, and is no longer a case")));
            }
            if let Some(cc) = cell.cc.as_ref().filter(|_| self.options.cc.is_none()) {
                let error = Error::new(format!("{case} failed with the driver `{cc}`"));
                return Err(error.help("name a driver with --cc, or run without --last-failed"));
            }
            let id = (cell.suite.clone(), case.clone());
            failures.entry(id).or_default().push(cell);
        }
        Ok(Failures(failures))
    }

    /// Adds the failures of a case that has just finished.
    pub fn add(&self, planned: &[PlannedCell], cells: &[Cell]) -> io::Result<()> {
        let cache = &self.engine.context.cache;
        cache.put_value(self.never_failed(), &false, &[]);
        let _lock = self.lock()?;
        let mut file = File::options().create(true).append(true).open(&self.file)?;
        file.write_all(&lines(&self.failed_among(planned, cells))?)
    }

    /// Takes out the failures that the run has settled. Cells that it did not get to keep theirs.
    pub fn settle(&self, plan: &Plan, cells: &[Vec<Cell>]) -> io::Result<()> {
        let cache = &self.engine.context.cache;
        let has_verdict = |cell: &Cell| !cell.detail.not_run;
        if !self.file.exists() && !cells.iter().flatten().any(|cell| cell.status.is_bad()) {
            let earlier = cache.get_value(self.never_failed()).map(|(never, _)| never);
            // If the file was deleted, only a whole run shows that its failures are over.
            let is_whole = self.options.selector.takes_all();
            if earlier == Some(false) && !is_whole || !cells.iter().flatten().all(has_verdict) {
                return Ok(());
            }
            if earlier != Some(true) {
                cache.put_value(self.never_failed(), &true, &[]);
            }
            if matches!(cache.get_value(self.never_failed()), Some((true, _))) {
                return Ok(());
            }
        }

        let _lock = self.lock()?;
        let mut judged = HashMap::new();
        let mut failed = Vec::new();
        for (planned, cells) in plan.cases.iter().zip(cells) {
            failed.extend(self.failed_among(planned, cells));
            let done = planned.iter().zip(cells).filter(|(_, c)| has_verdict(c));
            let done: Vec<_> = done.map(|(p, _)| (Column::of(p), p.oracle())).collect();
            judged.insert(planned[0].case.id(), done);
        }
        let mut seen: HashSet<FailedCell> = failed.iter().cloned().collect();
        for earlier in self.read_whole_lines() {
            let is_settled = match judged.get(&(&earlier.suite, &earlier.case)) {
                _ if earlier.case == BUILD_CASE => self.is_build_settled(&earlier, plan, cells),
                Some(done) => earlier.is_settled_by(done),
                None => self.options.selector.takes_all(),
            };
            if !is_settled && seen.insert(earlier.clone()) {
                failed.push(earlier);
            }
        }
        overwrite(&self.file, &lines(&failed)?)
    }

    /// A failed build stands for all the tests that it kept from running.
    fn is_build_settled(&self, earlier: &FailedCell, plan: &Plan, cells: &[Vec<Cell>]) -> bool {
        let selector = &self.options.selector;
        let cells = plan.cells().zip(cells.iter().flatten());
        let of_suite: Vec<_> = cells.filter(|(_, it)| it.suite == earlier.suite).collect();
        let mut of_column = of_suite
            .iter()
            .filter(|(it, _)| Column::of(it) == earlier.column)
            .peekable();
        if of_column.peek().is_none() {
            return selector.takes_all() && of_suite.is_empty();
        }
        selector.takes_all_names() && of_column.all(|(_, cell)| !cell.detail.not_run)
    }

    /// The cells whose latest verdict is a failure.
    pub fn cells(&self) -> HashSet<CellId> {
        let cells = self.read_whole_lines().into_iter();
        cells.map(|it| (it.suite, it.case, it.column)).collect()
    }

    /// Leaves no record.
    pub fn discard(&self) {
        let _ = fs::remove_file(&self.file);
    }

    fn failed_among(&self, planned: &[PlannedCell], cells: &[Cell]) -> Vec<FailedCell> {
        let must_agree = |cell: &&PlannedCell| cell.oracle() == Oracle::Nothing;
        let mates: Vec<Column> = planned.iter().filter(must_agree).map(Column::of).collect();
        let failed = planned.iter().zip(cells).filter(|(_, c)| c.status.is_bad());
        let describe = |(planned, cell): (&PlannedCell, &Cell)| FailedCell {
            suite: cell.suite.clone(),
            case: cell.case.clone(),
            column: Column::of(planned),
            mates: if must_agree(&planned) {
                mates.clone()
            } else {
                Vec::new()
            },
            cc: self.options.cc.clone(),
        };
        failed.map(describe).collect()
    }

    fn read(&self) -> io::Result<Vec<FailedCell>> {
        let text = fs::read_to_string(&self.file)?;
        let cells = text.lines().map(serde_json::from_str);
        Ok(cells.collect::<Result<_, _>>()?)
    }

    fn read_whole_lines(&self) -> Vec<FailedCell> {
        let text = fs::read_to_string(&self.file).unwrap_or_default();
        text.lines().flat_map(serde_json::from_str).collect()
    }

    /// Shards may share a checkout.
    fn lock(&self) -> io::Result<File> {
        self.state.create(&self.state.folder)?;
        let lock = File::open(&self.state.folder)?;
        lock.lock()?;
        Ok(lock)
    }

    /// A new checkout at the same path, with the old one's cache, has not run yet.
    fn never_failed(&self) -> Key {
        let root = self.engine.root();
        let identity = fs::metadata(root).ok().map(|m| (m.ino(), m.created().ok()));
        Key::new("never failed", (root, identity, self.options.subcommand))
    }
}

impl FailedCell {
    /// A cell that ran without the ones that it has to agree with has shown nothing.
    fn is_settled_by(&self, done: &[(Column, Oracle)]) -> bool {
        let oracle_of = |wanted: &Column| done.iter().find(|(c, _)| c == wanted).map(|(_, o)| *o);
        match oracle_of(&self.column) {
            Some(Oracle::Nothing) => self.mates.iter().all(|mate| oracle_of(mate).is_some()),
            oracle => oracle.is_some(),
        }
    }
}

impl Failures {
    pub fn has(&self, case: &Case) -> bool {
        !self.of(case).is_empty()
    }

    /// A project is built wherever any of its tests failed, and all its tests run where its build
    /// did.
    fn of(&self, case: &Case) -> Vec<&FailedCell> {
        if case.is_build() {
            let all = self.0.values().flatten();
            return all.filter(|cell| cell.suite == case.suite).collect();
        }
        let names = [Some(&*case.name), case.is_of_project.then_some(BUILD_CASE)];
        let ids = names
            .into_iter()
            .flatten()
            .map(|name| (case.suite.clone(), name.to_owned()));
        ids.filter_map(|id| self.0.get(&id)).flatten().collect()
    }

    /// Fails if a test of this project failed, and is not among those that it lists now.
    pub fn check_listed(&self, suite: &str, listed: &BTreeSet<&str>) -> Result<(), Error> {
        let failed = self
            .0
            .keys()
            .filter(|(own, _)| own == suite)
            .map(|(_, name)| name.as_str());
        match failed
            .filter(|name| *name != BUILD_CASE && !listed.contains(name))
            .min()
        {
            None => Ok(()),
            Some(name) => Err(
                Error::new(format!("{name} failed, and is no longer a case"))
                    .help("run once without --last-failed"),
            ),
        }
    }

    /// The cells of a case that failed, with their mates. If there are any, the `targets` and
    /// `profiles` that were typed widen them, and `more` are added.
    pub fn columns(
        &self,
        case: &Case,
        targets: &[String],
        profiles: &[Profile],
        more: &[Column],
    ) -> Vec<Column> {
        fn or_else<'t, T>(typed: &'t [T], own: &'t T) -> &'t [T] {
            if typed.is_empty() {
                std::slice::from_ref(own)
            } else {
                typed
            }
        }
        let mut columns = Vec::new();
        for FailedCell { column, mates, .. } in self.of(case) {
            columns.extend([column].into_iter().chain(mates).chain(more).cloned());
            columns.extend(Column::product(
                or_else(targets, &column.target),
                or_else(profiles, &column.profile),
            ));
        }
        columns.sort();
        columns.dedup();
        columns
    }
}

fn lines(cells: &[FailedCell]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    for cell in cells {
        serde_json::to_writer(&mut text, cell)?;
        text.push(b'\n');
    }
    Ok(text)
}
