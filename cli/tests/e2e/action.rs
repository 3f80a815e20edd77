//! The scripts of the GitHub action, with a release in a folder.

use std::env::consts::ARCH;

use crate::project::{HELLO_C, Project, Ran, TRIMARAN, repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A project beside a server's files, whose tarball holds a script that starts the real binary.
fn with_release() -> Project {
    let project = Project::new(&[("a b.c", HELLO_C), ("other.c", "wrong")]);
    let name = format!("trimaran-{VERSION}-{ARCH}-linux-gnu.2.35");
    let folder = format!("../server/us/ours/releases/download/v{VERSION}");
    project.write(
        &format!("{folder}/{name}/trimaran"),
        format!("#!/bin/sh\nexec '{TRIMARAN}' \"$@\"\n"),
    );
    let pack = format!(
        "cd {folder} && tar -czf {name}.tar.gz {name} && touch trimaran_{VERSION}_amd64.deb &&
        sha256sum *.deb *.tar.gz >SHA256SUMS"
    );
    project.shell(&pack).exits(0);
    project
}

fn step(project: &Project, script: &str, variables: &[(&str, &str)]) -> Ran {
    let script = repository().join("packaging/action").join(script);
    let server = format!("file://{}", project.outside("server").display());
    let mut command = project.command(script.to_str().unwrap());
    command
        .env("GITHUB_ACTION_PATH", repository())
        .env("GITHUB_PATH", project.outside("path"))
        .env("GITHUB_SERVER_URL", server)
        .env("RUNNER_TEMP", project.outside(""))
        .envs([("ACTION_REPOSITORY", "us/ours"), ("DOWNLOADS", "")])
        .envs(variables.iter().copied());
    Ran::of(&mut command)
}

#[test]
fn it_installs_the_release_of_its_own_repository_and_version() {
    let project = with_release();
    step(&project, "install.sh", &[]).exits(0);
    let installed = project.shell("$(cat ../path)/trimaran --version");
    installed.exits(0).says(VERSION);
}

#[test]
fn a_missing_or_changed_tarball_installs_nothing() {
    let project = with_release();
    step(&project, "install.sh", &[("ACTION_REPOSITORY", "us/fork")])
        .exits(2)
        .says("cannot download SHA256SUMS");
    let change =
        "mv ../server/us/ours/releases/download/* ../mirror; cd ../mirror; echo | tee -a *.gz";
    project.shell(change).exits(0);
    let mirror = format!("file://{}", project.outside("mirror").display());
    step(&project, "install.sh", &[("DOWNLOADS", &mirror)])
        .exits(2)
        .says("is not the file that SHA256SUMS lists");
    assert!(!project.outside("path").exists());
}

#[test]
fn its_arguments_are_words_and_its_verdict_is_the_matrixs() {
    let project = with_release();
    let run = |args| {
        let inputs = [("INPUT_ARGS", args), ("INPUT_TARGETS", "x86_64, aarch64")];
        step(&project, "matrix.sh", &inputs)
    };
    run("'a b.c'\n--junit '$(echo x).xml'")
        .exits(0)
        .says("2 passed");
    assert!(project.path("$(echo x).xml").is_file());
    run("").exits(1).says("other.c");
}
