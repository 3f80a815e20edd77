//! Takes the cases of a plan in parallel, the slow ones first.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use trimaran_cache::{Key, Memo};
use trimaran_config::Error;
use trimaran_engine::{Engine, PlannedCell};
use trimaran_model::{Cell, Event, Observer};
use trimaran_process::interrupted;

use crate::bless::Blessings;
use crate::changed::Changes;
use crate::fixtures::BrokenFixtures;
use crate::last_failed::LastFailed;
use crate::state::State;
use crate::{Matrix, Options, Plan};

/// Front ends and LLVM's clients recurse on what users give them.
const THREAD_STACK: usize = 16 << 20;

/// How many microseconds each case took when it last ran, by suite and name.
type Durations = HashMap<(String, String), u64>;

/// What the cases of one run share while it lasts.
pub struct Run<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) options: &'a Options,
    pub(crate) observer: Observer<'a>,
    pub(crate) state: State,
    pub(crate) blessings: Blessings,
    /// Held while a program runs, so that one source never runs twice at the same moment.
    pub(crate) turns: Memo<String, Arc<Mutex<()>>>,
    /// The bytes of output that the results hold.
    pub(crate) text_held: AtomicUsize,
    /// The bytes that the kept files of failed cells take.
    pub(crate) bytes_kept: AtomicUsize,
    pub(crate) broken_fixtures: BrokenFixtures,
    pub(crate) changes: Changes<'a>,
    last_failed: LastFailed<'a>,
    has_failed: AtomicBool,
}

impl<'a> Run<'a> {
    /// `absent` names the usual targets and profiles that the run lacks.
    pub fn new(matrix: Matrix<'a>, absent: Vec<String>) -> Run<'a> {
        let last_failed = LastFailed::of(matrix.engine, matrix.options);
        Run {
            engine: matrix.engine,
            options: matrix.options,
            observer: matrix.observer,
            state: State::new(matrix.engine.root()),
            blessings: Blessings::without(absent),
            turns: Memo::default(),
            text_held: AtomicUsize::new(0),
            bytes_kept: AtomicUsize::new(0),
            broken_fixtures: BrokenFixtures::default(),
            changes: Changes::new(matrix.engine, matrix.options, &last_failed),
            last_failed,
            has_failed: AtomicBool::new(false),
        }
    }

    /// Gives the cells in the plan's order. The plan's tools have passed their probes.
    pub fn execute(&self, plan: &Plan) -> Result<Vec<Cell>, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.options.jobs);
        let pool = pool.stack_size(THREAD_STACK).build();
        let pool = pool.map_err(|error| Error::new(format!("cannot start the jobs: {error}")))?;
        (self.observer)(Event::Started {
            cases: plan.cases.len(),
            cells: plan.cells().count(),
        });

        let cache = &self.engine.context.cache;
        let key = Key::new("durations", self.engine.root());
        let (mut durations, _): (Durations, _) = cache.get_value(key).unwrap_or_default();
        let id = |index: usize| {
            let case = &plan.cases[index][0].case;
            (case.suite.clone(), case.name.clone())
        };
        let is_of_project = |&at: &usize| plan.cases[at][0].case.is_of_project;
        let (of_projects, mut queue): (Vec<_>, Vec<_>) =
            (0..plan.cases.len()).partition(is_of_project);
        // A case that has not run before may be slow too.
        queue.sort_by_cached_key(|&at| Reverse(durations.get(&id(at)).map_or(u64::MAX, |t| *t)));
        let is_serial = |&at: &usize| plan.cases[at].iter().any(|cell| cell.setup.serial);
        let (alone, together): (Vec<_>, Vec<_>) = queue.into_iter().partition(is_serial);

        // All of a suite's cases wait for its `program`, so every job helps to build that first.
        let mut suites = HashSet::new();
        let cells = plan
            .cases
            .iter()
            .filter(|cells| cells[0].case.program.is_some());
        let cells = cells.filter(|cells| cells.iter().all(PlannedCell::is_built));
        for cells in cells.filter(|cells| suites.insert(&cells[0].case.suite)) {
            pool.install(|| self.engine.build(&Vec::from_iter(cells)));
        }

        // Threads that find the queue empty go on to help with the builds of the last cases.
        let next = AtomicUsize::new(0);
        let take = || together.get(next.fetch_add(1, Ordering::Relaxed));
        let work = |&index: &usize| (index, self.finish(&plan.cases[index]));
        let finished = pool.broadcast(|_| std::iter::from_fn(take).map(work).collect::<Vec<_>>());
        let mut finished: Vec<(usize, Vec<Cell>)> = finished.into_iter().flatten().collect();
        pool.install(|| finished.extend(alone.iter().map(work)));
        finished.extend(self.run_in_order(&pool, plan, &of_projects)?);
        finished.sort_by_key(|(index, _)| *index);
        let cases: Vec<Vec<Cell>> = finished.into_iter().map(|(_, cells)| cells).collect();

        if !self.options.leaves_no_trace {
            for (index, cells) in cases.iter().enumerate() {
                let seconds: f64 = cells.iter().map(|cell| cell.detail.timings.total()).sum();
                if seconds > 0.0 && !cells.iter().any(|cell| cell.detail.unchanged) {
                    durations.insert(id(index), (seconds * 1e6) as u64);
                }
            }
            cache.put_value(key, &durations, &[]);
            self.changes.save(plan);
            if let Err(error) = self.last_failed.settle(plan, &cases) {
                self.forget_failures(&error);
            }
        }
        Ok(cases.into_iter().flatten().collect())
    }

    pub(crate) fn finish(&self, planned: &[PlannedCell]) -> Vec<Cell> {
        let cells = self.attempt(planned);
        self.announce(planned, &cells);
        cells
    }

    /// Runs some cells of one case, unless the run is to stop.
    pub(crate) fn attempt(&self, planned: &[PlannedCell]) -> Vec<Cell> {
        let not_run = |why| planned.iter().map(|cell| self.not_run(cell, why)).collect();
        if interrupted() {
            return not_run("interrupted");
        }
        let stops = self.options.fail_fast && self.has_failed.load(Ordering::Relaxed);
        if stops && !self.cleans_up(planned) {
            return not_run("--fail-fast");
        }
        let cells = self.run_case(planned);
        if cells.iter().any(|cell| cell.status.is_bad()) {
            self.has_failed.store(true, Ordering::Relaxed);
        }
        cells
    }

    /// Tells of a case whose cells are all over.
    pub(crate) fn announce(&self, planned: &[PlannedCell], cells: &[Cell]) {
        if cells.iter().all(|cell| cell.detail.not_run) {
            return;
        }
        if cells.iter().any(|cell| cell.status.is_bad()) && !self.options.leaves_no_trace {
            // The end of the run tries again, and reports what goes wrong.
            let _ = self.last_failed.add(planned, cells);
        }
        (self.observer)(Event::CaseFinished(cells));
    }

    /// A record that lacks this run's failures would let `--last-failed` pass.
    fn forget_failures(&self, error: &io::Error) {
        self.last_failed.discard();
        let warning = format!("cannot record the failed cases for --last-failed: {error}");
        (self.observer)(Event::Warning(&warning));
    }
}
