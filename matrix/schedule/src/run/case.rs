//! One case, from its front end to its cells' verdicts.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use trimaran_engine::Job;
use trimaran_model::{Cell, Phase, Reason, Timings};
use trimaran_process::interrupted;
use trimaran_producers::{Case, Request};

use super::execute::refuse_pipe;
use super::trial::Trial;
use super::{Run, judge};
use crate::plan::PlannedCase;

impl<'a> Run<'a> {
    pub(super) fn run_case(&self, planned: &'a PlannedCase) -> Vec<Cell> {
        let case = &planned.case;
        let mut trials = self.translate(planned);
        trials.par_iter_mut().for_each(|trial| self.build(trial));
        self.load_expected(&mut trials);

        let mut wanted: Vec<bool> = trials.iter().map(Trial::should_run).collect();
        for attempt in 0..=self.options.retries {
            self.run_programs(case, &mut trials, &wanted);
            if self.options.bless && attempt == 0 {
                self.bless(case, &mut trials);
            }
            judge::judge_case(case, &mut trials);
            wanted = trials.iter().map(deserves_retry).collect();
            if interrupted() || !wanted.contains(&true) {
                break;
            }
            for (trial, _) in trials.iter_mut().zip(&wanted).filter(|(_, again)| **again) {
                trial.earlier_fault = trial.earlier_fault.take().or(trial.fault.clone());
            }
        }
        self.record(case, &trials)
    }

    /// Runs the front end as seldom as it can be run: mostly, once.
    fn translate(&self, planned: &'a PlannedCase) -> Vec<Trial<'a>> {
        let front_end = &planned.case.front_end;
        let mut translated = HashMap::new();
        let mut trials = Vec::new();
        for cell in &planned.cells {
            let tools = &self.tools[cell.target];
            let variant = (
                front_end.varies_with_target().then_some(cell.target),
                front_end.varies_with_profile().then_some(cell.profile),
            );
            let started = Instant::now();
            let translate = || {
                front_end.translate(Request {
                    context: &self.builder.context,
                    source: &planned.case.source,
                    target: tools.target(),
                    profile: cell.profile,
                    timeout: cell.setup.tool_timeout(),
                })
            };
            let is_wanted = cell.setup.skip.is_none();
            let unit =
                is_wanted.then(|| translated.entry(variant).or_insert_with(translate).clone());
            trials.push(Trial {
                unit: unit.clone().and_then(Result::ok),
                build: unit.and_then(Result::err).map(Err),
                timings: Timings {
                    front_end: started.elapsed().as_secs_f64(),
                    ..Timings::default()
                },
                ..Trial::new(&cell.setup, tools, cell.profile)
            });
        }
        trials
    }

    fn build(&self, trial: &mut Trial) {
        let Some(unit) = &trial.unit else { return };
        let started = Instant::now();
        let built = self.builder.build(Job {
            unit,
            ingredients: &trial.setup.ingredients,
            toolchain: &trial.tools.toolchain,
            profile: trial.profile,
            timeout: trial.setup.back_end_timeout(),
        });
        trial.timings.link = built.as_ref().map_or(0.0, |b| b.link_time.as_secs_f64());
        trial.timings.codegen = started.elapsed().as_secs_f64() - trial.timings.link;
        trial.build = Some(built);
    }

    fn load_expected(&self, trials: &mut [Trial]) {
        let mut loaded = HashMap::new();
        let load = |file: &Path| {
            let path = self.root().join(file);
            let bytes = refuse_pipe(&path).and_then(|()| fs::read(path));
            let explain =
                |error| format!("cannot read the expected file {}: {error}", file.display());
            bytes.map(Arc::from).map_err(explain)
        };
        for trial in trials
            .iter_mut()
            .filter(|t| t.should_run() && t.setup.has_expected)
        {
            let file = trial.setup.expected.as_path();
            trial.expected = Some(loaded.entry(file).or_insert_with(|| load(file)).clone());
        }
    }

    fn run_programs(&self, case: &Case, trials: &mut [Trial], wanted: &[bool]) {
        let wanted = trials.iter_mut().zip(wanted).filter(|(_, wanted)| **wanted);
        let mut wanted: Vec<&mut Trial> = wanted.map(|(trial, _)| trial).collect();
        if wanted
            .iter()
            .all(|trial| trial.setup.concurrent && !trial.setup.serial)
        {
            self.ask_reference(case, &mut wanted);
            wanted
                .par_iter_mut()
                .for_each(|trial| self.run_program(case, trial));
        } else {
            let turn = self.turns.get(case.name.clone(), Arc::default);
            let _turn = turn.lock().unwrap();
            self.ask_reference(case, &mut wanted);
            wanted
                .iter_mut()
                .for_each(|trial| self.run_program(case, trial));
        }
    }
}

/// A build gives the same result again, and so does a failure that was foreseen.
fn deserves_retry(trial: &Trial) -> bool {
    trial.fault.as_ref().is_some_and(|fault| {
        matches!(fault.phase, Phase::Run | Phase::Compare)
            && fault.reason != Reason::Toolchain
            && fault.excusable
            && !judge::is_excused(trial, fault)
    })
}
