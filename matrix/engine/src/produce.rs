//! From planned cells to their programs.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use trimaran_cache::{Digest, Memo};
use trimaran_config::{Codegen, Declared, Error, Layer, TargetChoice, Template, Values};
use trimaran_model::Timings;
use trimaran_producers::{Case, Failure, FailureKind, Form, Producer, Request, Step, Tests, Unit};
use trimaran_targets::{Profile, Target};

use crate::resolver::{Moment, SourceFinder};
use crate::{Built, BuiltCell, Engine, Ingredients, Job, PlannedCell, Resolver, Setup};

/// What decides which code a case's producer gives, beside the case.
type Variant = (Option<Target>, Option<Profile>, Vec<String>, Form);

/// What decides which executable a suite's `program` is.
type Recipe = (String, Variant, Target, Profile, Ingredients);

/// What the builds of different cases share: the code and the executables of the suites' `program`s,
/// by suite, and what is known of the folders that `sources` names.
#[derive(Default)]
pub(crate) struct Programs {
    units: Memo<(String, Variant), Result<Arc<Unit>, Failure>>,
    built: Memo<Recipe, Result<Built, Failure>>,
    sources: Mutex<SourceFinder>,
}

impl Engine {
    /// Builds cells of one case, side by side. Its producer runs as seldom as it can: mostly, once.
    pub fn build<'a>(&self, cells: &[&'a PlannedCell<'a>]) -> Vec<BuiltCell<'a>> {
        self.build_unless_known(cells, &vec![None; cells.len()])
    }

    /// The same, but a cell's program may lack its bytes if it has the digest that is `known` for
    /// that cell.
    pub fn build_unless_known<'a>(
        &self,
        cells: &[&'a PlannedCell<'a>],
        known: &[Option<Digest>],
    ) -> Vec<BuiltCell<'a>> {
        let mut units = HashMap::new();
        let mut produced = Vec::new();
        for (&cell, &known) in cells.iter().zip(known) {
            let (started, variant) = (Instant::now(), self.variant(cell));
            let produce = || self.produce(cell, false);
            let unit = if cell.case.program.is_some() {
                self.programs
                    .units
                    .get((cell.case.suite.clone(), variant), produce)
            } else {
                units.entry(variant).or_insert_with(produce).clone()
            };
            produced.push((cell, unit, known, started.elapsed()));
        }
        let build = |(cell, unit, known, front_end): (_, _, _, Duration)| {
            let mut built = self.build_cell(cell, unit, known);
            built.timings.front_end = front_end.as_secs_f64();
            built
        };
        produced.into_par_iter().map(build).collect()
    }

    fn variant(&self, cell: &PlannedCell) -> Variant {
        let producer = &cell.case.producer;
        let values =
            Values::new(self.root(), cell.case.built_from()).on(cell.target(), cell.profile);
        let args = &cell.setup.frontend_args;
        let by_target = producer.varies_with_target() || args.iter().any(Template::varies_by_cell);
        (
            by_target.then(|| cell.target().clone()),
            producer.varies_with_profile().then_some(cell.profile),
            args.iter().map(|word| word.expand(values)).collect(),
            form_of(cell),
        )
    }

    /// Runs a cell's producer. Code that somebody will read is wanted as `one_module`.
    pub fn produce(&self, cell: &PlannedCell, one_module: bool) -> Result<Arc<Unit>, Failure> {
        let unit = cell.case.producer.produce(Request {
            form: form_of(cell),
            tools: Some(cell.tools),
            one_module: one_module || cell.setup.check_asm.is_some(),
            ..self.request(&cell.case, &cell.setup, cell.target(), cell.profile)
        })?;
        if form_of(cell) == Form::C && unit.ir().is_some() {
            let message = "`codegen = \"c\"` is for Tri: Trimaran does not turn LLVM IR into C";
            return Err(Failure::new(Step::Codegen, FailureKind::Toolchain, message));
        }
        Ok(unit)
    }

    /// Runs a case's producer for the code alone, which needs no C driver.
    pub fn code(
        &self,
        case: &Case,
        setup: &Setup,
        target: &Target,
        profile: Profile,
    ) -> Result<Arc<Unit>, Failure> {
        case.producer
            .produce(self.request(case, setup, target, profile))
    }

    /// The same, but a producer that can gives C that needs nothing else.
    pub fn standalone_c(
        &self,
        case: &Case,
        setup: &Setup,
        target: &Target,
        profile: Profile,
    ) -> Result<Arc<Unit>, Failure> {
        case.producer.produce(Request {
            form: Form::StandaloneC,
            ..self.request(case, setup, target, profile)
        })
    }

    /// The tests in the sources of `programs`, each as a case of its own, sorted.
    pub fn tests(&self, programs: Vec<Case>) -> Result<Vec<Case>, Error> {
        // No producer lists other tests for another target.
        let target = &TargetChoice::defaults()[0].candidates()[0];
        let list = |program: Case| {
            if program.program.is_some() {
                return Vec::new();
            }
            let setup = Resolver::new(self.root(), None).settings(&program, target, Profile::Debug);
            let request = self.request(&program, &setup, target, Profile::Debug);
            match program.producer.tests(request) {
                Ok(Some(Tests { names, producer })) => names
                    .iter()
                    .map(|name| test_case(&program, name, &producer))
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
        setup: &'r Setup,
        target: &'r Target,
        profile: Profile,
    ) -> Request<'r> {
        Request {
            context: &self.context,
            workers: &self.workers,
            source: case.built_from(),
            tools: None,
            args: &setup.frontend_args,
            one_module: true,
            form: Form::Ir,
            target,
            profile,
            timeout: setup.tool_timeout(),
        }
    }

    /// A cell's ingredients once its front end, which may make or remove `sources`, has run.
    pub(crate) fn ingredients<'a>(
        &self,
        cell: &'a PlannedCell,
    ) -> Result<Cow<'a, Ingredients>, Failure> {
        let (case, sets) = (&cell.case, &cell.setup.source_sets);
        let mut ingredients = Cow::Borrowed(&cell.setup.ingredients);
        if case.front_end.is_some() && !sets.is_empty() {
            let mut finder = self.programs.sources.lock().unwrap();
            finder
                .fill(
                    ingredients.to_mut(),
                    self.root(),
                    case,
                    sets,
                    Moment::AfterFrontEnd,
                )
                .map_err(|error| {
                    Failure::new(Step::Link, FailureKind::Toolchain, error.to_string())
                })?;
        }
        Ok(ingredients)
    }

    /// Compiles and links what a producer gave.
    pub fn build_from<'a>(
        &self,
        planned: &'a PlannedCell<'a>,
        unit: Result<Arc<Unit>, Failure>,
    ) -> BuiltCell<'a> {
        self.build_cell(planned, unit, None)
    }

    fn build_cell<'a>(
        &self,
        planned: &'a PlannedCell<'a>,
        unit: Result<Arc<Unit>, Failure>,
        known: Option<Digest>,
    ) -> BuiltCell<'a> {
        let started = Instant::now();
        let build = |unit: Arc<Unit>| {
            unit.check_needs(planned.target())?;
            let ingredients = &*self.ingredients(planned)?;
            let job = Job {
                ingredients,
                // A suite's `program` also serves cells that need its bytes.
                known: known.filter(|_| planned.case.program.is_none()),
                ..planned.job(&unit)
            };
            let build = || self.compile_and_link(job);
            if planned.case.program.is_none() {
                return build();
            }
            let key = (
                planned.case.suite.clone(),
                self.variant(planned),
                planned.target().clone(),
                planned.profile,
                ingredients.clone(),
            );
            let mut is_first = false;
            let built = self.programs.built.get(key, || {
                is_first = true;
                build()
            });
            built.map(|built| Built {
                link_time: built.link_time * u32::from(is_first),
                ..built
            })
        };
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

fn form_of(cell: &PlannedCell) -> Form {
    if cell.setup.ingredients.codegen == Codegen::C {
        Form::C
    } else {
        Form::Ir
    }
}

fn test_case(program: &Case, name: &str, producer: &Arc<dyn Producer>) -> Case {
    const PANIC_EXIT_CODE: u8 = 101;
    let mut case = program.test(name, producer.clone());
    if producer.expected_panic(name).is_some() {
        let mut layer = Layer::default();
        layer.settings.ending = Some(Declared::Exit(PANIC_EXIT_CODE));
        case.layers.push(Arc::new(layer));
    }
    case
}
