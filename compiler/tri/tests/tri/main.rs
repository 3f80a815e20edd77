//! The language from text to its end in the interpreter.

mod chains;
mod copies;
mod diagnostics;
mod files;
mod interpreter;
mod limits;
mod lost_work;
mod mutations;
mod partial;
mod reference;
mod run;
mod tasks;
mod unreachable_arms;
mod unused;
