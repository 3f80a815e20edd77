//! One case, from its producer to its cells' verdicts.

use std::sync::Arc;

use rayon::prelude::*;
use trimaran_engine::{ObservedCell, PlannedCell};
use trimaran_judge::{Observation, Verdict, judge_case};
use trimaran_model::{Cell, Status};
use trimaran_process::interrupted;

use crate::Run;

/// A cell and its final verdict.
pub(crate) struct JudgedCell<'a> {
    pub observed: ObservedCell<'a>,
    pub verdict: Verdict,
}

impl Run<'_> {
    pub(crate) fn run_case(&self, planned: &[PlannedCell]) -> Vec<Cell> {
        let wanted: Vec<_> = planned.iter().filter(|cell| cell.is_built()).collect();
        let built = if planned[0].case.is_of_project {
            Vec::from_iter(wanted.iter().map(|cell| self.engine.built_in_project(cell)))
        } else {
            self.engine.build(&wanted)
        };

        // Tests write to fixed paths, so a case's programs and its reference take turns.
        let is_concurrent = wanted.iter().all(|c| c.setup.concurrent && !c.setup.serial);
        let turn = self.turns.get(planned[0].case.name.clone(), Arc::default);
        let _turn = (!is_concurrent).then(|| turn.lock().unwrap());

        let oracles = self.engine.oracles(&built);
        let unrun = built
            .into_iter()
            .zip(oracles)
            .map(|(built, oracles)| ObservedCell {
                observation: built.observation(),
                built,
                oracles,
                attempts: 0,
            });
        let mut cells: Vec<ObservedCell> = unrun.collect();
        self.observe(cells.iter_mut().filter(|c| c.built.runs()), is_concurrent);
        if self.options.bless && !interrupted() {
            self.bless(&mut cells);
        }
        let verdicts = self.judge_with_retries(&mut cells, is_concurrent);
        let judged = cells.into_iter().zip(verdicts);
        let judged = judged.map(|(observed, verdict)| JudgedCell { observed, verdict });
        self.record(planned, &judged.collect::<Vec<_>>())
    }

    fn observe<'c, 'a: 'c>(
        &self,
        cells: impl Iterator<Item = &'c mut ObservedCell<'a>>,
        is_concurrent: bool,
    ) {
        let observe = |cell: &mut ObservedCell| {
            if let Some(fault) = self.broken_fixture(cell.planned()) {
                cell.observation = Observation::Failed(fault);
                return;
            }
            cell.observation = self.engine.observe(&mut cell.built);
            cell.attempts += 1;
        };
        if is_concurrent {
            cells.collect::<Vec<_>>().into_par_iter().for_each(observe);
        } else {
            cells.for_each(observe);
        }
    }

    /// A cell that passes at last is flaky, and is told by its first fault.
    fn judge_with_retries(&self, cells: &mut [ObservedCell], is_concurrent: bool) -> Vec<Verdict> {
        let mut verdicts = judge(cells);
        let mut first_faults = vec![None; cells.len()];
        for _ in 0..self.options.retries {
            if interrupted() || !verdicts.iter().any(Verdict::deserves_retry) {
                break;
            }
            let mut again = Vec::new();
            for ((cell, verdict), first) in cells.iter_mut().zip(verdicts).zip(&mut first_faults) {
                if verdict.deserves_retry() {
                    *first = first.take().or(verdict.fault);
                    again.push(cell);
                }
            }
            self.observe(again.into_iter(), is_concurrent);
            verdicts = judge(cells);
        }
        for (verdict, first) in verdicts.iter_mut().zip(first_faults) {
            if verdict.status == Status::Passed && first.is_some() {
                (verdict.status, verdict.fault) = (Status::Flaky, first);
            }
        }
        verdicts
    }
}

fn judge(cells: &[ObservedCell]) -> Vec<Verdict> {
    let prepare = |cell: &ObservedCell| {
        let planned = cell.planned();
        (planned.to_string(), planned.expectations(&cell.oracles))
    };
    let prepared: Vec<_> = cells.iter().map(prepare).collect();
    let cells = cells.iter().zip(&prepared);
    let cells = cells.map(|(cell, (name, wanted))| (name.as_str(), &cell.observation, wanted));
    judge_case(&cells.collect::<Vec<_>>())
}
