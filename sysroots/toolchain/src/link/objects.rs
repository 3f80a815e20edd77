//! The objects of a link, and what they ask of it.

use std::path::Path;

use object::{Object, ObjectSection};
use trimaran_cache::Digest;

use crate::{LinkFlags, Linking, Toolchain};

/// An object to link.
#[derive(Debug, Clone, Copy)]
pub enum ObjectFile<'a> {
    /// Its bytes.
    InMemory(&'a [u8]),
    /// An object or archive. With no digest, the link is not cached.
    OnDisk(&'a Path, Option<Digest>),
}

impl ObjectFile<'_> {
    /// An object that asks for a library itself (`#pragma comment(lib, …)`) has none: the library
    /// is not on the line, so a change to it would go unseen.
    pub fn digest(&self) -> Option<Digest> {
        match *self {
            ObjectFile::OnDisk(_, digest) => digest,
            ObjectFile::InMemory(bytes) => {
                let asks = object::File::parse(bytes).is_ok_and(|file| asks_for_library(&file));
                // Bitcode is only assembled during the link, and its assembly may read files.
                let points_elsewhere =
                    bytes.starts_with(b"!<thin>") || bytes.starts_with(b"BC\xc0\xde");
                (!asks && !points_elsewhere).then(|| Digest::of(bytes))
            }
        }
    }
}

/// Whether an object or an archive names a function of the unwinder.
pub fn needs_unwinder(object: &[u8]) -> bool {
    let names = |start: &&str| memchr::memmem::find(object, start.as_bytes()).is_some();
    ["_Unwind_", "__gcc_personality_"].iter().any(names)
}

pub(crate) fn asks_for_library(file: &object::File) -> bool {
    let directives = file.section_by_name(".drectve").and_then(|s| s.data().ok());
    let directives = String::from_utf8_lossy(directives.unwrap_or_default());
    file.section_by_name(".deplibs").is_some() || directives.to_lowercase().contains("defaultlib")
}

impl Toolchain {
    /// The digest of all that goes into a link, if that is known. It reads no entry of the cache.
    pub fn link_digest(&self, job: Linking) -> Option<Digest> {
        let how = self.linkage(job.flags).ok()?.inputs.as_ref()?.1;
        self.link_action(job, how).map(Digest::of_value)
    }

    /// Whether the libraries are still those that [`Toolchain::link_digest`] stands for.
    pub fn libraries_are_unchanged(&self, flags: &LinkFlags) -> bool {
        self.linkage(flags).is_ok_and(|linkage| {
            let mut inputs = linkage.inputs.iter();
            inputs.any(|(libraries, _)| self.context.files.unchanged(libraries))
        })
    }
}
