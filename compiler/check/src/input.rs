//! All that the checker is given.

use std::sync::Arc;

use trimaran_syntax::{FileId, Sources, ast};

/// A program's parsed files, and how they stand to each other.
#[derive(Clone, Copy)]
pub struct Parsed<'a> {
    /// The texts of the modules.
    pub sources: &'a Arc<Sources>,
    /// The library comes first, and includes [`Intrinsic::declarations`](crate::Intrinsic::declarations).
    pub modules: &'a [Module],
    /// At least one. The first has the `main` and the tests.
    pub packages: &'a [Package],
    /// Where `embed` gets its bytes.
    pub files: &'a dyn Files,
}

/// One parsed file of a program.
#[derive(Debug)]
pub struct Module {
    /// `shapes` or `std::io`; empty for the entry file of its package. Those below `std` are the
    /// library.
    pub path: String,
    /// An index into [`Parsed::packages`]. The library's is 0.
    pub package: usize,
    /// The text that it was parsed from.
    pub file: FileId,
    /// Its items.
    pub tree: ast::File,
}

impl Module {
    pub(crate) fn is_library(&self) -> bool {
        self.path.starts_with("std::")
    }
}

/// A tree of modules, whose root is their `crate`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Package {
    /// What messages call it. Empty for a program that has no manifest.
    pub name: String,
    /// The names by which it knows packages, each with that package's index.
    pub uses: Vec<(String, usize)>,
    /// For a program beside a library: that library, whose modules it can name as its own.
    pub library: Option<usize>,
}

/// Reads the files that a program embeds.
pub trait Files {
    /// The bytes at `path`, which is written in the file `from`. An error is a whole message.
    fn embedded(&self, from: FileId, path: &str) -> Result<Arc<[u8]>, String>;
}
