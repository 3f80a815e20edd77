//! Runs the tests of projects in their order, with the fixtures that they need.

use std::collections::{BTreeMap, HashMap};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex};
use std::thread;

use rayon::ThreadPool;
use trimaran_config::Error;
use trimaran_engine::PlannedCell;
use trimaran_judge::Fault;
use trimaran_model::{Cell, Event, Phase, Reason};
use trimaran_process::interrupted;

use crate::order::Order;
use crate::{Column, Plan, Run};

/// The test that failed to set up each fixture, by suite, column and fixture.
pub(crate) type BrokenFixtures = Mutex<HashMap<(String, Column, String), String>>;

impl Run<'_> {
    /// Runs the plan's cases at these `places`, and all that they need. Gives the cells of each.
    ///
    /// Tests that wait for each other may meet at a fixed path or port. So those run for one target
    /// and profile after another, and none finds what another target's fixture has set up.
    pub(crate) fn run_in_order(
        &self,
        pool: &ThreadPool,
        plan: &Plan,
        places: &[usize],
    ) -> Result<Vec<(usize, Vec<Cell>)>, Error> {
        let chosen = places.iter().map(|&place| &plan.cases[place]);
        let cases: Vec<&[PlannedCell]> = chosen.chain(&plan.needed).map(Vec::as_slice).collect();
        let all = Order::new(self.engine, &cases)?;
        let is_tied = |&at: &usize| at >= places.len() || all.is_tied(at);
        let (tied, free): (Vec<usize>, Vec<usize>) = (0..cases.len()).partition(is_tied);

        let finished = Mutex::new(Vec::new());
        let free_cases = Vec::from_iter(free.iter().map(|&at| cases[at]));
        self.run_side_by_side(pool, &free_cases, &|index| {
            let cells = self.finish(free_cases[index]);
            finished.lock().unwrap().push((places[free[index]], cells));
        })?;

        let mut finished = finished.into_inner().unwrap();
        let tied = self.run_tied(pool, &cases, &tied, places.len())?;
        finished.extend(tied.into_iter().map(|(at, cells)| (places[at], cells)));
        Ok(finished)
    }

    /// Runs the cases at the places `tied`, and gives the cells of those below `chosen`.
    fn run_tied(
        &self,
        pool: &ThreadPool,
        cases: &[&[PlannedCell]],
        tied: &[usize],
        chosen: usize,
    ) -> Result<Vec<(usize, Vec<Cell>)>, Error> {
        let results = Mutex::new(BTreeMap::<usize, BTreeMap<usize, Cell>>::new());
        let failed_cleanups = Mutex::new(Vec::new());
        // A cleanup that is in no report may yet fail the tests that needed it.
        let is_final_at_once = !cases[chosen..].iter().any(|it| self.cleans_up(it));
        for column in by_column(cases, tied) {
            let parts = column.iter().map(|&(at, cell)| &cases[at][cell..=cell]);
            let parts: Vec<&[PlannedCell]> = parts.collect();
            self.run_side_by_side(pool, &parts, &|index| {
                let ((at, cell), part) = (column[index], parts[index]);
                if at >= chosen {
                    let failure = self.run_needed(part).filter(|_| self.cleans_up(part));
                    let failure = failure.map(|failure| (&part[0], failure));
                    return failed_cleanups.lock().unwrap().extend(failure);
                }
                let result = self.attempt(part);
                self.note_broken_fixtures(part, &result);
                let mut results = results.lock().unwrap();
                let of_case = results.entry(at).or_default();
                of_case.extend([cell].into_iter().zip(result));
                if is_final_at_once && of_case.len() == cases[at].len() {
                    self.announce(cases[at], &Vec::from_iter(of_case.values().cloned()));
                }
            })?;
        }
        let (failed_cleanups, mut finished) = (failed_cleanups.into_inner().unwrap(), Vec::new());
        for (at, cells) in results.into_inner().unwrap() {
            let mut cells = Vec::from_iter(cells.into_values());
            if !is_final_at_once {
                for (planned, cell) in cases[at].iter().zip(&mut cells) {
                    self.blame_for_cleanups(planned, cell, &failed_cleanups);
                }
                self.announce(cases[at], &cells);
            }
            finished.push((at, cells));
        }
        Ok(finished)
    }

    /// Fails a cell that needed one of the cleanups, each of which comes with its own result.
    fn blame_for_cleanups(
        &self,
        planned: &PlannedCell,
        cell: &mut Cell,
        failed: &[(&PlannedCell, Cell)],
    ) {
        let Some(listed) = self.engine.project_test(planned) else {
            return;
        };
        let was_needed = |(cleanup, _): &&(&PlannedCell, Cell)| {
            let mut needed = listed.project.tests.needed_by(listed.test());
            cleanup.case.suite == planned.case.suite
                && Column::of(cleanup) == Column::of(planned)
                && needed.any(|it| it.name == cleanup.case.name)
        };
        if let Some((_, cleanup)) = failed.iter().find(was_needed)
            && !cell.status.is_bad()
            && !cell.detail.not_run
        {
            (cell.status, cell.reason) = (cleanup.status, cleanup.reason);
            let (detail, theirs) = (&mut cell.detail, &cleanup.detail);
            detail.phase = theirs.phase;
            detail.message = format!(
                "{}, which cleans up after it, {}",
                cleanup.case, theirs.message
            );
            detail.log = format!("{}{}", theirs.stdout, theirs.stderr);
        }
    }

    /// Calls `run` with the index of each case, as soon as the others let it start.
    fn run_side_by_side(
        &self,
        pool: &ThreadPool,
        cases: &[&[PlannedCell]],
        run: &(dyn Fn(usize) + Sync),
    ) -> Result<(), Error> {
        let (order, changed) = (Mutex::new(Order::new(self.engine, cases)?), Condvar::new());
        let next = || {
            let mut order = order.lock().unwrap();
            loop {
                match order.start() {
                    None if !order.is_over() => order = changed.wait(order).unwrap(),
                    next => return next,
                }
            }
        };
        let work = || {
            while let Some(at) = next() {
                // The other threads must not wait for ever for a case that panicked.
                let ran = panic::catch_unwind(AssertUnwindSafe(|| pool.install(|| run(at))));
                order.lock().unwrap().finish(at);
                changed.notify_all();
                ran.unwrap_or_else(|cause| panic::resume_unwind(cause));
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.options.jobs.min(cases.len()) {
                scope.spawn(work);
            }
        });
        Ok(())
    }

    /// Its verdict belongs to the run that chooses it, so it is in no report. Gives a failed cell.
    fn run_needed(&self, planned: &[PlannedCell]) -> Option<Cell> {
        if interrupted() {
            return None;
        }
        let cells = self.run_case(planned);
        self.note_broken_fixtures(planned, &cells);
        let failed = cells.into_iter().find(|cell| cell.status.is_bad())?;
        let (name, target, why) = (&failed.case, &failed.target, &failed.detail.message);
        let warning = format!("{name}, which a chosen test needs, failed on {target}: {why}");
        (self.observer)(Event::Warning(&warning));
        Some(failed)
    }

    fn note_broken_fixtures(&self, planned: &[PlannedCell], cells: &[Cell]) {
        for (planned, cell) in planned
            .iter()
            .zip(cells)
            .filter(|(_, it)| it.status.is_bad())
        {
            let listed = self.engine.project_test(planned);
            for fixture in listed.iter().flat_map(|it| &it.test().order.sets_up) {
                let key = (cell.suite.clone(), Column::of(planned), fixture.clone());
                self.broken_fixtures
                    .lock()
                    .unwrap()
                    .insert(key, cell.case.clone());
            }
        }
    }

    /// The fault of a cell that cannot run, because one of its fixtures was not set up.
    pub(crate) fn broken_fixture(&self, cell: &PlannedCell) -> Option<Fault> {
        let listed = self.engine.project_test(cell)?;
        let broken = self.broken_fixtures.lock().unwrap();
        listed.test().order.fixtures.iter().find_map(|fixture| {
            let setup =
                broken.get(&(cell.case.suite.clone(), Column::of(cell), fixture.clone()))?;
            let message = format!("was not run: {setup} failed to set up its fixture `{fixture}`");
            Some(Fault {
                excusable: false,
                ..Fault::new(Reason::Exit, Phase::Run, message)
            })
        })
    }

    /// Whether a cell sets up or cleans up, which it is meant to do once.
    pub(crate) fn is_fixture(&self, planned: &PlannedCell) -> bool {
        self.engine.project_test(planned).is_some_and(|listed| {
            let order = &listed.test().order;
            !order.sets_up.is_empty() || !order.cleans_up.is_empty()
        })
    }

    /// Whether a case undoes what a fixture did, and so runs even when no other starts.
    pub(crate) fn cleans_up(&self, planned: &[PlannedCell]) -> bool {
        let mut listed = planned.iter().filter_map(|it| self.engine.project_test(it));
        listed.any(|it| !it.test().order.cleans_up.is_empty())
    }
}

/// The cells of the cases at `places`, grouped by target and profile. Each is the place of its
/// case, and its own place in that.
fn by_column(cases: &[&[PlannedCell]], places: &[usize]) -> Vec<Vec<(usize, usize)>> {
    let mut columns: Vec<(Column, Vec<(usize, usize)>)> = Vec::new();
    for &at in places {
        for (index, cell) in cases[at].iter().enumerate() {
            let column = Column::of(cell);
            match columns.iter_mut().find(|(known, _)| *known == column) {
                Some((_, cells)) => cells.push((at, index)),
                None => columns.push((column, vec![(at, index)])),
            }
        }
    }
    columns.into_iter().map(|(_, cells)| cells).collect()
}
