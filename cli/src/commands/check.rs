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
    let mut code = OK;
    for source in &args.sources {
        match tri::check_or_print_errors(source) {
            Ok(checked) => tri::print_warnings(&checked),
            Err(failure) => code = code.max(failure),
        }
    }
    Ok(code)
}
