//! Chooses what runs a target's programs, and gives the command for a run.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_process::{Binfmt, Command, Ending, Finished, Supervisors, shell_line};
use trimaran_targets::Target;

use crate::kinds::{FINDERS, Kind, Qemu, bare_metal};
use crate::{Capabilities, Error, Launch, NoExec, Session, SshOptions, debugger, elf, loader};

/// What a config says about running a target, and where this machine keeps what that needs.
#[derive(Clone, Default)]
pub struct RunnerOptions {
    /// The machine to run on, instead of this one.
    pub ssh: Option<SshOptions>,
    /// A command to use instead of the usual runner, in which `{exe}` stands for the program.
    pub command: Option<Vec<String>>,
    /// The caller's variables that this command gets, beside `PATH` and `HOME`.
    pub pass_env: Vec<String>,
    /// More arguments for QEMU. With any, this machine's own programs run under QEMU too.
    pub qemu_args: Vec<String>,
    /// Where QEMU is looked for if the `PATH` has none.
    pub qemu_folder: Option<PathBuf>,
    /// How much longer than natively a program may take.
    pub timeout_factor: Option<f64>,
    /// Folders that may hold the target's dynamic loader, the preferred one first.
    pub loader_roots: Vec<PathBuf>,
    /// Folders of shared libraries that the loader does not know.
    pub library_path: Vec<PathBuf>,
    /// Where Wine's prefix is, or is to be made.
    pub wine_prefix: Option<PathBuf>,
    /// A command of this very binary that behaves as [`wasi`](crate::wasi) describes.
    pub wasi_engine: Option<Vec<String>>,
}

/// What runs one target's programs.
#[derive(Clone)]
pub struct Runner {
    target: Target,
    kind: Arc<dyn Kind>,
    options: RunnerOptions,
}

impl Runner {
    /// Starts nothing. Gives nothing for a target that no Linux machine can run.
    pub fn find(target: &Target, options: RunnerOptions) -> Result<Option<Runner>, Error> {
        let mut found = FINDERS.iter().map(|find| find(target, &options));
        let kind = found.find_map(Result::transpose).transpose()?;
        Ok(kind.map(|kind| Runner {
            target: target.clone(),
            kind,
            options,
        }))
    }

    /// Runs `program`, whose bytes are at `launch.executable`.
    pub fn run(
        &self,
        supervisors: &Supervisors,
        program: &[u8],
        launch: Launch,
    ) -> Result<Finished, Error> {
        let command = self.command(program, launch)?;
        let finished = self.kind.run(supervisors, command, launch)?;
        loader::check(&finished)?;
        Ok(finished)
    }

    /// A command that also works once Trimaran has ended, unless the runner is remote.
    pub fn command(&self, program: &[u8], launch: Launch) -> Result<Command, Error> {
        let usual = self.capabilities().timeout_factor;
        let factor = self.options.timeout_factor.unwrap_or(usual);
        let mut env = launch.env.to_vec();
        for (name, folders) in self.library_path(program) {
            // The program's own folders come first, and do not hide the sysroot's.
            match env.iter_mut().rfind(|(own, _)| *own == name) {
                Some((_, own)) if !own.is_empty() => *own = format!("{own}:{folders}"),
                _ => env.push((name, folders)),
            }
        }
        let launch = Launch {
            env: &env,
            timeout: launch.timeout.mul_f64(factor),
            ..launch
        };
        self.kind.command(program, launch)
    }

    /// Lets a command of this machine's, and all below it, exec the target's programs. It changes
    /// nothing for a native target, or where [`Runner::why_no_exec`] has a reason.
    pub fn host_command(&self, command: Command) -> Command {
        self.kind.host_command(command)
    }

    /// Runs a [`Runner::host_command`] that is a step of a build.
    pub fn run_tool(&self, with: &Supervisors, command: &Command) -> Result<Finished, Error> {
        self.kind.run_tool(with, command)
    }

    /// Runs a [`Runner::host_command`] that is a test.
    pub fn run_script(&self, with: &Supervisors, command: &Command) -> Result<Finished, Error> {
        self.kind.run_script(with, command)
    }

    /// Has a remote runner keep `folder` at the same path on its machine, with the same contents.
    /// The name must be random, and right below `/tmp`.
    pub fn share(&self, folder: &Path) -> Result<(), Error> {
        self.kind.board().map_or(Ok(()), |it| Ok(it.share(folder)?))
    }

    /// Fetches what programs have written in the shared folders.
    pub fn bring_files_home(&self) -> Result<(), Error> {
        self.kind.board().map_or(Ok(()), |it| Ok(it.beside(|| ())?))
    }

    /// Fails if a program that a command of this machine's started could not be run on another.
    /// The command may have taken that for the program's own failure.
    pub fn check_forwarded(&self) -> Result<(), Error> {
        let failure = self.kind.board().and_then(|board| board.first_failure());
        failure.map_or(Ok(()), |error| Err(error.into()))
    }

    /// Why a command cannot exec the target's programs here, if it cannot. The first call in a
    /// process makes a namespace to find out.
    pub fn why_no_exec(&self) -> Option<NoExec> {
        let target = self.target.to_string();
        if self.capabilities().exec_needs_binfmt {
            let cause = Binfmt::check().err()?;
            return Some(NoExec::NoNamespace { target, cause });
        }
        if self.target.is_native() || self.kind.binfmt().is_some() && Binfmt::check().is_ok() {
            return None;
        }
        // qemu-system needs more than a program after its words.
        let runner = if self.target.board().is_some() && self.prefix().is_none() {
            "trimaran run".to_owned()
        } else {
            shell_line(self.words())
        };
        Some(NoExec::OtherRunner { target, runner })
    }

    /// The words that a build system puts before a program to run it. They are empty for native
    /// runs, and there are none for Wine.
    pub fn prefix(&self) -> Option<Vec<String>> {
        self.kind.prefix()
    }

    /// Gives a command that the caller is about to run a server that ends with the result, if it
    /// needs one.
    pub fn attach(
        &self,
        supervisors: &Supervisors,
        command: &mut Command,
    ) -> Result<Option<Session>, Error> {
        self.kind.attach(supervisors, command)
    }

    /// Takes the result of [`Runner::attach`] back once its command has ended. It gives the program's
    /// own ending, or an error if the command's ending says nothing about the program.
    pub fn detach(&self, session: Option<Session>, ending: Ending) -> Result<Ending, Error> {
        self.check_forwarded()?;
        session.map_or(Ok(ending), |session| self.kind.detach(session, ending))
    }

    /// The same runner under QEMU, waiting for a debugger on `port`. QEMU is the debugger's server for
    /// the host's own architecture too. Its socket goes into `folder`.
    pub fn waiting_for_debugger(&self, port: u16, folder: &Path) -> Result<Runner, Error> {
        if !self.capabilities().can_debug {
            let (target, runner) = (&self.target, shell_line(self.words()));
            let message = format!("--gdb needs QEMU, and {target} runs under `{runner}`");
            return Err(Error::Toolchain(message));
        }
        let socket = folder.join("debugger.socket");
        let kind = match bare_metal::serving_debugger(&self.target, &self.options, &socket)? {
            Some(machine) => machine,
            None => Arc::new(Qemu::find(&self.target, &self.options)?.serving_debugger(&socket)),
        };
        let no_port = |error| Error::Toolchain(format!("cannot listen on port {port}: {error}"));
        debugger::relay(port, socket).map_err(no_port)?;
        Ok(Runner {
            kind,
            ..self.clone()
        })
    }

    /// The target whose programs it runs.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// What it can do.
    pub fn capabilities(&self) -> Capabilities {
        self.kind.capabilities()
    }

    /// The runner's own command, which is empty for native runs.
    pub fn words(&self) -> Vec<String> {
        self.kind.words()
    }

    /// The tool's version, for reports.
    pub fn version(&self, supervisors: &Supervisors) -> Option<String> {
        self.kind.version(supervisors)
    }

    /// What this machine lacks to run the target's programs, as far as files can tell.
    pub fn lacks(&self) -> Option<Error> {
        self.kind.lacks()
    }

    /// What to try when not even a probe runs.
    pub fn remedy(&self) -> String {
        self.kind.remedy()
    }

    /// The variables that [`Runner::command`] cannot do without. None is a secret.
    pub fn variables(&self, program: &[u8]) -> Vec<(String, String)> {
        self.kind.variables(self.library_path(program))
    }

    fn library_path(&self, program: &[u8]) -> Vec<(String, String)> {
        let path = env::join_paths(&self.options.library_path).unwrap_or_default();
        if path.is_empty() || elf::interpreter(program).is_none() {
            return Vec::new();
        }
        vec![("LD_LIBRARY_PATH".into(), path.display().to_string())]
    }
}
