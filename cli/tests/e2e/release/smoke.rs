//! The smoke test.

use super::{config, each, hello, sha256, unpack};
use crate::project::{Project, c_main};

#[test]
fn it_runs_the_very_bytes_that_ship() {
    let project = hello("[target.x86_64]\nrunner = [\"./spy\", \"{root}/../seen\", \"{exe}\"]");
    project.write("spy", "#!/bin/sh\ncp $2 $1 && exec $2\n");
    project.run("release").exits(0);
    let shipped = sha256(&project, &unpack(&project)[0]);
    assert_eq!(sha256(&project, "../seen"), shipped);
}

#[test]
fn it_checks_output_and_exit_code_among_the_included_files() {
    let body = r#"FILE *data = fopen("share/data", "r");
        printf("%s %s %c%c\n", argv[0], argv[1], getchar(), fgetc(data));
        fputs("a remark", stderr);
        return 3;"#;
    let source = format!("//@ exit = 9\n{}", c_main(body));
    let project = Project::new(&[
        ("main.c", &source),
        ("share/data", "d"),
        ("expected.txt", "no"),
    ]);
    let release = |rest: &str| {
        let smoke = format!(r#"smoke = {{ args = ["a b"], stdin = {{ text = "i" }}, {rest} }}"#);
        project.write(
            "trimaran.toml",
            config(&format!("include = [\"share\"]\n{smoke}")),
        );
        project.run("release --target x86_64,riscv64")
    };
    release(r#"exit = 3, stdout = "./hello a b id\n""#).exits(0);
    assert_eq!(each(&project, "/status"), ["run", "run"]);
    release(r#"exit = 3, stdout = "other\n""#)
        .exits(1)
        .says("x86_64-linux-musl, riscv64-linux-musl: the smoke test `hello 'a b'` failed")
        .says("-other\n+./hello a b id");
    release("exit = 0")
        .exits(1)
        .says("exited with 3")
        .says("a remark");
}

#[test]
fn with_none_configured_the_program_runs_as_a_case_would() {
    let project = hello("");
    project.write("expected.txt", "hello\n");
    project.run("release").exits(0);
    assert_eq!(each(&project, "/status"), ["run"]);
    project.write("expected.txt", "goodbye\n");
    project.run("release").exits(1).says("-goodbye");

    project.write("main.c", c_main("abort();"));
    project
        .run("release")
        .exits(1)
        .says("SIGABRT")
        .says("--no-smoke");
    project
        .run("release --no-smoke")
        .exits(0)
        .says("0 of 1 passed");
    assert_eq!(each(&project, "/status"), ["built"]);
    project.write("trimaran.toml", config("smoke = false"));
    project.run("release").exits(0).says("built only  dist/");
}

#[test]
fn a_missing_runner_is_no_excuse_unless_the_config_makes_it_one() {
    let project = crate::setup::with_only_zig(hello("")).env("PATH", "/nowhere");
    let line = "release --target x86_64,aarch64";
    project.run(line).exits(2).says("qemu-aarch64");
    project
        .run("release --target x86_64-windows-gnu")
        .exits(2)
        .says("wine");
    assert!(!project.path("dist").exists());

    let excuse = "[[release.override]]\ntargets = [\"aarch64\"]\nbuild-only = true";
    project.write("trimaran.toml", config(excuse));
    project.run(line).exits(0);
    assert_eq!(each(&project, "/status"), ["run", "built"]);
}
