//! The subcommands, one file each.

mod build;
mod cache;
mod check;
mod completions;
mod doctor;
mod eval;
mod exec;
mod fmt;
mod fuzz;
mod init;
mod lint;
mod lsp;
mod matrix;
mod new;
mod print_targets;
mod release;
mod repl;
mod report;
mod run;
mod setup;
mod sysroot;
mod test;
mod update;
mod verify;

use crate::problem::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build every case for every target, run it and judge it
    Matrix(matrix::Args),
    /// Build one program
    Build(build::Args),
    /// Build one program and run it, under QEMU if the target is foreign
    Run(run::Args),
    /// Run any command with the compilers and build systems set up for a target
    Exec(exec::Args),
    /// Type-check Tri programs
    Check(check::Args),
    /// Format Tri files
    Fmt(fmt::Args),
    /// Serve Tri to an editor, over the Language Server Protocol
    Lsp(lsp::Args),
    /// Interpret a Tri program
    Eval(eval::Args),
    /// Try Tri at a prompt, or run the cells that stdin holds
    Repl,
    /// Run each #[test] of Tri programs on every target
    Test(matrix::Args),
    /// Prove the contracts of Tri programs, or test them with generated arguments
    Verify(verify::Args),
    /// Start a Tri program or library
    New(new::Args),
    /// Move the git dependencies of a Tri package to the commits that tri.toml names now
    Update(update::Args),
    /// Look for miscompiles with generated programs, and shrink those that fail
    Fuzz(fuzz::Args),
    /// Show what is not portable in the LLVM IR of files, cases or whole suites
    Lint(lint::Args),
    /// Cross-build, smoke-test and pack a program into dist/
    Release(release::Args),
    /// Merge the results of shards or of per-target jobs into one report
    Report(report::Args),
    /// Write a commented trimaran.toml, and a CI pipeline if asked
    Init(init::Args),
    /// Get zig, QEMU and C libraries without root, and prepare the targets
    Setup(setup::Args),
    /// Build and run a probe for each target, and say how to mend what fails
    Doctor(doctor::Args),
    /// List the known targets, and what this machine lacks for each
    PrintTargets(print_targets::Args),
    /// List, add, install or remove the headers and libraries of foreign targets
    #[command(subcommand)]
    Sysroot(sysroot::Action),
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
            Command::Exec(args) => exec::run(&args),
            Command::Check(args) => check::run(&args),
            Command::Fmt(args) => fmt::run(&args),
            Command::Lsp(args) => lsp::run(&args),
            Command::Eval(args) => eval::run(&args),
            Command::Repl => repl::run(),
            Command::Test(args) => test::run(&args),
            Command::Verify(args) => verify::run(&args),
            Command::New(args) => new::run(&args),
            Command::Update(args) => update::run(&args),
            Command::Fuzz(args) => fuzz::run(&args),
            Command::Lint(args) => lint::run(&args),
            Command::Release(args) => release::run(&args),
            Command::Report(args) => report::run(&args),
            Command::Init(args) => init::run(&args),
            Command::Setup(args) => setup::run(&args),
            Command::Doctor(args) => doctor::run(&args),
            Command::PrintTargets(args) => print_targets::run(&args),
            Command::Sysroot(action) => sysroot::run(&action),
            Command::Cache(action) => cache::run(&action),
            Command::Completions(args) => completions::run(&args),
        }
    }
}
