//! Takes the cases in parallel, the slow ones first.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use trimaran_cache::Key;
use trimaran_config::Error;
use trimaran_model::{Cell, Event};
use trimaran_process::interrupted;

use super::Run;
use crate::Plan;
use crate::plan::PlannedCase;

/// Front ends and LLVM's clients recurse on what users give them.
const THREAD_STACK: usize = 16 << 20;

/// How many microseconds each case took when it last ran, by suite and name.
type Durations = HashMap<(String, String), u64>;

pub struct Outcome {
    /// In the plan's order.
    pub cells: Vec<Cell>,
    pub blessed: Vec<String>,
}

impl Run<'_> {
    pub fn execute(self, plan: &Plan) -> Result<Outcome, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.options.jobs);
        let pool = pool.stack_size(THREAD_STACK).build();
        let pool = pool.map_err(|error| Error::new(format!("cannot start the jobs: {error}")))?;
        let cells = plan.cases.iter().map(|case| case.cells.len()).sum();
        let cases = plan.cases.len();
        (self.observer)(Event::Started { cases, cells });

        let cache = &self.builder.context.cache;
        let key = Key::new("durations", self.root());
        let (durations, _): (Durations, _) = cache.get_value(key).unwrap_or_default();
        let mut queue: Vec<(usize, &PlannedCase)> = plan.cases.iter().enumerate().collect();
        // A case that has not run before may be slow too.
        queue.sort_by_cached_key(|(_, planned)| {
            let id = (planned.case.suite.clone(), planned.case.name.clone());
            Reverse(durations.get(&id).copied().unwrap_or(u64::MAX))
        });
        let is_serial = |planned: &PlannedCase| planned.cells.iter().any(|cell| cell.setup.serial);
        let (alone, together): (Vec<_>, Vec<_>) = queue.iter().partition(|(_, p)| is_serial(p));

        // Threads that find the queue empty go on to help with the builds of the last cases.
        let next = AtomicUsize::new(0);
        let take = || together.get(next.fetch_add(1, Ordering::Relaxed));
        let work = |&(index, planned): &(usize, &PlannedCase)| (index, self.finish(planned));
        let finished = pool.broadcast(|_| std::iter::from_fn(take).map(work).collect::<Vec<_>>());
        let mut finished: Vec<(usize, Vec<Cell>)> = finished.into_iter().flatten().collect();
        pool.install(|| finished.extend(alone.iter().map(work)));
        finished.sort_by_key(|(index, _)| *index);

        let cells: Vec<Cell> = finished.into_iter().flat_map(|(_, cells)| cells).collect();
        if !self.options.leaves_no_trace {
            self.remember(&cells, key, durations);
        }
        let blessed = self.blessings.written();
        Ok(Outcome { cells, blessed })
    }

    /// Records how long the cases took and which failed, for the next run.
    fn remember(&self, cells: &[Cell], key: Key, mut durations: Durations) {
        for cells in cells.chunk_by(|a, b| (&a.suite, &a.case) == (&b.suite, &b.case)) {
            let seconds: f64 = cells.iter().map(|cell| cell.detail.timings.total()).sum();
            if seconds > 0.0 {
                let id = (cells[0].suite.clone(), cells[0].case.clone());
                durations.insert(id, (seconds * 1e6) as u64);
            }
        }
        self.builder.context.cache.put_value(key, &durations, &[]);
        if let Err(error) = self.state.record_failures(cells) {
            let warning = format!("cannot record the failed cases for --last-failed: {error}");
            (self.observer)(Event::Warning(&warning));
        }
    }

    fn finish(&self, planned: &PlannedCase) -> Vec<Cell> {
        if interrupted() {
            return self.not_run(planned, "interrupted");
        }
        if self.options.fail_fast && self.has_failed.load(Ordering::Relaxed) {
            return self.not_run(planned, "--fail-fast");
        }
        let cells = self.run_case(planned);
        if cells.iter().any(|cell| cell.status.is_bad()) {
            self.has_failed.store(true, Ordering::Relaxed);
        }
        (self.observer)(Event::CaseFinished(&cells));
        cells
    }
}
