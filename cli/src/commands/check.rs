//! `trimaran check`.

use std::path::PathBuf;

use crate::problem::{OK, Outcome};
use crate::tri;

#[derive(clap::Args)]
pub struct Args {
    /// Lone .tri files, or projects
    #[arg(value_name = "SOURCE", default_value = ".")]
    sources: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let codes = args
        .sources
        .iter()
        .filter_map(|source| tri::check_aloud(source).err());
    Ok(codes.max().unwrap_or(OK))
}
