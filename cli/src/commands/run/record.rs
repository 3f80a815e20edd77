//! `trimaran run --record`.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use trimaran_engine::{Built, PlannedCell};
use trimaran_files::{Destination, Output, OutputKind, Proof};
use trimaran_process::{Command, Ending, run_with_stderr};
use trimaran_producers::{Runtime, Unit};
use trimaran_recording::{
    END_OF_RUN, ProgramId, RecordedEnding, Recording, recorder_source, separate,
};

use super::exit_code;
use crate::problem::{Outcome, Problem};
use crate::session::Session;

const RECORDING: OutputKind = OutputKind {
    name: "the recording",
    extension: "rec",
    proof: Proof::Record { executable: false },
};

/// What it takes to keep the recording of a run that is about to start.
pub struct Recorder {
    path: PathBuf,
    output: Output,
    program: ProgramId,
    target: String,
}

pub fn only_tri() -> Problem {
    Problem::new("--record needs the source of a Tri program, since the interpreter replays it")
}

/// Builds the cell's program so that it records itself, and claims `path` for that.
pub fn build(
    session: &Session,
    cell: &PlannedCell,
    path: &Path,
) -> Result<(Built, Recorder), Problem> {
    let produced = session.engine.produce(cell, false);
    let unit = Arc::into_inner(produced.map_err(Problem::of_build)?).ok_or_else(only_tri)?;
    let runtime = unit.runtime.ok_or_else(only_tri)?;

    let source = session.engine.root().join(&unit.source);
    let checked = trimaran_tri::check(&source).map_err(Problem::new)?;
    let refusal = |why| Problem::new(format!("this run could not be replayed: {why}"));
    checked.can_be_interpreted().map_err(refusal)?;
    let recorder = Recorder {
        path: path.to_owned(),
        output: Output::open(path, RECORDING)?,
        program: ProgramId::of(checked.source_files())?,
        target: cell.target().to_string(),
    };

    let unit = Unit {
        runtime: Some(with_recorder(runtime)),
        ..unit
    };
    session.preparing(cell.target(), || cell.tools.toolchain.probe())?;
    let built = session.engine.build_from(cell, Ok(Arc::new(unit)));
    let program = built.program.map_err(Problem::of_build)?;
    // A path that is refused must be so before the run, which may not be repeatable. Neither may the
    // run of an earlier recording there, so that stays if the build fails.
    recorder.write(b"")?;
    Ok((program, recorder))
}

/// A runtime's files last as long as the process, which builds only this program.
fn with_recorder(mut runtime: Runtime) -> Runtime {
    let root: &str = recorder_source(runtime.files[0].0).leak();
    runtime.files = [&[("recording.c", root)], runtime.files].concat().leak();
    runtime
}

impl Recorder {
    /// Runs the program on the caller's terminal, and ends as it does. `programs_own` gives the
    /// program's ending for the command's.
    pub fn run(
        &self,
        command: &Command,
        programs_own: impl FnOnce(Ending) -> Result<Ending, Problem>,
    ) -> Outcome {
        let (stream, mut stderr) = io::pipe()?;
        let programs_end = stderr.try_clone()?;
        let reader = thread::spawn(move || separate(stream, io::stderr()));
        let ending = run_with_stderr(command, Some(programs_end))?;
        stderr.write_all(END_OF_RUN)?;
        let events = reader.join().expect("reading a pipe does not panic")?;

        let ending = programs_own(ending).inspect_err(|_| self.output.withdraw())?;
        let code = exit_code(ending);
        let ending = match ending {
            Ending::Signalled(signal) => RecordedEnding::Killed {
                signal: signal.to_string(),
                code,
            },
            _ => RecordedEnding::Exited(code),
        };
        let recording = Recording::new(self.program, self.target.clone(), ending, events);
        let recording = recording.map_err(|why| {
            self.output.withdraw();
            Problem::new(format!(
                "nothing was recorded in {}: {why}",
                self.path.display()
            ))
        })?;
        self.write(&recording.to_bytes())?;
        Ok(code)
    }

    /// A recording holds all of the program's input, so only its owner may read it.
    fn write(&self, contents: &[u8]) -> Result<(), Problem> {
        self.output.write(contents)?;
        if let Destination::File(file) = self.output.destination() {
            // Some file systems have no modes.
            let _ = fs::set_permissions(file, Permissions::from_mode(0o600));
        }
        Ok(())
    }
}
