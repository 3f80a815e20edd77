//! Finds the cases, and turns their sources into code.
//!
//! This crate never knows Tri, which is one front end among others, or how a program is run.

mod cases;
mod failure;
mod front_end;
mod outside;

pub use cases::{Case, Finder, Globs, Language, find_files, matches_nothing};
pub use failure::{Failure, FailureKind, Step};
pub use front_end::{Code, Direct, FrontEnd, Request, Runtime, Unit};
