//! `frontend.inputs`.

use std::fs;

use crate::project::{NATIVE, Project, Ran};

/// Counts its runs, warns, and writes a program and its header. It runs the case as a script.
const COMPILER: &str = r##"#!/bin/sh
echo >>../runs
. "./$1"
echo "a.my:1:1: warning: mind the gap" >&2
echo "#define TEXT \"$(cat lib/*)$SUFFIX\"" >"$2/text.h"
printf '#include "text.h"\nint puts(const char *);\nint main(void) { puts(TEXT); }\n' >"$2/main.c"
echo 'int unused;' >"$2/more.c"
"##;

fn project(inputs: &str) -> Project {
    let config = format!(
        "[[suite]]\ncases = ['*.my']\nfrontend = {{ command = ['./mycc', '{{file}}', '{{outdir}}'], \
         outputs = ['{{outdir}}/*.c'], inputs = [{inputs}] }}"
    );
    Project::new(&[
        ("trimaran.toml", &config),
        ("mycc", COMPILER),
        ("a.my", ""),
        ("lib/a", "one"),
    ])
}

/// Checks whether the front end runs.
#[track_caller]
fn run(project: &Project, compiles: bool) -> Ran {
    let _ = fs::remove_file(project.outside("runs"));
    let ran = project.matrix(NATIVE);
    assert_eq!(project.outside("runs").exists(), compiles, "{}", ran.said());
    ran
}

#[track_caller]
fn prints(ran: Ran, text: &str) {
    let ran = ran.exits(0);
    assert_eq!(ran.cells()[0]["stdout"], format!("{text}\n"));
    assert!(
        ran.cells()[0]["warnings"]
            .to_string()
            .contains("mind the gap")
    );
}

#[test]
fn a_front_end_runs_again_only_when_what_it_reads_changes() {
    let project = project("'lib/*'");
    prints(run(&project, true), "one");
    prints(run(&project, false), "one");
    for (file, text, output) in [
        ("lib/a", "two", "two"),
        ("lib/b", "+", "two+"),
        ("mycc", &COMPILER.replace("$(cat", ">$(cat"), ">two+"),
        ("a.my", "SUFFIX=$SUFFIX.", ">two+."),
    ] {
        project.write(file, text);
        prints(run(&project, true), output);
    }
    let project = project.env("SUFFIX", "!");
    prints(run(&project, true), ">two+!.");
    let project = project.env("GITHUB_RUN_ID", "7");
    prints(run(&project, false), ">two+!.");
}

#[test]
fn a_crash_or_an_input_that_changes_meanwhile_is_not_stored() {
    let project = project("'lib'");
    project.write("a.my", "kill -SEGV $$");
    run(&project, true).exits(1);
    run(&project, true).exits(1);

    project.write("a.my", "if rm ../edit; then echo two >lib/a; fi");
    fs::write(project.outside("edit"), "").unwrap();
    prints(run(&project, true), "two");
    project.write("lib/a", "one");
    prints(run(&project, true), "one");
}

#[test]
fn a_glob_that_matches_nothing_is_an_error() {
    let ran = run(&project("'lib/*', 'lob/*'"), false).exits(2);
    ran.says("`lob/*` matches no file").says("trimaran.toml:3");
}
