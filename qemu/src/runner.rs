//! Chooses what runs a target's programs, and gives the command for a run.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use trimaran_process::{Command, Environment, Finished, Supervisors};
use trimaran_targets::{Platform, Target};

use crate::launch::ENVIRONMENT;
use crate::{Launch, OUTPUT_LIMIT, elf, emulator_faults};

/// How much longer a program may take when it does not run natively.
const EMULATION_FACTOR: f64 = 4.0;

/// What a config says about running a target.
#[derive(Debug, Clone, Default)]
pub struct RunnerOptions {
    /// A command to use instead of QEMU, in which `{exe}` stands for the program.
    pub command: Option<Vec<String>>,
    /// The caller's variables that this command gets, beside `PATH` and `HOME`.
    pub pass_env: Vec<String>,
    pub qemu_args: Vec<String>,
    pub timeout_factor: Option<f64>,
    /// Folders that may hold the target's dynamic loader, the preferred one first.
    pub loader_roots: Vec<PathBuf>,
    /// Folders of shared libraries that the loader does not know.
    pub library_path: Vec<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Runner {
    target: Target,
    kind: Kind,
    options: RunnerOptions,
}

#[derive(Debug, Clone)]
enum Kind {
    Native,
    Qemu(PathBuf),
    Custom(Vec<String>),
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    /// Something that a run needs is missing or failed, so nothing is known about the program.
    #[error("{0}")]
    Toolchain(String),
}

impl Runner {
    /// Gives nothing for a target that no Linux machine can run.
    pub fn find(target: &Target, options: RunnerOptions) -> Result<Option<Runner>, Error> {
        let kind = match &options.command {
            Some(command) => Kind::Custom(command.clone()),
            None if !target.platform.is_linux() => return Ok(None),
            None if target.is_native() && options.qemu_args.is_empty() => Kind::Native,
            None => Kind::Qemu(find_qemu(target)?),
        };
        let target = target.clone();
        Ok(Some(Runner {
            target,
            kind,
            options,
        }))
    }

    /// The same under QEMU, waiting for a debugger on `port`. QEMU is the debugger's server for
    /// the host's own architecture too.
    pub fn waiting_for_debugger(&self, port: u16) -> Result<Runner, Error> {
        if let Kind::Custom(_) = self.kind {
            let message = format!("--gdb needs QEMU, and {} has a `runner`", self.target);
            return Err(Error::Toolchain(message));
        }
        let mut runner = self.clone();
        runner.kind = Kind::Qemu(find_qemu(&self.target)?);
        runner
            .options
            .qemu_args
            .extend(["-g".into(), port.to_string()]);
        Ok(runner)
    }

    /// The runner's own command, which is empty for native runs.
    pub fn words(&self) -> Vec<String> {
        match &self.kind {
            Kind::Native => Vec::new(),
            Kind::Custom(command) => command.clone(),
            Kind::Qemu(qemu) => {
                let qemu = qemu.to_string_lossy().into_owned();
                [&[qemu], &self.options.qemu_args[..]].concat()
            }
        }
    }

    pub fn is_qemu(&self) -> bool {
        matches!(self.kind, Kind::Qemu(_))
    }

    pub fn version(&self, supervisors: &Supervisors) -> Option<String> {
        let Kind::Qemu(qemu) = &self.kind else {
            return None;
        };
        let answer = supervisors.run(&Command::new(qemu).arg("--version")).ok()?;
        answer.said().lines().next().map(str::to_owned)
    }

    /// What this machine lacks to run the target's programs, as far as files can tell.
    pub fn lacks(&self) -> Option<Error> {
        match &self.kind {
            Kind::Custom(words) if which::which(&words[0]).is_err() => Some(Error::Toolchain(
                format!("the runner `{}` is missing", words[0]),
            )),
            Kind::Qemu(_) if self.target.platform == Platform::Glibc => {
                let has_loader = self.target.is_native() || !self.options.loader_roots.is_empty();
                (!has_loader).then(|| self.no_loader("dynamic loader"))
            }
            _ => None,
        }
    }

    /// Runs `program`, whose bytes are at `launch.executable`.
    pub fn run(
        &self,
        supervisors: &Supervisors,
        program: &[u8],
        launch: Launch,
    ) -> Result<Finished, Error> {
        let mut finished = supervisors.run(&self.command(program, launch)?)?;
        // A user's runner may well be QEMU too.
        if !matches!(self.kind, Kind::Native) {
            let name = format!("qemu-{}", self.target.architecture.qemu);
            if let Some(words) = emulator_faults::emulator_failure(&finished, &name) {
                let message = format!("the emulator itself failed: {words}");
                return Err(Error::Toolchain(message));
            }
            emulator_faults::remove_signal_note(match launch.merge_stderr {
                true => &mut finished.stdout,
                false => &mut finished.stderr,
            });
        }
        match emulator_faults::loader_failure(&finished) {
            Some(words) => Err(Error::Toolchain(format!(
                "the program could not be loaded: {words}"
            ))),
            None => Ok(finished),
        }
    }

    pub fn command(&self, program: &[u8], launch: Launch) -> Result<Command, Error> {
        let mut variables: Vec<(OsString, OsString)> = ENVIRONMENT
            .map(|(name, value)| (name.into(), value.into()))
            .into();
        let mut own = launch.env.to_vec();
        let library_path = env::join_paths(&self.options.library_path).unwrap_or_default();
        if !library_path.is_empty() && elf::interpreter(program).is_some() {
            own.insert(
                0,
                ("LD_LIBRARY_PATH".into(), library_path.display().to_string()),
            );
        }
        let command = match &self.kind {
            Kind::Native => {
                self.loader_root(program)?;
                Command {
                    argv0: Some(launch.name.into()),
                    stack: Some(launch.stack),
                    ..Command::new(launch.executable)
                }
            }
            Kind::Qemu(qemu) => {
                // These would act on QEMU itself if they were in its environment.
                let acts_on_qemu =
                    |name: &str| name.starts_with("LD_") || name.starts_with("QEMU_");
                let for_guest = own.extract_if(.., |(name, _)| acts_on_qemu(name));
                let root = self.loader_root(program)?;
                Command::new(qemu)
                    .args(
                        for_guest
                            .flat_map(|(name, value)| ["-E".into(), format!("{name}={value}")]),
                    )
                    .args(root.into_iter().flat_map(|root| [Path::new("-L"), root]))
                    .args(["-0", launch.name, "-s", &launch.stack.to_string()])
                    .args(&self.options.qemu_args)
                    .arg(launch.executable)
            }
            Kind::Custom(words) => {
                let named = self.options.pass_env.iter().map(String::as_str);
                let passed = ["PATH", "HOME"].into_iter().chain(named);
                variables.extend(passed.filter_map(|name| Some((name.into(), env::var_os(name)?))));
                let executable = launch.executable.to_string_lossy();
                let is_named = words.iter().any(|word| word.contains("{exe}"));
                let words: Vec<_> = words
                    .iter()
                    .map(|w| w.replace("{exe}", &executable))
                    .collect();
                Command::from_words(&words).args((!is_named).then_some(launch.executable))
            }
        };
        variables.extend(
            own.into_iter()
                .map(|(name, value)| (name.into(), value.into())),
        );
        Ok(Command {
            environment: Environment::Only(variables),
            stdin: launch.stdin.map(Into::into),
            merge_stderr: launch.merge_stderr,
            timeout: launch.timeout.mul_f64(self.timeout_factor()),
            output_limit: OUTPUT_LIMIT,
            may_leave_daemons: false,
            ..command.args(launch.args).dir(launch.dir)
        })
    }

    fn timeout_factor(&self) -> f64 {
        self.options.timeout_factor.unwrap_or(match self.kind {
            Kind::Native => 1.0,
            _ => EMULATION_FACTOR,
        })
    }

    /// The folder that QEMU must take for `/` to find the program's loader. Looking first matters:
    /// QEMU's own complaint is an exit code like any other.
    fn loader_root(&self, program: &[u8]) -> Result<Option<&Path>, Error> {
        let Some(loader) = elf::interpreter(program) else {
            return Ok(None);
        };
        let roots = self.options.loader_roots.iter().map(PathBuf::as_path);
        let mut roots = roots.filter(|_| self.is_qemu()).chain([Path::new("/")]);
        let root = roots.find(|root| root.join(loader.trim_start_matches('/')).is_file());
        root.map(Some)
            .ok_or_else(|| self.no_loader(&format!("dynamic loader {loader}")))
    }

    fn no_loader(&self, what: &str) -> Error {
        Error::Toolchain(format!(
            "the {what} of {} is missing: run `apt-get install libc6-{}-cross`, or set `sysroot` \
             in trimaran.toml",
            self.target, self.target.architecture.debian
        ))
    }
}

fn find_qemu(target: &Target) -> Result<PathBuf, Error> {
    let name = format!("qemu-{}", target.architecture.qemu);
    let found = which::which(&name).or_else(|_| which::which(format!("{name}-static")));
    found.map_err(|_| {
        Error::Toolchain(format!(
            "{target} needs the emulator `{name}`, which is not on the PATH: run \
             `apt-get install qemu-user`, or set `runner` in trimaran.toml"
        ))
    })
}

impl From<trimaran_process::Error> for Error {
    fn from(error: trimaran_process::Error) -> Error {
        match error {
            trimaran_process::Error::Interrupted => Error::Interrupted,
            other => Error::Toolchain(other.to_string()),
        }
    }
}
