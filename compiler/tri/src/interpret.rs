//! Runs a checked program in the interpreter.

use std::ffi::OsString;
use std::io::{self, BufReader, BufWriter, IsTerminal, Write};

use trimaran_eval::{Ending, ReachesExtern, World};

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
        let main = self.program.main.ok_or(EvalError::NoMain)?;
        Ok(on_big_stack(|| {
            trimaran_eval::run(&self.program, main, world)
        })?)
    }

    /// Interprets one of [`tests`](Self::tests).
    pub fn eval_test(&self, test: &Test, world: World) -> Result<Ending, EvalError> {
        Ok(on_big_stack(|| {
            trimaran_eval::run(&self.program, test.entry, world)
        })?)
    }

    /// Interprets `main` with this process's streams and environment, and gives its exit code.
    /// The program's name is the first of `arguments`.
    pub fn eval_here(&self, arguments: Vec<OsString>) -> Result<u8, EvalError> {
        let mut stdout: Box<dyn Write + Send> = match io::stdout() {
            terminal if terminal.is_terminal() => Box::new(terminal),
            other => Box::new(BufWriter::new(other)),
        };
        let ending = self.eval(World {
            stdin: &mut BufReader::new(io::stdin()),
            stdout: &mut stdout,
            stderr: &mut io::stderr(),
            arguments,
            variables: std::env::vars_os().collect(),
            fuel: None,
        })?;
        Ok(ending.exit_code().expect("no limit was set on fuel"))
    }
}
