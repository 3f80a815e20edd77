//! The console, JUnit, JSON and HTML reports that are made from the result model.
//!
//! This crate never knows how the results were got.

#![warn(missing_docs)]

mod console;
mod failure;
mod files;
mod format;
mod github;
mod grid;
mod html;
mod junit;
mod label;
#[cfg(test)]
mod tests;

pub use console::Console;
pub use files::{ReportError, ReportFiles, ReportPaths};
