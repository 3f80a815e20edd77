//! `expected`.

use std::sync::Arc;

use trimaran_model::{Phase, Reason};

use crate::{Check, Fault, Observation};

/// The program prints these bytes. The error says why they could not be read.
pub struct PrintsExpected(pub Result<Arc<[u8]>, String>);

impl Check for PrintsExpected {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let run = observation.run()?;
        match &self.0 {
            Ok(expected) => run.compare(("stdout", &run.stdout), ("expected", expected)),
            Err(message) => Err(Box::new(Fault {
                excusable: false,
                ..Fault::new(Reason::Output, Phase::Compare, message)
            })),
        }
    }
}
