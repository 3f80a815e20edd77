//! The judge: observations and checks go in, and verdicts come out.
//!
//! This crate does no I/O, and never knows how a program was built or run.

#![warn(missing_docs)]

pub mod agreement;
pub mod checks;
mod fault;
pub mod merge;
mod normal_form;
mod observation;
#[cfg(test)]
mod tests;
mod verdict;

use trimaran_model::{Oracle, Reason, Xfail};

use self::agreement::Vote;
pub use self::checks::Check;
pub use self::fault::Fault;
pub use self::normal_form::NormalForm;
pub use self::observation::{Observation, Run};
pub use self::verdict::Verdict;

/// What one cell is held against.
#[derive(Default)]
pub struct Expectations {
    /// In the order in which their faults are worth telling.
    pub checks: Vec<Box<dyn Check>>,
    /// What says whether stdout is right. With [`Oracle::Nothing`], the case's other cells do.
    pub oracle: Oracle,
    /// The failure that the settings foresee.
    pub xfail: Option<Xfail>,
}

/// Judges the cells of one case, which may have to agree with each other. Each has a name for
/// diffs.
pub fn judge_case(cells: &[(&str, &Observation, &Expectations)]) -> Vec<Verdict> {
    let mut faults: Vec<Option<Fault>> = Vec::new();
    let mut votes = Vec::new();
    for &(name, observation, expectations) in cells {
        let fault = first_fault(observation, &expectations.checks);
        let must_agree = fault.is_none() && expectations.oracle == Oracle::Nothing;
        let run = observation.run().ok().filter(|_| must_agree);
        votes.push(run.map(|run| Vote::new(name, run.output(), expectations.xfail.is_some())));
        faults.push(fault);
    }
    let compared = agreement::compare(&votes);

    let mut verdicts = Vec::new();
    for (index, (fault, compared)) in faults.into_iter().zip(compared).enumerate() {
        let (_, observation, expectations) = cells[index];
        let (fault, oracle) = match compared {
            Some(outcome) => (outcome.err(), Oracle::OtherCells),
            None => (fault, expectations.oracle),
        };
        let has_run = observation.run().is_ok();
        verdicts.push(Verdict {
            oracle: if has_run { oracle } else { Oracle::NotNeeded },
            output_digest: votes[index].as_ref().map(|vote| vote.digest.clone()),
            ..Verdict::of(fault, expectations.xfail.as_ref(), has_run)
        });
    }
    verdicts
}

/// What is wrong with one cell, whatever `xfail` and the other cells say.
///
/// A tool's failure comes before any other, since the other checks then prove nothing.
pub fn first_fault(observation: &Observation, checks: &[Box<dyn Check>]) -> Option<Fault> {
    let faults = checks.iter().filter_map(|c| c.check(observation).err());
    let first = faults.min_by_key(|fault| fault.reason != Reason::Toolchain);
    first.map(|fault| *fault)
}
