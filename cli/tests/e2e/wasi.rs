//! WebAssembly under the built-in engine.

use crate::project::{HELLO_C, Project, portable_main};
use crate::wine::check_surroundings;

const WASM: &str = "--target wasm32";

#[test]
fn a_module_gets_what_its_case_says_and_the_engine_adds_nothing() {
    check_surroundings(WASM);
}

#[test]
fn a_trap_is_the_signal_that_a_native_program_would_raise() {
    let dies = |signal, body| format!("//@ signal = '{signal}'\n{}", portable_main(body));
    let divides = "volatile int zero = 0; return 7 * argc / zero;";
    let project = Project::new(&[
        ("pointer.c", &dies("SIGSEGV", "*(volatile int *)-8 = 1;")),
        ("divide.c", &dies("SIGFPE", divides)),
        ("abort.c", &dies("SIGABRT", "abort();")),
    ]);
    project.matrix(WASM).exits(0);
    let ran = project.run(&format!("run divide.c {WASM}"));
    ran.exits(136)
        .says("the module trapped: integer divide by zero");
}

#[test]
fn a_module_sees_no_file_outside_its_folder() {
    let opens = r#"return fopen("../program.wasm", "r") || fopen("/etc/passwd", "r");"#;
    Project::new(&[("a.c", &portable_main(opens))])
        .matrix(WASM)
        .exits(0);
}

#[test]
fn a_module_that_the_engine_cannot_run_is_an_error_that_nothing_excuses() {
    let imports = "//@ exit = 'nonzero'\n//@ xfail = 'no excuse'
        __attribute__((import_module(\"host\"), import_name(\"absent\"))) int absent(void);
        int main(void) { return absent(); }";
    Project::new(&[
        ("imports.c", imports),
        ("own.c", "//@ exit = 126\nint main(void) { return 126; }"),
    ])
    .matrix(WASM)
    .exits(2)
    .says("absent")
    .judges("imports.c", &["error:toolchain"])
    .judges("own.c", &["passed"]);
}

#[test]
fn a_users_runner_takes_the_engines_place() {
    let project = Project::new(&[
        ("a.c", HELLO_C),
        ("a.expected", "hello\n"),
        (
            "trimaran.toml",
            "[target.wasm32]\nrunner = ['./engine', '{root}/log', '{exe}']",
        ),
        (
            "engine",
            "#!/bin/sh\necho \"$2\" >>\"$1\"; exec trimaran __wasi 0 \"$2\" name",
        ),
    ]);
    project.matrix(&format!("a.c {WASM}")).exits(0);
    assert!(project.read("log").ends_with("/program.wasm\n"));
}
