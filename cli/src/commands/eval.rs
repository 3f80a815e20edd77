//! `trimaran eval`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::problem::Outcome;
use crate::tri;

#[derive(clap::Args)]
pub struct Args {
    /// A lone .tri file, or a project
    source: PathBuf,
    /// The program's arguments, which may follow `--`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(args: &Args) -> Outcome {
    let name = args.source.clone().into_os_string();
    match tri::check_or_print_errors(&args.source) {
        Ok(checked) => Ok(checked.eval_here([&[name], &args.args[..]].concat())?),
        Err(code) => Ok(code),
    }
}
