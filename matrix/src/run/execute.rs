//! Runs a cell's program, and the reference that it is held against.

use std::collections::HashMap;
use std::env;
use std::fs;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use trimaran_process::{Command, Ending, Environment, Finished, write_executable};
use trimaran_qemu::{ENVIRONMENT, Launch};
use trimaran_sysroots::ScratchFolder;

use super::Run;
use super::trial::{Trial, Trouble};
use crate::Setup;
use crate::cases::Case;
use crate::config::{Input, Reference, Values};

/// The program's name in every cell, so that one which prints `argv[0]` agrees with itself.
const PROGRAM: &str = "program";

/// Of a flood, this much is kept to show what it was.
const KEPT_OF_FLOOD: usize = 64 << 10;

/// A new place for one run.
struct Stage {
    folder: ScratchFolder,
    dir: PathBuf,
    stdin: Option<PathBuf>,
}

impl Run<'_> {
    pub(super) fn run_program(&self, case: &Case, trial: &mut Trial) {
        let mut run = self.launch(case, trial);
        if let Ok(finished) = &mut run {
            trial.timings.run += finished.elapsed.as_secs_f64();
            if let Ending::OutputLimit(_) | Ending::TimedOut(_) = finished.ending {
                for stream in [&mut finished.stdout, &mut finished.stderr] {
                    keep_ends(stream);
                }
            }
        }
        trial.attempts += 1;
        trial.run = Some(run);
    }

    fn launch(&self, case: &Case, trial: &Trial) -> Result<Finished, Trouble> {
        let (Some(built), Ok(Some(runner))) = (trial.built(), &trial.tools.runner) else {
            unreachable!("{} was found fit to run", case.name);
        };
        let setup = trial.setup;
        let stage = self.stage(setup).map_err(no_stage)?;
        let suffix = trial.tools.target().executable_suffix();
        // A copy, which the program may do with as it likes, and which no eviction can take.
        let executable = stage.folder.join(format!("{PROGRAM}{suffix}"));
        write_executable(&executable, &built.executable).map_err(no_stage)?;
        let launch = Launch {
            executable: &executable,
            name: &format!("../{PROGRAM}"),
            args: &setup.args,
            env: &setup.env,
            dir: &stage.dir,
            stdin: stage.stdin.as_deref(),
            merge_stderr: setup.merge_stderr,
            stack: setup.stack,
            timeout: setup.timeout,
        };
        runner.run(
            &self.builder.workshop.supervisors,
            &built.executable,
            launch,
        )
    }

    /// Asks once for each distinct way that the case's cells run.
    pub(super) fn ask_reference(&self, case: &Case, trials: &mut [&mut Trial]) {
        let Some(reference) = &case.reference else {
            return;
        };
        let mut answers = HashMap::new();
        for trial in trials.iter_mut().filter(|trial| trial.reference.is_none()) {
            let setup = trial.setup;
            let target = trial.tools.target().to_string();
            let words = reference.words(Values::new(self.root(), &case.source, &target));
            let how = (
                &setup.args,
                &setup.env,
                &setup.stdin,
                &setup.cwd,
                setup.merge_stderr,
            );
            let ask = || self.run_reference(reference, &words, setup).map(Arc::new);
            trial.reference = Some(
                answers
                    .entry((words.clone(), how))
                    .or_insert_with(ask)
                    .clone(),
            );
        }
    }

    /// A reference runs the test, so it sees no more of the caller's environment than a runner.
    fn run_reference(
        &self,
        reference: &Reference,
        words: &[String],
        setup: &Setup,
    ) -> Result<Finished, Trouble> {
        let stage = self.stage(setup).map_err(no_stage)?;
        let named = reference.pass_env.iter().map(String::as_str);
        let passed = ["PATH", "HOME"].into_iter().chain(named);
        let passed = passed.filter_map(|name| Some((name.into(), env::var_os(name)?)));
        let fixed = ENVIRONMENT
            .iter()
            .map(|(name, value)| (name.into(), value.into()));
        let own = setup
            .env
            .iter()
            .map(|(name, value)| (name.into(), value.into()));
        let dir = if reference.isolated {
            &stage.dir
        } else {
            self.root()
        };
        let command = Command {
            environment: Environment::Only(fixed.chain(passed).chain(own).collect()),
            stdin: stage.stdin.clone().map(Into::into),
            merge_stderr: setup.merge_stderr,
            timeout: setup.tool_timeout(),
            may_leave_daemons: false,
            ..Command::from_words(words).args(&setup.args).dir(dir)
        };
        Ok(self.builder.workshop.supervisors.run(&command)?)
    }

    fn stage(&self, setup: &Setup) -> io::Result<Stage> {
        let folder = self.builder.workshop.scratch()?;
        let dir = match &setup.cwd {
            Some(chosen) => self.root().join(chosen),
            None => folder.join("work"),
        };
        if setup.cwd.is_none() {
            fs::create_dir(&dir)?;
        }
        let stdin = match &setup.stdin {
            None => None,
            Some(Input::File(file)) => Some(self.root().join(file)),
            Some(Input::Text(text)) => {
                fs::write(folder.join("stdin"), text)?;
                Some(folder.join("stdin"))
            }
        };
        Ok(Stage { folder, dir, stdin })
    }
}

fn no_stage(error: io::Error) -> Trouble {
    Trouble::Toolchain(format!(
        "cannot set up the run in the temporary folder: {error}"
    ))
}

fn keep_ends(stream: &mut Vec<u8>) {
    if stream.len() > 2 * KEPT_OF_FLOOD {
        let gap = KEPT_OF_FLOOD..stream.len() - KEPT_OF_FLOOD;
        let note = format!("\n[{} bytes left out]\n", gap.len());
        stream.splice(gap, note.into_bytes());
        stream.shrink_to_fit();
    }
}
