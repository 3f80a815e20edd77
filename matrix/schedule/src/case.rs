//! One case, from its producer to its cells' verdicts.

use std::sync::Arc;

use rayon::prelude::*;
use trimaran_engine::{BuiltCell, ObservedCell, PlannedCell};
use trimaran_judge::{Fault, Observation, Verdict, judge_case};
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
        let (built, standings) = self.changes.build(&wanted);
        let (unchanged, to_run): (Vec<_>, Vec<_>) = built
            .into_iter()
            .zip(standings)
            .partition(|(_, standing)| standing.pass.is_ok());
        let (built, standings): (Vec<_>, Vec<_>) = to_run.into_iter().unzip();
        let judged = self.run_cells(built);

        let mut cells = self.record(planned, &judged, &unchanged);
        let ran = judged.iter().map(|it| &it.observed.built).zip(&standings);
        for (built, standing) in ran.chain(unchanged.iter().map(|(built, it)| (built, it))) {
            let place = planned
                .iter()
                .position(|it| std::ptr::eq(it, built.planned));
            let cell = &mut cells[place.expect("it is one of the case's cells")];
            if self.options.explain {
                cell.detail.steps = self.changes.explain(built, standing);
            }
            if !cell.detail.unchanged {
                self.changes.note(built, standing, cell, &wanted);
            }
        }
        cells
    }

    fn run_cells<'c>(&self, built: Vec<BuiltCell<'c>>) -> Vec<JudgedCell<'c>> {
        let Some(first) = built.first() else {
            return Vec::new();
        };
        // Tests write to fixed paths, so a case's programs and its reference take turns.
        let mut setups = built.iter().map(|cell| &cell.planned.setup);
        let is_concurrent = setups.all(|setup| setup.concurrent && !setup.serial);
        let turn = self
            .turns
            .get(first.planned.case.name.clone(), Arc::default);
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
        let verdicts = self.judge_in_rounds(&mut cells, is_concurrent);
        let judged = cells.into_iter().zip(verdicts);
        judged
            .map(|(observed, verdict)| JudgedCell { observed, verdict })
            .collect()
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

    /// Runs the cells again: after a pass for `--repeat`, and after a failure for `--retries`. A
    /// cell that passes at last is flaky, and is told by its first fault.
    fn judge_in_rounds(&self, cells: &mut [ObservedCell], is_concurrent: bool) -> Vec<Verdict> {
        let mut verdicts = judge(cells);
        let mut first_faults = vec![None; cells.len()];
        let mut retries = vec![0; cells.len()];
        while !interrupted() {
            let mut again = Vec::new();
            for (at, (cell, verdict)) in cells.iter_mut().zip(&verdicts).enumerate() {
                let is_green = matches!(verdict.status, Status::Passed | Status::Xfailed);
                if verdict.deserves_retry() && retries[at] < self.options.retries {
                    retries[at] += 1;
                    if first_faults[at].is_none() {
                        let fault = verdict.fault.clone();
                        first_faults[at] = fault.map(|it| with_output(it, &cell.observation));
                    }
                    again.push(cell);
                } else if is_green
                    && cell.observation.run().is_ok()
                    && !self.is_fixture(cell.planned())
                    && cell.attempts.saturating_sub(retries[at]) < self.options.repeat
                {
                    again.push(cell);
                }
            }
            if again.is_empty() {
                break;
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

/// A flaky cell's streams are those of the attempt that passed, so its fault keeps the others.
fn with_output(mut fault: Fault, observation: &Observation) -> Fault {
    if let Ok(run) = observation.run() {
        let printed = [&run.stdout[..], run.stderr.as_deref().unwrap_or_default()].concat();
        if !printed.is_empty() {
            let printed = String::from_utf8_lossy(&printed);
            fault.log += &format!("the attempt that failed printed:\n{printed}");
        }
    }
    fault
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
