//! A content-addressed store of build artifacts, and the means to tell when one is out of date.
//!
//! Cache trouble never fails a build: what cannot be read is a miss, and what cannot be written is
//! forgotten. This crate never knows what it stores.

mod budget;
mod digest;
mod files;
mod memo;
mod store;

pub use budget::Usage;
pub use digest::{Digest, Key};
pub use files::{Files, Snapshot};
pub use memo::Memo;
pub use store::Cache;
