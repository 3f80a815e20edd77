//! The typed tree: what the interpreter runs and what lowering compiles.
//!
//! It is much smaller than the language. The checker has already rewritten `while`, `for`,
//! `if let`, `?`, contracts, interpolation, `map[key]`, operators on anything but scalars and
//! strings, functions used as values, the overlap test of `inout` arguments, and the structural
//! `Eq`, `Ord`, `Hash` and `Show`. All that is left of traits is [`Program::resolve`].

pub(crate) mod chains;
mod copies;
mod expr;
mod fault;
mod intrinsic;
mod program;
mod spelling;
mod types;
mod walk;

pub use expr::*;
pub use fault::*;
pub use intrinsic::*;
pub use program::*;
pub use types::*;
pub(crate) use walk::steps_may_overlap;
