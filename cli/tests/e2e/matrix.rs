//! The main job: every kind of input on every default target.

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, c_main};

#[test]
fn ir_bitcode_and_c_run_with_both_libraries_in_both_profiles() {
    let project = Project::new(&[
        ("c.c", HELLO_C),
        ("text.ll", HELLO_LL),
        ("c.expected", "hello\n"),
        ("text.ll.expected", "hello\n"),
        ("code.expected", "hello\n"),
    ]);
    project.shell("llvm-as-22 text.ll -o code.bc").exits(0);
    let targets =
        "x86_64,arm64,riscv64,x86_64-linux-gnu,aarch64-linux-gnu,riscv64gc-unknown-linux-gnu";
    let ran = project
        .matrix(&format!("--target {targets} --profile debug,release"))
        .exits(0);
    assert_eq!(ran.cells().len(), 3 * 6 * 2);
    assert!(
        ran.cells()
            .iter()
            .all(|cell| cell["status"] == "passed" && cell["stdout"] == "hello\n")
    );
    assert_eq!(ran.cells()[11]["target"], "riscv64-linux-gnu");
    assert!(!project.path(".trimaran").exists());
}

#[test]
fn each_target_really_is_its_architecture() {
    let body = "#if __x86_64__\nputs(\"x86_64\");\n#elif __aarch64__\nputs(\"aarch64\");\n#elif __riscv\nputs(\"riscv64\");\n#endif";
    let ran = Project::new(&[("which.c", &c_main(body))])
        .matrix("")
        .exits(1);
    for cell in ran.cells() {
        let printed = cell["stdout"].as_str().unwrap().trim();
        assert_eq!(cell["target"], format!("{printed}-linux-musl"));
    }
    ran.judges("which.c", &["failed:diverged"; 3]);
}

#[test]
fn output_is_compared_byte_for_byte_and_near_misses_are_named() {
    let ran = Project::new(&[
        ("crlf.c", HELLO_C),
        ("crlf.expected", "hello\r\n"),
        ("wrong.c", HELLO_C),
        ("wrong.expected", "goodbye\n"),
    ])
    .matrix(NATIVE);
    let ran = ran
        .exits(1)
        .says("-goodbye")
        .says("+hello")
        .says("line end");
    ran.judges("crlf.c", &["failed:output"])
        .judges("wrong.c", &["failed:output"]);
}

#[test]
fn with_nothing_expected_the_cells_must_agree() {
    let ran = Project::new(&[
        ("same.c", &c_main("puts(argv[0]);")),
        ("sign.c", &c_main("printf(\"%d\\n\", (char)200);")),
        ("ends_badly.c", &c_main("return 3;")),
    ])
    .matrix("");
    let ran = ran
        .exits(1)
        .says("compared with nothing")
        .judges("same.c", &["passed"]);
    ran.judges("sign.c", &["failed:diverged"])
        .judges("ends_badly.c", &["failed:exit"]);
}

#[test]
fn a_folder_with_a_main_is_one_case() {
    let project = Project::new(&[
        (
            "app/main.c",
            &c_main("int one(void), two(void); printf(\"%d\\n\", one() + two());"),
        ),
        (
            "app/one.c",
            "/* called by main() { } */ int one(void) { return 1; }",
        ),
        ("app/more/two.ll", "define i32 @two() { ret i32 2 }"),
        ("app/expected.txt", "3\n"),
    ]);
    for path in ["", "app", "app/main.c", "app/one.c"] {
        let ran = project.matrix(&format!("{path} {NATIVE}")).exits(0);
        assert_eq!(ran.cells().len(), 1);
        assert_eq!(ran.cells_of("app/main.c")[0]["compared_with"], "expected");
    }
    project.write("app/lost.c", HELLO_C);
    project
        .matrix("")
        .exits(2)
        .says("app/lost.c")
        .says("`main` of its own");
    project.write("app/lost.c", "");
    project.write("app/lost.expected", "");
    project.matrix("").exits(2).says("expected file of its own");
}

#[test]
fn a_run_that_would_check_nothing_is_refused() {
    let project = Project::new(&[("empty/notes.txt", ""), ("t/a.c", HELLO_C)]);
    project
        .matrix("empty")
        .exits(2)
        .says("no case found in empty");
    project.matrix("nowhere").exits(2).says("nowhere");
    project
        .matrix("t --filter '*.ll'")
        .exits(2)
        .says("no case found");
    project
        .matrix("t --target aarch46")
        .exits(2)
        .says("did you mean `aarch64`?");
    project.write("t/A.expected", "hello\n");
    project
        .matrix("t")
        .exits(2)
        .says("t/A.expected")
        .says("no source beside it");
    let skipped = Project::new(&[("a.c", &format!("//@ skip = \"later\"\n{HELLO_C}"))]);
    skipped.matrix(NATIVE).exits(2).judges("a.c", &["skipped"]);
}

#[test]
fn files_work_as_people_name_and_save_them() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let exits = "//@ exit = 3\n#include \"hé ader.h\"\nint main(void) { return CODE; }\n";
    let project = Project::new(&[
        (
            "trimaran.toml",
            &windows("[matrix]\ntargets = [\"x86_64\", \"aarch64\"]\n"),
        ),
        ("-dash.c", HELLO_C),
        ("@at.ll", &windows(HELLO_LL)),
        ("dé jà [1]/LOUD.C", &windows(exits)),
        ("dé jà [1]/hé ader.h", "#define CODE 3\n"),
        ("dé jà [1]/LOUD.EXPECTED", ""),
    ]);
    project
        .shell("ln -s .. 'dé jà [1]/up' && ln -s self self && mkdir ../'t m p'")
        .exits(0);
    let temporary = project.outside("t m p");
    let project = project.env("TMPDIR", &temporary);
    project.matrix("").exits(0);
    let ran = project.matrix("").exits(0);
    assert_eq!(ran.cells().len(), 6);
    assert!(ran.cells().iter().all(|cell| cell["build_cached"] == true));
    assert_eq!(
        ran.cells_of("dé jà [1]/LOUD.C")[0]["compared_with"],
        "expected"
    );
    project.run("matrix -- -dash.c").exits(0);
    assert_eq!(std::fs::read_dir(temporary).unwrap().count(), 0);
}

#[test]
fn cases_are_chosen_by_filter_and_named_from_the_root() {
    let project = Project::new(&[
        ("trimaran.toml", ""),
        ("t/sort/quick.c", HELLO_C),
        ("t/sort/merge.c", HELLO_C),
        ("t/hash.c", HELLO_C),
    ]);
    let listed = |line: &str| {
        project
            .shell(&format!("cd t && trimaran matrix --list {line}"))
            .exits(0)
            .stdout
    };
    assert_eq!(listed(""), "t/hash.c\nt/sort/merge.c\nt/sort/quick.c\n");
    assert_eq!(
        listed("sort/quick.c ../t/hash.c"),
        "t/hash.c\nt/sort/quick.c\n"
    );
    assert_eq!(listed("--filter 't/*e.c'"), "t/sort/merge.c\n");
    assert_eq!(listed("--filter sort --shard 2/2"), "t/sort/quick.c\n");
}

#[test]
fn fail_fast_stops_and_last_failed_resumes() {
    let bad = c_main("return 1;");
    let project = Project::new(&[("a.c", HELLO_C), ("b.c", &bad), ("c.c", &bad)]);
    let ran = project
        .matrix(&format!("{NATIVE} --fail-fast --jobs 1"))
        .exits(1);
    ran.judges("b.c", &["failed:exit"])
        .judges("c.c", &["skipped"]);

    project.matrix(NATIVE).exits(1);
    project.matrix(&format!("a.c {NATIVE}")).exits(0);
    project.run("cache clean").exits(0);
    assert_eq!(
        project.run("matrix --last-failed --list").stdout,
        "b.c\nc.c\n"
    );
    project.write("b.c", HELLO_C);
    project.write("c.c", HELLO_C);
    assert_eq!(
        project
            .matrix(&format!("{NATIVE} --last-failed"))
            .exits(0)
            .cells()
            .len(),
        2
    );
    assert_eq!(
        project
            .matrix(&format!("{NATIVE} --last-failed"))
            .exits(0)
            .cells()
            .len(),
        0
    );
}

/// A program that appends its name to `log` in the project, and then runs `rest`.
fn logging(name: &str, rest: &str) -> String {
    let log = format!(
        "FILE *log = fopen(argv[1], \"a\"); fputs(\"{name}\", log); long runs = ftell(log); fclose(log);"
    );
    format!(
        "//@ args = [\"{{root}}/log\"]\n{}",
        c_main(&format!("{log}\n{rest}"))
    )
}

#[test]
fn a_late_pass_is_flaky_and_every_run_executes_every_cell() {
    let project = Project::new(&[(
        "a.c",
        &logging("a", r#"printf("run %ld", runs); return runs < 4;"#),
    )]);
    project
        .matrix(&format!("{NATIVE} --retries 1"))
        .exits(1)
        .judges("a.c", &["failed:exit"]);
    assert_eq!(project.read("log"), "aa");
    project
        .matrix(&format!("{NATIVE} --retries 5"))
        .exits(0)
        .judges("a.c", &["flaky:exit"])
        .says("run 3");
    project
        .matrix(&format!("{NATIVE} --retries 5"))
        .exits(0)
        .judges("a.c", &["passed"]);
    assert_eq!(project.read("log"), "aaaaa");
}

#[test]
fn slow_cases_start_first() {
    let project = Project::new(&[
        ("a.c", &logging("a", "")),
        ("z.c", &logging("z", "if (runs == 4) sleep(2);")),
    ]);
    // Once both are built, their programs alone decide which is the slower.
    for path in ["a.c", "z.c", "a.c", "z.c", ""] {
        project
            .matrix(&format!("{path} {NATIVE} --jobs 1"))
            .exits(0);
    }
    assert_eq!(project.read("log"), "azazza");
}

#[test]
fn a_divergence_is_not_cleared_by_a_cell_that_ran_alone() {
    let project = Project::new(&[("a.c", &c_main("printf(\"%d\", (char)200);"))]);
    project.matrix("--target x86_64,aarch64").exits(1);
    for target in ["x86_64", "aarch64"] {
        project.matrix(&format!("--target {target}")).exits(0);
    }
    project.matrix("--last-failed").exits(1);
}

#[test]
fn a_usage_error_outdates_the_earlier_report() {
    let project = Project::new(&[("a.c", HELLO_C)]);
    project
        .run(&format!("matrix {NATIVE} --json out.json"))
        .exits(0);
    project.run("matrix --json=out.json --shard 5/4").exits(2);
    project.run("report out.json").exits(2);
}

#[test]
fn a_pipe_in_a_files_place_does_not_hang_the_run() {
    let project = Project::new(&[("a.c", HELLO_C), ("b.c", HELLO_C)]);
    project.shell("mkfifo a.expected b.stdin").exits(0);
    let ran = project.matrix(NATIVE).says("is a pipe");
    ran.judges("a.c", &["failed:output"])
        .judges("b.c", &["error:toolchain"]);
}
