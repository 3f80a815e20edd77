//! `trimaran setup`.

use std::path::PathBuf;

use trimaran_sysroots::install;
use trimaran_sysroots::install::ZIG_VERSION;

use super::doctor;
use crate::output;
use crate::problem::{OK, Outcome};
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct Args {
    /// Install from this copy of the ziglang wheel, instead of downloading it with pip
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// A target to prepare; may be repeated [default: those of `matrix`]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// Only speak of what is installed, takes long or fails
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    build: BuildArgs,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.build)?;
    let targets = session.engine.wanted_targets(&args.targets)?;
    match install::installed() {
        Some(zig) => {
            args.from.as_deref().map(install::verify).transpose()?;
            if !args.quiet {
                output::say(format!("zig {ZIG_VERSION} is already at {}", zig.display()));
            }
        }
        None => {
            let folder = install::zig_folder().unwrap_or_default();
            output::remark(format!(
                "installing zig {ZIG_VERSION} into {}",
                folder.display()
            ));
            install::install(&session.engine.context, args.from.as_deref())?;
        }
    }
    if args.quiet {
        session
            .prepare(&session.engine.tools(&targets)?)
            .map(|_| OK)
    } else {
        doctor::examine(&session, &targets)
    }
}
