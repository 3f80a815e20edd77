//! A software bill of materials, in CycloneDX 1.6.

use serde_json::{Value, json};

use crate::Package;
use crate::bundle::Bundle;
use crate::dependencies::{Dependency, Use};
use crate::manifest::{Artifact, Manifest, Sha256, Tool};

pub fn document(
    package: &Package,
    manifest: &Manifest,
    artifact: &Artifact,
    bundle: &Bundle,
    dependencies: &[Dependency],
) -> Value {
    let is_library = bundle.binaries[0].component.is_library;
    let mut subject = json!({
        "type": if is_library { "library" } else { "application" },
        "bom-ref": bundle.folder,
        "name": package.name,
        "version": package.version,
        "hashes": hashes(&artifact.archive.sha256),
        "properties": [{ "name": "trimaran:target", "value": bundle.target }],
    });
    let metadata = &package.metadata;
    if let Some(description) = &metadata.description {
        subject["description"] = json!(description);
    }
    if let Some(license) = &metadata.license {
        subject["licenses"] = json!([{ "expression": license }]);
    }
    let files = bundle.entries.iter().map(|entry| {
        json!({
            "type": "file",
            "bom-ref": format!("file:{}", entry.path),
            "name": entry.path,
            "hashes": hashes(&Sha256::of(&entry.bytes)),
        })
    });
    let needed: Vec<Value> = dependencies.iter().enumerate().map(component).collect();
    let references: Vec<Value> = needed.iter().map(|it| it["bom-ref"].clone()).collect();
    let tools = [&manifest.compiler, &artifact.driver]
        .into_iter()
        .flat_map(tool);
    json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": { "component": subject, "tools": { "components": Vec::from_iter(tools) } },
        "components": Vec::from_iter(files.chain(needed)),
        "dependencies": [{ "ref": bundle.folder, "dependsOn": references }],
    })
}

fn component((index, dependency): (usize, &Dependency)) -> Value {
    let mut component = json!({
        "type": if dependency.used_as == Use::Sysroot { "platform" } else { "library" },
        "bom-ref": format!("dependency:{index}"),
        "name": dependency.name,
        "properties": [{ "name": "trimaran:use", "value": dependency.used_as }],
    });
    if let Some(version) = &dependency.version {
        component["version"] = json!(version);
    }
    if let Some(hash) = &dependency.sha256 {
        component["hashes"] = hashes(hash);
    }
    component
}

fn tool(tool: &Tool) -> impl Iterator<Item = Value> {
    tool.files.iter().map(|file| {
        json!({
            "type": "application",
            "name": file.name,
            "version": tool.version,
            "hashes": hashes(&file.sha256),
        })
    })
}

fn hashes(hash: &Sha256) -> Value {
    json!([{ "alg": "SHA-256", "content": hash }])
}
