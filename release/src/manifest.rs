//! `manifest.json`: what went into a release, and what came out. It holds no absolute path and no
//! time of day, so it is as reproducible as the archives.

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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub schema: u32,
    pub generator: String,
    pub name: String,
    pub version: String,
    pub source_date_epoch: u32,
    /// Trimaran, with Tri's compiler, runtime and library, and LLVM inside it.
    pub compiler: Tool,
    pub frontend: Option<FrontEnd>,
    pub inputs: Vec<Input>,
    pub artifacts: Vec<Artifact>,
    /// The earlier releases that still have archives in the folder, each with only those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<Manifest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub version: String,
    pub files: Vec<File>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FrontEnd {
    /// As the config has it.
    pub command: Vec<String>,
    /// The files that the command names.
    pub files: Vec<File>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub sha256: Sha256,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// From the root.
    pub path: String,
    pub role: Role,
    pub sha256: Sha256,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Config,
    Source,
    Module,
    Header,
    Library,
    Include,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    pub target: String,
    pub status: Status,
    pub archive: File,
    /// Its name is its path in the archive.
    pub executable: File,
    /// Of the IR, or of the C that a front end wrote. A program in C has none.
    pub ir_sha256: Option<Sha256>,
    pub driver: Tool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The executable passed the smoke test.
    Run,
    /// It was never run.
    Built,
}

impl Manifest {
    /// Its own archives, and then those of the releases that are kept.
    pub(crate) fn archives(&self) -> impl Iterator<Item = &File> {
        let releases = [self].into_iter().chain(&self.kept);
        releases
            .flat_map(|release| &release.artifacts)
            .map(|artifact| &artifact.archive)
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
