//! The `trimaran` command: its arguments, and the wiring of the other crates. It has no logic.

mod commands;
mod helpers;
mod output;
mod problem;
mod program;
mod remote;
mod session;
mod tri;

use std::process::ExitCode;

use clap::Parser;

/// Tri's compiler builds its trees from many small blocks, and spends nearly a third of its time
/// in glibc's allocator. LLVM and lld keep that one.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Builds one LLVM IR for many architectures, runs it under QEMU and reports to CI.
#[derive(Parser)]
#[command(name = "trimaran", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let outcome = helpers::serve_if_asked().unwrap_or_else(|| {
        let command = parse().command;
        // SAFETY: no other thread has been started yet.
        unsafe { remote::take_settings(matches!(command, commands::Command::Release(_))) };
        command.run()
    });
    ExitCode::from(outcome.unwrap_or_else(|problem| problem.report()))
}

fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() {
            let words: Vec<_> = std::env::args_os().skip(1).collect();
            commands::Command::outdate_reports(&words);
        }
        error.exit()
    })
}
