//! Parses Tri text into a syntax tree, and renders the diagnostics of every phase.
//!
//! It never knows files on disk, types or targets.

#![warn(missing_docs)]

pub mod ast;
pub mod concrete;
mod diagnostic;
mod lexer;
mod operator;
mod parser;
mod source;

pub use diagnostic::{Diagnostic, Severity, Styling};
pub use operator::BinaryOp;
pub use parser::{MAX_DEPTH, Partial, parse_concrete};
pub use parser::{parse, parse_body, parse_outline, parse_outline_partial, parse_partial};
pub use source::{FileId, Location, SourceFile, Sources, Span};
