//! `trimaran repl`.

mod input;

use std::io::{self, IsTerminal, Write};
use std::process::Stdio;

use trimaran_jit::{Anchor, Cell, Ending, Executor};
use trimaran_repl::{Code, Prompt};
use trimaran_tri::{Styling, on_big_stack};

use self::input::Input;
use crate::problem::{FAILED, OK, Outcome, Problem};
use crate::{helpers, output};

const HELP: &str = "\
Type items, statements or an expression. A definition replaces one of the same name.
:list          shows the definitions and variables
:forget NAME   drops one
:quit          ends, as Ctrl-D does. Ctrl-C stops only the running cell";

pub fn run() -> Outcome {
    let is_terminal = io::stdin().is_terminal();
    let mut runner = helpers::cell_runner();
    if is_terminal {
        Executor::catch_interrupts();
    } else {
        // What comes through the pipe is cells, and not their input.
        runner.stdin(Stdio::null());
    }
    let executor = Executor::start(runner)?;
    on_big_stack(|| {
        let repl = Repl {
            prompt: Prompt::new(Styling::Colored),
            executor,
            has_failed: false,
        };
        repl.serve(Input::open(is_terminal)?)
    })
}

struct Repl {
    prompt: Prompt,
    executor: Executor,
    has_failed: bool,
}

impl Repl {
    fn serve(mut self, mut input: Input) -> Outcome {
        while let Some(text) = input.next_cell()? {
            match text.split_whitespace().collect::<Vec<_>>()[..] {
                [] => {}
                [":quit" | ":q"] => break,
                [":help"] => HELP.lines().for_each(output::say),
                [":list"] => self.prompt.summary().iter().for_each(output::say),
                [":forget", name] => {
                    let forgotten = self.prompt.forget(name);
                    forgotten.unwrap_or_else(|messages| self.fail(&messages));
                }
                [word, ..] if word.starts_with(':') => {
                    self.fail(
                        "error: the commands are `:help`, `:list`, `:forget NAME` and `:quit`\n",
                    );
                }
                _ => {
                    if let Some(code) = self.evaluate(&text)? {
                        return Ok(code);
                    }
                }
            }
        }
        let is_script = matches!(input, Input::Pipe { .. });
        Ok(if self.has_failed && is_script {
            FAILED
        } else {
            OK
        })
    }

    /// Gives the exit code of a cell that calls `exit`.
    fn evaluate(&mut self, text: &str) -> Result<Option<u8>, Problem> {
        let mut prepared = match self.prompt.prepare(text) {
            Ok(prepared) => prepared,
            Err(messages) => {
                self.fail(&messages);
                return Ok(None);
            }
        };
        print_to_stderr(&prepared.remarks);
        let ending = match prepared.code.take() {
            Some(code) => self.executor.run(&cell_of(code))?,
            None => Ending::Finished,
        };
        match ending {
            Ending::Finished => {
                prepared
                    .unshown
                    .iter()
                    .for_each(|ty| output::say(format!("<{ty}>")));
                self.prompt.commit(prepared);
            }
            Ending::Exited(code) => return Ok(Some(code)),
            Ending::Panicked => self.fail(""),
            Ending::Interrupted => self.fail("interrupted\n"),
            Ending::Crashed(signal) => {
                let signal = trimaran_process::Signal(signal);
                self.fail(&format!("error: the cell was killed by {signal}\n"));
            }
            Ending::Refused(cause) => self.fail(&format!("error: {cause}\n")),
        }
        Ok(None)
    }

    fn fail(&mut self, messages: &str) {
        print_to_stderr(messages);
        self.has_failed = true;
    }
}

fn cell_of(code: Code) -> Cell {
    let anchors = code.anchors.into_iter().map(|it| Anchor {
        id: it.id,
        file: it.file,
        line: it.line,
        column: it.column,
    });
    Cell {
        ir: code.ir,
        anchors: anchors.collect(),
    }
}

fn print_to_stderr(text: &str) {
    // If stderr cannot be written, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(text.as_bytes());
}
