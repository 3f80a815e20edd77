//! `results`: the tests that a program runs and reports itself.

use trimaran_model::wording::list;
use trimaran_model::{Phase, Reason, Status, count};

use crate::{Check, Fault, Observation};

const MOST_NAMED: usize = 5;

/// None of the program's tests fails.
pub struct TestsPass;

/// The program's report names some test, and is not cut short.
pub struct ReportIsWhole;

impl Check for TestsPass {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let tests = &observation.run()?.report.tests;
        let failed = tests.iter().filter(|test| test.status == Status::Failed);
        let names: Vec<&str> = failed.map(|test| test.name.as_str()).collect();
        if names.is_empty() {
            return Ok(());
        }
        let (number, all) = (names.len(), count(tests.len(), "test"));
        let message = format!("{number} of {all} failed: {}", list(names, MOST_NAMED));
        Err(Fault::new(Reason::Output, Phase::Compare, message).into())
    }
}

impl Check for ReportIsWhole {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let Some(flaw) = &observation.run()?.report.flaw else {
            return Ok(());
        };
        Err(Fault::new(Reason::Output, Phase::Compare, format!("its report {flaw}")).into())
    }
}
