//! `trimaran run` on a program that is built already.

use std::fs;

use crate::project::{HELLO_C, Project, portable_main};

#[test]
fn the_file_says_what_runs_it() {
    let project = Project::new(&[("a.c", &portable_main("puts(argv[1]); return 3;"))]);
    let others = super::OTHERS.split(',');
    for target in others.chain(["x86_64-linux-gnu", "aarch64", "riscv64-linux-gnu"]) {
        project
            .run(&format!("build a.c --target {target} -o 'my prog.exe'"))
            .exits(0);
        // No C driver is needed.
        let ran = project.run("run 'my prog.exe' --cc absent -- 'one word'");
        assert_eq!(ran.exits(3).stdout.trim_end(), "one word", "{target}");
    }
}

#[test]
fn a_target_may_be_a_variant_and_has_to_fit() {
    let project = Project::new(&[
        (
            "trimaran.toml",
            "[target.sve]\nbase = 'aarch64'\nfeatures = ['+sve']",
        ),
        ("a.c", &portable_main(r#"__asm__("ptrue p0.b"); return 0;"#)),
        ("hello.c", HELLO_C),
    ]);
    project.run("build a.c --target sve -o a").exits(0);
    project.run("run a --target sve").exits(0);
    project.run("run a").exits(132).says("SIGILL");
    project
        .run("run a --target x86_64")
        .exits(2)
        .says("it is a program for aarch64-linux-musl, and not for x86_64");
    project
        .run("build hello.c --target aarch64-linux-gnu -o hello")
        .exits(0);
    project.run("run hello --target arm64").exits(0);
    project
        .run("run hello --target aarch64-linux-musl")
        .exits(2)
        .says("for aarch64-linux-gnu, and not");
}

#[test]
fn what_cannot_run_is_refused_with_the_cause() {
    let project = Project::new(&[("a.c", HELLO_C)]);
    project.run("build a.c --target riscv64 -o a").exits(0);
    project
        .run("build a.c --target aarch64-macos -o mac")
        .exits(0);
    project
        .shell("gcc -c a.c -o a.o && gcc -shared -fPIC a.c -o a.so")
        .exits(0);
    let mut bytes = fs::read(project.path("a")).unwrap();
    project.write("downloaded", &bytes);
    project.write("short", &bytes[..30]);
    bytes[18] = 43;
    project.write("sparc", &bytes);
    for (line, cause) in [
        ("downloaded", "chmod +x"),
        ("short", "cut short"),
        ("sparc", "it is for Sparc64"),
        ("a.o", "no program"),
        ("a.so", "no program"),
        ("mac", "aarch64-macos can only be built here"),
        ("a --release", "leave out --release"),
    ] {
        project.run(&format!("run {line}")).exits(2).says(cause);
    }
}
