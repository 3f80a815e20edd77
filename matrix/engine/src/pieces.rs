//! A program whose own code comes in several pieces.

use rayon::prelude::*;
use trimaran_producers::Failure;
use trimaran_toolchain::Artifact;

use crate::{Engine, Job};

impl Engine {
    /// The objects of the unit and its pieces, but for one that is shared.
    pub(crate) fn own_objects(&self, job: Job) -> Result<Vec<Artifact>, Failure> {
        let units = job.unit.with_pieces().skip(usize::from(job.unit.shared));
        let jobs: Vec<Job> = units.map(|unit| Job { unit, ..job }).collect();
        // While a thread waits for others it takes on more work, which must not wait for it in turn.
        if jobs.len() < 2 || job.is_awaited {
            return jobs.into_iter().map(|job| self.object(job)).collect();
        }
        let objects: Vec<_> = jobs.into_par_iter().map(|job| self.object(job)).collect();
        objects.into_iter().collect()
    }
}
