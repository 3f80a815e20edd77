//! `--last-failed` runs the very cells that failed, or says why it cannot.

use std::process::Stdio;

use crate::faults::eventually;
use crate::project::{HELLO_C, NATIVE, Project, Ran, c_main};

fn columns(ran: &Ran) -> Vec<String> {
    let column = |cell: &serde_json::Value| {
        let words = [&cell["case"], &cell["target"], &cell["profile"]];
        words.map(|word| word.as_str().unwrap()).join(" ")
    };
    ran.cells().iter().map(column).collect()
}

#[test]
fn the_failed_cells_run_whatever_the_flags_and_the_config_say() {
    let body = "#if __aarch64__ && !__OPTIMIZE__\nreturn 1;\n#endif";
    let project = Project::new(&[
        ("trimaran.toml", "[matrix]\ntargets = ['x86_64']"),
        ("a.c", &c_main(body)),
        ("a.expected", ""),
        ("b.c", HELLO_C),
    ]);
    project
        .matrix("--target x86_64,aarch64 --profile debug,release")
        .exits(1);
    let ran = project.matrix("--last-failed").exits(1);
    assert_eq!(columns(&ran), ["a.c aarch64-linux-musl debug"]);
    let ran = project.matrix("--last-failed --target x86_64 --profile release");
    assert_eq!(
        columns(&ran.exits(1)),
        [
            "a.c x86_64-linux-musl release",
            "a.c aarch64-linux-musl debug"
        ]
    );

    project.write("a.c", c_main(""));
    project.matrix("").exits(0);
    assert_eq!(project.matrix("--last-failed").exits(0).cells().len(), 1);
    assert_eq!(project.matrix("--last-failed").exits(0).cells().len(), 0);
}

#[test]
fn a_cell_with_no_expectation_brings_the_cells_that_it_must_agree_with() {
    let printing = "printf(\"%d\", (char)200);";
    let failing = format!("{printing}\n#if __aarch64__\nreturn 1;\n#endif");
    let project = Project::new(&[("a.c", &c_main(&failing))]);
    project.matrix("--target x86_64,aarch64").exits(1);
    project.write("a.c", c_main(printing));
    let ran = project.matrix("--last-failed").exits(1);
    ran.judges("a.c", &["failed:diverged"; 2]);
}

#[test]
fn without_a_record_it_is_an_error() {
    let project = Project::new(&[("t/a.c", HELLO_C)]);
    project.matrix("--last-failed").exits(2).says("no record");
    project.matrix(NATIVE).exits(0);
    project.matrix("--last-failed").exits(0);
    project
        .shell("cd t && trimaran matrix --last-failed")
        .exits(2)
        .says("no record");

    project.write("t/a.expected", "other\n");
    project.matrix(NATIVE).exits(1);
    project.shell("rm -r .trimaran").exits(0);
    project.matrix("--last-failed").exits(2).says("no record");
}

#[test]
fn a_failure_that_cannot_be_run_again_as_it_was_is_an_error() {
    let project = Project::new(&[("a.c", &c_main("return 1;")), ("b.c", HELLO_C)]);
    project
        .matrix("--target x86_64-linux-gnu --cc gcc")
        .exits(1);
    project
        .matrix("--last-failed")
        .exits(2)
        .says("with the driver `gcc`");
    project.matrix("--last-failed --cc gcc").exits(1);

    project.shell("mv a.c a.txt.old").exits(0);
    project
        .matrix("--last-failed --cc gcc")
        .exits(2)
        .says("no longer a case");
    project.matrix(NATIVE).exits(0);
    project.matrix("--last-failed").exits(0);
}

#[test]
fn a_killed_run_leaves_the_failures_that_it_found() {
    let hangs = "fclose(fopen(argv[1], \"w\")); pause();";
    let hangs = format!("//@ args = ['{{root}}/started']\n{}", c_main(hangs));
    let project = Project::new(&[("a.c", &c_main("return 1;")), ("z.c", &hangs)]);
    let mut command = project.trimaran(&format!("matrix {NATIVE} --jobs 1"));
    command
        .env("TMPDIR", project.outside(""))
        .stderr(Stdio::null());
    let mut run = command.spawn().unwrap();
    eventually(|| project.path("started").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    project
        .matrix("--last-failed")
        .exits(1)
        .judges("a.c", &["failed:exit"]);
}

#[test]
fn shards_of_the_last_failures_merge() {
    let bad = c_main("return 1;");
    let project = Project::new(&[("a.c", &bad), ("b.c", HELLO_C), ("c.c", HELLO_C)]);
    project.matrix(NATIVE).exits(1);
    project
        .run("matrix --last-failed --shard 1/2 --json 1.json")
        .exits(1);
    project
        .run("matrix --last-failed --shard 2/2 --json 2.json")
        .exits(0);
    project.run("report 1.json 2.json").exits(1);
    project
        .run("report 2.json")
        .exits(2)
        .says("shard 1/2 is missing");
}
