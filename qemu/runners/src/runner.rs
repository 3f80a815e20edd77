//! Chooses what runs a target's programs, and gives the command for a run.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use trimaran_process::{Command, Environment, Finished, Supervisors, shell_line};
use trimaran_targets::{Platform, Target};

use crate::qemu::{self, Qemu};
use crate::wine::{Session, Wine};
use crate::{ENVIRONMENT, Error, Launch, OUTPUT_LIMIT, elf, loader, wasi};

/// How much longer a program may take when it does not run natively.
const EMULATION_FACTOR: f64 = 4.0;

/// What a config says about running a target, and where this machine keeps what that needs.
#[derive(Debug, Clone, Default)]
pub struct RunnerOptions {
    /// A command to use instead of the usual runner, in which `{exe}` stands for the program.
    pub command: Option<Vec<String>>,
    /// The caller's variables that this command gets, beside `PATH` and `HOME`.
    pub pass_env: Vec<String>,
    pub qemu_args: Vec<String>,
    pub timeout_factor: Option<f64>,
    /// Folders that may hold the target's dynamic loader, the preferred one first.
    pub loader_roots: Vec<PathBuf>,
    /// Folders of shared libraries that the loader does not know.
    pub library_path: Vec<PathBuf>,
    /// Where Wine's prefix is, or is to be made.
    pub wine_prefix: Option<PathBuf>,
    /// A command that behaves as [`wasi`] describes.
    pub wasi_engine: Option<Vec<String>>,
}

#[derive(Clone)]
pub struct Runner {
    target: Target,
    kind: Kind,
    options: RunnerOptions,
}

#[derive(Clone)]
enum Kind {
    Native,
    Qemu(Qemu),
    Wine(Arc<Wine>),
    Wasi(Vec<String>),
    Custom(Vec<String>),
}

impl Runner {
    /// Starts nothing. Gives nothing for a target that no Linux machine can run.
    pub fn find(target: &Target, options: RunnerOptions) -> Result<Option<Runner>, Error> {
        let kind = match (&options.command, target.platform) {
            (Some(command), _) => Some(Kind::Custom(command.clone())),
            (None, Platform::Macos) => None,
            (None, Platform::Wasi) => options.wasi_engine.clone().map(Kind::Wasi),
            (None, Platform::Windows) => {
                let wine = Wine::find(target, options.wine_prefix.clone())?;
                Some(Kind::Wine(Arc::new(wine)))
            }
            _ if target.is_native() && options.qemu_args.is_empty() => Some(Kind::Native),
            _ => Some(Kind::Qemu(Qemu::find(target, &options.qemu_args)?)),
        };
        Ok(kind.map(|kind| Runner {
            target: target.clone(),
            kind,
            options,
        }))
    }

    /// The same under QEMU, waiting for a debugger on `port`. QEMU is the debugger's server for
    /// the host's own architecture too. Its socket goes into `folder`.
    pub fn waiting_for_debugger(
        &self,
        port: u16,
        folder: &std::path::Path,
    ) -> Result<Runner, Error> {
        if !matches!(self.kind, Kind::Native | Kind::Qemu(_)) {
            let (target, runner) = (&self.target, shell_line(self.words()));
            let message = format!("--gdb needs QEMU, and the `runner` of {target} is `{runner}`");
            return Err(Error::Toolchain(message));
        }
        let mut qemu = Qemu::find(&self.target, &self.options.qemu_args)?;
        let socket = folder.join("debugger.socket");
        qemu.args
            .extend(["-g".into(), socket.display().to_string()]);
        let no_port = |error| Error::Toolchain(format!("cannot listen on port {port}: {error}"));
        crate::debugger::relay(port, socket).map_err(no_port)?;
        Ok(Runner {
            kind: Kind::Qemu(qemu),
            ..self.clone()
        })
    }

    /// The runner's own command, which is empty for native runs.
    pub fn words(&self) -> Vec<String> {
        match &self.kind {
            Kind::Native => Vec::new(),
            Kind::Qemu(qemu) => [&[qemu.program.display().to_string()], &qemu.args[..]].concat(),
            Kind::Wine(wine) => vec![wine.programs.wine.display().to_string()],
            Kind::Wasi(command) | Kind::Custom(command) => command.clone(),
        }
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.kind, Kind::Custom(_))
    }

    pub fn is_qemu(&self) -> bool {
        matches!(self.kind, Kind::Qemu(_))
    }

    pub fn version(&self, supervisors: &Supervisors) -> Option<String> {
        let program = match &self.kind {
            Kind::Qemu(qemu) => &qemu.program,
            Kind::Wine(wine) => return wine.programs.version(supervisors).ok(),
            _ => return None,
        };
        let answer = supervisors.run(&Command::new(program).arg("--version"));
        answer.ok()?.said().lines().next().map(str::to_owned)
    }

    /// What this machine lacks to run the target's programs, as far as files can tell.
    pub fn lacks(&self) -> Option<Error> {
        match &self.kind {
            Kind::Custom(words) if which::which(&words[0]).is_err() => Some(Error::Toolchain(
                format!("the runner `{}` is missing", words[0]),
            )),
            Kind::Qemu(_) if self.target.platform == Platform::Glibc => {
                let has_loader = self.target.is_native() || !self.options.loader_roots.is_empty();
                (!has_loader).then(|| loader::missing(&self.target, "dynamic loader"))
            }
            _ => None,
        }
    }

    /// What to try when not even a probe runs.
    pub fn remedy(&self) -> String {
        match &self.kind {
            Kind::Native => "Check `cpu` and `features`, and that TMPDIR allows executables".into(),
            Kind::Qemu(_) => format!(
                "Check `qemu-args`, `cpu` and `features` (QEMU's most capable CPU is `-cpu {}`), \
                 or reinstall the emulator (`apt-get install --reinstall qemu-user`)",
                self.target.architecture.qemu_fullest_cpu
            ),
            Kind::Wine(wine) => wine.remedy(),
            Kind::Wasi(_) => "Check `cpu` and `features`, or set `runner` in trimaran.toml".into(),
            Kind::Custom(_) => "Check `runner` in trimaran.toml".into(),
        }
    }

    /// Runs `program`, whose bytes are at `launch.executable`.
    pub fn run(
        &self,
        supervisors: &Supervisors,
        program: &[u8],
        launch: Launch,
    ) -> Result<Finished, Error> {
        let command = self.command(program, launch)?;
        if let Kind::Wine(wine) = &self.kind {
            return wine.run(supervisors, command, launch);
        }
        let mut finished = supervisors.run(&command)?;
        match &self.kind {
            // A user's runner may well be QEMU too.
            Kind::Qemu(_) | Kind::Custom(_) => qemu::review(&self.target, &mut finished, launch)?,
            Kind::Wasi(_) => wasi::review(&mut finished, launch)?,
            Kind::Native | Kind::Wine(_) => {}
        }
        loader::check(&finished)?;
        Ok(finished)
    }

    /// Gives a command that the caller is about to run a server that ends with the result, if it
    /// needs one.
    pub fn attach(
        &self,
        supervisors: &Supervisors,
        command: &mut Command,
    ) -> Result<Option<Session>, Error> {
        match &self.kind {
            Kind::Wine(wine) => wine.attach(supervisors, command).map(Some),
            _ => Ok(None),
        }
    }

    /// A command that also works once Trimaran has ended.
    pub fn command(&self, program: &[u8], launch: Launch) -> Result<Command, Error> {
        let mut own = self.library_path(program);
        own.extend_from_slice(launch.env);
        let (mut of_caller, mut of_runner) = (Vec::new(), Vec::new());
        let command = match &self.kind {
            Kind::Native => {
                loader::root(&self.target, program, &[])?;
                Command {
                    argv0: Some(launch.name.into()),
                    stack: Some(launch.stack),
                    ..Command::new(launch.executable)
                }
            }
            Kind::Qemu(qemu) => {
                let root = loader::root(&self.target, program, &self.options.loader_roots)?;
                qemu.command(launch, root, &mut own)
            }
            Kind::Wine(wine) => {
                of_runner = wine.variables(&self.options.library_path);
                Command::new(&wine.programs.wine).arg(launch.executable)
            }
            Kind::Wasi(engine) => wasi::command(engine, launch),
            Kind::Custom(words) => {
                let named = self.options.pass_env.iter().map(String::as_str);
                let passed = ["PATH", "HOME"].into_iter().chain(named);
                of_caller.extend(passed.filter_map(|name| Some((name.into(), env::var_os(name)?))));
                custom_command(words, launch)
            }
        };
        let fixed = ENVIRONMENT.map(variable).into_iter();
        let own = own.into_iter().map(variable);
        let variables = fixed.chain(of_caller).chain(own).chain(of_runner);
        Ok(Command {
            environment: Environment::Only(variables.collect()),
            stdin: launch.stdin.map(Into::into),
            merge_stderr: launch.merge_stderr,
            timeout: launch.timeout.mul_f64(self.timeout_factor()),
            output_limit: OUTPUT_LIMIT,
            may_leave_daemons: false,
            ..command.args(launch.args).dir(launch.dir)
        })
    }

    /// The variables that [`Runner::command`] cannot do without. None is a secret.
    pub fn variables(&self, program: &[u8]) -> Vec<(String, String)> {
        match &self.kind {
            Kind::Native => self.library_path(program),
            Kind::Wine(wine) => {
                let text = |text: OsString| text.to_string_lossy().into_owned();
                let variables = wine.variables(&self.options.library_path).into_iter();
                variables
                    .map(|(name, value)| (text(name), text(value)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn library_path(&self, program: &[u8]) -> Vec<(String, String)> {
        let path = env::join_paths(&self.options.library_path).unwrap_or_default();
        match !path.is_empty() && elf::interpreter(program).is_some() {
            true => vec![("LD_LIBRARY_PATH".into(), path.display().to_string())],
            false => Vec::new(),
        }
    }

    fn timeout_factor(&self) -> f64 {
        self.options.timeout_factor.unwrap_or(match self.kind {
            Kind::Native => 1.0,
            _ => EMULATION_FACTOR,
        })
    }
}

fn custom_command(words: &[String], launch: Launch) -> Command {
    let executable = launch.executable.to_string_lossy();
    let is_named = words.iter().any(|word| word.contains("{exe}"));
    let words = words.iter().map(|word| word.replace("{exe}", &executable));
    Command::from_words(&words.collect::<Vec<_>>()).args((!is_named).then_some(launch.executable))
}

fn variable((name, value): (impl Into<OsString>, impl Into<OsString>)) -> (OsString, OsString) {
    (name.into(), value.into())
}
