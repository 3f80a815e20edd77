//! Judges a run that is no cell of a matrix, such as a release's smoke test, by a cell's rules.

use std::sync::Arc;

use trimaran_engine::{Setup, TargetTools};
use trimaran_process::Finished;
use trimaran_producers::Case;
use trimaran_targets::Profile;

use super::judge::judge_case;
use super::trial::{Fault, Trial};

pub fn judge_alone(
    case: &Case,
    setup: &Setup,
    tools: &TargetTools,
    run: Finished,
    expected: Option<Arc<[u8]>>,
) -> Result<(), Fault> {
    let mut trials = [Trial {
        run: Some(Ok(run)),
        expected: expected.map(Ok),
        ..Trial::new(setup, tools, Profile::Release)
    }];
    judge_case(case, &mut trials);
    let [trial] = trials;
    trial.fault.map_or(Ok(()), Err)
}
