//! Runs the tests of projects in their order, with the fixtures that they need.

use std::collections::HashMap;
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
    pub(crate) fn run_in_order(
        &self,
        pool: &ThreadPool,
        plan: &Plan,
        places: &[usize],
    ) -> Result<Vec<(usize, Vec<Cell>)>, Error> {
        let chosen = places.iter().map(|&place| &plan.cases[place]);
        let cases: Vec<&[PlannedCell]> = chosen.chain(&plan.needed).map(Vec::as_slice).collect();
        let (order, changed) = (Mutex::new(Order::new(self.engine, &cases)?), Condvar::new());
        let next = || {
            let mut order = order.lock().unwrap();
            loop {
                match order.start() {
                    None if !order.is_over() => order = changed.wait(order).unwrap(),
                    next => return next,
                }
            }
        };
        let finished = Mutex::new(Vec::new());
        let run = |at: usize| match places.get(at) {
            Some(&place) => {
                let cells = self.finish(cases[at]);
                self.note_broken_fixtures(cases[at], &cells);
                finished.lock().unwrap().push((place, cells));
            }
            None => self.run_needed(cases[at]),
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
        Ok(finished.into_inner().unwrap())
    }

    /// Its verdict belongs to the run that chooses it, so it is in no report.
    fn run_needed(&self, planned: &[PlannedCell]) {
        if interrupted() {
            return;
        }
        let cells = self.run_case(planned);
        self.note_broken_fixtures(planned, &cells);
        for cell in cells.iter().filter(|cell| cell.status.is_bad()) {
            let (name, target, why) = (&cell.case, &cell.target, &cell.detail.message);
            let warning = format!("{name}, which a chosen test needs, failed on {target}: {why}");
            (self.observer)(Event::Warning(&warning));
        }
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

    /// Whether a case undoes what a fixture did, and so runs even when no other starts.
    pub(crate) fn cleans_up(&self, planned: &[PlannedCell]) -> bool {
        let mut listed = planned.iter().filter_map(|it| self.engine.project_test(it));
        listed.any(|it| !it.test().order.cleans_up.is_empty())
    }
}
