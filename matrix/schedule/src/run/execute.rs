//! Runs a cell's program, and the reference that it is held against.

use std::collections::HashMap;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use trimaran_config::{Input, Reference, Values};
use trimaran_engine::Setup;
use trimaran_process::{Command, Ending, Environment, Finished};
use trimaran_producers::Case;
use trimaran_runners::{ENVIRONMENT, Launch};
use trimaran_toolchain::ScratchFolder;

use super::Run;
use super::trial::{Trial, Trouble};

/// The program's name in every cell, so that one which prints `argv[0]` agrees with itself.
const PROGRAM: &str = "program";

/// Of a flood, this much is kept to show what it was.
const KEPT_OF_FLOOD: usize = 64 << 10;

/// The file that a run reads as its stdin.
struct Stdin {
    path: PathBuf,
    _folder: Option<ScratchFolder>,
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
        let context = &self.builder.context;
        let name = format!("{PROGRAM}{}", trial.tools.target().executable_suffix());
        let stage = self.stages.take(context, &name, &built.executable);
        let (stage, stdin) = (
            stage.map_err(no_stage)?,
            self.stdin(setup).map_err(no_stage)?,
        );
        let launch = Launch {
            executable: &stage.executable(),
            name: &format!("../{PROGRAM}"),
            args: &setup.args,
            env: &setup.env,
            dir: &self.chosen_cwd(setup).unwrap_or(stage.work()),
            stdin: stdin.as_ref().map(|stdin| stdin.path.as_path()),
            merge_stderr: setup.merge_stderr,
            stack: setup.stack,
            timeout: setup.timeout,
        };
        let finished = runner.run(&context.supervisors, &built.executable, launch);
        self.stages.give_back(stage);
        finished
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
        let stdin = self.stdin(setup).map_err(no_stage)?;
        let empty = self.builder.context.scratch().map_err(no_stage)?;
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
        let dir = match reference.isolated {
            true => self.chosen_cwd(setup).unwrap_or(empty.to_path_buf()),
            false => self.root().to_owned(),
        };
        let command = Command {
            environment: Environment::Only(fixed.chain(passed).chain(own).collect()),
            stdin: stdin.as_ref().map(|stdin| stdin.path.clone().into()),
            merge_stderr: setup.merge_stderr,
            timeout: setup.tool_timeout(),
            may_leave_daemons: false,
            ..Command::from_words(words).args(&setup.args).dir(&dir)
        };
        Ok(self.builder.context.supervisors.run(&command)?)
    }

    fn chosen_cwd(&self, setup: &Setup) -> Option<PathBuf> {
        setup.cwd.as_ref().map(|chosen| self.root().join(chosen))
    }

    fn stdin(&self, setup: &Setup) -> io::Result<Option<Stdin>> {
        let (path, _folder) = match &setup.stdin {
            None => return Ok(None),
            Some(Input::File(file)) => {
                refuse_pipe(&self.root().join(file))?;
                (self.root().join(file), None)
            }
            Some(Input::Text(text)) => {
                let folder = self.builder.context.scratch()?;
                fs::write(folder.join("stdin"), text)?;
                (folder.join("stdin"), Some(folder))
            }
        };
        Ok(Some(Stdin { path, _folder }))
    }
}

/// Opening a named pipe might wait for ever, and every cell would need its contents anew.
pub(super) fn refuse_pipe(path: &Path) -> io::Result<()> {
    match fs::metadata(path)?.file_type().is_fifo() {
        true => Err(io::Error::other(format!("{} is a pipe", path.display()))),
        false => Ok(()),
    }
}

fn no_stage(error: io::Error) -> Trouble {
    Trouble::Toolchain(format!("cannot set up the run: {error}"))
}

fn keep_ends(stream: &mut Vec<u8>) {
    if stream.len() > 2 * KEPT_OF_FLOOD {
        let gap = KEPT_OF_FLOOD..stream.len() - KEPT_OF_FLOOD;
        let note = format!("\n[{} bytes left out]\n", gap.len());
        stream.splice(gap, note.into_bytes());
        stream.shrink_to_fit();
    }
}
