//! Parses Tri text into a syntax tree.
//!
//! It never knows files on disk, types or targets.

mod operator;
mod source;

pub use operator::BinaryOp;
pub use source::{FileId, Location, SourceFile, Sources, Span};
