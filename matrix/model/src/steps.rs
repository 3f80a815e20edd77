//! What `--explain` adds to the results.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::{Phase, Results};

/// Why one step of a cell was or was not spared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Which step it is.
    pub phase: Phase,
    /// An earlier result took its place.
    pub cached: bool,
    /// The reason, in words.
    pub why: String,
}

/// A part of a run's wall time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// What the run did in it.
    pub name: String,
    /// How long it took.
    pub seconds: f64,
}

impl Results {
    /// Ends the stage that began at `start`, which becomes the start of the next.
    pub fn end_stage(&mut self, name: &str, start: &mut Instant) {
        self.stages.push(Stage {
            name: name.to_owned(),
            seconds: start.elapsed().as_secs_f64(),
        });
        *start = Instant::now();
    }
}
