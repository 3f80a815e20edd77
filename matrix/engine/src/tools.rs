//! Finds the driver and the runner for a target, and proves them on a probe.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use trimaran_cache::{Digest, Key, Memo};
use trimaran_config::{Place, TargetChoice, TargetOptions, TargetTable, Tools};
use trimaran_context::{BuildContext, Error, ScratchFolder};
use trimaran_files::folders;
use trimaran_process::{shell_line, write_executable};
use trimaran_runners::{Launch, Runner, RunnerOptions};
use trimaran_sysroots::{Drivers, Registry, Sysroot, qemu};
use trimaran_targets::{QemuVersion, Target};
use trimaran_toolchain::{PROBE_OUTPUT, Toolchain, Wrappers};

/// Finds each target's tools.
pub struct Toolbox {
    /// What the config and the flags say of the targets.
    pub table: TargetTable,
    context: Arc<BuildContext>,
    drivers: Drivers,
    wasi_engine: Vec<String>,
    /// A runner may hold a connection, which all who ask for its target must share.
    runners: Memo<Target, Result<Option<Runner>, Error>>,
}

/// What builds for one target and runs its programs.
pub struct TargetTools {
    /// Its C driver and sysroot.
    pub toolchain: Toolchain,
    /// There is none for a target that is only ever built.
    pub runner: Result<Option<Runner>, Error>,
    context: Arc<BuildContext>,
    /// Where the config sets `cpu` and `features`.
    cpu_places: Vec<Place>,
    /// What `{cc}` and its like stand for, once one has been asked for.
    wrappers: OnceLock<Result<(Wrappers, ScratchFolder), Error>>,
}

impl Toolbox {
    /// `wasi_engine` is the command that runs WebAssembly where the config names none.
    pub fn new(
        context: Arc<BuildContext>,
        table: TargetTable,
        wasi_engine: Vec<String>,
    ) -> Toolbox {
        Toolbox {
            wasi_engine,
            table,
            runners: Memo::default(),
            drivers: Drivers::new(context.clone()),
            context,
        }
    }

    /// Builds nothing. A bare architecture means musl where the driver has it, and else glibc.
    pub fn find(&self, choice: &TargetChoice) -> Result<TargetTools, Error> {
        self.find_among(choice.candidates())
    }

    /// The first of the targets that a name may mean which the driver covers, or else the last.
    pub fn find_among(&self, mut candidates: Vec<Target>) -> Result<TargetTools, Error> {
        let last = candidates.pop().expect("a name means some target");
        // A sysroot that is gone must not quietly change what the name means.
        for candidate in &candidates {
            sysroot_for(candidate, &self.table.options(candidate))?;
        }
        let found = candidates.into_iter().flat_map(|t| self.tools_for(t));
        let covered = found.into_iter().find(|tools| tools.covered().is_ok());
        covered.map_or_else(|| self.tools_for(last), Ok)
    }

    fn tools_for(&self, mut target: Target) -> Result<TargetTools, Error> {
        let options = self.table.options(&target);
        target.cpu.clone_from(&options.cpu);
        target.features = options.features.clone().unwrap_or_default();
        Ok(TargetTools {
            toolchain: self.toolchain_for(target.clone(), &options)?,
            runner: self.runner_for(&target),
            context: self.context.clone(),
            cpu_places: options.cpu_places,
            wrappers: OnceLock::new(),
        })
    }

    fn toolchain_for(&self, target: Target, options: &TargetOptions) -> Result<Toolchain, Error> {
        if let Some(script) = &options.linker_script {
            check_linker_script(&target, script)?;
        }
        let sysroot = sysroot_for(&target, options)?;
        if let Some(sysroot) = sysroot.as_ref().filter(|_| options.sysroot.is_some()) {
            sysroot.check_contents(&target).map_err(|problem| {
                Error::Toolchain(format!(
                    "the sysroot {} is of no use: {problem}. Set `sysroot` to the folder that holds \
                     the target's `lib` or `usr`",
                    sysroot.path.display()
                ))
            })?;
        }
        let words = match &options.cc {
            Some(named) => Ok(named.clone()),
            None => self.drivers.default_for(&target, sysroot.as_ref()),
        };
        let words = words.map_err(|missing| Error::Toolchain(missing.0))?;
        let driver = self.drivers.named(&words)?;
        let replays = !options.link_with_driver.unwrap_or(false);
        let context = self.context.clone();
        let toolchain = Toolchain::new(context, target, driver, sysroot, replays);
        Ok(toolchain.with_linker_script(options.linker_script.clone()))
    }

    /// What would run its programs, whether or not they can be built.
    pub fn runner_for(&self, target: &Target) -> Result<Option<Runner>, Error> {
        let find = || Runner::find(target, self.runner_options(target)?).map_err(from_runner);
        self.runners.get(target.clone(), find)
    }

    /// What the config and this machine say about running its programs.
    pub fn runner_options(&self, target: &Target) -> Result<RunnerOptions, Error> {
        let options = self.table.options(target);
        let sysroot = sysroot_for(target, &options)?;
        let overlay = sysroot.iter().filter(|sysroot| sysroot.libc().is_none());
        let library_path: Vec<PathBuf> = overlay.flat_map(Sysroot::library_folders).collect();
        let roots = sysroot.into_iter().chain(Sysroot::of_distribution(target));
        let name = target.to_string();
        let expand =
            |words: Vec<String>| words.iter().map(|w| w.replace("{target}", &name)).collect();
        let ssh = options.ssh.clone().map(|destination| {
            // The agent has no use for a variant's instructions, which the machine may lack.
            let (cpu, features) = (None, Vec::new());
            let baseline = Target {
                cpu,
                features,
                ..target.clone()
            };
            let toolchain = self.toolchain_for(baseline, &options)?;
            let args = options.ssh_args.clone().unwrap_or_default();
            crate::ssh::options(destination, args, &self.context, toolchain, &library_path)
        });
        Ok(RunnerOptions {
            ssh: ssh.transpose()?,
            command: options.runner.map(expand),
            pass_env: options.runner_env.unwrap_or_default(),
            qemu_args: options.qemu_args.unwrap_or_default(),
            qemu_folder: qemu::folder(),
            timeout_factor: options.timeout_factor,
            loader_roots: roots.map(|sysroot| sysroot.path).collect(),
            library_path,
            wine_prefix: folders::data().map(|data| data.join("wine")),
            wasi_engine: Some(self.wasi_engine.clone()),
        })
    }
}

fn check_linker_script(target: &Target, script: &Path) -> Result<(), Error> {
    if target.board().is_none() {
        return Err(Error::Toolchain(format!(
            "`linker-script` is for bare metal, which {target} is not. Put `-T` and the script \
             into `libs`"
        )));
    }
    if fs::read(script).is_ok_and(|text| text.starts_with("\u{feff}".as_bytes())) {
        return Err(Error::Toolchain(format!(
            "{} starts with a byte-order mark, which the linker cannot read. Save it without one",
            script.display()
        )));
    }
    Ok(())
}

/// The config's, or else the one that `sysroot add` registered.
fn sysroot_for(target: &Target, options: &TargetOptions) -> Result<Option<Sysroot>, Error> {
    if let Some(configured) = &options.sysroot {
        return Ok(Some(Sysroot::new(configured.clone(), target)));
    }
    match Registry::open().and_then(|registry| registry.get(target)) {
        Some(gone) if !gone.sysroot.path.is_dir() => Err(Error::Toolchain(format!(
            "the sysroot {} is missing: put it back, or run `trimaran sysroot remove {}`",
            gone.sysroot.path.display(),
            gone.target
        ))),
        registered => Ok(registered.map(|registered| registered.sysroot)),
    }
}

impl Tools for TargetTools {
    fn path(&self, placeholder: &str) -> Result<PathBuf, String> {
        let target = self.target();
        let sysroot = self
            .toolchain
            .sysroot
            .clone()
            .or_else(|| Sysroot::of_distribution(target));
        let wrappers = || self.own_wrappers().map_err(|error| error.to_string());
        match (placeholder, sysroot) {
            ("cc", _) => Ok(wrappers()?.cc.clone()),
            ("ar", _) => Ok(wrappers()?.ar.clone()),
            ("cxx", _) => {
                self.toolchain.prepare_cxx().map_err(|it| it.to_string())?;
                Ok(wrappers()?.cxx.clone())
            }
            ("sysroot", Some(sysroot)) => Ok(sysroot.path),
            _ => Err(format!(
                "{target} has nothing that `{{{placeholder}}}` could stand for"
            )),
        }
    }
}

impl TargetTools {
    /// The target.
    pub fn target(&self) -> &Target {
        &self.toolchain.target
    }

    /// Writes the target's `cc`, `c++`, `ar` and `ranlib` into `folder`. Paths in their cache keys
    /// start at `root`.
    pub fn write_wrappers(&self, folder: &Path, root: &Path) -> Result<Wrappers, Error> {
        self.toolchain.write_wrappers(folder, root)
    }

    fn own_wrappers(&self) -> Result<&Wrappers, &Error> {
        let written = self.wrappers.get_or_init(|| {
            let folder = self.context.scratch()?;
            Ok((self.write_wrappers(&folder, &self.context.root)?, folder))
        });
        written.as_ref().map(|(wrappers, _)| wrappers)
    }

    /// Whether the driver seems to have what the target needs.
    pub fn covered(&self) -> Result<(), Error> {
        let Toolchain {
            driver, sysroot, ..
        } = &self.toolchain;
        let covered = driver.covers(self.target(), sysroot.as_ref());
        covered.map_err(|missing| Error::Toolchain(missing.0))
    }

    /// Builds the probe and runs it. A file that exists proves nothing; a program that ran does.
    pub fn probe(&self) -> Result<(), Error> {
        self.check_qemu()?;
        let runner = self.runner.as_ref().map_err(Error::clone)?;
        let program = self
            .toolchain
            .probe()
            .map_err(|error| self.with_cpu_places(error))?;
        if let Some(runner) = runner {
            self.run_probe(runner, &program)?;
        }
        if let Some(key) = self.probe_key().filter(|_| !self.was_probed()) {
            self.context.cache.put(key, &[]);
        }
        Ok(())
    }

    /// An emulator from before the target may pass the probe, and would then fail cases by itself.
    fn check_qemu(&self) -> Result<(), Error> {
        let target = self.target();
        let Some(oldest) = target.oldest_qemu() else {
            return Ok(());
        };
        let runner = self.runner.as_ref().map_err(|missing| {
            Error::Toolchain(format!("{missing}. It needs QEMU {oldest} or later"))
        })?;
        let supervisors = &self.context.supervisors;
        let banner = runner.as_ref().and_then(|it| it.version(supervisors));
        match banner.as_deref().and_then(QemuVersion::in_banner) {
            Some(found) if found < oldest => Err(Error::Toolchain(format!(
                "{target} needs QEMU {oldest} or later, and `{}` is {found}. Put a newer one \
                 first on the PATH",
                target.emulator()
            ))),
            _ => Ok(()),
        }
    }

    fn with_cpu_places(&self, error: Error) -> Error {
        let Error::Toolchain(mut message) = error else {
            return error;
        };
        for place in &self.cpu_places {
            message += &format!("\n{}:{}: {}", place.file, place.line, place.excerpt);
        }
        Error::Toolchain(message)
    }

    /// Whether these very tools passed a probe before.
    pub fn was_probed(&self) -> bool {
        let key = self.probe_key();
        key.is_some_and(|key| self.context.cache.get(key).is_some())
    }

    fn probe_key(&self) -> Option<Key> {
        let runner = self.runner.as_ref().ok()?.as_ref().map(Runner::words);
        let program = runner.iter().flatten().next();
        let program = program.and_then(|path| self.context.files.digest(Path::new(path)).ok());
        let sysroot = self
            .toolchain
            .sysroot
            .as_ref()
            .map(|it| it.path.as_os_str());
        let mut action = self.toolchain.action("probe", &[])?;
        action
            .inputs
            .push(Digest::of_value((self.target(), sysroot, &runner, program)));
        Some(action.key())
    }

    fn run_probe(&self, runner: &Runner, program: &[u8]) -> Result<(), Error> {
        let scratch = self.context.scratch()?;
        let executable = scratch.join(format!("probe{}", self.target().executable_suffix()));
        write_executable(&executable, program)?;
        let launch = Launch {
            name: "probe",
            timeout: Duration::from_secs(60),
            ..Launch::new(&executable, &scratch)
        };
        let ran = runner.run(&self.context.supervisors, program, launch);
        let problem = match ran {
            Ok(ran)
                if ran.succeeded() && ran.stdout.trim_ascii_end() == PROBE_OUTPUT.as_bytes() =>
            {
                return Ok(());
            }
            Ok(ran) => format!(
                "A probe that should print `{PROBE_OUTPUT}` {}, and printed:\n{}",
                ran.ending,
                ran.said().chars().take(2000).collect::<String>()
            ),
            Err(trimaran_runners::Error::Interrupted) => return Err(Error::Interrupted),
            Err(other) => other.to_string(),
        };
        let target = self.target();
        let how = match runner.words().as_slice() {
            [] => "natively".to_owned(),
            words => format!("under `{}`", shell_line(words)),
        };
        let remedy = runner.remedy();
        let message = format!("programs for {target} do not run {how}. {remedy}.\n{problem}");
        Err(Error::Toolchain(message))
    }
}

fn from_runner(error: trimaran_runners::Error) -> Error {
    match error {
        trimaran_runners::Error::Interrupted => Error::Interrupted,
        other => Error::Toolchain(other.to_string()),
    }
}
