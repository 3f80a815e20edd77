//! Another machine, which a config names with `ssh`.

use std::convert::Infallible;
use std::env;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use trimaran_process::{Binfmt, Command, Exec, Finished, Supervisors, shell_line};
use trimaran_ssh::{ALL_PASSED, ALSO_PASSED, Board, RELAY, WorkingFolder, stand_in};
use trimaran_targets::{Kernel, Target};

use super::{Capabilities, Found, Kind, Session};
use crate::launch::callers_variables;
use crate::{Error, Launch, RunnerOptions, elf};

/// The hidden subcommand that stands in for the program which follows it.
const STAND_IN: &str = "__ssh";

/// Starts the settings of a [`Binfmt`] whose interpreter is a stand-in. The relay's address follows.
const SETTINGS: &[u8] = b"ssh relay ";

struct Ssh {
    target: Target,
    words: Vec<String>,
    board: Arc<Board>,
    trimaran: String,
    pass_env: Vec<String>,
}

pub fn find(target: &Target, options: &RunnerOptions) -> Found {
    let Some(ssh) = options.ssh.clone() else {
        return Ok(None);
    };
    if !target.platform.is_linux() && target.system().kernel != Kernel::Darwin {
        return Err(Error::Toolchain(format!(
            "`ssh` is for Linux and macOS, and not for {target}: give it a `runner` instead"
        )));
    }
    let destination = [ssh.destination.clone()];
    Ok(Some(Arc::new(Ssh {
        target: target.clone(),
        words: [&["ssh".to_owned()], &ssh.args[..], &destination].concat(),
        board: Board::new(ssh),
        trimaran: env::current_exe().unwrap_or_default().display().to_string(),
        pass_env: options.pass_env.clone(),
    })))
}

/// Stands in for a program of the other machine if this process was started to, and else returns.
pub fn stand_in_if_asked() {
    let Some(Err(error)) = asked() else { return };
    eprintln!("trimaran: {error}");
    std::process::exit(127);
}

fn asked() -> Option<io::Result<Infallible>> {
    if let Some(exec) = Exec::asked() {
        let exec = exec.ok()?;
        let address = exec.settings.strip_prefix(SETTINGS)?;
        return Some(stand_in(address, &exec.program, exec.argv0, exec.args));
    }
    let mut words = env::args_os().skip(1);
    words.next().filter(|word| word == STAND_IN)?;
    let (program, address) = (words.next()?, env::var_os(RELAY).unwrap_or_default());
    let (name, args) = (program.clone(), words.collect());
    Some(stand_in(address.as_bytes(), program.as_ref(), name, args))
}

impl Ssh {
    fn run_there(&self, with: &Supervisors, command: &Command) -> Result<Finished, Error> {
        with.announce(|| format!("{} {command}", shell_line(&self.words)));
        Ok(self.board.run(command)?)
    }

    /// Gives a command what its stand-ins need. `own` are variables that the program must get.
    fn with_relay(
        &self,
        command: Command,
        own: &[(String, String)],
        folder: WorkingFolder,
    ) -> Command {
        let names = own.iter().map(|(name, _)| name).chain(&self.pass_env);
        let names = Vec::from_iter(names.map(String::as_str)).join("=");
        let address = self.board.relay_address(folder);
        command.variables([(RELAY, address), (ALSO_PASSED, names)])
    }
}

impl Kind for Ssh {
    fn words(&self) -> Vec<String> {
        self.words.clone()
    }

    fn command(&self, _: &[u8], launch: Launch) -> Result<Command, Error> {
        let command = Command::new(&self.trimaran).arg(STAND_IN);
        let command = launch.complete(Command {
            stack: Some(launch.stack),
            ..command.arg(launch.executable)
        });
        Ok(self.with_relay(command, launch.env, WorkingFolder::Empty))
    }

    fn run(&self, with: &Supervisors, here: Command, launch: Launch) -> Result<Finished, Error> {
        let program = Command {
            argv0: Some(launch.name.into()),
            stack: Some(launch.stack),
            ..Command::new(launch.executable)
        };
        let there = launch.complete_passing(program, &self.pass_env);
        self.run_there(with, &there.timeout(here.timeout))
    }

    fn prefix(&self) -> Option<Vec<String>> {
        Some(vec![self.trimaran.clone(), STAND_IN.to_owned()])
    }

    /// A rule for this machine's own architecture would also catch its shell.
    fn binfmt(&self) -> Option<Binfmt> {
        let is_foreign = self.target.platform.is_linux() && !self.target.is_native();
        let (magic, mask) = elf::magic_and_mask(self.target.architecture);
        let address = self.board.relay_address(WorkingFolder::Copied);
        is_foreign.then(|| Binfmt {
            magic,
            mask,
            settings: [SETTINGS, address.as_bytes()].concat(),
        })
    }

    fn host_command(&self, command: Command) -> Command {
        Command {
            binfmt: self.binfmt(),
            ..self.with_relay(command, &[], WorkingFolder::Copied)
        }
    }

    fn run_tool(&self, with: &Supervisors, command: &Command) -> Result<Finished, Error> {
        Ok(self.board.beside(|| with.run(command))??)
    }

    /// Where its programs cannot be caught, they would run here, and say nothing of that machine.
    fn run_script(&self, with: &Supervisors, command: &Command) -> Result<Finished, Error> {
        let command = command.clone().variables(callers_variables(&self.pass_env));
        let command = &command.variables([(ALSO_PASSED, ALL_PASSED)]);
        if self.binfmt().is_some() && Binfmt::check().is_ok() {
            return self.run_tool(with, command);
        }
        self.run_there(with, &self.board.with_own_variables(command.clone()))
    }

    fn board(&self) -> Option<&Board> {
        Some(&self.board)
    }

    /// Connects now, so that a machine that cannot be reached is no failure of the program's.
    fn attach(&self, _: &Supervisors, _: &mut Command) -> Result<Option<Session>, Error> {
        self.board.system()?;
        Ok(None)
    }

    fn remedy(&self) -> String {
        let line = shell_line(&self.words);
        format!("Check that `{line} uname -sm` works, and names a machine of this target")
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            needs_callers_variables: true,
            is_remote: true,
            ..Capabilities::EMULATOR
        }
    }

    fn variables(&self, for_loader: Vec<(String, String)>) -> Vec<(String, String)> {
        for_loader
    }

    fn version(&self, _: &Supervisors) -> Option<String> {
        self.board.system().ok()
    }

    fn lacks(&self) -> Option<Error> {
        which::which("ssh").err()?;
        Some(Error::MissingTool {
            target: self.target.to_string(),
            tool: "`ssh`".to_owned(),
            packages: "openssh-client",
        })
    }
}
