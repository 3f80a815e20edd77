//! What a case can ask for beside its expected output: files, skips, directives and its own tests.

use crate::project::{NATIVE, Project, c_main, portable_main};

#[test]
fn files_are_copied_with_their_paths_and_the_originals_are_safe() {
    let body = r#"FILE *file = fopen(argv[1], "r+"); if (!file) return 1;
        putchar(getc(file)); rewind(file); fputs("spoilt", file); return argc - 2;"#;
    let case = |files: &str, arg: &str| {
        format!(
            "//@ files = ['{files}']\n//@ args = {arg}\n{}",
            c_main(body)
        )
    };
    let project = Project::new(&[
        ("data/deep/ü x.txt", "r"),
        ("t/own/x.txt", "b"),
        ("t/root.c", &case("data/**", "['data/deep/ü x.txt']")),
        ("t/root.expected", "r"),
        ("t/beside.c", &case("own", "['own/x.txt']")),
        ("t/beside.expected", "b"),
    ]);
    project.matrix("").exits(0);
    assert_eq!(project.read("t/own/x.txt"), "b");

    project.write("t/beside.c", case("{dir}/own/*", "['own/x.txt', 'fail']"));
    project.matrix(NATIVE).exits(1);
    for _ in 0..2 {
        let script = ".trimaran/failed/default/t/beside.c/x86_64-linux-musl-release/run.sh";
        assert_eq!(project.shell(script).exits(1).stdout, "b");
    }
    for (files, why) in [
        ("none/*", "matches no file"),
        ("../data", "outside the working folder"),
    ] {
        project.write("t/beside.c", case(files, "[]"));
        project
            .matrix(NATIVE)
            .exits(2)
            .says("t/beside.c:1")
            .says(why);
    }
}

#[test]
fn an_exit_code_can_skip_a_cell_and_is_never_blessed() {
    let body = "#if __aarch64__\nputs(\"no such device\"); return 77;\n#endif\nputs(\"fine\");";
    let project = Project::new(&[("a.c", &format!("//@ skip-exit = 77\n{}", c_main(body)))]);
    let ran = project
        .matrix("--bless")
        .exits(0)
        .judges("a.c", &["passed", "skipped", "passed"]);
    assert_eq!(
        ran.cells()[1]["message"],
        "it exited with 77: no such device"
    );
    assert_eq!(project.read("a.expected"), "fine\n");
    project
        .matrix("--target aarch64")
        .exits(2)
        .says("no cell was executed");
}

#[test]
fn directives_must_match_stdout() {
    let program = c_main(r#"printf("at %p\nsum 3\n", argv);"#);
    let case = |directives: &str| {
        format!("//@ check = 'CHECK'\n//@ xfail-on = ['output']\n{directives}\n{program}")
    };
    let ran = Project::new(&[
        (
            "right.c",
            &case("// CHECK: at 0x{{[0-9a-f]+}}\n// CHECK-NEXT: sum 3"),
        ),
        ("wrong.c", &case("// CHECK: at\n// CHECK-NEXT: sum 4")),
        ("none.c", &case("//@ xfail = 'no excuse'\n// CHEKC: at")),
    ])
    .matrix("")
    .exits(1);
    let ran = ran
        .says("CHECK-NEXT: sum 4")
        .says("sum 3")
        .says("has no `CHECK:` line");
    ran.judges("right.c", &["passed"])
        .judges("wrong.c", &["failed:output"])
        .judges("none.c", &["failed:output"]);
}

#[test]
fn directives_must_match_each_architecture_s_assembly() {
    let case = |directives: &str| {
        let body = "double root(double x) { return __builtin_fabs(x); } int main(void) {}";
        format!("//@ check-asm = 'ASM'\n{directives}\n{body}")
    };
    let ran = Project::new(&[
        (
            "right.c",
            &case("// ASM-LABEL: root:\n// ASM-AARCH64: fabs d0\n// ASM-RISCV64: fabs.d"),
        ),
        ("arm.c", &case("//@ build-only = true\n// ASM-ARM64: fsqrt")),
        ("typo.c", &case("// ASM: root:\n// ASM-ARCH64: fsqrt")),
    ])
    .matrix("")
    .exits(1);
    let ran = ran
        .says("did you mean `ASM-AARCH64`?")
        .judges("right.c", &["passed"]);
    ran.judges("arm.c", &["passed", "failed:output", "passed"])
        .judges("typo.c", &["failed:output"]);
}

#[test]
fn a_program_s_own_tests_are_results() {
    let tap = r#"printf("1..2\nok 1 - any\n%sok 2 - signed char\n", (char)-1 < 0 ? "" : "not ");"#;
    let case =
        |settings: &str, body: &str| format!("//@ results = 'tap'\n{settings}\n{}", c_main(body));
    let foreseen = "//@ [aarch64] xfail = { test = 'signed char', reason = 'unsigned here' }";
    let ran = Project::new(&[
        ("tap.c", &case("", tap)),
        ("foreseen.c", &case(foreseen, tap)),
        ("short.c", &case("", r#"puts("1..2\nok 1");"#)),
        ("empty.c", &case("", "")),
    ])
    .matrix("--target x86_64,aarch64")
    .exits(1);
    let tests = &ran.cells_of("tap.c")[1]["tests"];
    assert_eq!(
        [&tests[1]["name"], &tests[1]["status"]],
        ["signed char", "failed"]
    );
    let ran = ran
        .says("plans 2 tests and has 1")
        .judges("tap.c", &["passed", "failed:output"]);
    let ran = ran.judges("foreseen.c", &["passed", "xfailed:output"]);
    ran.judges("short.c", &["failed:output"])
        .judges("empty.c", &["failed:output"]);
}

#[test]
fn a_junit_report_is_read_from_the_file_that_the_program_is_given() {
    let body =
        r#"fputs("<testsuite><testcase name='a' time='0.5'/></testsuite>", fopen(argv[1], "w"));"#;
    let case = format!(
        "//@ results = 'junit'\n//@ args = ['{{results}}']\n{}",
        portable_main(body)
    );
    let project = Project::new(&[("a.c", &case)]);
    let ran = project
        .matrix("--target x86_64,riscv64,wasm32-wasi")
        .exits(0);
    assert!(
        ran.cells()
            .iter()
            .all(|cell| cell["tests"][0]["seconds"] == 0.5)
    );
    project.write("a.c", case.replace("{results}", "other.xml"));
    project.matrix(NATIVE).exits(2).says("need each other");
}
