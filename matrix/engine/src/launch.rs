//! Runs a cell's program.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use trimaran_config::{Input, ResultsFormat};
use trimaran_context::ScratchFolder;
use trimaran_judge::{Fault, NormalForm, Observation, Run, TestReport};
use trimaran_model::Phase;
use trimaran_process::{Ending, Finished};
use trimaran_runners::{Error, Launch};
use trimaran_targets::Kernel;

use crate::stage::Stage;
use crate::{BuiltCell, Engine, PlannedCell, Setup, files};

/// The program's name in every cell, so that one which prints `argv[0]` agrees with itself.
const PROGRAM: &str = "program";

/// The name of the file that `{results}` stands for.
pub(crate) const REPORT: &str = "trimaran-results.xml";

/// Of a flood, this much is kept to show what it was.
const KEPT_OF_FLOOD: usize = 64 << 10;

/// With less room than this, a program may have failed for want of it.
const FULL_DISK: u64 = 64 << 10;

/// The file that a run reads as its stdin.
pub(super) struct Stdin {
    pub path: PathBuf,
    _folder: Option<ScratchFolder>,
}

impl Engine {
    /// Runs the cell's program in a new empty folder, if there is one that is meant to run.
    pub fn observe(&self, cell: &mut BuiltCell) -> Observation {
        let Some(program) = cell.program.as_ref().ok().filter(|_| cell.runs()) else {
            return cell.observation();
        };
        let (planned, bytes) = (cell.planned, &program.executable);
        if let Some(test) = self.project_test(planned) {
            let observation = self.observe_test(planned, &test);
            cell.timings.run += observation
                .run()
                .map_or(0.0, |run| run.elapsed.as_secs_f64());
            return observation;
        }
        let name = format!("{PROGRAM}{}", planned.target().executable_suffix());
        let stage = Stage::new(&self.context, &name, bytes);
        let run = stage.map_err(no_stage).and_then(|stage| {
            let name = format!("../{PROGRAM}");
            self.launch(planned, bytes, &stage.executable, &name, &stage.work)
        });
        match run {
            Ok(run) => {
                cell.timings.run += run.elapsed.as_secs_f64();
                Observation::Ran(run)
            }
            Err(error) => Observation::Failed(Fault::toolchain(Phase::Run, &error.to_string())),
        }
    }

    /// Runs `program`, a copy of which is at `executable`, with the cell's settings. It starts in
    /// `folder` unless they name another.
    pub fn launch(
        &self,
        cell: &PlannedCell,
        program: &[u8],
        executable: &Path,
        name: &str,
        folder: &Path,
    ) -> Result<Run, Error> {
        let (runner, setup) = (
            cell.runner().expect("the cell is meant to run"),
            &cell.setup,
        );
        let stdin = self.stdin(setup).map_err(no_stage)?;
        files::copy(&setup.copies, self.root(), folder).map_err(no_stage)?;
        // WASI's programs see nothing but their working folder.
        let report = folder.join(REPORT);
        let is_confined = cell.target().system().kernel == Kernel::Wasi;
        let report_name = if is_confined {
            REPORT.into()
        } else {
            report.to_string_lossy()
        };
        let (args, env) = &setup.reporting_to(&report_name);
        let dir = &self.working_folder(setup, folder);
        let stdin = stdin.as_ref().map(|stdin| stdin.path.as_path());
        let launch = Launch {
            args,
            env,
            ..cell.launch(executable, name, dir, stdin)
        };
        let finished = runner.run(&self.context.supervisors, program, launch)?;
        if !finished.succeeded() && is_full(dir) {
            let message = format!("the disk is full, and the program {}", finished.ending);
            return Err(Error::Toolchain(message));
        }
        Ok(cell.run_of(finished, &report))
    }

    /// The folder that `cwd` names, or else `usual`.
    pub fn working_folder(&self, setup: &Setup, usual: &Path) -> PathBuf {
        let chosen = setup.cwd.as_ref();
        chosen.map_or(usual.to_owned(), |chosen| self.root().join(chosen))
    }

    pub(super) fn stdin(&self, setup: &Setup) -> io::Result<Option<Stdin>> {
        let (path, _folder) = match &setup.stdin {
            None => return Ok(None),
            Some(Input::File(file)) => {
                refuse_pipe(&self.root().join(file))?;
                (self.root().join(file), None)
            }
            Some(Input::Text(text)) => {
                let folder = self.context.scratch()?;
                fs::write(folder.join("stdin"), text)?;
                (folder.join("stdin"), Some(folder))
            }
        };
        Ok(Some(Stdin { path, _folder }))
    }
}

impl PlannedCell<'_> {
    /// How the cell's settings start a program that is called `name`.
    pub fn launch<'l>(
        &'l self,
        executable: &'l Path,
        name: &'l str,
        dir: &'l Path,
        stdin: Option<&'l Path>,
    ) -> Launch<'l> {
        Launch {
            executable,
            name,
            args: &self.setup.args,
            env: &self.setup.env,
            dir,
            stdin,
            merge_stderr: self.setup.merge_stderr,
            stack: self.setup.stack,
            timeout: self.setup.timeout,
        }
    }

    /// A run of the cell's program, as the judge takes it.
    pub(crate) fn run_of(&self, mut finished: Finished, report: &Path) -> Run {
        let report = match self.setup.results {
            Some(format @ ResultsFormat::Junit) => {
                let file = Some(report).filter(|file| file.is_file());
                TestReport::parse(
                    format,
                    &file.and_then(|f| fs::read(f).ok()).unwrap_or_default(),
                )
            }
            Some(format) => TestReport::parse(format, &finished.stdout),
            None => TestReport::default(),
        };
        if let Ending::OutputLimit(_) | Ending::TimedOut(_) = finished.ending {
            keep_ends(&mut finished.stdout);
            keep_ends(&mut finished.stderr);
        }
        Run {
            report,
            elapsed: finished.elapsed,
            ending: finished.ending,
            stdout: finished.stdout,
            stderr: Some(finished.stderr).filter(|_| !self.setup.merge_stderr),
            normal_form: NormalForm {
                crlf_is_lf: self.target().system().writes_crlf,
                replacements: self.setup.normalize.clone(),
            },
        }
    }
}

/// Opening a named pipe might wait for ever, and every cell would need its contents anew.
pub(super) fn refuse_pipe(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.file_type().is_fifo() {
        return Err(io::Error::other(format!("{} is a pipe", path.display())));
    }
    Ok(())
}

pub(super) fn no_stage(error: io::Error) -> Error {
    Error::Toolchain(format!("cannot set up the run: {error}"))
}

/// A file system that reports no size, or that is read-only, is never full.
fn is_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|disk| {
        let is_root = rustix::process::geteuid().is_root();
        let free = if is_root { disk.f_bfree } else { disk.f_bavail };
        let is_writable = !disk.f_flag.contains(rustix::fs::StatVfsMountFlags::RDONLY);
        is_writable && disk.f_blocks > 0 && free.saturating_mul(disk.f_frsize) < FULL_DISK
    })
}

fn keep_ends(stream: &mut Vec<u8>) {
    if stream.len() > 2 * KEPT_OF_FLOOD {
        let gap = KEPT_OF_FLOOD..stream.len() - KEPT_OF_FLOOD;
        let note = format!("\n[{} bytes left out]\n", gap.len());
        stream.splice(gap, note.into_bytes());
        stream.shrink_to_fit();
    }
}
