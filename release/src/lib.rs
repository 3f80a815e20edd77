//! Cross-builds programs and libraries, packs them, and smoke-tests what each package installs.
//!
//! This crate never knows Tri's language, or how a program is compiled and linked: that is the engine's.

#![warn(missing_docs)]

mod archive;
mod binary;
mod bundle;
mod component;
mod dependencies;
mod dist;
mod epoch;
mod error;
mod formats;
mod include;
pub mod manifest;
mod package;
mod project;
mod provenance;
mod release;
mod sha256;
mod smoke;
mod targets;
mod universal;

pub use epoch::Epoch;
pub use error::Error;
pub use package::{Choices, Package};
pub use release::{Release, Released};
pub use targets::Targets;
