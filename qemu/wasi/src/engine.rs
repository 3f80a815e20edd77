//! Sets wasmi up as a process would find its system.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

use wasmi::{Config, Engine, Error, Linker, Module, Store};
use wasmi_wasi::{Dir, WasiCtx, WasiCtxBuilder, ambient_authority};

/// A module keeps only part of each frame in its memory, and the engine holds the rest. So that
/// the module's own stack runs out first, the engine's limits are those of at least this much.
const LEAST_STACK: usize = 64 << 20;

/// The bytes that a call takes of the module's stack, if it takes any.
const SMALLEST_FRAME: usize = 16;

/// How many bytes of locals the engine holds for each byte of the module's stack.
const LOCALS_FACTOR: usize = 16;

/// An exit is one of the errors.
pub fn run(module: &Path, stack: usize, args: impl Iterator<Item = OsString>) -> Result<(), Error> {
    let stack = stack.max(LEAST_STACK);
    let mut config = Config::default();
    config
        .set_max_recursion_depth(stack / SMALLEST_FRAME)
        .set_max_stack_height(stack.saturating_mul(LOCALS_FACTOR))
        .ignore_custom_sections(true);
    let engine = Engine::new(&config);
    let module = Module::new(&engine, fs::read(module).map_err(other)?)?;

    let mut linker = Linker::<WasiCtx>::new(&engine);
    wasmi_wasi::add_to_linker(&mut linker, |system| system).map_err(other)?;
    // The library's own refuses exit codes above 125.
    let exit = |code: i32| -> Result<(), Error> { Err(Error::i32_exit(code)) };
    linker
        .allow_shadowing(true)
        .func_wrap("wasi_snapshot_preview1", "proc_exit", exit)?;

    let mut store = Store::new(&engine, system(args)?);
    let instance = linker.instantiate_and_start(&mut store, &module)?;
    let start = instance.get_typed_func::<(), ()>(&store, "_start")?;
    start.call(&mut store, ())
}

/// The working directory is all that the module sees of the file system.
fn system(args: impl Iterator<Item = OsString>) -> Result<WasiCtx, Error> {
    let mut system = WasiCtxBuilder::new();
    for arg in args {
        system.arg(&arg.to_string_lossy()).map_err(other)?;
    }
    for (name, value) in env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        system.env(&name, &value).map_err(other)?;
    }
    let here = Dir::open_ambient_dir(".", ambient_authority()).map_err(other)?;
    system.preopened_dir(here, ".").map_err(other)?;
    Ok(system.inherit_stdio().build())
}

fn other(error: impl ToString) -> Error {
    Error::new(error.to_string())
}
