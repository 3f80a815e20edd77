//! The language from text to its end in the interpreter.

mod diagnostics;
mod files;
mod interpreter;
mod limits;
mod mutations;
mod reference;
mod run;
