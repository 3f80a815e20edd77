//! The one way from a case to a program. Every command that builds goes this way.
//!
//! This crate never knows Tri or verdicts.

mod build;
mod objects;
mod resolver;
mod setup;
mod tools;

pub use build::{Builder, Built, Ingredients, Job};
pub use resolver::Resolver;
pub use setup::Setup;
pub use tools::{TargetTools, Toolbox};
