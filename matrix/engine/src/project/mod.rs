//! Projects with a build system of their own: their builds, and their tests as cells.

mod build;
mod cross;
mod failure;
mod placement;
mod run;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use trimaran_config::XfailSetting;
use trimaran_model::{BUILD_CASE, NOT_LISTED, Timings};
use trimaran_producers::{Failure, FailureKind, Step};
use trimaran_projects::{Mirror, Program, Test, TestList};
use trimaran_targets::{Profile, Target};

use crate::{Built, BuiltCell, Engine, PlannedCell};

pub use build::ProjectOrder;

/// The caller's variables that a project's tests get even under a runner.
const PASSED_ON: [&str; 3] = ["PATH", "HOME", "TMPDIR"];

/// The variable that marks all that a fixture starts, with its build's folder.
const FIXTURE_MARK: &str = "TRIMARAN_FIXTURE";

/// A project that is built for one target and profile.
pub struct BuiltProject {
    /// Where it is.
    pub mirror: Mirror,
    /// The variables of its build.
    pub cross: trimaran_cross::Environment,
    /// Its tests, if it was built for them.
    pub tests: TestList,
    /// Its programs, if it was built for them.
    pub programs: Vec<Program>,
    /// The folder that holds the mirror, if that is not the cache's.
    _scratch: Option<trimaran_context::ScratchFolder>,
}

impl Drop for BuiltProject {
    /// A fixture's server must not outlive the run, even if that was stopped before the cleanup.
    fn drop(&mut self) {
        let mut tests = self.tests.all().iter();
        if tests.any(|test| !test.order.sets_up.is_empty()) {
            trimaran_process::kill_marked(FIXTURE_MARK, self.mirror.home().as_os_str());
        }
    }
}

/// A built project, or its own failure to build.
pub type ProjectBuild = Result<Arc<BuiltProject>, Failure>;

/// The builds of this run, by suite, target and profile.
pub(crate) type ProjectBuilds = Mutex<HashMap<(String, Target, Profile), ProjectBuild>>;

/// The test that a cell stands for.
#[derive(Clone)]
pub struct ProjectTest {
    /// Its build.
    pub project: Arc<BuiltProject>,
    /// Where it stands among that build's tests.
    pub place: usize,
}

impl ProjectTest {
    /// What the build system says of it.
    pub fn test(&self) -> &Test {
        &self.project.tests.all()[self.place]
    }
}

impl Engine {
    /// The build that a cell belongs to, if it is a project's and that was built.
    pub fn project_build(&self, cell: &PlannedCell) -> Option<ProjectBuild> {
        if !cell.case.is_of_project {
            return None;
        }
        let key = (cell.case.suite.clone(), cell.target().clone(), cell.profile);
        self.projects.lock().unwrap().get(&key).cloned()
    }

    /// The test that a cell stands for, if it is a project's and its build lists it.
    pub fn project_test(&self, cell: &PlannedCell) -> Option<ProjectTest> {
        let project = self.project_build(cell)?.ok()?;
        let place = project.tests.place_of(&cell.case.name)?;
        Some(ProjectTest { project, place })
    }

    /// One of the builds that failed, with its target and profile in words.
    pub fn failed_project(&self) -> Option<(String, Failure)> {
        let builds = self.projects.lock().unwrap();
        let failed = builds.iter().filter_map(|((_, target, profile), build)| {
            Some((format!("{target} ({profile})"), build.clone().err()?))
        });
        failed.min_by(|one, other| one.0.cmp(&other.0))
    }

    /// Unlocks the projects' folders, and empties those that are of no more use.
    pub fn close_projects(&self) {
        self.projects.lock().unwrap().clear();
    }

    /// Fills in what the build system says of a project's cell. The user's settings beat that, as
    /// does the command line if it `has_timeout`.
    pub fn complete_from_project(&self, cell: &mut PlannedCell, has_timeout: bool) {
        if !cell.case.is_of_project {
            return;
        }
        cell.setup.ignores_stdout = true;
        let Some(listed) = self.project_test(cell) else {
            let why = match self.project_build(cell) {
                Some(Err(_)) if cell.case.name == BUILD_CASE => return,
                Some(Err(_)) => "the project was not built",
                _ => NOT_LISTED,
            };
            cell.setup.skip.get_or_insert(why.to_owned());
            return;
        };
        let layers = cell.case.layers_for(cell.target(), cell.profile);
        let has_timeout = has_timeout || layers.iter().any(|it| it.settings.timeout.is_some());
        let (test, setup) = (listed.test(), &mut *cell.setup);
        if let Some(timeout) = test.timeout.filter(|_| !has_timeout) {
            setup.timeout = timeout;
        }
        setup.args.splice(..0, test.command.iter().skip(1).cloned());
        let passed_on = PASSED_ON.iter().filter_map(|&name| {
            let value = listed.project.cross.variable(name).map(Into::into);
            let value = value.or_else(|| std::env::var_os(name))?;
            Some((name.to_owned(), value.into_string().ok()?))
        });
        setup
            .env
            .splice(..0, passed_on.chain(test.env.iter().cloned()));
        setup.cwd = Some(test.dir.clone());
        setup.skip = setup.skip.take().or(test.disabled.clone());
        setup.skip_exit = setup.skip_exit.or(test.passing.skip_code);
        setup.results = setup.results.or(test.passing.results);
        setup.merge_stderr |= test.merge_stderr;
        setup.serial |= test.order.serial;
        setup.build_only |= test.settled.is_some();
        if test.passing.expected_failure {
            setup.xfail.get_or_insert(XfailSetting {
                why: "the project says that it should fail".into(),
                tests: Vec::new(),
            });
        }
    }

    /// A project's cell as its build left it. Its program stays in the mirror.
    pub fn built_in_project<'a>(&self, planned: &'a PlannedCell<'a>) -> BuiltCell<'a> {
        let failure = |kind, message: &str| Failure::new(Step::Codegen, kind, message);
        let failure = match self.project_test(planned) {
            None => self.project_build(planned).and_then(Result::err),
            Some(listed) => match (&listed.test().refused, &listed.test().settled) {
                (Some(why), _) => Some(Failure {
                    notes: vec!["`skip` in a `[[suite.override]]` leaves the test out".into()],
                    ..failure(FailureKind::Toolchain, why)
                }),
                (None, Some(Err(log))) => {
                    let log = listed.project.mirror.with_original_paths(log);
                    Some(
                        failure(FailureKind::Failed, "it does not build as it should")
                            .with_log(log),
                    )
                }
                _ => None,
            },
        };
        let program = Built::default();
        BuiltCell {
            planned,
            unit: None,
            program: failure.map_or(Ok(program), Err),
            timings: Timings::default(),
        }
    }
}
