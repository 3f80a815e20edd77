//! One test of a project, on the caller's terminal or under a debugger.

use std::num::NonZeroUsize;
use std::sync::Arc;

use trimaran_config::Suite;
use trimaran_engine::{PlannedCell, ProjectOrder, Purpose, Resolver, TargetTools};
use trimaran_process::{Ending, run_on_terminal};
use trimaran_producers::Case;
use trimaran_projects::Goal;
use trimaran_runners::Launch;

use super::{Args, built_only, exit_code, start};
use crate::output;
use crate::problem::{Outcome, Problem};
use crate::session::Session;

/// What `{results}` stands for.
const REPORT: &str = "results.xml";

/// Builds the config's projects in turn, until one has the test.
pub fn run(session: &Session, args: &Args) -> Outcome {
    let (engine, name) = (&session.engine, args.program.source.to_string_lossy());
    let tools = engine.toolbox.find(&args.program.target(session)?)?;
    tools
        .runner
        .clone()?
        .ok_or_else(|| built_only(tools.target()))?;
    session.prepare(std::slice::from_ref(&tools))?;
    let mut names = Vec::new();
    for suite in &engine.config.suites {
        let order = ProjectOrder {
            suite,
            goal: Goal::Tests,
            columns: &[(&tools, args.program.profile())],
            jobs: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            observer: &|event| session.console.event(event),
        };
        let mut builds = engine.build_project(order, &engine.project_tree(order)?)?;
        let built = builds.remove(0).map_err(Problem::of_build)?;
        if built.tests.place_of(&name).is_some() {
            let mut run = TestRun {
                session,
                args,
                suite,
                tools: &tools,
                started: Vec::new(),
            };
            return run.with_fixtures(&name);
        }
        names.extend(built.tests.all().iter().map(|test| test.name.clone()));
    }
    let error = trimaran_config::Error::new(format!("the project has no test `{name}`"));
    Err(error
        .suggest(&name, names.iter().map(String::as_str))
        .into())
}

struct TestRun<'a> {
    session: &'a Session,
    args: &'a Args,
    suite: &'a Suite,
    tools: &'a TargetTools,
    /// The names of the tests that have been taken up.
    started: Vec<String>,
}

impl<'a> TestRun<'a> {
    fn with_fixtures(&mut self, name: &str) -> Outcome {
        let cell = self.take_up(name)?;
        let outcome = self.on_terminal(&cell);
        // What is left of all that was needed are the cleanups.
        let listed = self
            .session
            .engine
            .project_test(&cell)
            .expect("it is listed");
        let (tests, mut next) = (&listed.project.tests, 0);
        while let Some(place) = self.started.get(next).and_then(|name| tests.place_of(name)) {
            for needed in tests.needed_by(&tests.all()[place]) {
                self.run_once(&needed.name)?;
            }
            next += 1;
        }
        outcome
    }

    /// Plans a test, and runs those that it needs before it.
    fn take_up(&mut self, name: &str) -> Result<PlannedCell<'a>, Problem> {
        let engine = &self.session.engine;
        self.started.push(name.to_owned());
        let build = Case::for_build(engine.root(), self.suite).expect("the suite has a project");
        let (case, profile) = (
            Arc::new(build.of_project(self.suite, name)),
            self.args.program.profile(),
        );
        let mut cell =
            Resolver::new(engine.root(), None).plan(&case, self.tools, profile, Purpose::Cell)?;
        engine.complete_from_project(&mut cell, false);
        let listed = engine.project_test(&cell).expect("it is listed");
        let (tests, test) = (&listed.project.tests, listed.test());
        for needed in tests.needed_by(test) {
            if tests
                .before(test)
                .any(|earlier| earlier.name == needed.name)
            {
                self.run_once(&needed.name)?;
            }
        }
        Ok(cell)
    }

    fn run_once(&mut self, name: &str) -> Result<(), Problem> {
        if self.started.iter().any(|started| started == name) {
            return Ok(());
        }
        let (cell, engine) = (self.take_up(name)?, &self.session.engine);
        if cell.runner().is_some() {
            match engine.observe(&mut engine.built_in_project(&cell)).run() {
                Ok(run) if run.ending == Ending::Exited(0) => {}
                Ok(run) => output::remark(format!("{name}, which the test needs, {}", run.ending)),
                Err(fault) => {
                    output::remark(format!("{name}, which the test needs: {}", fault.message))
                }
            }
        }
        Ok(())
    }

    /// A test that was asked for by name runs even if it is skipped in a matrix.
    fn on_terminal(&self, cell: &PlannedCell) -> Outcome {
        let (engine, mut cell) = (&self.session.engine, cell.clone());
        (cell.setup.skip, cell.setup.build_only) = (None, false);
        let listed = engine.project_test(&cell).expect("it is listed");
        let (name, test) = (&cell.case.name, listed.test());
        let Some(program) = test.command.first() else {
            return Err(Problem::new(format!("{name} has no program to run")));
        };
        let runner = cell.runner().expect("the target has one").clone();
        let Some((path, bytes)) = listed.own_program(&cell) else {
            if self.args.gdb.is_some() {
                return Err(Problem::new(format!(
                    "--gdb needs a test that starts with a program for {}, and {name} starts with \
                     `{program}`",
                    cell.target()
                )));
            }
            let command = engine
                .host_command(&cell, &listed, REPORT)
                .args(&self.args.args);
            let ending = run_on_terminal(&command)?;
            runner.check_forwarded()?;
            return Ok(exit_code(ending));
        };
        let cell = cell.with_library_path_for(&runner, &bytes);
        let ((args, env), shown) = (&cell.setup.reporting_to(REPORT), path.to_string_lossy());
        let launch = Launch {
            args,
            env,
            merge_stderr: false,
            ..cell.launch(&path, &shown, &test.dir, None)
        };
        start(self.session, self.args, runner, &bytes, launch)
    }
}
