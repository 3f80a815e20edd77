//! `--changed`: passes over the cells that would only repeat their last pass.
//!
//! Every run notes what its passes rested on. A cell is passed over only if all of that is known,
//! and is the same now.

mod history;
mod inputs;
mod steps;

use std::collections::HashSet;

use trimaran_cache::{Digest, Memo};
use trimaran_engine::{BuiltCell, Engine, PlannedCell};
use trimaran_model::{Cell, Status};

use self::history::{History, LastRun};
use self::inputs::{Inputs, Unknown, check_program, must_agree, runner_digest};
use self::steps::BuildTrace;
use crate::last_failed::LastFailed;
use crate::{Options, Plan};

pub(crate) use self::history::{CellId, Pass};

/// Why a cell runs.
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub(crate) enum Rerun {
    #[error("every cell runs without --changed")]
    Always,
    #[error("no pass is remembered while the cache is off")]
    NoCache,
    #[error("it has not run here before")]
    New,
    #[error("it did not pass last time")]
    NoPass,
    #[error("it always runs: {0}")]
    Unknown(#[from] Unknown),
    #[error("{0} changed")]
    Changed(&'static str),
    #[error("it has passed fewer times than --repeat asks")]
    TooFewRuns,
    #[error("a cell that it must agree with runs")]
    Mate,
}

/// How a cell stands to its last pass.
pub(crate) struct Standing<'a> {
    /// As they were before it was built.
    inputs: Result<Inputs, Unknown>,
    /// The pass that still holds, or why the cell runs.
    pub pass: Result<&'a Pass, Rerun>,
}

/// Compares the cells of one run with their last passes, and notes the new ones.
pub(crate) struct Changes<'a> {
    engine: &'a Engine,
    options: &'a Options,
    /// There is none without a cache, or for throw-away cases.
    history: Option<History<'a>>,
    /// A run that was killed, or had no cache, could not take its failures out of the history.
    failed: HashSet<CellId>,
    runners: Memo<String, Result<Digest, Unknown>>,
}

impl<'a> Changes<'a> {
    pub fn new(engine: &'a Engine, options: &'a Options, last_failed: &LastFailed) -> Changes<'a> {
        let has_history = engine.context.identity.is_some() && !options.leaves_no_trace;
        Changes {
            engine,
            options,
            history: has_history.then(|| History::load(engine, options)),
            failed: if options.changed {
                last_failed.cells()
            } else {
                HashSet::new()
            },
            runners: Memo::default(),
        }
    }

    /// Builds the cells of one case. Only those that have to run are sure to have an executable.
    pub fn build<'c>(
        &self,
        case: &[&'c PlannedCell<'c>],
    ) -> (Vec<BuiltCell<'c>>, Vec<Standing<'_>>) {
        let mut standings = Vec::from_iter(case.iter().map(|cell| self.standing(cell, case)));
        if case.iter().any(|cell| cell.case.is_of_project) {
            let built = case.iter().map(|cell| self.engine.built_in_project(cell));
            return (built.collect(), standings);
        }
        run_with_mates(case, &mut standings);
        let known = standings.iter().map(|it| Some(it.pass.ok()?.program));
        let mut built = self.engine.build_unless_known(case, &Vec::from_iter(known));
        for (cell, standing) in built.iter().zip(&mut standings) {
            let is_same = |pass: &Pass| {
                cell.program
                    .as_ref()
                    .is_ok_and(|it| it.digest() == pass.program)
            };
            if standing.pass.is_ok_and(|pass| !is_same(pass)) {
                standing.pass = Err(Rerun::Changed("its program"));
            }
        }
        run_with_mates(case, &mut standings);
        for (cell, standing) in built.iter_mut().zip(&standings) {
            let is_unlinked = cell
                .program
                .as_ref()
                .is_ok_and(|it| it.executable.is_empty());
            if let Some(unit) = cell
                .unit
                .clone()
                .filter(|_| is_unlinked && standing.pass.is_err())
            {
                cell.program = self.engine.build_from(cell.planned, Ok(unit)).program;
            }
        }
        (built, standings)
    }

    /// Notes how a cell that ran came out. `case` is what [`Changes::build`] was given.
    pub fn note(&self, built: &BuiltCell, before: &Standing, cell: &Cell, case: &[&PlannedCell]) {
        let Some(history) = &self.history else { return };
        let (planned, detail) = (built.planned, &cell.detail);
        let program = built.program.as_ref().ok();
        // A blessed cell was judged against another expected file than its inputs name.
        let program = program.filter(|_| cell.status == Status::Passed && !self.options.bless);
        // If a file changed while the cell ran, it is unknown which version it passed with.
        let program = program.filter(|_| self.inputs(planned, case) == before.inputs);
        let pass = program.map(|program| {
            let inputs = before.inputs?;
            if built.runs() {
                check_program(&program.executable, self.engine.root())?;
            }
            Ok(Pass {
                inputs,
                program: program.digest(),
                runs: detail.attempts,
                compared_with: detail.compared_with,
                exit_code: detail.exit_code,
                output: detail
                    .output_digest
                    .clone()
                    .map(|it| (it, detail.stdout.clone())),
            })
        });
        let build = BuildTrace::of(self.engine, built);
        history.update(planned, LastRun { build, pass });
    }

    /// Stores what the run has noted.
    pub fn save(&self, plan: &Plan) {
        if let Some(history) = &self.history {
            history.save(plan, self.options.selector.takes_all());
        }
    }

    fn standing(&self, cell: &PlannedCell, case: &[&PlannedCell]) -> Standing<'_> {
        let inputs = self.inputs(cell, case);
        let pass = self.last_pass(cell, inputs);
        Standing { inputs, pass }
    }

    /// The cell's last pass, if it holds as long as the program is the same.
    fn last_pass(
        &self,
        cell: &PlannedCell,
        inputs: Result<Inputs, Unknown>,
    ) -> Result<&Pass, Rerun> {
        if !self.options.changed {
            return Err(Rerun::Always);
        }
        let history = self.history.as_ref().ok_or(Rerun::NoCache)?;
        let inputs = inputs?;
        let pass = history.of(cell).ok_or(Rerun::New)?.pass.as_ref();
        let pass = pass.filter(|_| !self.failed.contains(&history::id(cell)));
        let pass = pass.ok_or(Rerun::NoPass)?.as_ref().map_err(|why| *why)?;
        if let Some(what) = inputs.difference(&pass.inputs) {
            return Err(Rerun::Changed(what));
        }
        if cell.runner().is_some() && pass.runs < self.options.repeat {
            return Err(Rerun::TooFewRuns);
        }
        Ok(pass)
    }

    fn inputs(&self, cell: &PlannedCell, case: &[&PlannedCell]) -> Result<Inputs, Unknown> {
        // With nowhere to note them, they are not worth reading.
        self.history.as_ref().ok_or(Unknown::Unreadable)?;
        let runner = || runner_digest(self.engine, cell);
        let runner = self.runners.get(cell.target().to_string(), runner);
        Inputs::of(self.engine, cell, case, runner)
    }
}

/// Cells that are only held against each other run together or not at all.
fn run_with_mates(case: &[&PlannedCell], standings: &mut [Standing]) {
    let mates = case
        .iter()
        .zip(standings)
        .filter(|(cell, _)| must_agree(cell));
    let (same, others): (Vec<_>, Vec<_>) = mates.partition(|(_, it)| it.pass.is_ok());
    if !others.is_empty() {
        for (_, standing) in same {
            standing.pass = Err(Rerun::Mate);
        }
    }
}
