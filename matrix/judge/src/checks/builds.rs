//! `build-only`.

use crate::{Check, Fault, Observation};

/// The program compiles and links.
pub struct Builds;

impl Check for Builds {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        match observation {
            Observation::Rejected(fault) | Observation::Failed(fault) => Err(fault.clone().into()),
            Observation::Built | Observation::Ran(_) => Ok(()),
        }
    }
}
