//! Turns the cells of Tri's prompt into IR, and keeps their definitions and variables.
//!
//! It never knows terminals, or how the IR is run.
//!
//! A cell's items join those of earlier cells in one module. Its statements become a function that
//! takes the variables it names out of numbered slots, and puts its variables back at its end.
//! Everything here must be called inside [`trimaran_tri::on_big_stack`].

#![warn(missing_docs)]

mod attempt;
mod cell;
mod code;
mod definitions;
mod function;
mod item;
mod messages;
mod variables;

use trimaran_syntax::Styling;
use trimaran_tri::TextSession;

pub use cell::is_incomplete;
pub use code::{Anchor, Code};

use crate::cell::Cell;
use crate::definitions::Definitions;
use crate::variables::Variables;

/// What the cells so far have left behind.
pub struct Prompt {
    session: TextSession,
    state: State,
    /// How many cells there have been, failed ones too.
    cells: usize,
    styling: Styling,
}

#[derive(Clone, Default)]
struct State {
    definitions: Definitions,
    variables: Variables,
}

/// A cell that has no error. It counts only once it is [committed](Prompt::commit).
pub struct Prepared {
    /// What must run first. Nothing for a cell of only definitions.
    pub code: Option<Code>,
    /// Complete warnings and notes, each with a final newline.
    pub remarks: String,
    /// The type of the cell's value, if that has no `Show`.
    pub unshown: Option<String>,
    state: State,
}

impl Prompt {
    /// A prompt with nothing defined, whose messages have this styling.
    pub fn new(styling: Styling) -> Prompt {
        Prompt {
            session: TextSession::default(),
            state: State::default(),
            cells: 0,
            styling,
        }
    }

    /// Checks and compiles the next cell. An error is a row of complete messages.
    pub fn prepare(&mut self, text: &str) -> Result<Prepared, String> {
        self.cells += 1;
        let cell = Cell::parse(self.cells, text, self.styling)?;
        let mut state = self.state.clone();
        state.definitions.add(&cell);
        attempt::prepare(&mut self.session, &cell, state, self.styling)
    }

    /// Keeps the definitions and variables of a cell whose code has run to its end.
    pub fn commit(&mut self, prepared: Prepared) {
        self.state = prepared.state;
    }

    /// Drops the variable and the definitions of this name, unless another definition needs them.
    pub fn forget(&mut self, name: &str) -> Result<(), String> {
        let mut state = self.state.clone();
        let (was_variable, was_defined) =
            (state.variables.remove(name), state.definitions.remove(name));
        if !was_variable && !was_defined {
            return Err(format!("error: nothing is called {name:?}\n"));
        }
        let nothing = Cell::parse(0, "", self.styling)?;
        self.state = attempt::prepare(&mut self.session, &nothing, state, self.styling)?.state;
        Ok(())
    }

    /// A line for each definition, and then for each variable.
    pub fn summary(&self) -> Vec<String> {
        let State {
            definitions,
            variables,
        } = &self.state;
        definitions
            .headings()
            .chain(variables.declarations())
            .collect()
    }
}
