//! The targets that Trimaran knows, and how each tool spells them.
//!
//! This crate never touches files, processes or LLVM.

#![warn(missing_docs)]

mod architecture;
mod build_systems;
mod emulation;
mod name;
mod platform;
mod table;
mod target;

pub use architecture::{Architecture, Board, Extension};
pub use emulation::QemuVersion;
pub use name::{GlibcVersion, TargetName, UnknownTarget};
pub use platform::{ArchiveFormat, Facility, Kernel, ObjectFormat, Platform, System};
pub use table::ARCHITECTURES;
pub use target::Target;
pub use trimaran_suggest::nearest;

/// How a program is built.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Not optimised, with debug information.
    Debug,
    /// Optimised and stripped.
    Release,
}

impl Profile {
    /// As it is written in a config.
    pub fn name(self) -> &'static str {
        match self {
            Profile::Debug => "debug",
            Profile::Release => "release",
        }
    }
}

impl std::fmt::Display for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
