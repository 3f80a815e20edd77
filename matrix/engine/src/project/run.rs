//! Runs one test of a project.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::Regex;
use trimaran_judge::{Fault, Observation, Run};
use trimaran_model::{Phase, Reason};
use trimaran_process::{Command, Ending, Environment};
use trimaran_projects::misbuilt_program;
use trimaran_runners::{Error, Runner, targets_of};
use trimaran_toolchain::were_wrappers_used;

use super::{FIXTURE_MARK, ProjectTest};
use crate::launch::{REPORT, no_stage};
use crate::{Engine, PlannedCell};

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// How the kernel, bash and dash say that a foreign program could not be started.
static NOT_EXECUTED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)Exec format error|cannot execute binary file|: 1: Syntax error: ";
    Regex::new(pattern).expect("the pattern is valid")
});

/// How QEMU and the loaders say so of a program that a script started.
static NOT_LOADED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?m-u)^.*(?:trimaran: cannot start a foreign program: |Could not open '/lib|\
                   : error while loading shared libraries: |^Error loading shared library ).*$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// How a shell ends for a program that is not there, and what dash and bash then say.
const NOT_FOUND_CODE: i32 = 127;
static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m-u)^.*: (?:line )?\d+: .*(?:not found|No such file or directory)$";
    Regex::new(pattern).expect("the pattern is valid")
});

impl ProjectTest {
    /// The path and the bytes of its program, if that is the target's and not this machine's.
    pub fn own_program(&self, cell: &PlannedCell) -> Option<(PathBuf, Vec<u8>)> {
        let path = self.program_path()?;
        let is_built = path.starts_with(self.project.mirror.home()) && path.is_file();
        let bytes = is_built.then(|| fs::read(&path).ok())??;
        let target = cell.target();
        let mut fitting = targets_of(&bytes).ok()?.into_iter();
        let fits = fitting
            .any(|it| it.architecture == target.architecture && it.platform == target.platform);
        fits.then_some((path, bytes))
    }

    /// A plain name is left for the `PATH`.
    fn program_path(&self) -> Option<PathBuf> {
        let test = self.test();
        let program = test.command.first().filter(|word| word.contains('/'))?;
        Some(test.dir.join(program))
    }

    /// Why it fails without being started.
    fn lacks(&self) -> Option<String> {
        let test = self.test();
        if test.command.is_empty() {
            return Some("its program was not found".into());
        }
        let required = test.required_files.iter().map(|file| test.dir.join(file));
        let mut needed = required
            .chain([test.dir.clone()])
            .chain(self.program_path());
        let missing = needed.find(|path| !path.exists())?;
        let name = missing
            .strip_prefix(self.project.mirror.home())
            .unwrap_or(&missing);
        let name: PathBuf = name
            .components()
            .skip(usize::from(name.is_relative()))
            .collect();
        Some(format!("it needs {}, which is missing", name.display()))
    }

    /// Says so if it is meant to fail, and did because a shell found no program.
    fn lacked_command(&self, run: &Run) -> Option<String> {
        let passing = &self.test().passing;
        let should_fail = passing.inverted || passing.expected_failure;
        if !should_fail || run.ending != Ending::Exited(NOT_FOUND_CODE) {
            return None;
        }
        let line = String::from_utf8_lossy(NOT_FOUND.find(run.messages())?.as_bytes());
        Some(format!("a program that the test starts is missing\n{line}"))
    }

    /// Says so if it has tested nothing of the target's. Only its end can tell, since a command
    /// such as `make check` builds too.
    fn misbuilt(&self, cell: &PlannedCell) -> Option<String> {
        let mirror = &self.project.mirror;
        if !self.test().may_be_misbuilt || were_wrappers_used(&mirror.tools()) {
            return None;
        }
        let program = misbuilt_program(mirror.new_executables(), cell.target())?;
        Some(format!(
            "the build never used the target's compiler, and made `{}` for another machine\n\
             A makefile's own `CC = gcc` beats the variable: give make the argument \"CC={{cc}}\"",
            program.file_name().unwrap_or_default().display()
        ))
    }
}

impl Engine {
    pub(crate) fn observe_test(&self, cell: &PlannedCell, listed: &ProjectTest) -> Observation {
        let runner = cell.runner().expect("the cell is meant to run");
        // A test before it may have made the file on another machine.
        if listed.lacks().is_some()
            && let Err(error) = runner.bring_files_home()
        {
            return Observation::Failed(Fault::toolchain(Phase::Run, &error.to_string()));
        }
        if let Some(message) = listed.lacks() {
            return Observation::Failed(Fault {
                excusable: false,
                ..Fault::new(Reason::Exit, Phase::Run, message)
            });
        }
        match self.run_test(cell, runner, listed) {
            Ok(run) => {
                let doubt = not_started(runner, &run)
                    .or_else(|| listed.lacked_command(&run))
                    .or_else(|| listed.misbuilt(cell));
                match doubt {
                    Some(why) => Observation::Failed(Fault::toolchain(Phase::Run, &why)),
                    None => Observation::Ran(run),
                }
            }
            Err(error) => Observation::Failed(Fault::toolchain(Phase::Run, &error.to_string())),
        }
    }

    fn run_test(
        &self,
        cell: &PlannedCell,
        runner: &Runner,
        listed: &ProjectTest,
    ) -> Result<Run, Error> {
        let scratch = self.context.scratch().map_err(no_stage)?;
        if let Some((path, bytes)) = listed.own_program(cell) {
            let cell = cell.with_library_path_for(runner, &bytes);
            return self.launch(&cell, &bytes, &path, &listed.test().command[0], &scratch);
        }
        let (report, stdin) = (
            scratch.join(REPORT),
            self.stdin(&cell.setup).map_err(no_stage)?,
        );
        let command = Command {
            stdin: stdin.as_ref().map(|stdin| stdin.path.clone().into()),
            ..self.host_command(cell, listed, &report.to_string_lossy())
        };
        let finished = runner.run_script(&self.context.supervisors, &command)?;
        Ok(cell.run_of(finished, &report))
    }

    /// The command of a test whose program is this machine's. It has the variables of the build,
    /// and can start the target's programs. `report` is what `{results}` stands for.
    pub fn host_command(&self, cell: &PlannedCell, listed: &ProjectTest, report: &str) -> Command {
        let (test, setup) = (listed.test(), &cell.setup);
        let runner = cell.runner().expect("the cell is meant to run");
        let factor = self.toolbox.table.options(cell.target()).timeout_factor;
        let factor = factor.unwrap_or(runner.capabilities().timeout_factor);
        let (args, env) = setup.reporting_to(report);
        let program = listed
            .program_path()
            .unwrap_or(test.command[0].clone().into());
        // A fixture may be a server.
        let is_fixture = !test.order.sets_up.is_empty();
        let mut command = Command {
            merge_stderr: setup.merge_stderr,
            may_leave_daemons: is_fixture,
            ..Command::new(program).args(args).dir(&test.dir)
        };
        // Its programs get all that it has, and the caller's variables are not to leave this machine.
        if runner.capabilities().is_remote {
            command.environment = Environment::Only(Vec::new());
        }
        if is_fixture {
            command = command.variables([(FIXTURE_MARK, listed.project.mirror.home())]);
        }
        let command = command.variables(listed.project.cross.variables.iter().cloned());
        runner.host_command(
            command
                .variables(env)
                .timeout(setup.timeout.mul_f64(factor)),
        )
    }
}

impl PlannedCell<'_> {
    /// The same cell, whose own library path does not hide the one that its runner needs.
    pub fn with_library_path_for(&self, runner: &Runner, program: &[u8]) -> Self {
        let mut cell = self.clone();
        let needed = runner.variables(program);
        if let Some((_, folders)) = needed.iter().find(|(name, _)| name == LIBRARY_PATH) {
            for (_, own) in cell
                .setup
                .env
                .iter_mut()
                .filter(|(name, _)| name == LIBRARY_PATH)
            {
                *own = format!("{own}:{folders}");
            }
        }
        cell
    }
}

/// A test that failed because a program could not be started proves nothing, and must not count as
/// the failure that it may be meant to have.
fn not_started(runner: &Runner, run: &Run) -> Option<String> {
    if run.ending == Ending::Exited(0) {
        return None;
    }
    [run.messages(), &run.stdout].into_iter().find_map(|said| {
        let complaint = NOT_LOADED.find(said).map(|line| {
            let line = String::from_utf8_lossy(line.as_bytes());
            format!("a program that the test starts could not be loaded\n{line}")
        });
        complaint.or_else(|| could_not_exec(runner, said))
    })
}

/// Why a command that `said` this could not start a foreign program, if that is what it says.
pub fn could_not_exec(runner: &Runner, said: &[u8]) -> Option<String> {
    let reason = NOT_EXECUTED
        .is_match(said)
        .then(|| runner.why_no_exec())??;
    Some(format!("it starts other programs, but {reason}"))
}
