//! Writes where the user said, and replaces nothing there unless Trimaran wrote it.
//!
//! A name proves nothing: any file may be a source, a fixture or an expected file. So every output
//! carries a [`Proof`], and a file without a valid one is the user's.

#[cfg(test)]
mod tests;

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::{Destination, Document, extension_of, record};

/// Something that Trimaran writes among the user's files.
#[derive(Debug, Clone, Copy)]
pub struct OutputKind {
    /// What messages call it, such as "the JUnit report".
    pub name: &'static str,
    /// Its usual extension, without the dot.
    pub extension: &'static str,
    /// How a later run will know the file.
    pub proof: Proof,
}

/// What shows that Trimaran wrote a file, and that nobody has changed it since.
#[derive(Debug, Clone, Copy)]
pub enum Proof {
    /// The checksum that ends this document.
    Checksum(Document),
    /// A hash that is kept outside the file, whose bytes stay just as they were given.
    Record {
        /// Whether the file is a program.
        executable: bool,
    },
}

/// A path that the user chose for an output.
#[derive(Debug)]
pub struct Output {
    kind: OutputKind,
    path: PathBuf,
    destination: Destination,
}

/// Why an output was not written.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// A file is in the way.
    #[error("cannot write {what}: will not write over {}, since {why}. Move it away, or choose another path", path.display())]
    Occupied {
        /// The name of the output.
        what: &'static str,
        /// The file that stays.
        path: PathBuf,
        /// Why it must.
        why: &'static str,
    },
    /// The path cannot be written to.
    #[error("cannot write {what} to {}: {cause}", path.display())]
    Io {
        /// The name of the output.
        what: &'static str,
        /// Where it was to go.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl OutputError {
    /// The file at `path` has no proof that Trimaran wrote it as it is now.
    pub fn users_file(what: &'static str, path: PathBuf) -> OutputError {
        let why = "Trimaran did not write it for this purpose, or it has changed since";
        OutputError::Occupied { what, path, why }
    }
}

impl Output {
    /// Finds out what `path` leads to, and creates its missing folders.
    pub fn open(path: &Path, kind: OutputKind) -> Result<Output, OutputError> {
        let (what, path) = (kind.name, path.to_owned());
        match Destination::of(&path) {
            Ok(destination) => Ok(Output {
                kind,
                path,
                destination,
            }),
            Err(cause) => Err(OutputError::Io { what, path, cause }),
        }
    }

    /// What the path leads to.
    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// Writes `contents` with their proof. A file is replaced in one step, or not at all.
    pub fn write(&self, contents: &[u8]) -> Result<(), OutputError> {
        self.check_replaceable()?;
        let written = match (self.kind.proof, &self.destination) {
            (Proof::Checksum(document), to) => to.write(&document.with_checksum(contents)),
            (Proof::Record { executable }, Destination::File(file)) => {
                record::write(file, contents, if executable { 0o777 } else { 0o666 })
            }
            (Proof::Record { .. }, stream) => stream.write(contents),
        };
        written.map_err(|cause| OutputError::Io {
            what: self.kind.name,
            path: self.path.clone(),
            cause,
        })
    }

    /// Removes an earlier output that must not be taken for a new one. This needs no free space.
    pub fn withdraw(&self) {
        if let Destination::File(file) = &self.destination
            && self.is_earlier_output(file)
            && fs::remove_file(file).is_err()
        {
            // A file may be writable in a folder that is not.
            let _ = fs::File::create(file);
        }
    }

    /// The error for a file that the caller has a reason of its own to keep.
    pub fn occupied(&self, why: &'static str) -> OutputError {
        let (what, path) = (self.kind.name, self.path.clone());
        OutputError::Occupied { what, path, why }
    }

    fn check_replaceable(&self) -> Result<(), OutputError> {
        let Destination::File(file) = &self.destination else {
            return Ok(());
        };
        let Ok(metadata) = fs::metadata(file) else {
            return Ok(());
        };
        if metadata.permissions().readonly() {
            Err(self.occupied("it is read-only"))
        } else if self.is_placeholder(file, &metadata) || self.is_earlier_output(file) {
            Ok(())
        } else {
            Err(OutputError::users_file(self.kind.name, self.path.clone()))
        }
    }

    fn is_earlier_output(&self, file: &Path) -> bool {
        match self.kind.proof {
            Proof::Checksum(document) => document.read_unedited(file).is_some(),
            Proof::Record { .. } => record::is_unedited(file),
        }
    }

    /// Scripts reserve a path with an empty file. But an empty expected file means something, so
    /// a placeholder must be named like the output, or be private as those of `mktemp` are.
    fn is_placeholder(&self, file: &Path, metadata: &Metadata) -> bool {
        let is_private = metadata.permissions().mode() & 0o077 == 0;
        let is_named_so = ["", self.kind.extension].contains(&extension_of(file).as_str());
        metadata.len() == 0 && (is_private || is_named_so)
    }
}
