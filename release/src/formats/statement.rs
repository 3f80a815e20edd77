//! SLSA provenance 1, in an in-toto statement. It is not signed.

use serde_json::{Value, json};

use crate::dependencies::Dependency;
use crate::manifest::{Artifact, File, Manifest};

pub fn document(manifest: &Manifest, artifact: &Artifact, dependencies: &[Dependency]) -> Value {
    let inputs = manifest.inputs.iter().map(|input| {
        json!({
            "name": input.path,
            "digest": { "sha256": input.sha256 },
            "annotations": { "role": input.role },
        })
    });
    // A library that is only known by its name was not read by the build.
    let hashed = dependencies.iter().filter(|it| it.sha256.is_some());
    let hashed = hashed.map(|dependency| {
        json!({
            "name": dependency.name,
            "digest": { "sha256": dependency.sha256 },
            "annotations": { "role": dependency.used_as },
        })
    });
    let front_end = manifest.frontend.iter().flat_map(|it| &it.files);
    let tools = (manifest.compiler.files.iter()).chain(&artifact.driver.files);
    json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": Vec::from_iter(artifact.files().map(resource)),
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:trimaran:release:1",
                "externalParameters": {
                    "name": manifest.name,
                    "version": manifest.version,
                    "target": artifact.target,
                    "sourceDateEpoch": manifest.source_date_epoch,
                },
                "resolvedDependencies": Vec::from_iter(inputs.chain(hashed)),
            },
            "runDetails": {
                "builder": {
                    "id": "urn:trimaran:local",
                    "version": {
                        "trimaran": manifest.compiler.version,
                        "driver": artifact.driver.version,
                    },
                    "builderDependencies": Vec::from_iter(tools.chain(front_end).map(resource)),
                },
            },
        },
    })
}

fn resource(file: &File) -> Value {
    json!({ "name": file.name, "digest": { "sha256": file.sha256 } })
}
