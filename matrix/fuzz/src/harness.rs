//! Takes one throw-away program through the ordinary matrix.

use std::sync::RwLock;
use std::time::Duration;

use trimaran_config::Suite;
use trimaran_engine::{Engine, TargetTools};
use trimaran_files::paths;
use trimaran_model::{Cell, Oracle, Status};
use trimaran_producers::{Finder, Language};
use trimaran_schedule::{Column, Matrix, Options, Plan, Run};
use trimaran_targets::Profile;

use crate::Error;
use crate::subject::{CaseFiles, Discard, Verdict};
use crate::symptom::{CellName, Failure};

/// The name of every program while it is tried.
pub const STEM: &str = "program";

/// Programs share it, except those whose settings say `serial`.
static MACHINE: RwLock<()> = RwLock::new(());

/// The matrix that generated programs run in.
pub struct Harness<'a> {
    /// What builds and launches them.
    pub engine: &'a Engine,
    /// They have passed their probes.
    pub tools: &'a [TargetTools],
    /// The languages whose front ends are built in.
    pub languages: Vec<Language>,
    /// How long a program may run.
    pub timeout: Duration,
}

impl Harness<'_> {
    /// Runs a case on every target in both profiles, or in `only` one cell.
    pub(crate) fn run(
        &self,
        files: &CaseFiles,
        suite: Option<&Suite>,
        only: Option<&CellName>,
    ) -> Result<Vec<Cell>, Error> {
        let engine = self.engine;
        let folder = engine.context.scratch()?;
        let source = files.write(&folder.join(STEM))?;
        // A suite's commands may say `{root}/{file}`.
        let source = paths::relative(engine.root(), &source);
        let mut finder = Finder::new(&engine.config, &self.languages, &engine.workers);
        let targets: Vec<_> = self.tools.iter().map(|t| t.target().to_string()).collect();
        let mut columns = Column::product(&targets, &[Profile::Debug, Profile::Release]);
        columns.retain(|column| {
            let (target, profile) = (column.target.clone(), column.profile.to_string());
            only.is_none_or(|only| *only == CellName { target, profile })
        });
        let case = (finder.guest(&source, suite)?, columns);
        let mut plan = Plan::new(engine, [case], self.tools, Some(self.timeout))?;

        let planned = &mut plan.cases[0];
        for cell in planned.iter_mut() {
            // A suite's `expected` names files that a generated program does not have.
            cell.setup.has_expected = files.expected.is_some();
        }
        let is_serial = planned.iter().any(|cell| cell.setup.serial);
        let _alone = is_serial.then(|| MACHINE.write());
        let _among_others = (!is_serial).then(|| MACHINE.read());
        let options = Options {
            jobs: 1,
            leaves_no_trace: true,
            here: engine.root().to_owned(),
            ..Options::default()
        };
        let matrix = Matrix {
            engine,
            options: &options,
            observer: &|_| {},
        };
        let cells = Run::new(matrix, Vec::new()).execute(&plan)?;
        if only.is_none() {
            // The runtime's objects are in the cache now. The programs would push out the user's.
            engine.context.cache.stop_adding();
        }
        Ok(cells)
    }
}

/// What the cells of `program` come to.
pub fn verdict(program: &[u8], cells: &[Cell]) -> Verdict {
    let is_compared = |cell: &Cell| {
        let oracle = cell.detail.compared_with;
        cell.status == Status::Passed && !matches!(oracle, Oracle::NotNeeded | Oracle::Nothing)
    };
    if let Some(failure) = Failure::among(cells) {
        Verdict::Failed(program.to_vec(), failure.into())
    } else if trimaran_process::interrupted() {
        Verdict::Interrupted
    } else if let Some(cell) = cells.iter().find(|cell| cell.status == Status::Error) {
        let (target, profile, detail) = (&cell.target, &cell.profile, &cell.detail);
        let text = format!("{target} {profile}: {}\n{}", detail.message, detail.log);
        Verdict::ToolFailed(text.trim_end().to_owned())
    } else if cells.iter().any(is_compared) {
        Verdict::Agreed { panicked: false }
    } else {
        Verdict::Discarded(Discard::NotCompared)
    }
}
