//! Finds the cases, and turns their sources into code.
//!
//! This crate never knows Tri's language, which is one front end among others, or how a program is
//! run.

#![warn(missing_docs)]

mod built_in;
mod cases;
mod failure;
mod front_end;
mod need;
mod outputs;
mod producer;
mod unit;

pub use built_in::{BuiltIn, Compiled, Goal, Order, Recipe, RecipeObject, RuntimeFor, Test};
pub use cases::{Case, Finder, Globs, Language, find_files, matches_nothing};
pub use failure::{Failure, FailureKind, Step};
pub use need::Need;
pub use producer::{Direct, Form, Producer, Request, Tests};
pub use unit::{Code, Runtime, Unit};
