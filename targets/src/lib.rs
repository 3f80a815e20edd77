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

/// The one of `known` that `typed` is most likely a misspelling of.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| {
            let distance = strsim::damerau_levenshtein(&typed, &name.to_lowercase());
            (distance, name)
        })
        .filter(|(distance, name)| *distance <= (name.len().max(typed.len()) + 1) / 3)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}
