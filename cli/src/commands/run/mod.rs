//! `trimaran run`.

mod project_test;
mod ready_made;
mod record;

use std::ffi::OsString;
use std::path::PathBuf;

use trimaran_engine::Purpose;
use trimaran_process::{
    Command, Ending, Environment, run_on_terminal, shell_line, write_executable,
};
use trimaran_runners::{Launch, Runner};
use trimaran_targets::Target;

use crate::problem::{Outcome, Problem};
use crate::program::ProgramArgs;
use crate::session::Session;
use crate::{output, program};
use ready_made::ReadyMade;
use record::Recorder;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Build the project with this build system, and run its test that SOURCE names
    #[arg(long, value_name = "KIND", value_parser = super::matrix::build_system(), ignore_case = true)]
    project: Option<String>,
    /// Wait for a debugger on this port before the first instruction
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    gdb: Option<u16>,
    /// Keep all that a Tri program gets from outside in this file, for `eval --replay`
    #[arg(long, value_name = "FILE", conflicts_with = "project")]
    record: Option<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome {
    let mut session = Session::open(&args.program.build)?;
    if let Some(system) = &args.project {
        session.choose_project(system, None)?;
        return project_test::run(&session, args);
    }
    let Some(ready) = ReadyMade::find(&session, &args.program)? else {
        return build_and_run(&session, args);
    };
    if args.record.is_some() {
        return Err(record::only_tri());
    }
    let runner = session.engine.toolbox.runner_for(&ready.target)?;
    let runner = runner.ok_or_else(|| built_only(&ready.target))?;
    let name = args.program.source.to_string_lossy();
    let launch = Launch {
        name: &name,
        ..Launch::new(&ready.path, &session.here)
    };
    start(&session, args, runner, &ready.bytes, launch)
}

fn build_and_run(session: &Session, args: &Args) -> Outcome {
    let tools = session
        .engine
        .toolbox
        .find(&args.program.target(session)?)?;
    let target = tools.target();
    let runner = tools.runner.clone()?.ok_or_else(|| built_only(target))?;
    let purpose = args.gdb.map_or(Purpose::Running, |_| Purpose::Keeping);
    let cell = args.program.plan(session, &tools, purpose)?;
    let (built, recorder) = match &args.record {
        Some(path) => record::build(session, &cell, path).map(|(built, it)| (built, Some(it)))?,
        None => (program::executable(session, &cell)?, None),
    };
    if args.program.build.verbose {
        built.warnings.iter().for_each(output::remark);
    }

    let scratch = session.engine.context.scratch()?;
    let executable =
        scratch.join(cell.case.program_name(session.engine.root()) + target.executable_suffix());
    write_executable(&executable, &built.executable)?;
    // The arguments and the streams are the caller's.
    let name = executable.to_string_lossy();
    let launch = Launch {
        args: &[],
        merge_stderr: false,
        ..cell.launch(&executable, &name, &session.here, None)
    };
    let is_tri = cell.case.built_from().extension() == Some("tri".as_ref());
    let extras = Extras {
        recorder,
        has_gdb_script: is_tri,
    };
    start_with(session, args, runner, &built.executable, launch, extras)
}

fn built_only(target: &Target) -> Problem {
    Problem::new(format!(
        "{target} can only be built here, unless trimaran.toml gives it a `runner`"
    ))
}

/// What only a program that has just been built from Tri may have.
#[derive(Default)]
struct Extras {
    recorder: Option<Recorder>,
    /// gdb shows Tri's values by a script in the program, which it must be told to trust.
    has_gdb_script: bool,
}

/// Runs a program on the caller's terminal, and ends as it does.
fn start(session: &Session, args: &Args, runner: Runner, bytes: &[u8], launch: Launch) -> Outcome {
    start_with(session, args, runner, bytes, launch, Extras::default())
}

fn start_with(
    session: &Session,
    args: &Args,
    mut runner: Runner,
    bytes: &[u8],
    launch: Launch,
    extras: Extras,
) -> Outcome {
    let sockets = args
        .gdb
        .map(|_| session.engine.context.scratch())
        .transpose()?;
    if let Some((port, folder)) = args.gdb.zip(sockets.as_ref()) {
        runner = runner.waiting_for_debugger(port, folder)?;
    }
    let supervisors = &session.engine.context.supervisors;
    let mut command = with_callers_environment(runner.command(bytes, launch)?.args(&args.args));
    let attached =
        session.preparing(runner.target(), || runner.attach(supervisors, &mut command))?;
    supervisors.announce(|| command.to_string());
    if let Some(port) = args.gdb {
        let attach = format!("target remote 127.0.0.1:{port}");
        let mut gdb = shell_line(["gdb-multiarch", launch.name, "-ex", &attach]);
        if extras.has_gdb_script {
            let trust = format!("add-auto-load-safe-path {}", launch.name);
            gdb += &format!(" {}", shell_line(["-iex", &trust]));
        }
        // Debug information names the sources from the root.
        if session.here != session.engine.config.root {
            gdb += &format!(" -d {}", shell_line([&session.engine.config.root]));
        }
        output::remark(format!("waiting for a debugger: {gdb}"));
    }
    let programs_own = |ending| Ok(runner.detach(attached, ending)?);
    match extras.recorder {
        Some(recorder) => recorder.run(&command, programs_own),
        None => programs_own(run_on_terminal(&command)?).map(exit_code),
    }
}

fn exit_code(ending: Ending) -> u8 {
    match ending {
        Ending::Signalled(signal) => {
            if !trimaran_process::interrupted() && signal.to_string() != "SIGPIPE" {
                output::remark(format!("the program was killed by {signal}"));
            }
            128 + signal.0 as u8
        }
        Ending::Exited(code) => code as u8,
        limit => unreachable!("a run on a terminal has no limit, yet it {limit}"),
    }
}

/// This is no test, so the caller's variables take the place of the fixed ones.
fn with_callers_environment(mut command: Command) -> Command {
    if let Environment::Only(variables) = &mut command.environment {
        variables.splice(..trimaran_runners::ENVIRONMENT.len(), std::env::vars_os());
    }
    command
}
