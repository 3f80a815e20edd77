//! The language from text to its end in the interpreter.

mod diagnostics;
mod files;
mod interpreter;
mod limits;
mod lost_work;
mod mutations;
mod partial;
mod reference;
mod run;
mod unreachable_arms;
mod unused;
