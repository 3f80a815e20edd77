//! Likely causes of a failure.

use std::fs::{self, File};
use std::io::Read;
use std::sync::LazyLock;

use regex::bytes::Regex;
use trimaran_config::Input;
use trimaran_engine::{BuiltCell, PlannedCell};
use trimaran_files::Encoding;
use trimaran_model::Status;
use trimaran_process::Ending;

use crate::Run;
use crate::case::JudgedCell;

const MOST_FINDINGS: usize = 10;

static EXEC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)Exec format error|\b(?:f?exec[lv]p?e?|posix_spawnp?)\s*\(";
    Regex::new(pattern).expect("the pattern is valid")
});

impl Run<'_> {
    /// The notes of a cell that failed, which is one of a case's `cells`.
    pub(crate) fn notes(&self, cell: &JudgedCell, cells: &[JudgedCell]) -> Vec<String> {
        let planned = cell.observed.planned();
        let mut notes = Vec::new();
        if let Ok(run) = cell.observed.observation.run() {
            if let Ending::TimedOut(_) = run.ending {
                notes.push(format!(
                    "the limit is {} s, times the target's `timeout-factor` (4 under emulation); \
                     `timeout` or --timeout changes it",
                    planned.setup.timeout.as_secs_f64()
                ));
            }
            if let Some(runner) = planned.runner()
                && runner.capabilities().exec_needs_binfmt
                && (EXEC.is_match(run.messages()) || self.calls_exec(&cell.observed.built))
                && let Some(reason) = runner.why_no_exec()
            {
                notes.push(format!("this program starts others, but {reason}"));
            }
            notes.extend(self.stdin_encoding(planned));
        }
        if cell.verdict.status == Status::Failed && !fails_alike_everywhere(cell, cells) {
            notes.extend(self.findings(&cell.observed.built));
        }
        notes
    }

    /// Says so if the cell's stdin was saved with a byte-order mark, which few programs expect.
    pub(crate) fn stdin_encoding(&self, cell: &PlannedCell) -> Option<String> {
        let Some(Input::File(file)) = &cell.setup.stdin else {
            return None;
        };
        let path = Some(self.engine.root().join(file)).filter(|path| path.is_file())?;
        let mut start = Vec::new();
        File::open(path)
            .ok()?
            .take(4)
            .read_to_end(&mut start)
            .ok()?;
        let (file, encoding) = (file.display(), Encoding::of_mark(&start)?);
        Some(format!(
            "its stdin {file} is {encoding} with a byte-order mark, which the program gets as it is"
        ))
    }

    fn calls_exec(&self, cell: &BuiltCell) -> bool {
        match cell.unit.as_ref().and_then(|unit| unit.bytes()) {
            Some(code) => EXEC.is_match(code),
            None => fs::read(self.engine.root().join(cell.planned.case.built_from()))
                .is_ok_and(|code| EXEC.is_match(&code)),
        }
    }

    /// What the lint finds in the cell's IR that breaks the cell's target.
    fn findings(&self, cell: &BuiltCell) -> Vec<String> {
        let ir = cell.unit.as_ref().and_then(|unit| unit.ir());
        let findings = ir.and_then(|ir| self.engine.workers.lint(ir).ok());
        let mut findings = findings.unwrap_or_default();
        let target = cell.planned.target();
        if cell.planned.case.producer.varies_with_target() {
            findings.retain(|finding| finding.breaks_own_target(target));
        } else {
            findings.retain(|finding| finding.breaks_target(target));
        }
        let shown = findings.iter().take(MOST_FINDINGS);
        let mut notes: Vec<String> = shown.map(|finding| format!("lint: {finding}")).collect();
        if findings.len() > MOST_FINDINGS {
            let more = findings.len() - MOST_FINDINGS;
            notes.push(format!("lint: {more} more; `trimaran lint` shows them all"));
        }
        notes
    }
}

/// Where several targets all show the same fault, portability is not the cause.
fn fails_alike_everywhere(cell: &JudgedCell, cells: &[JudgedCell]) -> bool {
    let symptom = |cell: &JudgedCell| {
        let message = cell
            .verdict
            .fault
            .as_ref()
            .map(|fault| fault.message.clone());
        let run = cell.observed.observation.run().ok();
        (message, run.map(|run| run.output().into_owned()))
    };
    let target = |cell: &JudgedCell| cell.observed.planned().target().clone();
    let wanted = symptom(cell);
    let alike: Vec<_> = cells
        .iter()
        .filter(|c| symptom(c) == wanted)
        .map(target)
        .collect();
    let is_alone = cells.iter().all(|other| target(other) == target(cell));
    !is_alone && cells.iter().all(|other| alike.contains(&target(other)))
}
