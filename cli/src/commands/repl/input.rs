//! Where cells come from: a terminal with line editing and history, or a pipe.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Config, Editor, Helper};
use trimaran_files::folders;
use trimaran_repl::is_incomplete;

use crate::output;
use crate::problem::Problem;

const PROMPT: &str = "tri> ";

const CELLS_IN_HISTORY: usize = 1000;

pub enum Input {
    Terminal {
        editor: Box<Editor<Cells, FileHistory>>,
        /// Nothing if there is no folder for it.
        history: Option<PathBuf>,
    },
    Pipe {
        lines_read: usize,
    },
}

impl Input {
    pub fn open(is_terminal: bool) -> Result<Input, Problem> {
        if !is_terminal {
            return Ok(Input::Pipe { lines_read: 0 });
        }
        let config = Config::builder()
            .max_history_size(CELLS_IN_HISTORY)?
            .build();
        let mut editor = Box::new(Editor::with_config(config)?);
        editor.set_helper(Some(Cells));
        let folder = folders::data().filter(|it| std::fs::create_dir_all(it).is_ok());
        let history = folder.map(|folder| folder.join("repl_history"));
        // There is none at first, and the prompt works without one.
        let _ = history.as_ref().map(|file| editor.load_history(file));
        output::say("Tri's prompt. `:help` lists its commands.");
        Ok(Input::Terminal { editor, history })
    }

    /// Nothing at the end of the input.
    pub fn next_cell(&mut self) -> Result<Option<String>, Problem> {
        let (editor, history) = match self {
            Input::Terminal { editor, history } => (editor, history),
            Input::Pipe { lines_read } => return next_from_pipe(lines_read),
        };
        // The editor clears the line that it starts in. A line's width of spaces wraps to a new one
        // only if a cell has left text in this one.
        if let Some((columns, _)) = editor.dimensions().filter(|_| io::stdout().is_terminal()) {
            output::emit(format!("{}\r", " ".repeat(columns.into())).as_bytes())?;
        }
        match editor.readline(PROMPT) {
            Ok(text) => {
                editor.add_history_entry(&text)?;
                let _ = history.as_ref().map(|file| editor.append_history(file));
                Ok(Some(text))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

/// The fewest lines that are a whole cell.
fn next_from_pipe(lines_read: &mut usize) -> Result<Option<String>, Problem> {
    let mut text = String::new();
    loop {
        let read = io::stdin().read_line(&mut text);
        *lines_read += 1;
        let unreadable = |error| format!("cannot read line {lines_read} of stdin: {error}");
        let read = read.map_err(|error| Problem::new(unreadable(error)))?;
        if *lines_read == 1 && text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if read == 0 || !needs_more(&text) {
            return Ok(Some(text).filter(|text| !text.is_empty()));
        }
    }
}

fn needs_more(text: &str) -> bool {
    !text.trim_start().starts_with(':') && is_incomplete(text)
}

/// Has Enter start a new line of a cell that is not whole yet.
pub struct Cells;

impl Validator for Cells {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if needs_more(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Completer for Cells {
    type Candidate = String;
}

impl Hinter for Cells {
    type Hint = String;
}

impl Highlighter for Cells {}

impl Helper for Cells {}
