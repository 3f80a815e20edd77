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
