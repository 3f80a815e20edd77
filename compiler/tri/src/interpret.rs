//! Runs a checked program in the interpreter.

use std::ffi::OsString;
use std::io::{self, BufReader, BufWriter, IsTerminal, Write};
use std::sync::Arc;

use trimaran_check::FunctionId;
use trimaran_eval::{Ending, ReachesExtern, Replay, World, run_replaying};

use crate::{Checked, Test, on_big_stack};

/// Why nothing was run.
#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    /// There is no `main` to start at.
    #[error("the program has no `fn main()`")]
    NoMain,
    /// The program can call C, which the interpreter cannot.
    #[error(transparent)]
    ReachesExtern(#[from] ReachesExtern),
}

impl Checked {
    /// Interprets `main`.
    pub fn eval(&self, world: World) -> Result<Ending, EvalError> {
        self.interpret(self.main()?, world, None)
    }

    /// Interprets one of [`tests`](Self::tests).
    pub fn eval_test(&self, test: &Test, world: World) -> Result<Ending, EvalError> {
        self.interpret(test.entry, world, None)
    }

    /// The same, with the answers of `replay` in place of the system's.
    pub fn replay_test(
        &self,
        test: &Test,
        world: World,
        replay: Arc<Replay>,
    ) -> Result<Ending, EvalError> {
        self.interpret(test.entry, world, Some(replay))
    }

    /// Interprets `main` with this process's streams and environment, and gives its exit code.
    /// The program's name is the first of `arguments`.
    pub fn eval_here(&self, arguments: Vec<OsString>) -> Result<u8, EvalError> {
        let ending = self.interpret_here(arguments, None)?;
        Ok(ending.exit_code().expect("no limit was set on fuel"))
    }

    /// Interprets `main` with the answers of `replay`, printing to this process's streams.
    pub fn replay_here(&self, replay: Arc<Replay>) -> Result<Ending, EvalError> {
        self.interpret_here(Vec::new(), Some(replay))
    }

    /// Gives the error that interpreting `main` would, and runs none of it.
    pub fn can_be_interpreted(&self) -> Result<(), EvalError> {
        let world = World {
            stdin: &mut io::empty(),
            stdout: &mut io::sink(),
            stderr: &mut io::sink(),
            arguments: Vec::new(),
            variables: Vec::new(),
            fuel: Some(0),
        };
        self.eval(world).map(drop)
    }

    fn interpret_here(
        &self,
        arguments: Vec<OsString>,
        replay: Option<Arc<Replay>>,
    ) -> Result<Ending, EvalError> {
        let mut stdout: Box<dyn Write + Send> = match io::stdout() {
            terminal if terminal.is_terminal() => Box::new(terminal),
            other => Box::new(BufWriter::new(other)),
        };
        let world = World {
            stdin: &mut BufReader::new(io::stdin()),
            stdout: &mut stdout,
            stderr: &mut io::stderr(),
            arguments,
            variables: std::env::vars_os().collect(),
            fuel: None,
        };
        self.interpret(self.main()?, world, replay)
    }

    fn main(&self) -> Result<FunctionId, EvalError> {
        self.program.main.ok_or(EvalError::NoMain)
    }

    fn interpret(
        &self,
        entry: FunctionId,
        world: World,
        replay: Option<Arc<Replay>>,
    ) -> Result<Ending, EvalError> {
        Ok(on_big_stack(|| {
            run_replaying(&self.program, entry, world, replay)
        })?)
    }
}
