//! `manifest.json`: what went into a release, and what came out. It holds no absolute path and no
//! time of day, so it is as reproducible as the archives.

use serde::Serialize;

pub use crate::sha256::Sha256;

/// Changes when a field goes or changes its meaning, and not when one is added.
pub const SCHEMA: u32 = 1;

/// Tells this manifest from other tools' files of the same name.
pub const GENERATOR: &str = "trimaran";

#[derive(Debug, Serialize)]
pub struct Manifest {
    pub schema: u32,
    pub generator: &'static str,
    pub name: String,
    pub version: String,
    pub source_date_epoch: u32,
    /// Trimaran, with Tri's compiler, runtime and library, and LLVM inside it.
    pub compiler: Tool,
    pub frontend: Option<FrontEnd>,
    pub inputs: Vec<Input>,
    pub artifacts: Vec<Artifact>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Tool {
    pub version: String,
    pub files: Vec<File>,
}

#[derive(Debug, Serialize)]
pub struct FrontEnd {
    /// As the config has it.
    pub command: Vec<String>,
    /// The files that the command names.
    pub files: Vec<File>,
}

#[derive(Debug, Clone, Serialize)]
pub struct File {
    pub name: String,
    pub sha256: Sha256,
}

#[derive(Debug, Serialize)]
pub struct Input {
    /// From the root.
    pub path: String,
    pub role: Role,
    pub sha256: Sha256,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Config,
    Source,
    Module,
    Header,
    Library,
    Include,
}

#[derive(Debug, Serialize)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The executable passed the smoke test.
    Run,
    /// It was never run.
    Built,
}
