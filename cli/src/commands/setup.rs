//! `trimaran setup`.

use std::path::PathBuf;

use trimaran_config::TargetChoice;
use trimaran_runners::Runner;
use trimaran_sysroots::install::ZIG_VERSION;
use trimaran_sysroots::{PackageManager, Registry, install, qemu};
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
            let has_loader = target.is_native() || !options.loader_roots.is_empty();
            let is_emulated = match Runner::find(target, options) {
                Err(trimaran_runners::Error::MissingQemu { .. }) => {
                    lacking.qemu.push(target.clone());
                    true
                }
                Ok(Some(runner)) => runner.capabilities().exec_needs_binfmt,
                _ => false,
            };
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
        let has_own_qemu = qemu::folder().is_some_and(|folder| folder.is_dir());
        if !self.qemu.is_empty() || (wants_own_qemu && !has_own_qemu) {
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
        let advice: Vec<String> = for_qemu.chain(for_glibc).collect();
        if advice.is_empty() {
            return Ok(());
        }
        Err(Problem::new(format!(
            "without apt, these are yours to install:\n{}",
            advice.join("\n")
        )))
    }
}
