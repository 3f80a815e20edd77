//! From planned cells to their programs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use trimaran_engine::Setup;
use trimaran_model::Timings;
use trimaran_producers::{Case, Failure, Request, Unit};
use trimaran_targets::{Profile, Target};

use super::{BuiltCell, Engine, PlannedCell};

impl Engine {
    /// Builds cells of one case, side by side. Its producer runs as seldom as it can: mostly, once.
    pub fn build<'a>(&self, cells: &[&'a PlannedCell<'a>]) -> Vec<BuiltCell<'a>> {
        let mut units = HashMap::new();
        let mut produced = Vec::new();
        for &cell in cells {
            let producer = &cell.case.front_end;
            let variant = (
                producer.varies_with_target().then(|| cell.target()),
                producer.varies_with_profile().then_some(cell.profile),
            );
            let started = Instant::now();
            let produce = || self.produce(&cell.case, &cell.setup, cell.target(), cell.profile);
            let unit = units.entry(variant).or_insert_with(produce).clone();
            produced.push((cell, unit, started.elapsed()));
        }
        let build = |(cell, unit, front_end): (_, _, std::time::Duration)| {
            let mut built = self.build_from(cell, unit);
            built.timings.front_end = front_end.as_secs_f64();
            built
        };
        produced.into_par_iter().map(build).collect()
    }

    /// Runs a case's producer, which needs no C driver.
    pub fn produce(
        &self,
        case: &Case,
        setup: &Setup,
        target: &Target,
        profile: Profile,
    ) -> Result<Arc<Unit>, Failure> {
        case.front_end.translate(Request {
            context: &self.builder.context,
            source: &case.source,
            target,
            profile,
            timeout: setup.tool_timeout(),
        })
    }

    /// Compiles and links what a producer gave.
    pub fn build_from<'a>(
        &self,
        planned: &'a PlannedCell<'a>,
        unit: Result<Arc<Unit>, Failure>,
    ) -> BuiltCell<'a> {
        let started = Instant::now();
        let build = |unit: Arc<Unit>| self.builder.build(planned.job(&unit));
        let program = unit.clone().and_then(build).map(Arc::new);
        let link = program.as_ref().map_or(0.0, |p| p.link_time.as_secs_f64());
        BuiltCell {
            planned,
            unit: unit.ok(),
            program,
            timings: Timings {
                codegen: started.elapsed().as_secs_f64() - link,
                link,
                ..Timings::default()
            },
        }
    }
}
