//! The subcommands, one file each.

mod build;
mod cache;
mod completions;
mod doctor;
mod init;
mod lint;
mod matrix;
mod print_targets;
mod report;
mod run;
mod setup;

use crate::problem::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build every case for every target, run it and judge it
    Matrix(matrix::Args),
    /// Build one program
    Build(build::Args),
    /// Build one program and run it, under QEMU if the target is foreign
    Run(run::Args),
    /// Show what in LLVM IR is not portable
    Lint(lint::Args),
    /// Merge the results of shards or of per-target jobs into one report
    Report(report::Args),
    /// Write a commented trimaran.toml, and a CI pipeline if asked
    Init(init::Args),
    /// Install the pinned zig and prepare the targets
    Setup(setup::Args),
    /// Build and run a probe for each target, and say how to mend what fails
    Doctor(doctor::Args),
    /// List the known targets, and what this machine lacks for each
    PrintTargets(print_targets::Args),
    /// Show or empty the build cache
    #[command(subcommand)]
    Cache(cache::Action),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Matrix(args) => matrix::run(&args),
            Command::Build(args) => build::run(&args),
            Command::Run(args) => run::run(&args),
            Command::Lint(args) => lint::run(&args),
            Command::Report(args) => report::run(&args),
            Command::Init(args) => init::run(&args),
            Command::Setup(args) => setup::run(&args),
            Command::Doctor(args) => doctor::run(&args),
            Command::PrintTargets(args) => print_targets::run(&args),
            Command::Cache(action) => cache::run(&action),
            Command::Completions(args) => completions::run(&args),
        }
    }
}
