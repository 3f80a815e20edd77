//! Where a project is built for one target and profile, and with what.

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use regex::Regex;
use trimaran_process::{Command, Finished, Supervisors};
use trimaran_runners::Runner;
use trimaran_targets::{Profile, Target};

use crate::{Error, Step};

/// The lines by which Ninja and CMake's makefiles count their steps, among which an error is lost.
static PROGRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\[(?:\d+/\d+| *\d+%)\] .*\n").expect("the pattern is valid")
});

/// All that a build system works with. The paths are absolute, and none is the user's own.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The project's folder, in a copy of its tree that may be written to.
    pub source: &'a Path,
    /// A folder for what is built. It is empty, unless the system keeps it.
    pub build: &'a Path,
    /// The folder that holds both. Its path must not get into a program that ships.
    pub home: &'a Path,
    /// What to build for.
    pub target: &'a Target,
    /// Whether to optimise. Assertions stay on in tests either way.
    pub profile: Profile,
    /// What the build is for.
    pub goal: Goal,
    /// The config's `project-args`.
    pub args: &'a [String],
    /// The variables and files that point build tools at the target.
    pub cross: &'a trimaran_cross::Environment,
    /// What runs the target's programs, if anything does.
    pub runner: Option<&'a Runner>,
    /// Its part of `--jobs`.
    pub jobs: &'a Jobs,
    /// How long each tool may run.
    pub timeout: Duration,
    /// What starts the tools.
    pub supervisors: &'a Supervisors,
}

/// What a project is built for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Its tests.
    Tests,
    /// The programs that it ships.
    Programs,
}

/// Shares `--jobs` between the builds of a run.
#[derive(Debug)]
pub struct Jobs {
    all: usize,
    unfinished: AtomicUsize,
}

impl Jobs {
    /// For a number of builds, of which at most `all` run at once.
    pub fn new(all: usize, builds: usize) -> Jobs {
        Jobs {
            all,
            unfinished: AtomicUsize::new(builds),
        }
    }

    /// How many jobs a tool that starts now may have. That grows as other builds finish.
    pub fn share(&self) -> usize {
        (self.all / self.unfinished.load(Ordering::Relaxed).max(1)).max(1)
    }

    /// Notes that one build is over.
    pub fn finish_one(&self) {
        self.unfinished.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Site<'_> {
    /// A tool that starts in the project's folder, has the target's variables, and can exec the
    /// target's programs where this machine allows that.
    pub fn command(&self, program: &str) -> Command {
        let command = Command::new(program)
            .variables(self.cross.variables.iter().cloned())
            .dir(self.source)
            .timeout(self.timeout);
        match self.runner {
            Some(runner) => runner.host_command(command),
            None => command,
        }
    }

    /// Runs a tool. Anything but success is the project's failure, in the tool's own words.
    pub fn run(&self, step: Step, command: Command) -> Result<Finished, Error> {
        let finished = match self.runner {
            Some(runner) => runner
                .run_tool(self.supervisors, &command)
                .map_err(|error| Error::of_runner(step, error))?,
            None => self.supervisors.run(&command)?,
        };
        if finished.succeeded() {
            return Ok(finished);
        }
        let tool = Path::new(&command.program).file_name().unwrap_or_default();
        Err(Error::Failed {
            step,
            tool: tool.display().to_string(),
            ending: finished.ending,
            log: PROGRESS.replace_all(&finished.said(), "").into_owned(),
        })
    }

    /// The value of one of the variables that [`Site::command`] has.
    pub fn variable(&self, name: &str) -> Option<String> {
        let value = self.cross.variable(name).map(Into::into);
        value.or_else(|| std::env::var_os(name))?.into_string().ok()
    }

    /// Whether a library that could be either should be static. A program that ships must stand
    /// alone, and only a target with a dynamic loader finds a shared library in its build folder.
    pub fn prefers_static_libraries(&self) -> bool {
        self.goal == Goal::Programs || !self.target.system().needs_loader
    }
}
