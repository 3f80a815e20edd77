//! `trimaran release`. What it writes is read back with other people's tools.

mod attestations;
mod binaries;
mod contents;
mod deb;
mod dist;
mod inputs;
mod installer;
mod projects;
mod reproducible;
mod smoke;

use std::path::Path;

use serde_json::Value;

use crate::drivers::zig;
use crate::project::{HELLO_C, Project};

/// A C program that prints `hello`, released for this machine with these further settings.
fn hello(settings: &str) -> Project {
    Project::new(&[("main.c", HELLO_C), ("trimaran.toml", &config(settings))])
}

fn config(settings: &str) -> String {
    format!("[release]\nname = \"hello\"\nversion = \"1.2.0\"\ntargets = [\"x86_64\"]\n{settings}")
}

fn manifest(project: &Project) -> Value {
    serde_json::from_str(&project.read("dist/manifest.json")).unwrap()
}

/// One field of each artifact.
fn each(project: &Project, field: &str) -> Vec<String> {
    let manifest = manifest(project);
    let artifacts = manifest["artifacts"].as_array().unwrap().iter();
    artifacts
        .map(|a| a.pointer(field).unwrap().as_str().unwrap().into())
        .collect()
}

/// Unpacks every archive, and gives the paths of the executables.
fn unpack(project: &Project) -> Vec<String> {
    let script = "mkdir -p ../unpacked && for archive in dist/*; do case $archive in
        *.tar.gz) tar -xzf $archive -C ../unpacked ;; *.zip) unzip -oq $archive -d ../unpacked ;;
        esac || exit; done";
    project.shell(script).exits(0);
    let names = each(project, "/executable/name");
    names
        .iter()
        .map(|name| format!("../unpacked/{name}"))
        .collect()
}

fn sha256(project: &Project, file: impl AsRef<Path>) -> String {
    let file = file.as_ref().display();
    project
        .shell(&format!("sha256sum < '{file}'"))
        .exits(0)
        .stdout[..64]
        .into()
}

#[test]
fn a_tri_program_ships_with_its_files_checksums_and_manifest() {
    let project = Project::copy_of("examples/tri/json");
    project.write("README.md", "read me");
    project.write("docs/für dich.txt", "more");
    project.write("docs/.draft", "hidden");
    project.write("tool.sh", "#!/bin/sh\n");
    project.write("native/extra.c", "int unused(void) { return 0; }");
    let config = r#"[release]
        name = "json"
        version = "1.2.0"
        source = "main.tri"
        targets = ["aarch64", "x86_64-windows-gnu", "aarch64-macos"]
        include = ["tool.sh", "docs", "*.md"]
        smoke = { args = ["--compact"], stdin = "[1, 2]\n", stdout = "[1,2]\n" }"#;
    project.write("trimaran.toml", config);
    let released = project.run("release").exits(0);
    released.says("built only  dist/json-1.2.0-aarch64-macos.tar.gz");
    assert_eq!(each(&project, "/status"), ["run", "run", "built"]);

    let checked = project.shell("cd dist && sha256sum --strict -c SHA256SUMS && LC_ALL=C ls -A");
    let wanted = "json-1.2.0-aarch64-linux-musl.tar.gz: OK\njson-1.2.0-x86_64-windows-gnu.zip: OK\n\
        json-1.2.0-aarch64-macos.tar.gz: OK\nSHA256SUMS\njson-1.2.0-aarch64-linux-musl.tar.gz\n\
        json-1.2.0-aarch64-macos.tar.gz\njson-1.2.0-x86_64-windows-gnu.zip\nmanifest.json\n";
    assert_eq!(checked.exits(0).stdout, wanted);

    let executables = unpack(&project);
    for (folder, program) in [
        ("aarch64-linux-musl", "json"),
        ("x86_64-windows-gnu", "json.exe"),
    ] {
        let list = "find . -type f -printf '%P %m\\n' | LC_ALL=C sort";
        let listed = project.shell(&format!("cd ../unpacked/json-1.2.0-{folder} && {list}"));
        let wanted = format!("README.md 644\ndocs/für dich.txt 644\n{program} 755\ntool.sh 755\n");
        assert_eq!(listed.stdout, wanted);
    }
    let ran = project.shell(&format!(
        "echo '[ true ]' | qemu-aarch64 {} --compact",
        executables[0]
    ));
    assert_eq!(ran.stdout, "[true]\n");

    let hashes: Vec<String> = executables.iter().map(|e| sha256(&project, e)).collect();
    assert_eq!(each(&project, "/executable/sha256"), hashes);
    project
        .run("build main.tri --release --emit ir -o ../main.ll")
        .exits(0);
    let ir = sha256(&project, "../main.ll");
    assert_eq!(each(&project, "/ir_sha256"), [ir.as_str(); 3]);
    assert_eq!(
        each(&project, "/driver/files/0/sha256")[0],
        sha256(&project, zig())
    );
    let manifest = manifest(&project);
    assert_eq!(manifest["schema"], 1);
    let trimaran = sha256(&project, crate::project::TRIMARAN);
    assert_eq!(manifest["compiler"]["files"][0]["sha256"], trimaran);
    let wanted = [
        "config trimaran.toml",
        "source main.tri",
        "source native/extra.c",
        "module cursor.tri",
        "module parser.tri",
        "module value.tri",
        "module writer.tri",
        "include README.md",
        "include docs/für dich.txt",
        "include tool.sh",
    ];
    assert_eq!(checked_inputs(&project), wanted);
}

/// The role and path of each input, whose hash is checked.
fn checked_inputs(project: &Project) -> Vec<String> {
    let describe = |input: &Value| {
        let path = input["path"].as_str().unwrap();
        assert_eq!(input["sha256"], sha256(project, path));
        format!("{} {path}", input["role"].as_str().unwrap())
    };
    let manifest = manifest(project);
    manifest["inputs"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}
