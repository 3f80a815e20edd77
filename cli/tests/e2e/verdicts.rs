//! A pass means that the declared thing happened, and blame comes from evidence.

use crate::project::{HELLO_C, NATIVE, Project, c_main};

#[test]
fn a_source_line_that_another_error_quotes_is_not_the_compile_error() {
    let project = Project::new(&[
        (
            "quoted.c",
            "//@ compile-error = 'overflow'\nint main(void) { int overflow = 1 return 0; }",
        ),
        (
            "header.c",
            "//@ compile-error = 'overflow'\n#include \"header.h\"\n",
        ),
        ("header.h", "int overflow = 1 return;\n"),
        (
            "said.c",
            "//@ compile-error = 'an overflow'\n#error an overflow\n",
        ),
        (
            "quoted.ll",
            ";@ compile-error = 'mismatch'\ndefine i32 @main() { nonsense } ; mismatch\n",
        ),
        (
            "quoted.tri",
            "//@ compile-error = 'mismatch'\nfn main() { nosuch; } // mismatch\n",
        ),
    ]);
    for tools in [NATIVE, "--target x86_64-linux-gnu --cc gcc"] {
        let mut ran = project.matrix(tools).exits(1).judges("said.c", &["passed"]);
        for case in ["quoted.c", "header.c", "quoted.ll", "quoted.tri"] {
            ran = ran.judges(case, &["failed:compile"]);
        }
    }
}

#[test]
fn a_reference_that_fails_by_itself_is_an_error() {
    let project = Project::new(&[
        (
            "trimaran.toml",
            "[[suite]]\ncases = ['*.c']\nreference.command = ['python3', 'interp.py']",
        ),
        ("interp.py", "import no_such_module"),
        ("one.c", &c_main("perror(\"data\"); return 1;")),
        ("two.c", &c_main("return 2;")),
    ]);
    let ran = project.matrix(NATIVE).exits(2).says("no_such_module");
    ran.judges("one.c", &["error:toolchain"]);
    project.shell("rm interp.py").exits(0);
    project
        .matrix(NATIVE)
        .exits(2)
        .judges("two.c", &["error:toolchain"]);
}

#[test]
fn char_is_blamed_only_if_its_other_sign_mends_the_failure() {
    let sign = c_main("printf(\"%d\", (char)200);");
    let project = Project::new(&[
        ("sign.c", &sign),
        ("sign.expected", "-56"),
        ("diverges.c", &sign),
        ("other.c", &c_main("#if !__x86_64__\nreturn 1;\n#endif")),
    ]);
    let ran = project.matrix("").exits(1);
    for (case, is_blamed) in [("sign.c", true), ("diverges.c", true), ("other.c", false)] {
        assert_eq!(
            ran.cells_of(case)[1]["char_sign_matters"],
            is_blamed,
            "{case}"
        );
    }
}

#[test]
fn bless_replaces_a_file_only_with_what_every_usual_target_prints() {
    let project = Project::new(&[
        ("a.c", &c_main("printf(\"%d\", (char)-1);")),
        ("a.expected", "255"),
        ("new.c", HELLO_C),
    ]);
    let ran = project.matrix(&format!("{NATIVE} --bless")).exits(1);
    ran.says("a.c is not blessed")
        .says("leaves out the target aarch64");
    assert_eq!(project.read("a.expected"), "255");
    assert_eq!(project.read("new.expected"), "hello\n");
}

#[test]
fn a_byte_order_mark_in_stdin_is_named_and_never_blessed() {
    let body = "int n = 0; scanf(\"%d\", &n); printf(\"%d\", n);";
    let project = Project::new(&[("a.c", &c_main(body))]);
    project.write("a.stdin", b"\xff\xfe7\0");
    project
        .matrix(&format!("{NATIVE} --bless"))
        .says("a.stdin is UTF-16");
    assert!(!project.path("a.expected").exists());
    project.write("a.expected", "7");
    project.matrix(NATIVE).exits(1).says("a.stdin is UTF-16");
}

#[test]
fn the_results_keep_warnings_and_say_what_was_left_out() {
    let project = Project::new(&[
        ("a.c", &format!("#warning mind the gap\n{HELLO_C}")),
        ("b.c", HELLO_C),
        ("other/trimaran.toml", ""),
    ]);
    for _ in ["built", "cached"] {
        let ran = project
            .matrix("--target x86_64,aarch64 --filter a.c")
            .exits(0);
        assert!(
            ran.cells()[0]["warnings"][0]
                .as_str()
                .unwrap()
                .contains("mind the gap")
        );
        let left_out = [
            "other, which has its own trimaran.toml",
            "1 case that no --filter matches",
            "the target riscv64",
        ];
        assert_eq!(ran.results["left_out"], serde_json::json!(left_out));
    }
}

#[test]
fn a_failed_cell_s_files_have_names_that_ci_systems_accept() {
    let project = Project::new(&[("a:\"b\"?.c", &c_main("return 1;"))]);
    project.matrix(NATIVE).exits(1);
    let folder = ".trimaran/failed/default/a%3A%22b%22%3F.c/x86_64-linux-musl-release";
    project.shell(&format!("{folder}/run.sh")).exits(1);
}
