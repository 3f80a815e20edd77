//! Compiles C and links, with the drivers and sysroots that `trimaran-sysroots` finds.
//!
//! This crate never knows about cases or Tri.

#![warn(missing_docs)]

mod bare_metal;
mod compile;
mod cpu;
mod dependencies;
mod flags;
mod glibc_floor;
mod known_messages;
mod language;
mod link;
mod mach_o;
mod probe;
mod system_folders;
mod toolchain;
mod wrapper;

pub use compile::{Compilation, Source};
pub use flags::{IrFlags, LinkFlags, split_header_folders};
pub use known_messages::{KnownMessage, known_messages};
pub use language::{Runtime, flags_for_cxx, is_cxx, is_of_cxx_library};
pub use link::{
    Linking, Names, ObjectFile, check_program, needs_unwinder, strip, with_plain_traps,
};
pub use probe::PROBE_OUTPUT;
pub use toolchain::{Artifact, Toolchain};
pub use trimaran_context::Error;
pub use wrapper::{WRAPPER, Wrappers, serve_wrapper, were_wrappers_used};

use trimaran_context::{BuildContext, warnings_in};
use trimaran_sysroots::{Driver, DriverKind, Sysroot};
