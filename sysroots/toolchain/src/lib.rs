//! Finds C drivers and sysroots, compiles C and links.
//!
//! This crate never knows about cases or Tri.

mod compile;
mod context;
mod cpu;
mod dependencies;
mod driver;
mod error;
mod excerpts;
mod find;
mod flags;
mod glibc_floor;
pub mod install;
mod known_messages;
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
mod warnings;

pub use compile::{Compilation, Source};
pub use context::{BuildContext, OWN_BINARY};
pub use driver::{Driver, DriverKind};
pub use error::{Error, MachineFault};
pub use find::{Drivers, Missing};
pub use flags::{IrFlags, LinkFlags};
pub use known_messages::{KnownMessage, known_messages};
pub use link::{Linking, ObjectFile, check_program, needs_unwinder};
pub use probe::PROBE_OUTPUT;
pub use registry::{Registered, Registry};
pub use scratch::ScratchFolder;
pub use sysroot::Sysroot;
pub use toolchain::{Artifact, Toolchain};
pub use warnings::warnings_in;
