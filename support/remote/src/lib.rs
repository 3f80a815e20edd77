//! A cache that machines share: in S3, on an HTTP server or in GitHub Actions.
//!
//! This crate only moves bytes, and never knows what they are or when they are wanted. None of its
//! messages quotes an address, a header or an answer, as any of those may hold a secret.

#![warn(missing_docs)]

mod github;
mod http;
mod objects;
mod settings;

pub use settings::{Error, Settings};
