//! The hidden subcommands that make this binary one of its own helper processes.

use std::path::Path;
use std::process::Command;

use trimaran_process::{Launcher, Supervisors};
use trimaran_retarget::Llvm;
use trimaran_toolchain::{WRAPPER, serve_wrapper};
use trimaran_worker::{Linkers, Workers};

use crate::problem::{OK, Outcome, Problem};

const SUPERVISOR: &str = "__supervisor";
const WASI_ENGINE: &str = "__wasi";
const LINKER: &str = "__linker";
const CELL_RUNNER: &str = "__cell-runner";
const LLVM_WORKER: &str = "__llvm-worker";

/// LLVM's static constructors are most of this binary's start, and no supervisor, compiler
/// wrapper or way to QEMU needs them. They have no priority, so this runs before them, and after the one that
/// gives Rust its arguments.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static BEFORE_LLVM: extern "C" fn() = serve_early_if_asked;

extern "C" fn serve_early_if_asked() {
    trimaran_runners::emulate_if_asked();
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|it| it == WRAPPER) {
        std::process::exit(serve_wrapper(words, supervisors()));
    }
    if std::env::args_os()
        .nth(1)
        .is_some_and(|it| it == SUPERVISOR)
    {
        let served = trimaran_process::supervise().map(|()| OK);
        let code = served.unwrap_or_else(|error| Problem::from(error).report());
        std::process::exit(code.into());
    }
}

pub fn serve_if_asked() -> Option<Outcome> {
    let served = match std::env::args_os().nth(1)?.to_str()? {
        LLVM_WORKER => trimaran_worker::serve_with(Llvm::new(), crate::tri::serve),
        // SAFETY: this process has one thread, and its parent drops it after a link that failed.
        LINKER => trimaran_worker::serve_links(|link| unsafe { trimaran_retarget::link(link) }),
        WASI_ENGINE => trimaran_wasi::serve(std::env::args_os().skip(2)),
        // SAFETY: this process has one thread, and its parent has passed it that descriptor.
        CELL_RUNNER => unsafe { trimaran_jit::serve(std::env::args().nth(2)?.parse().ok()?) },
        _ => return None,
    };
    Some(served.map(|()| OK).map_err(Problem::from))
}

pub fn supervisors() -> Supervisors {
    Supervisors::new(launcher(SUPERVISOR))
}

pub fn workers() -> Workers {
    Workers::new(launcher(LLVM_WORKER))
}

pub fn linkers() -> Linkers {
    Linkers::new(launcher(LINKER))
}

pub fn cell_runner() -> Command {
    let mut command = Command::new(trimaran_context::OWN_BINARY);
    command.arg(CELL_RUNNER);
    command
}

pub fn wasi_engine(program: &Path) -> Vec<String> {
    vec![program.display().to_string(), WASI_ENGINE.into()]
}

/// A helper is a copy of this very process's binary, even if that has been replaced since.
fn launcher(subcommand: &'static str) -> Launcher {
    Launcher {
        program: trimaran_context::OWN_BINARY.into(),
        subcommand,
    }
}
