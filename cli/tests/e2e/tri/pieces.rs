//! A large program, which is built and cached in pieces.

use std::fs;

use crate::project::{NATIVE, Project, Ran};

const MODULES: [&str; 4] = ["a", "b", "c", "d"];

const SHARED: &str = "pub const SQUARES: [i64] = (0..9).map(|n| n * n);
pub fn halve(n: i64, by: i64) -> i64 {
    n / by
}
";

const MODULE: &str = r#"use shared::{SQUARES, halve};
struct Item { name: String, size: i64 }
pub fn run(by: i64) -> i64 {
    let mut items = SQUARES.map(|size| Item { name: "{size}", size });
    items.sort_by_key(|item| item.name);
    println(items[2]);
    halve(items[2].size, by)
}
#[test]
fn runs() { assert_eq(run(2), 8); }
"#;

const MAIN: &str = "use std::env;
mod a; mod b; mod c; mod d;
fn main() {
    let by = env::args()[1].parse_int().unwrap();
    println(a::run(by) + b::run(by) + c::run(by) + d::run(by));
}
";

/// Each of its modules is too large to share a piece with another.
fn project() -> Project {
    let project = Project::new(&[("main.tri", MAIN), ("shared.tri", SHARED)]);
    for module in MODULES {
        project.write(&format!("{module}.tri"), MODULE);
    }
    project.env("TRIMARAN_TRI_PIECE_SIZE", "600")
}

fn output() -> String {
    "Item { name: \"16\", size: 16 }\n".repeat(MODULES.len()) + "32\n"
}

fn modules_compiled(ran: &Ran) -> usize {
    ran.said().matches("# built-in LLVM").count()
}

#[test]
fn an_edit_rebuilds_its_own_piece_and_gives_what_a_clean_build_does() {
    for profile in ["", "--release"] {
        let project = project();
        let build = || {
            modules_compiled(
                &project
                    .run(&format!("build . {profile} -v -o out"))
                    .exits(0),
            )
        };
        assert!(build() >= 8);
        assert_eq!(project.shell("./out 2").exits(0).stdout, output());
        assert_eq!(build(), 0);

        // Its piece, the root if an anchor moves, and the piece of a function that is now shared.
        let edited = MODULE.replace("    halve(", "    assert(by != 3);\n    halve(");
        project.write("b.tri", edited);
        assert!(matches!(build(), 1..=3), "{profile}");
        project
            .shell("./out 3")
            .exits(101)
            .says("assertion failed at b.tri:7:5");

        // Every module has a copy of `halve` in a release build.
        project.write("shared.tri", format!("\n\n{SHARED}"));
        assert_eq!(build(), if profile.is_empty() { 2 } else { 1 });
        project
            .shell("./out 0")
            .exits(101)
            .says("division by zero at shared.tri:5:5");

        let clean = format!("RAYON_NUM_THREADS=1 trimaran build . {profile} --no-cache -o clean");
        project.shell(&clean).exits(0);
        let [out, clean] = ["out", "clean"].map(|name| fs::read(project.path(name)).unwrap());
        assert!(out == clean, "{profile}");
    }
}

#[test]
fn tests_build_each_piece_once() {
    let ran = project().with_results(&format!("test {NATIVE} --profile debug --no-cache -v"));
    let ran = ran.exits(0);
    assert_eq!(ran.cells().len(), MODULES.len());
    assert_eq!(ran.said().matches("LLVM: main.generated.1.ll").count(), 1);
}

#[test]
fn pieces_link_in_each_object_format() {
    let project = project();
    for target in ["s390x", "wasm32-wasi"] {
        let ran = project.run(&format!("run . --target {target} -- 2"));
        assert_eq!(ran.exits(0).stdout, output());
    }
    for target in ["x86_64-windows-gnu", "aarch64-macos"] {
        project
            .run(&format!("build . --target {target} -o out"))
            .exits(0);
    }
}

#[test]
fn code_that_is_asked_for_is_one_module() {
    let project = project();
    project.run("build . --emit ir -o whole.ll").exits(0);
    let ir = project.read("whole.ll");
    assert!(
        MODULES
            .iter()
            .all(|it| ir.contains(&format!("tri.{it}::run")))
    );
}

#[test]
fn a_debugger_follows_calls_from_piece_to_piece() {
    let project = project();
    project.run("build . -o out").exits(0);
    project
        .shell("gdb-multiarch -batch -ex 'break shared.tri:3' -ex 'run 2' -ex backtrace out")
        .says("halve (n=16, by=2) at shared.tri:3")
        .says("run (by=2) at a.tri:7")
        .says("at main.tri:5");
}
