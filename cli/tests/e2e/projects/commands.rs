//! `project = { build, test }`.

use super::{FOREIGN, TOOL_C, contents};
use crate::project::{NATIVE, Project};

const MAKEFILE: &str = "tool: tool.o\ncheck: tool\n\t./tool create made\n\t./tool little\n";

const CONFIG: &str =
    "[[suite]]\nproject = { build = [[\"make\"]], test = [\"make\", \"check\"] }\n";

#[test]
fn make_builds_for_each_target_even_after_a_build_by_hand() {
    let project = Project::new(&[
        ("trimaran.toml", CONFIG),
        ("Makefile", MAKEFILE),
        ("tool.c", TOOL_C),
    ]);
    project.shell("make").exits(0);
    let before = contents(&project);
    for flags in ["", "", "--no-cache"] {
        let ran = project.matrix(&format!("{FOREIGN} {flags}")).exits(1);
        ran.judges("make check", &["passed", "failed:exit"])
            .says("Assertion failed");
    }
    assert_eq!(contents(&project), before);
}

#[test]
fn a_missing_loader_is_never_the_expected_failure() {
    let link = r#""{cc}", "tool.c", "-o", "tool", "-Wl,--dynamic-linker=/lib/ld-absent.so.1""#;
    for test in [r#""./tool", "exit", "1""#, r#""sh", "-c", "./tool exit 1""#] {
        let config = format!(
            "[[suite]]\nproject = {{ build = [[{link}]], test = [{test}] }}\nxfail = \"known\"\n"
        );
        let project = Project::new(&[("trimaran.toml", &config), ("tool.c", TOOL_C)]);
        project
            .matrix("--target aarch64-linux-gnu")
            .exits(2)
            .says("ld-absent");
    }
}

#[test]
fn a_key_that_would_do_nothing_is_refused() {
    for (suite, complaint) in [
        (
            "project = \"cmake\"\ncflags = [\"-O1\"]",
            "`cflags` has no effect on a `project`",
        ),
        (
            "project = \"cmake\"\ncases = [\"*.c\"]",
            "rule each other out",
        ),
        (
            "cases = [\"*.c\"]\ndir = \"src\"",
            "has no effect without a `project`",
        ),
        ("project = { build = [[\"make\"]] }", "has no `test`"),
        ("project = \"cmak\"", "did you mean `cmake`?"),
        (
            "project = \"cmake\"\ndir = \"absent\"",
            "cannot read absent",
        ),
    ] {
        let project = Project::new(&[("trimaran.toml", &format!("[[suite]]\n{suite}\n"))]);
        project.matrix(NATIVE).exits(2).says(complaint);
    }
}

#[test]
fn a_makefile_that_names_its_own_compiler_proves_nothing_of_the_target() {
    let project = Project::new(&[
        ("trimaran.toml", CONFIG),
        ("Makefile", &format!("CC = cc\n{MAKEFILE}")),
        ("tool.c", TOOL_C),
    ]);
    let ran = project.matrix("--target s390x").exits(2);
    ran.says("made `tool` for another machine").says("CC={cc}");
    let config = CONFIG.replace("\"make\"", "\"make\", \"CC={cc}\"");
    project.write("trimaran.toml", config);
    let ran = project.matrix("--target s390x").exits(1);
    ran.says("Assertion failed");

    // A compiler's own tests may leave nothing but the compiler behind.
    let makefile = "host:\n\t$(HOSTCC) tool.c -o host\ncheck:\n\t$(CC) tool.c && rm a.out\n";
    project.write("Makefile", makefile);
    project.matrix("--target s390x").exits(0);
}

#[test]
fn a_script_that_cannot_start_says_why() {
    let config = "[[suite]]\nproject = { build = [['chmod', '+x', 't']], test = ['./t'] }\n";
    for (script, cause) in [
        ("#!/bin/sh\r\nexit 0\r\n", "ends in CRLF"),
        ("#! /no/python -u\n", "interpreter /no/python is missing"),
    ] {
        let project = Project::new(&[("trimaran.toml", config), ("t", script)]);
        project.matrix(NATIVE).exits(2).says(cause);
    }
}
