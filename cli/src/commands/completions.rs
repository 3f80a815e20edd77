//! `trimaran completions`.

use clap::CommandFactory;

use crate::problem::{OK, Outcome};
use crate::{Cli, output};

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "trimaran", &mut script);
    output::emit(&script).map(|()| OK)
}
