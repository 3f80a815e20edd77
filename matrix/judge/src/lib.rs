//! The judge: observations and checks go in, and verdicts come out.
//!
//! This crate does no I/O, and never knows how a program was built or run.

#![warn(missing_docs)]

pub mod agreement;
pub mod checks;
mod fault;
mod foreseen_tests;
pub mod merge;
mod normal_form;
mod observation;
mod test_reports;
#[cfg(test)]
mod tests;
mod verdict;

use std::sync::LazyLock;

use regex::Regex;
use trimaran_model::{Oracle, Reason, Status, Xfail};

use self::agreement::Vote;
pub use self::checks::Check;
pub use self::fault::Fault;
pub use self::normal_form::NormalForm;
pub use self::observation::{Observation, Run};
pub use self::test_reports::TestReport;
pub use self::verdict::Verdict;

/// The escapes by which a tool colours its output.
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("the pattern is valid"));

/// What one cell is held against.
#[derive(Default)]
pub struct Expectations {
    /// In the order in which their faults are worth telling.
    pub checks: Vec<Box<dyn Check>>,
    /// What says whether stdout is right. With [`Oracle::Nothing`], the case's other cells do.
    pub oracle: Oracle,
    /// The failure that the settings foresee.
    pub xfail: Option<Xfail>,
    /// The exit code by which the program says that it cannot be tested here.
    pub skip_exit: Option<i32>,
    /// The output by which it says so.
    pub skip_patterns: Vec<regex::bytes::Regex>,
}

/// Judges the cells of one case, which may have to agree with each other. Each has a name for
/// diffs.
pub fn judge_case(cells: &[(&str, &Observation, &Expectations)]) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    let mut votes = Vec::new();
    for &(name, observation, expectations) in cells {
        let (verdict, is_faultless) = judge_cell(observation, expectations);
        let must_agree = is_faultless && expectations.oracle == Oracle::Nothing;
        let run = observation.run().ok().filter(|_| must_agree);
        votes.push(run.map(|run| Vote::new(name, run.output(), expectations.xfail.is_some())));
        verdicts.push(verdict);
    }
    for (index, outcome) in agreement::compare(&votes).into_iter().enumerate() {
        if let Some(outcome) = outcome {
            verdicts[index] = Verdict {
                oracle: Oracle::OtherCells,
                ..Verdict::of(outcome.err(), cells[index].2.xfail.as_ref(), true)
            };
        }
        verdicts[index].output_digest = votes[index].as_ref().map(|vote| vote.digest.clone());
    }
    verdicts
}

/// The verdict on a cell by itself, and whether all its checks hold.
fn judge_cell(observation: &Observation, expectations: &Expectations) -> (Verdict, bool) {
    let Expectations { checks, xfail, .. } = expectations;
    let run = observation.run().ok();
    let (mut verdict, is_faultless) = match (run.and_then(|run| run.skips(expectations)), xfail) {
        (Some(why), _) => (Verdict::skipped(why), false),
        (None, Some(xfail)) if !xfail.tests.is_empty() => {
            (foreseen_tests::judge(observation, checks, xfail), false)
        }
        (None, _) => {
            let fault = first_fault(observation, checks);
            let is_faultless = fault.is_none();
            (
                Verdict::of(fault, xfail.as_ref(), run.is_some()),
                is_faultless,
            )
        }
    };
    if let Some(run) = run {
        if verdict.tests.is_empty() {
            verdict.tests.clone_from(&run.report.tests);
        }
        if verdict.status == Status::Xfailed {
            let failed = verdict
                .tests
                .iter_mut()
                .filter(|t| t.status == Status::Failed);
            failed.for_each(|test| test.status = Status::Xfailed);
        }
        if verdict.status != Status::Skipped {
            verdict.oracle = expectations.oracle;
        }
    }
    (verdict, is_faultless)
}

/// What is wrong with one cell, whatever `xfail` and the other cells say.
///
/// A tool's failure comes before any other, since the other checks then prove nothing.
pub fn first_fault(observation: &Observation, checks: &[Box<dyn Check>]) -> Option<Fault> {
    let faults = checks.iter().filter_map(|c| c.check(observation).err());
    let first = faults.min_by_key(|fault| fault.reason != Reason::Toolchain);
    first.map(|fault| *fault)
}
