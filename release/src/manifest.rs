//! `manifest.json`: what went into a release, and what came out. It holds no absolute path and no
//! time of day, so it is as reproducible as the archives.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use trimaran_files::{Document, Syntax};

pub use crate::sha256::Sha256;

/// Changes when a field goes or changes its meaning, and not when one is added.
pub const SCHEMA: u32 = 1;

/// Tells this manifest from other tools' files of the same name.
pub const GENERATOR: &str = "trimaran";

pub(crate) const DOCUMENT: Document = Document {
    syntax: Syntax::Json,
    signature: "{\n  \"schema\": 1,\n  \"generator\": \"trimaran\",",
    // A field that the user added would be lost on the way through a `Manifest`.
    predates_checksums: |text| {
        let manifest = serde_json::from_str::<Manifest>(text);
        let again = manifest.and_then(|manifest| serde_json::to_string_pretty(&manifest));
        again.is_ok_and(|again| again == text.trim_end())
    },
};

/// One release of one program.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// Always [`SCHEMA`].
    pub schema: u32,
    /// Always [`GENERATOR`].
    pub generator: String,
    /// The program's name.
    pub name: String,
    /// The program's version.
    pub version: String,
    /// The time of every file in the archives.
    pub source_date_epoch: u32,
    /// Trimaran, with Tri's compiler, runtime and library, and LLVM inside it.
    pub compiler: Tool,
    /// The user's own front end, if the program has one.
    pub frontend: Option<FrontEnd>,
    /// The project's files that went in, sorted by role and then by path.
    pub inputs: Vec<Input>,
    /// One for each target.
    pub artifacts: Vec<Artifact>,
    /// The earlier releases that still have archives in the folder, each with only those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Manifest>,
}

/// A program that took part in the build.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// As the tool itself gives it.
    pub version: String,
    /// Its executables.
    pub files: Vec<File>,
}

/// The user's own compiler.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FrontEnd {
    /// As the config has it.
    pub command: Vec<String>,
    /// The files that the command names.
    pub files: Vec<File>,
}

/// A file, known by its hash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// Its name, with no folder unless it is in an archive.
    pub name: String,
    /// The hash of its contents.
    pub sha256: Sha256,
}

/// One of the project's files that the release was made from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Its path from the root.
    pub path: String,
    /// What it was read as.
    pub role: Role,
    /// The hash of its contents.
    pub sha256: Sha256,
}

/// What an input was read as. One that has several roles is listed under the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// `trimaran.toml`.
    Config,
    /// A file that was compiled.
    Source,
    /// A file that the source imports.
    Module,
    /// A file that the C preprocessor read.
    Header,
    /// A library that `libs` names by its path.
    Library,
    /// A file that ships beside the program.
    Include,
}

/// What was released for one target.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    /// The target's full name.
    pub target: String,
    /// Whether the executable was run.
    pub status: Status,
    /// The file in the output folder. Where no archive was asked for, it is the `.deb`.
    pub archive: File,
    /// Its files in the other formats. Several artifacts may share the installer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_files: Vec<File>,
    /// The main program or library. Its name is its path in the archive.
    pub executable: File,
    /// The further programs and libraries, likewise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_executables: Vec<File>,
    /// Of the IR, or of the C that a front end wrote. A program in C has none.
    pub ir_sha256: Option<Sha256>,
    /// The C driver that compiled and linked it.
    pub driver: Tool,
}

/// How far an executable was tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The executable passed the smoke test.
    Run,
    /// It was never run.
    Built,
}

impl Artifact {
    /// All its files in the output folder.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        [&self.archive].into_iter().chain(&self.other_files)
    }
}

impl Manifest {
    /// Its own files in the output folder, and then those of the releases that are kept, each once.
    pub(crate) fn files(&self) -> impl Iterator<Item = &File> {
        let mut seen = BTreeSet::new();
        let releases = [self].into_iter().chain(&self.kept);
        releases
            .flat_map(|release| &release.artifacts)
            .flat_map(Artifact::files)
            .filter(move |file| seen.insert(&file.name))
    }

    /// Whether all that `other` says of its artifacts' origin is true of this one's too.
    pub(crate) fn has_origin_of(&self, other: &Manifest) -> bool {
        let origin = |manifest: &Manifest| Manifest {
            artifacts: Vec::new(),
            kept: Vec::new(),
            ..manifest.clone()
        };
        origin(self) == origin(other)
    }
}
