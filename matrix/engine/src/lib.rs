//! The one build path: front end, code generation, link. Every command that builds goes this way.
//!
//! This crate never knows Tri, cases or verdicts.

mod build;
mod choice;
mod failure;
mod front_end;
mod objects;
mod outside;
mod tools;

pub use build::{Builder, Built, Codegen, Ingredients, Job};
pub use choice::{TargetChoice, TargetOptions, TargetTable};
pub use failure::{Failure, FailureKind, Step};
pub use front_end::{Code, Direct, FrontEnd, Request, Runtime, Unit, extension_of};
pub use outside::{Emits, run_front_end};
pub use tools::{TargetTools, Toolbox};
