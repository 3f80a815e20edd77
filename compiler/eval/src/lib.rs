//! The reference interpreter of Tri's typed tree.
//!
//! It never knows lowering or LLVM, so it shares none of their bugs. Each reachable function is
//! first turned into a tree of Rust closures (`prepare`), which then run on a `machine`, one for each of the program's `tasks`.

#![warn(missing_docs)]

mod arithmetic;
mod intrinsic;
mod machine;
mod os;
mod prepare;
mod sequence;
mod tasks;
mod value;

use std::ffi::OsString;
use std::io::{BufRead, Write};
use std::sync::Arc;

use trimaran_check::{FunctionId, PANIC_EXIT_CODE, Program};

use crate::machine::{Machine, Settings};
use crate::os::Os;
pub use crate::os::{Answer, Call, Divergence, Replay};
use crate::tasks::RunningTask;

/// The free stack that [`run`] needs. Tri's calls may fill half of it, and the rest is for the
/// deepest expression of the last of them.
pub const STACK_BYTES: usize = 1 << 30;

/// Runs `entry`, which is the program's `main` or the entry of one of its tests.
pub fn run(
    program: &Arc<Program>,
    entry: FunctionId,
    world: World,
) -> Result<Ending, ReachesExtern> {
    run_replaying(program, entry, world, None)
}

/// The same. With a `replay`, the program gets its answers from that, and never from the system.
pub fn run_replaying(
    program: &Arc<Program>,
    entry: FunctionId,
    world: World,
    replay: Option<Arc<Replay>>,
) -> Result<Ending, ReachesExtern> {
    let routines = prepare::reachable_from(program, entry)?;
    let (task, settings) = (RunningTask::main(program, entry), Settings::of(&world));
    let os = Os::new(world).replaying(replay);
    Ok(Machine::new(&program.sources, &routines, os, task, settings).run())
}

/// What a program is given. Files and clocks are this process's own.
pub struct World<'a> {
    /// The program's standard input.
    pub stdin: &'a mut (dyn BufRead + Send),
    /// Written to in small pieces, and flushed when a compiled program would flush.
    pub stdout: &'a mut (dyn Write + Send),
    /// The program's standard error, where a panic is written too.
    pub stderr: &'a mut (dyn Write + Send),
    /// The program's name comes first.
    pub arguments: Vec<OsString>,
    /// The environment, as names and values.
    pub variables: Vec<(OsString, OsString)>,
    /// How many calls, turns of loops and copied elements the program may spend.
    pub fuel: Option<u64>,
}

/// How an interpreted program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It returned or called `exit`, with this code.
    Exited(u8),
    /// With the line that it wrote to stderr, less `panic: ` and the newline.
    Panicked(String),
    /// It used up [`World::fuel`] before it ended.
    OutOfFuel,
}

impl Ending {
    /// The code that a process would exit with. Nothing if the program did not end.
    pub fn exit_code(&self) -> Option<u8> {
        match self {
            Ending::Exited(code) => Some(*code),
            Ending::Panicked(_) => Some(PANIC_EXIT_CODE),
            Ending::OutOfFuel => None,
        }
    }
}

/// The program can call C, so none of it was run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the interpreter cannot call the C function `{name}`, which is used at {place}")]
pub struct ReachesExtern {
    /// The name of the C function.
    pub name: String,
    /// `FILE:LINE:COL`
    pub place: String,
}
