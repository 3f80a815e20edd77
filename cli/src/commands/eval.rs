//! `trimaran eval`.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use trimaran_recording::{ProgramId, RecordedEnding, Recording};
use trimaran_tri::Checked;

use crate::problem::{Outcome, Problem};
use crate::{output, program, tri};

#[derive(clap::Args)]
pub struct Args {
    /// A lone .tri file, or a project
    source: PathBuf,
    /// The program of this name, in a package or a workspace that has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Repeat the run that `run --record` kept in this file, and use nothing else from outside
    #[arg(long, value_name = "FILE", conflicts_with = "args")]
    replay: Option<PathBuf>,
    /// The program's arguments, which may follow `--`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome {
    let entry = program::entry_file(&args.source, args.bin.as_deref())?;
    let checked = match tri::check_or_print_errors(&entry) {
        Ok(checked) => checked,
        Err(code) => return Ok(code),
    };
    if let Some(path) = &args.replay {
        return replay(&checked, path);
    }
    let name = args.source.clone().into_os_string();
    Ok(checked.eval_here([&[name], &args.args[..]].concat())?)
}

fn replay(checked: &Checked, path: &Path) -> Outcome {
    let refusal =
        |why: &dyn Display| Problem::new(format!("cannot replay {}: {why}", path.display()));
    let bytes = fs::read(path).map_err(|why| refusal(&why))?;
    let recording = Recording::from_bytes(&bytes).map_err(|why| refusal(&why))?;
    let program = ProgramId::of(checked.source_files())?;
    let replay = recording.replay(program).map_err(|why| refusal(&why))?;

    let ending = checked.replay_here(replay.clone())?;
    let Recording { target, .. } = &recording;
    let code = recording.compare(&replay, &ending).map_err(|difference| {
        Problem::new(format!(
            "the replay differs from the run on {target}: {difference}"
        ))
    })?;
    if let killed @ RecordedEnding::Killed { .. } = &recording.ending {
        output::remark(format!(
            "the recording ends here: the run on {target} {killed}"
        ));
    }
    Ok(code)
}
