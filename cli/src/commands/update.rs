//! `trimaran update`.

use std::path::PathBuf;

use trimaran_files::paths;

use crate::output;
use crate::problem::{OK, Outcome};
use crate::session::current_folder;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the package or the workspace
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn run(args: &Args) -> Outcome {
    let folder = paths::tidy(&current_folder()?.join(&args.folder));
    let pins = trimaran_packages::update(&folder)?;
    if pins.is_empty() {
        output::say("there is no git dependency");
    }
    let rows = pins
        .into_iter()
        .map(|(pin, commit)| [pin.url, pin.rev, commit]);
    output::table(&rows.collect::<Vec<_>>());
    Ok(OK)
}
