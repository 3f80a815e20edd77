//! What every step of a build shares: the root, the cache, scratch folders, and running a tool.
//!
//! This crate never knows which tools those are, or what they make.

#![warn(missing_docs)]

mod checkout;
mod context;
mod error;
mod results;
mod scratch;
mod warnings;

pub use checkout::Checkout;
pub use context::{BuildContext, OWN_BINARY};
pub use error::{Error, MachineFault};
pub use results::{Installation, Sharing};
pub use scratch::ScratchFolder;
pub use warnings::warnings_in;
