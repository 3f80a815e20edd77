//! Judges a run that is no cell of a matrix, such as a release's smoke test, by a cell's rules.

use std::sync::Arc;

use trimaran_engine::{Setup, TargetTools};
use trimaran_judge::{Fault, first_fault};
use trimaran_process::Finished;
use trimaran_producers::Case;
use trimaran_targets::Profile;

use crate::engine::{Oracles, PlannedCell};

/// Gives what is wrong with the run.
pub fn judge_alone(
    case: &Case,
    setup: &Setup,
    tools: &TargetTools,
    run: Finished,
    expected: Option<Arc<[u8]>>,
) -> Result<(), Box<Fault>> {
    let cell = PlannedCell {
        case: Arc::new(Case {
            reference: None,
            ..case.clone()
        }),
        setup: setup.clone(),
        tools,
        profile: Profile::Release,
    };
    let expectations = cell.expectations(&Oracles {
        expected: expected.map(Ok),
        ..Oracles::default()
    });
    first_fault(&cell.observation_of(run), &expectations.checks).map_or(Ok(()), |f| Err(f.into()))
}
