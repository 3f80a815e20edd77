//! What CMake's file API says of a configured project.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Error;
use crate::systems::read_json;

const API: &str = ".cmake/api/v1";
const QUERY: &str = "codemodel-v2";

/// The configuration that is built.
pub struct Model {
    /// Its name, such as `Debug`.
    pub configuration: String,
    /// Its executables, whether or not the default build makes them.
    pub executables: Vec<Executable>,
}

/// One `add_executable`.
pub struct Executable {
    /// The name of its target.
    pub name: String,
    /// Where it is built.
    pub path: PathBuf,
    /// Whether the project would install it.
    pub is_installed: bool,
}

#[derive(Deserialize)]
struct Codemodel {
    configurations: Vec<Configuration>,
}

#[derive(Deserialize)]
struct Configuration {
    name: String,
    targets: Vec<Reference>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    json_file: PathBuf,
}

#[derive(Deserialize)]
struct Described {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    artifacts: Vec<Artifact>,
    install: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Artifact {
    path: PathBuf,
}

impl Model {
    /// Has the next configuring of `build` describe the project.
    pub fn request(build: &Path) -> Result<(), Error> {
        let queries = build.join(API).join("query");
        let asked = fs::create_dir_all(&queries);
        let asked = asked.and_then(|()| fs::write(queries.join(QUERY), ""));
        asked.map_err(|error| Error::file(&queries, error))
    }

    /// Reads the `wanted` configuration, or the first of those that the user or the project has
    /// put in its place.
    pub fn read(build: &Path, wanted: &str) -> Result<Model, Error> {
        let replies = build.join(API).join("reply");
        let entries = replies.read_dir();
        let mut entries = entries.map_err(|e| Error::file(&replies, e))?.flatten();
        let reply = entries.find(|it| it.file_name().to_string_lossy().starts_with(QUERY));
        let missing = || Error::file(&replies, "CMake has not described the project there");
        let codemodel: Codemodel = read_json(&reply.ok_or_else(missing)?.path())?;
        let all = &codemodel.configurations;
        let chosen = all.iter().find(|it| it.name.eq_ignore_ascii_case(wanted));
        let chosen = chosen.or(all.first()).ok_or_else(missing)?;

        let mut executables = Vec::new();
        for reference in &chosen.targets {
            let described: Described = read_json(&replies.join(&reference.json_file))?;
            if let ("EXECUTABLE", [artifact, ..]) = (&*described.kind, &described.artifacts[..]) {
                executables.push(Executable {
                    path: build.join(&artifact.path),
                    name: described.name,
                    is_installed: described.install.is_some(),
                });
            }
        }
        let name = Some(chosen.name.as_str()).filter(|name| !name.is_empty());
        Ok(Model {
            configuration: name.unwrap_or(wanted).to_owned(),
            executables,
        })
    }
}
