//! Runs a WASI program as if it were a process of its own, on the wasmi interpreter.
//!
//! This crate never knows how the module was built, or who waits for it.

#![warn(missing_docs)]

mod engine;

use std::ffi::OsString;
use std::io::{self, Write};
use std::{panic, process};

use signal_hook::consts::{SIGABRT, SIGFPE, SIGSEGV};
use trimaran_runners::wasi::{FAILED, FAILURE_CODE, TRAPPED};
use wasmi::TrapCode;

/// Takes the arguments, and ends this process in the way, that [`trimaran_runners::wasi`] describes.
pub fn serve(args: impl IntoIterator<Item = OsString>) -> ! {
    // A panic's usual exit code is one that a program may be expected to give.
    panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
    let mut args = args.into_iter();
    let stack = args.next().and_then(|stack| stack.to_str()?.parse().ok());
    let (Some(stack), Some(module)) = (stack, args.next()) else {
        fail("its arguments are STACK MODULE NAME ARGS...");
    };
    let Err(error) = engine::run(module.as_ref(), stack, args) else {
        process::exit(0);
    };
    if let Some(code) = error.i32_exit_status() {
        process::exit(code);
    }
    let Some(signal) = error.as_trap_code().and_then(signal_for) else {
        fail(&error.to_string());
    };
    let _ = writeln!(io::stderr(), "{TRAPPED}{error}");
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    process::abort()
}

/// None if the trap is the engine's own trouble.
fn signal_for(trap: TrapCode) -> Option<i32> {
    match trap {
        // `abort` and `__builtin_trap` are the same instruction.
        TrapCode::UnreachableCodeReached => Some(SIGABRT),
        TrapCode::IntegerDivisionByZero
        | TrapCode::IntegerOverflow
        | TrapCode::BadConversionToInteger => Some(SIGFPE),
        TrapCode::MemoryOutOfBounds
        | TrapCode::TableOutOfBounds
        | TrapCode::IndirectCallToNull
        | TrapCode::BadSignature
        | TrapCode::StackOverflow => Some(SIGSEGV),
        _ => None,
    }
}

fn fail(why: &str) -> ! {
    let _ = writeln!(io::stderr(), "{FAILED}{}", why.replace('\n', " "));
    process::exit(FAILURE_CODE.into())
}
