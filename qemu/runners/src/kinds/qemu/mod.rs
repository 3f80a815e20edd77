//! qemu-user, which runs Linux programs of another architecture.

mod children;
pub mod failures;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use trimaran_process::{Binfmt, Command, Finished, Supervisors};
use trimaran_targets::Target;

use super::{Capabilities, Found, Kind};
use crate::{Error, Launch, RunnerOptions, elf, loader};

pub use children::emulate_if_asked;

#[derive(Serialize, Deserialize)]
pub struct Qemu {
    target: Target,
    program: PathBuf,
    args: Vec<String>,
    loader_roots: Vec<PathBuf>,
    library_path: Vec<PathBuf>,
    /// The socket on which the first program waits for a debugger. Those that it starts do not.
    debugger: Option<PathBuf>,
}

pub fn find(target: &Target, options: &RunnerOptions) -> Found {
    if !target.platform.is_linux() {
        return Ok(None);
    }
    Ok(Some(Arc::new(Qemu::find(target, options)?)))
}

impl Qemu {
    pub fn find(target: &Target, options: &RunnerOptions) -> Result<Qemu, Error> {
        let name = target.emulator();
        let installed = || in_folder(options.qemu_folder.as_ref()?, &name);
        let program = on_path(&name).or_else(installed);
        let program = program.ok_or_else(|| Error::MissingQemu {
            target: target.to_string(),
            name,
        })?;
        // Of a flag that is given twice, QEMU takes the later.
        let usual = target.architecture.qemu_user_args.as_flattened().iter();
        let usual = usual.map(|&arg| arg.to_owned());
        Ok(Qemu {
            target: target.clone(),
            program,
            args: usual.chain(with_cpu(target, &options.qemu_args)).collect(),
            loader_roots: options.loader_roots.clone(),
            library_path: options.library_path.clone(),
            debugger: None,
        })
    }

    pub fn serving_debugger(mut self, socket: &Path) -> Qemu {
        self.debugger = Some(socket.to_owned());
        self
    }

    /// Whether a variable has to go by `-E`. The guest inherits QEMU's environment, but there QEMU
    /// and its loader would act on their own variables. `-E` splits at commas, with no escape.
    fn needs_flag(&self, name: &str, value: &str) -> Result<bool, Error> {
        if !acts_on_qemu(name) {
            return Ok(false);
        }
        if !name.contains(',') && !value.contains(',') {
            return Ok(true);
        }
        let is_static = || fs::read(&self.program).is_ok_and(|qemu| elf::is_static(&qemu));
        if name.starts_with("LD_") && is_static() {
            return Ok(false);
        }
        Err(Error::Toolchain(format!(
            "QEMU cannot give a program `{name}` with a comma in it\n\
             note: write the value without one (the loader's lists also take `:`), or `skip` the \
             emulated targets"
        )))
    }
}

impl Kind for Qemu {
    fn words(&self) -> Vec<String> {
        [&[self.program.display().to_string()], &self.args[..]].concat()
    }

    fn command(&self, program: &[u8], launch: Launch) -> Result<Command, Error> {
        // `-s` sizes only the guest's main thread. glibc sizes the others by the limit on the
        // stack, and the limit that a guest sees is QEMU's.
        let mut command = Command {
            stack: Some(launch.stack),
            binfmt: self.format(),
            ..Command::new(&self.program)
        };
        let mut env = Vec::new();
        for (name, value) in launch.env {
            if self.needs_flag(name, value)? {
                command = command.arg("-E").arg(format!("{name}={value}"));
            } else {
                env.push((name.clone(), value.clone()));
            }
        }
        // The guest takes this folder for `/` when it opens a file that is there.
        if let Some(root) = loader::root(&self.target, program, &self.loader_roots)? {
            command = command.arg("-L").arg(root);
        }
        if let Some(socket) = &self.debugger {
            command = command.arg("-g").arg(socket);
        }
        let command = command
            .args(["-0", launch.name, "-s", &launch.stack.to_string()])
            .args(&self.args)
            .arg(launch.executable);
        Ok(Launch {
            env: &env,
            ..launch
        }
        .complete(command))
    }

    fn prefix(&self) -> Option<Vec<String>> {
        let mut words = self.words();
        if let Some(root) = loader::any_root(&self.loader_roots) {
            words.splice(1..1, ["-L".into(), root.display().to_string()]);
        }
        let path = env::join_paths(&self.library_path).unwrap_or_default();
        if !path.is_empty() {
            words.extend(["-E".into(), format!("LD_LIBRARY_PATH={}", path.display())]);
        }
        Some(words)
    }

    fn binfmt(&self) -> Option<Binfmt> {
        self.format()
    }

    fn remedy(&self) -> String {
        format!(
            "Check `qemu-args`, `cpu` and `features` (QEMU's most capable CPU is `-cpu {}`), \
             or reinstall the emulator (`apt-get install --reinstall qemu-user`)",
            self.target.architecture.qemu_fullest_cpu
        )
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            exec_needs_binfmt: !self.target.is_native(),
            can_debug: true,
            ..Capabilities::EMULATOR
        }
    }

    fn run(&self, with: &Supervisors, command: Command, launch: Launch) -> Result<Finished, Error> {
        let mut finished = with.run(&command)?;
        failures::check_signal(&self.target, &finished)?;
        failures::review(&self.target, &mut finished, launch)?;
        Ok(finished)
    }

    fn version(&self, supervisors: &Supervisors) -> Option<String> {
        let answer = supervisors.run(&Command::new(&self.program).arg("--version"));
        answer.ok()?.said().lines().next().map(str::to_owned)
    }

    fn lacks(&self) -> Option<Error> {
        let has_loader = self.target.is_native() || !self.loader_roots.is_empty();
        let is_missing = self.target.system().needs_loader && !has_loader;
        is_missing.then(|| loader::missing(&self.target, "dynamic loader"))
    }
}

/// The emulator in the first folder of the `PATH` that has one.
fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| in_folder(&folder, name))
}

/// Where a folder has both builds, the static one is taken, because it starts sooner.
fn in_folder(folder: &Path, name: &str) -> Option<PathBuf> {
    let folder = std::path::absolute(folder).ok()?;
    [format!("{name}-static"), name.to_owned()]
        .iter()
        .find_map(|name| which::which(folder.join(name)).ok())
}

/// Whether QEMU or its loader would act on a variable that is meant for the guest.
pub(super) fn acts_on_qemu(name: &str) -> bool {
    name.starts_with("LD_") || name.starts_with("QEMU_")
}

/// QEMU's own default has extensions that the target lacks, so a CPU is named. Where QEMU stands in
/// for this machine, whose C library may need those, the default stays.
fn with_cpu(target: &Target, users_args: &[String]) -> Vec<String> {
    let mut args = users_args.to_vec();
    let flag = args.iter().rposition(|arg| arg == "-cpu" || arg == "--cpu");
    match flag.and_then(|flag| args.get_mut(flag + 1)) {
        Some(cpu) => *cpu = target.complete_qemu_cpu(cpu),
        None if target.is_native() => {}
        None => drop(args.splice(..0, ["-cpu".to_owned(), target.qemu_cpu()])),
    }
    args
}
