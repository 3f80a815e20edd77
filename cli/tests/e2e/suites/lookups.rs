//! Settings that are looked up in comments, files and JSON.

use crate::manual::{follow, page};
use crate::project::{HELLO_C, NATIVE, Project, c_main};

fn suite(settings: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write(
        "trimaran.toml",
        format!("[[suite]]\ncases = ['t/*.c']\n{settings}"),
    );
    project
}

fn hello_with(comment: &str) -> String {
    format!("{HELLO_C}\n{comment}\n")
}

#[test]
fn the_page_on_lookups_shows_what_really_happens() {
    assert_eq!(follow(&page("docs/lookups.md")), 2);
}

#[test]
fn a_case_is_held_against_what_is_found_and_fails_if_nothing_is() {
    let settings = "expected = { pattern = '// out: (.*)' }\n\
        compile-error = { pattern = '// error: (.*)', optional = true }";
    let project = suite(
        settings,
        &[
            ("t/right.c", &hello_with("// out: hello")),
            ("t/wrong.c", &hello_with("// out: bye")),
            ("t/none.c", HELLO_C),
            (
                "t/rejected.c",
                "int main(void) { return x; } // error: undeclared",
            ),
            (
                "t/own.c",
                &hello_with("//@ expected = { pattern = '// is: (.*)' }\n// is: hello"),
            ),
            ("t/unjudged.c", &hello_with("//@ expected = false")),
        ],
    );
    let ran = project.matrix(NATIVE).exits(1);
    ran.judges("t/right.c", &["passed"])
        .judges("t/wrong.c", &["failed:output"])
        .judges("t/rejected.c", &["passed"])
        .judges("t/own.c", &["passed"])
        .judges("t/unjudged.c", &["passed"])
        .says("trimaran.toml:3 finds nothing: nothing in t/none.c matches")
        .says("4 passed");
}

#[test]
fn a_lookup_that_no_case_has_stops_every_part_of_the_run() {
    let settings = "exit = { pattern = 'exit: (.*)', optional = true }";
    let project = suite(settings, &[("t/a.c", HELLO_C), ("t/b.c", HELLO_C)]);
    let parts = ["", "t/a.c", "--filter a.c", "--shard 1/2"];
    for part in parts {
        let ran = project.run(&format!("matrix --list {part}")).exits(2);
        ran.says("trimaran.toml:3:8: the lookup of `exit` finds nothing in any case");
    }
    project.write("t/b.c", hello_with("// exit: 0"));
    for part in parts {
        project.run(&format!("matrix --list {part}")).exits(0);
    }
}

#[test]
fn bless_writes_a_whole_file_and_no_other() {
    let project = suite(
        "expected = { file = '{dir}/{stem}.out' }",
        &[
            ("t/a.c", HELLO_C),
            (
                "t/b.c",
                &hello_with("//@ expected = { pattern = '// is: (.*)' }\n// is: bye"),
            ),
        ],
    );
    let ran = project.matrix(&format!("{NATIVE} --bless")).exits(1);
    ran.says("t/b.c is not blessed");
    assert_eq!(project.read("t/a.out"), "hello\n");
    assert!(!project.path("t/b.out").exists());
}

#[test]
fn the_audit_knows_what_lookups_read_and_what_they_replace() {
    let settings =
        "expected = { pattern = '// out: (.*)' }\nexit = { file = '{dir}/{stem}.expected' }";
    let source = hello_with("// out: hello");
    let project = suite(
        settings,
        &[
            ("t/a.c", &source),
            ("t/a.expected", "0\n"),
            ("t/a.out", "a log"),
        ],
    );
    project.matrix(NATIVE).exits(0);
    project.write("t/a.c.expected", "bye\n");
    project
        .matrix(NATIVE)
        .exits(2)
        .says("t/a.c.expected is the expected output of no case");
}

#[test]
fn looked_up_arguments_hand_a_program_its_case() {
    let config = "[[suite]]\ncases = ['*.txt']\nprogram = 'echo.c'\n\
        args = { pattern = 'args: (.*)' }\nexpected = { pattern = 'out: (.*)' }";
    let echo = "#include <stdio.h>\nint main(int n, char **words) { puts(words[2]); }";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("echo.c", echo),
        ("a.txt", "args: a 'b c'\nout: b c"),
    ]);
    project.matrix(NATIVE).exits(0).judges("a.txt", &["passed"]);
}

#[test]
fn an_entry_of_sources_chooses_its_files_and_targets() {
    let settings = "expected = false\nsources = [\n\
        { files = ['rt/*.c'], exclude = ['*/broken.c'], targets = ['!riscv64*'] },\n\
        { files = ['riscv/*.c'], targets = ['riscv64*', '!*-gnu'] },\n]";
    let project = suite(
        settings,
        &[
            ("t/a.c", &c_main("int zero(void); return zero();")),
            ("rt/zero.c", "int zero(void) { return 0; }"),
            ("rt/broken.c", "no C"),
            ("riscv/zero.c", "int zero(void) { return 1; }"),
        ],
    );
    let ran = project.matrix("--target x86_64 --target riscv64").exits(1);
    ran.judges("t/a.c", &["passed", "failed:exit"]);
}

#[test]
fn the_flags_of_an_entry_of_sources_are_for_its_files_alone() {
    let settings = "exit = 5\nsources = [{ files = ['n.cc'], cflags = ['-DN=5'] }]";
    let case = "#ifdef N\n#error\n#endif\nint n(void);\nint main(void) { return n(); }";
    let part = "extern \"C\" int n() { return N; }";
    let project = suite(settings, &[("t/a.c", case), ("n.cc", part)]);
    project.matrix(NATIVE).exits(0).judges("t/a.c", &["passed"]);
}
