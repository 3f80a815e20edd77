//! From planned cells to their programs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use trimaran_config::{Error, TargetChoice};
use trimaran_model::Timings;
use trimaran_producers::{Case, Failure, Request, Tests, Unit};
use trimaran_targets::{Profile, Target};

use crate::{BuiltCell, Engine, PlannedCell, Resolver, Setup};

impl Engine {
    /// Builds cells of one case, side by side. Its producer runs as seldom as it can: mostly, once.
    pub fn build<'a>(&self, cells: &[&'a PlannedCell<'a>]) -> Vec<BuiltCell<'a>> {
        let mut units = HashMap::new();
        let mut produced = Vec::new();
        for &cell in cells {
            let producer = &cell.case.producer;
            let variant = (
                producer.varies_with_target().then(|| cell.target()),
                producer.varies_with_profile().then_some(cell.profile),
            );
            let started = Instant::now();
            let produce = || self.produce(&cell.case, &cell.setup, cell.target(), cell.profile);
            let unit = units.entry(variant).or_insert_with(produce).clone();
            produced.push((cell, unit, started.elapsed()));
        }
        let build = |(cell, unit, front_end): (_, _, Duration)| {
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
        case.producer
            .produce(self.request(case, setup, target, profile))
    }

    /// The tests in the sources of `programs`, each as a case of its own, sorted.
    pub fn tests(&self, programs: Vec<Case>) -> Result<Vec<Case>, Error> {
        // No producer lists other tests for another target.
        let target = &TargetChoice::defaults()[0].candidates()[0];
        let list = |program: Case| {
            let setup = Resolver::new(self.root(), None).settings(&program, target, Profile::Debug);
            let request = self.request(&program, &setup, target, Profile::Debug);
            match program.producer.tests(request) {
                Ok(Some(Tests { names, producer })) => names
                    .iter()
                    .map(|name| program.test(name, producer.clone()))
                    .collect(),
                // Its tests are unknown. As a case, it fails with the compiler's errors.
                Err(_) if !program.is_meant_not_to_compile() => vec![program],
                Ok(None) | Err(_) => Vec::new(),
            }
        };
        let mut tests: Vec<Case> = programs.into_par_iter().flat_map_iter(list).collect();
        if tests.is_empty() {
            return Err(Error::new(
                "no `#[test]` function found in any .tri program here",
            ));
        }
        tests.sort_by(|a, b| a.id().cmp(&b.id()));
        Ok(tests)
    }

    fn request<'r>(
        &'r self,
        case: &'r Case,
        setup: &Setup,
        target: &'r Target,
        profile: Profile,
    ) -> Request<'r> {
        Request {
            context: &self.context,
            workers: &self.workers,
            source: &case.source,
            target,
            profile,
            timeout: setup.tool_timeout(),
        }
    }

    /// Compiles and links what a producer gave.
    pub fn build_from<'a>(
        &self,
        planned: &'a PlannedCell<'a>,
        unit: Result<Arc<Unit>, Failure>,
    ) -> BuiltCell<'a> {
        let started = Instant::now();
        let build = |unit: Arc<Unit>| self.compile_and_link(planned.job(&unit));
        let program = unit.clone().and_then(build);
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
