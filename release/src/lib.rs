//! Cross-builds one program, smoke-tests the binaries, and packs them with checksums and a manifest.
//!
//! This crate never knows Tri, or how a program is compiled and linked: that is the engine's.

#![warn(missing_docs)]

mod archive;
mod binary;
mod dist;
mod epoch;
mod error;
mod include;
pub mod manifest;
mod package;
mod project;
mod provenance;
mod release;
mod sha256;
mod smoke;
mod targets;

pub use epoch::Epoch;
pub use error::Error;
pub use package::{Choices, Package};
pub use release::{Release, Released};
