//! The commands for Tri.

mod git;
mod packages;
mod pieces;
mod repl;

use crate::project::{NATIVE, Project};

#[test]
fn a_new_project_checks_runs_and_passes() {
    let project = Project::new(&[]);
    project.run("new 'my app'").exits(0);
    project.run("check 'my app'").exits(0);
    for command in ["eval", "run", "run --release --target riscv64"] {
        assert_eq!(
            project
                .run(&format!("{command} 'my app' -- Ann"))
                .exits(0)
                .stdout,
            "Hello, Ann!\n"
        );
    }
    project
        .shell("cd 'my app' && trimaran test && trimaran matrix && trimaran build . && './my app'")
        .exits(0);
    project.write("my app/main.tri", "mine");
    project.run("new 'my app'").exits(2);
    assert_eq!(project.read("my app/main.tri"), "mine");
}

#[test]
fn a_compile_error_is_exit_1_with_its_place() {
    let project = Project::new(&[("a.tri", "fn main() {\n    let n: i64 = true;\n}\n")]);
    for command in [
        "check",
        "eval",
        "build",
        "run",
        "test --target x86_64",
        "matrix --target x86_64",
    ] {
        project
            .run(&format!("{command} a.tri"))
            .exits(1)
            .says("a.tri:2:18")
            .says("bool")
            .never_says("\x1b");
    }
    project.run("check absent.tri").exits(2);
}

#[test]
fn each_test_is_a_process_of_its_own_on_every_target() {
    let main = "//@ exit = 3\nuse shapes::area;\nuse std::process;\nfn main() -> i32 { 3 }
        #[test] fn passes() { assert_eq(area(2), 4); }
        #[test] fn panics() { assert_eq(area(2), 5); }
        #[test] fn exits() { process::exit(9); }";
    let shapes = "pub fn area(side: i64) -> i64 { side * side }\n#[test] fn inner() {}";
    let project = Project::new(&[("main.tri", main), ("shapes.tri", shapes)]);
    let ran = project.with_results("test").exits(1).says("main.tri:6:");
    assert_eq!(ran.cells().len(), 4 * 3);
    let again = ran.cells_of("main.tri::panics")[0]["reproduce"]
        .as_str()
        .unwrap()
        .to_owned();
    ran.judges("main.tri::passes", &["passed"])
        .judges("main.tri::shapes::inner", &["passed"])
        .judges("main.tri::panics", &["failed:exit"])
        .judges("main.tri::exits", &["failed:exit"]);
    project.shell(&again).exits(1).never_says("exits");
    project.matrix(NATIVE).exits(0);
    Project::new(&[("a.tri", "fn main() {}")])
        .run("test")
        .exits(2)
        .says("no `#[test]`");
}

#[test]
fn tests_and_errors_count_in_files_that_no_use_names() {
    let main = ("main.tri", "fn main() {}\n#[test] fn fine() {}");
    let failing = (
        "tests/deep/more.tri",
        "#[test] fn broken() { assert(false); }",
    );
    Project::new(&[main, failing])
        .with_results(&format!("test {NATIVE}"))
        .exits(1)
        .judges("main.tri::fine", &["passed"])
        .judges("main.tri::tests::deep::more::broken", &["failed:exit"]);

    let project = Project::new(&[main, ("sub/bad.tri", "fn bad() -> i64 { true }")]);
    for command in [
        "check".to_owned(),
        format!("test {NATIVE}"),
        format!("matrix {NATIVE}"),
    ] {
        project.run(&command).exits(1).says("sub/bad.tri:1:19");
    }
}

#[test]
fn check_prints_warnings_and_succeeds() {
    let project = Project::new(&[("a.tri", "fn main() {\n    let n = 1;\n}\n")]);
    let checked = project.run("check a.tri").exits(0);
    checked.says("warning: `n` is never used").says("a.tri:2:9");
    project.run("eval a.tri").exits(0).never_says("warning");
}

#[test]
fn the_ir_is_one_portable_text() {
    let source = "extern \"C\" { fn abs(n: i32) -> i32; }\nfn main() { println(\"{[abs(-4)]}\"); }";
    let project = Project::new(&[("a.tri", source)]);
    for profile in ["", "--release"] {
        let ir = |target| {
            project
                .run(&format!(
                    "build a.tri {profile} --emit ir --target {target}"
                ))
                .exits(0)
                .stdout
        };
        assert_eq!(ir("aarch64"), ir("armv7"));
        project.write("a.ll", ir("riscv64"));
        project.run("lint a.ll").exits(0);
    }
}

#[test]
fn a_function_can_be_kept_from_being_inlined() {
    let source = "struct S {}\nimpl S { #[inline(never)] fn kept(self) { print(1); } }
        fn merged() { print(2); }\nfn main() { S {}.kept(); merged(); }";
    Project::new(&[("a.tri", source)])
        .run("build a.tri --release --emit asm")
        .exits(0)
        .says("tri.S::kept")
        .never_says("tri.merged");
}

#[test]
fn every_driver_builds_tri() {
    let project = Project::new(&[
        ("a.tri", "fn main() { println(\"{1.5 * 3.0}\"); }"),
        ("a.expected", "4.5\n"),
    ]);
    for driver in [
        "--cc clang-22",
        "--cc aarch64-linux-gnu-gcc --target arm64",
        "--target riscv64-linux-gnu",
    ] {
        project
            .matrix(&format!("{driver} --profile debug,release"))
            .exits(0);
    }
}

#[test]
fn check_points_at_copies_only_when_asked() {
    let text = r#"fn main() { let mut a = [1]; let b = a; a.push(2); println("{a} {b}"); }"#;
    let project = Project::new(&[("a.tri", text)]);
    assert_eq!(project.run("check a.tri").exits(0).said(), "");
    let ran = project.run("check --copies a.tri").exits(0);
    ran.says("warning: this change copies `a`");
}
