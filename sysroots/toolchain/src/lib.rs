//! Finds C drivers and sysroots, compiles C and links.
//!
//! This crate never knows about cases or Tri.

mod compile;
mod context;
mod cpu;
mod driver;
mod error;
mod excerpts;
mod find;
mod flags;
mod glibc_floor;
mod headers;
pub mod install;
mod library;
mod link;
mod link_inputs;
mod link_line;
mod linkage;
mod mach_o;
mod probe;
mod registry;
mod scratch;
mod strip;
mod sysroot;
mod tarball;
mod toolchain;
mod volatile;
mod warnings;

pub use compile::{Compilation, Source};
pub use context::BuildContext;
pub use driver::{Driver, DriverKind};
pub use error::Error;
pub use find::{Drivers, Missing};
pub use flags::LinkFlags;
pub use link::{Linking, ObjectFile, check_program};
pub use probe::PROBE_OUTPUT;
pub use registry::{Registered, Registry};
pub use scratch::ScratchFolder;
pub use sysroot::Sysroot;
pub use toolchain::{Artifact, Toolchain};
pub use volatile::ir_may_read_files;
pub use warnings::warnings_in;
