//! `--repeat`, `--exclude` and `--explain`.

use std::fs;

use crate::project::{HELLO_LL, NATIVE, Project, c_main};

#[test]
fn a_cell_must_pass_each_time_that_it_is_repeated() {
    let project = Project::new(&[]);
    let tally = project.outside("tally");
    let body = format!(
        "FILE *f = fopen({tally:?}, \"a\"); fputc('x', f); fflush(f); return ftell(f) == 3;"
    );
    project.write("third_fails.c", c_main(&body));
    let run = |flags: &str, runs: usize| {
        fs::write(&tally, "").unwrap();
        let ran = project.matrix(&format!("{NATIVE} {flags}"));
        assert_eq!(fs::read(&tally).unwrap().len(), runs, "{flags}");
        ran
    };
    run("--repeat 2", 2).exits(0);
    run("--repeat 2 --changed", 0).exits(0);
    let failed = run("--repeat 5 --changed", 3).exits(1);
    failed.says("this was its run 3").says("--repeat 5");
    run("--repeat 5 --retries 1", 6).judges("third_fails.c", &["flaky:exit"]);
    run("--repeat 0", 0).exits(2);
}

#[test]
fn excluded_cases_are_left_out_and_keep_their_failures() {
    let fails = HELLO_LL.replace("ret i32 0", "ret i32 1");
    let project = Project::new(&[
        ("a.ll", HELLO_LL),
        ("slow/b.ll", &fails),
        ("slower.ll", HELLO_LL),
    ]);
    for pattern in ["slow", "./slow/", "'*/b.*'"] {
        let listed = project.run(&format!("matrix --list --exclude {pattern}"));
        assert_eq!(listed.stdout, "a.ll\nslower.ll\n");
    }
    let run = |flags: &str| project.matrix(&format!("{NATIVE} {flags}"));
    run("--exclude low").exits(1).says("matches none");
    run("--exclude slow")
        .exits(0)
        .says("left out: 1 case that --exclude names");
    run("--last-failed").exits(1);
    run("--exclude '*'").exits(2).says("leaves no case");
    run("--exclude '[a'").exits(2).says("--exclude");
}

#[test]
fn each_step_is_explained() {
    let project = Project::new(&[("a.ll", HELLO_LL)]);
    let explain = |flags: &str| {
        project
            .matrix(&format!("{NATIVE} --explain {flags}"))
            .exits(0)
    };
    let first = explain("").says("ran: it has not been built here before (a.ll)");
    first
        .says("ran: an object is new")
        .says("wall time: finding cases");
    let second = explain("").says("cached: its code, flags and tools are the same");
    second
        .says("cached: its objects")
        .says("ran: every cell runs without --changed");
    explain("--no-cache").says("ran: the cache is off");
    let plain = project.matrix(NATIVE).never_says("wall time");
    assert!(plain.cells()[0].get("steps").is_none());
}
