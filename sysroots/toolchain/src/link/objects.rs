//! The objects of a link, and what they ask of it.

use std::path::Path;

use object::{Object, ObjectSection};
use trimaran_cache::Digest;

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
