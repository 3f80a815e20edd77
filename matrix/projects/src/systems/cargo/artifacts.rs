//! What Cargo says it has built.

use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use crate::Error;

/// One `compiler-artifact` message.
#[derive(Deserialize)]
pub struct Artifact {
    pub manifest_path: PathBuf,
    pub target: CargoTarget,
    pub profile: CargoProfile,
    pub executable: Option<PathBuf>,
}

/// A package's library, or one of its programs, tests, examples or benchmarks.
#[derive(Deserialize)]
pub struct CargoTarget {
    pub name: String,
    kind: Vec<String>,
    pub doctest: bool,
}

/// How it was compiled.
#[derive(Deserialize)]
pub struct CargoProfile {
    pub test: bool,
}

/// Reads Cargo's stdout, to which a procedural macro may have added lines of its own.
pub fn parse(stdout: &[u8]) -> Result<Vec<Artifact>, Error> {
    let lines = stdout.split(|&byte| byte == b'\n');
    let lines = lines.filter(|line| line.starts_with(br#"{"reason":"compiler-artifact""#));
    let artifacts = lines.map(serde_json::from_slice).collect::<Result<_, _>>();
    artifacts.map_err(|error| Error::unreadable("Cargo's messages", error))
}

impl Artifact {
    /// The name of its table in the manifest.
    pub fn section(&self) -> &str {
        let mut kinds = self.target.kind.iter().map(String::as_str);
        let section = kinds.find(|kind| ["bin", "test", "example", "bench"].contains(kind));
        section.unwrap_or("lib")
    }

    /// The package's name, and whether Rust's harness runs this target's tests. Only the manifest
    /// tells the second.
    pub fn package_and_harness(&self) -> Result<(String, bool), Error> {
        let path = &self.manifest_path;
        let text = fs::read_to_string(path).map_err(|error| Error::file(path, error))?;
        let manifest: toml::Value = toml::from_str(&text).map_err(|e| Error::file(path, e))?;
        let name_in = |table: &toml::Value| Some(table.get("name")?.as_str()?.to_owned());
        let table = match manifest.get(self.section()) {
            Some(toml::Value::Array(tables)) => {
                let mut tables = tables.iter();
                tables.find(|table| name_in(table).as_ref() == Some(&self.target.name))
            }
            library => library,
        };
        let harness = table.and_then(|table| table.get("harness")?.as_bool());
        let package = manifest.get("package").and_then(name_in);
        let package = package.ok_or_else(|| Error::file(path, "it names no package"))?;
        Ok((package, harness.unwrap_or(true)))
    }
}
