//! `trimaran exec`.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use trimaran_cache::Digest;
use trimaran_engine::TargetTools;
use trimaran_files::folders;
use trimaran_process::{Command, Ending, run_on_terminal};

use crate::output;
use crate::problem::{Outcome, Problem};
use crate::session::{BuildArgs, Session};

/// A shell's exit codes for a command that is not there, and for one that does not start.
const NOT_FOUND: u8 = 127;
const NOT_STARTED: u8 = 126;

#[derive(clap::Args)]
pub struct Args {
    /// What the command is to build for [default: this machine's architecture]
    #[arg(long, short)]
    target: Option<String>,
    #[command(flatten)]
    build: BuildArgs,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.build)?;
    let toolbox = &session.engine.toolbox;
    let name = args.target.as_deref().unwrap_or(std::env::consts::ARCH);
    let tools = toolbox.find(&toolbox.table.choose(name)?)?;
    // A configure script would take broken tools for a target that lacks everything.
    if !tools.was_probed() {
        session.prepare(std::slice::from_ref(&tools))?;
    }
    let folder = folder(&session, &tools)?;
    let (_, environment) = tools.cross_environment(&folder, session.engine.root(), None, &[])?;
    // Within another `exec`, the first Meson on the PATH is that one's script.
    let is_script = |meson: &PathBuf| folder.parent().is_some_and(|all| meson.starts_with(all));
    let mut mesons = which::which_all("meson").into_iter().flatten();
    if let Some(meson) = mesons.find(|meson| !is_script(meson)) {
        environment.wrap_meson(&meson)?;
    }

    let mut command = Command::from_words(&args.command).variables(environment.variables);
    let runner = tools.runner.clone()?;
    if let Some(runner) = &runner {
        command = runner.host_command(command);
        if runner.capabilities().is_remote && runner.target().is_native() {
            output::remark(format!(
                "a program for {} that is started by its path runs on this machine, and not over \
                 `ssh`. `trimaran run` and `trimaran matrix` run it there",
                runner.target()
            ));
        }
    }
    session
        .engine
        .context
        .supervisors
        .announce(|| command.to_string());
    let code = match run_on_terminal(&command) {
        Ok(Ending::Exited(code)) => code as u8,
        Ok(Ending::Signalled(signal)) => 128 + signal.0 as u8,
        Ok(limit) => unreachable!("a run on a terminal has no limit, yet it {limit}"),
        Err(error) => {
            output::error(&format!(
                "cannot start {}: {error}",
                command.program.display()
            ));
            if error.kind() == ErrorKind::NotFound {
                return Ok(NOT_FOUND);
            }
            NOT_STARTED
        }
    };
    runner.iter().try_for_each(|it| it.check_forwarded())?;
    let has_failed = code != 0 && !trimaran_process::interrupted();
    if let Some(why) = runner
        .filter(|_| has_failed)
        .and_then(|it| it.why_no_exec())
    {
        output::remark(why);
    }
    Ok(code)
}

/// Where the compilers and the build systems' files go. A build folder remembers their paths, so
/// those depend on nothing but the project, the target's name and the driver that was asked for.
fn folder(session: &Session, tools: &TargetTools) -> Result<PathBuf, Problem> {
    let no_cache = || Problem::new("`exec` needs a folder for its compilers: set TRIMARAN_CACHE");
    let cache = folders::cache().ok_or_else(no_cache)?;
    // Without a config the root is the current folder, which may be a build folder.
    let root = Some(session.engine.root()).filter(|root| root.join("trimaran.toml").exists());
    let digest = Digest::of_value((root.map(Path::as_os_str), &session.forced_cc)).to_string();
    let name = format!("{}-{}", tools.target(), &digest[..12]);
    Ok(cache.join("exec").join(name))
}
