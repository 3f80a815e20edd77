//! `trimaran setup`.

use std::path::PathBuf;

use trimaran_config::TargetChoice;
use trimaran_runners::Runner;
use trimaran_sysroots::bare_metal::Installer;
use trimaran_sysroots::install::ZIG_VERSION;
use trimaran_sysroots::{PackageManager, Picolibc, Registry, install, qemu};
use trimaran_targets::Target;

use super::doctor;
use crate::output;
use crate::problem::{OK, Outcome, Problem};
use crate::session::{BuildArgs, Session};

const NO_DATA_FOLDER: &str = "there is no data folder: set HOME or XDG_DATA_HOME";

#[derive(clap::Args)]
pub struct Args {
    /// Install from this copy of the ziglang wheel, instead of downloading it with pip
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// A target to prepare; may be repeated [default: those of `matrix`]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// Unpack the static QEMU even if the PATH has an emulator
    #[arg(long)]
    qemu: bool,
    /// Only speak of what is installed, takes long or fails
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    build: BuildArgs,
}

/// The targets whose programs this machine cannot run yet, by what they lack.
#[derive(Default)]
struct Lacking {
    qemu: Vec<Target>,
    glibc: Vec<Target>,
    picolibc: Vec<Target>,
    /// Those that run under a qemu-user which is there, but perhaps not `setup`'s own.
    emulated: Vec<Target>,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.build)?;
    let targets = session.engine.wanted_targets(&args.targets)?;
    install_zig(&session, args)?;
    let lacking = Lacking::among(&session, &targets)?;
    match PackageManager::of_this_machine() {
        PackageManager::Apt => lacking.install(args.qemu)?,
        other => lacking.name_packages(other)?,
    }
    // The first session remembers what was missing.
    let session = Session::open(&args.build)?;
    if args.quiet {
        session
            .prepare(&session.engine.tools(&targets)?)
            .map(|_| OK)
    } else {
        doctor::examine(&session, &targets)
    }
}

fn install_zig(session: &Session, args: &Args) -> Result<(), Problem> {
    if let Some(zig) = install::pinned() {
        args.from.as_deref().map(install::verify).transpose()?;
        if !args.quiet {
            output::say(format!("zig {ZIG_VERSION} is already at {}", zig.display()));
        }
        return Ok(());
    }
    let folder = install::zig_folder().unwrap_or_default();
    output::remark(format!(
        "installing zig {ZIG_VERSION} into {}",
        folder.display()
    ));
    Ok(install::install(
        &session.engine.context,
        args.from.as_deref(),
    )?)
}

impl Lacking {
    fn among(session: &Session, choices: &[TargetChoice]) -> Result<Lacking, Problem> {
        let toolbox = &session.engine.toolbox;
        let mut lacking = Lacking::default();
        // The probes report a target whose tools cannot be found.
        for tools in choices.iter().flat_map(|choice| toolbox.find(choice)) {
            let target = tools.target();
            let options = toolbox.runner_options(target)?;
            if target.board().is_some() {
                if Picolibc::find(target, tools.toolchain.sysroot.as_ref()).is_none() {
                    lacking.picolibc.push(target.clone());
                }
                if Runner::find(target, options).is_err() {
                    lacking.qemu.push(target.clone());
                }
                continue;
            }
            let has_loader = target.is_native() || !options.loader_roots.is_empty();
            let is_emulated = match Runner::find(target, options) {
                Err(trimaran_runners::Error::MissingQemu { .. }) => {
                    lacking.qemu.push(target.clone());
                    true
                }
                Ok(Some(runner)) => runner.capabilities().exec_needs_binfmt,
                _ => false,
            };
            if is_emulated {
                lacking.emulated.push(target.clone());
            }
            let is_listed = |other: &Target| other.base_name() == target.base_name();
            if is_emulated
                && target.system().needs_loader
                && !has_loader
                && !lacking.glibc.iter().any(is_listed)
            {
                lacking.glibc.push(target.clone());
            }
        }
        Ok(lacking)
    }

    fn install(&self, wants_own_qemu: bool) -> Result<(), Problem> {
        let no_data_folder = || Problem::new(NO_DATA_FOLDER);
        let has_all = |folder: PathBuf| self.emulated.iter().all(|it| qemu::is_in(&folder, it));
        let has_own_qemu = qemu::folder().is_some_and(|it| it.is_dir() && has_all(it));
        if self.qemu.iter().any(|it| it.board().is_none()) || (wants_own_qemu && !has_own_qemu) {
            let folder = qemu::folder().ok_or_else(no_data_folder)?;
            output::remark(format!("installing QEMU into {}", folder.display()));
            qemu::install(&folder)?;
        }
        for target in &self.glibc {
            let name = target.base_name();
            output::remark(format!("installing the C library of {name}"));
            let registry = Registry::open().ok_or_else(no_data_folder)?;
            registry.install(name.parse()?, &["libc6".to_owned()])?;
        }
        self.install_for_bare_metal()
    }

    fn install_for_bare_metal(&self) -> Result<(), Problem> {
        let boards: Vec<&Target> = self.qemu.iter().filter(|it| it.board().is_some()).collect();
        if boards.is_empty() && self.picolibc.is_empty() {
            return Ok(());
        }
        let installer = Installer::open()?;
        let folder = qemu::system_folder().unwrap_or_default();
        // An earlier step may have brought what a later target lacked.
        for target in boards {
            let name = target.emulator();
            if !folder.join(&name).is_file() {
                output::remark(format!("installing {name} into {}", folder.display()));
                installer.install_emulator(target)?;
            }
        }
        for target in &self.picolibc {
            if Picolibc::find(target, None).is_none() {
                output::remark(format!(
                    "installing the C library of {}",
                    target.base_name()
                ));
                installer.install_picolibc(target)?;
            }
        }
        Ok(())
    }

    /// Only root can use the other package managers, so installing is left to the user.
    fn name_packages(&self, manager: PackageManager) -> Result<(), Problem> {
        let for_qemu = self
            .qemu
            .iter()
            .map(|target| format!("{target} needs QEMU: {}", manager.advice_on_qemu(target)));
        let for_glibc = self.glibc.iter().map(|target| {
            format!(
                "{target} needs its glibc: {}",
                manager.advice_on_glibc(target)
            )
        });
        let for_picolibc = self.picolibc.iter().map(|target| {
            format!(
                "{target} needs picolibc: install or build it with semihosting, and run `trimaran \
                 sysroot add {} FOLDER` on the folder with its `include` and `lib`",
                target.base_name()
            )
        });
        let advice: Vec<String> = for_qemu.chain(for_glibc).chain(for_picolibc).collect();
        if advice.is_empty() {
            return Ok(());
        }
        Err(Problem::new(format!(
            "without apt, these are yours to install:\n{}",
            advice.join("\n")
        )))
    }
}
