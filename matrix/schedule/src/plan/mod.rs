//! Which cases a run takes, and the settings of each of their cells.

mod selector;

use std::path::Path;
use std::time::Duration;

use trimaran_config::Error;
use trimaran_engine::{Resolver, Setup};
use trimaran_model::Selection;
use trimaran_producers::Case;
use trimaran_targets::{Profile, Target};

pub use selector::Selector;

pub struct Plan {
    pub cases: Vec<PlannedCase>,
    pub selection: Selection,
}

pub struct PlannedCase {
    pub case: Case,
    pub cells: Vec<PlannedCell>,
}

pub struct PlannedCell {
    /// Its place among the run's targets.
    pub target: usize,
    pub profile: Profile,
    pub setup: Setup,
}

impl Plan {
    /// A `timeout` from the command line beats those in settings.
    pub fn new(
        root: &Path,
        (cases, mut selection): (Vec<Case>, Selection),
        targets: &[&Target],
        profiles: &[Profile],
        timeout: Option<Duration>,
    ) -> Result<Plan, Error> {
        let mut resolver = Resolver::new(root, timeout);
        let mut planned = Vec::new();
        for case in cases {
            let mut cells = Vec::new();
            for (index, target) in targets.iter().enumerate() {
                for &profile in profiles {
                    cells.push(PlannedCell {
                        target: index,
                        profile,
                        setup: resolver.for_cell(&case, target, profile)?,
                    });
                }
            }
            planned.push(PlannedCase { case, cells });
        }
        selection.profiles = profiles.iter().map(Profile::to_string).collect();
        Ok(Plan {
            cases: planned,
            selection,
        })
    }
}
