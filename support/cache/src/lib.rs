//! A content-addressed store of build artifacts, and the means to tell when one is out of date.
//!
//! Cache trouble never fails a build: what cannot be read is a miss, and what cannot be written is
//! forgotten. This crate never knows what it stores.

#![warn(missing_docs)]

mod action;
mod cache;
mod digest;
mod disk;
mod files;
mod memo;
mod shared;
mod snapshot;
mod store;
mod trees;

pub use action::Action;
pub use cache::{Cache, Usage};
pub use digest::{Digest, Key};
pub use files::Files;
pub use memo::Memo;
pub use shared::{Remote, SharedFile, Traffic};
pub use snapshot::{Snapshot, file_time_now};
pub use store::{LARGEST_SHARED_ENTRY, Store};
