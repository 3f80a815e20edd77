//! Exit codes by which a user's `runner` says that it failed itself.

use trimaran_model::Phase;
use trimaran_process::Ending;

use crate::{Check, Fault, Observation};

/// The exit code is the program's, and not its runner's.
pub struct RunnerWorked {
    /// The runner's own codes, without any that the program is meant to exit with.
    pub own_codes: Vec<i32>,
}

impl Check for RunnerWorked {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        match observation.run()?.ending {
            Ending::Exited(code) if self.own_codes.contains(&code) => {
                let message =
                    format!("the runner exited with {code}, which is taken for its own failure");
                Err(Fault::toolchain(Phase::Run, &message).into())
            }
            _ => Ok(()),
        }
    }
}
