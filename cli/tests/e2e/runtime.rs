//! What a compiled Tri program gets from its runtime, beyond what the corpus shows.

mod replay;
mod system;
mod verify;

use crate::project::Project;

/// Makes each mistake that the compiler must never make.
const MISTAKES_C: &str = "#include <stdint.h>
void *tri_allocate(int64_t size);
void tri_free(void *block, int64_t size);

void make_mistake(int64_t which) {
    volatile int64_t *block = tri_allocate(16);
    if (which == 1) return;
    tri_free((void *)block, 16);
    if (which == 2) tri_free((void *)block, 16);
    if (which == 3) block[0] -= 1;
    if (which == 4) block[1] = 0;
    if (which == 5) block[0] = *(int64_t *)(intptr_t)block[1];
}
";

const MISTAKES_TRI: &str = r#"use std::env;
extern "C" { fn make_mistake(which: i64); }
fn main() { make_mistake(env::args()[1].parse_int().unwrap()); }
"#;

/// Frees and makes cells and arrays of every kind of size, while others must keep their contents.
const CHURN: &str = r#"enum Tree { Leaf, Node(Tree, String, Tree) }

fn grow(depth: i64) -> Tree {
    if depth == 0 { Tree::Leaf } else { Tree::Node(grow(depth - 1), "{depth}", grow(depth - 1)) }
}

fn counting(length: i64) -> [i64] {
    let mut numbers = [];
    for n in 0..length { numbers.push(n); }
    numbers
}

fn main() {
    let (first, mut kept) = (grow(9), [[]; 3]);
    for round in 0..150 {
        kept[round % 3] = counting(round * 7919 % (1 << (round % 17)));
        assert(grow(round % 10) != Tree::Leaf || round % 10 == 0);
        for numbers in kept { assert(numbers == (0..numbers.len())); }
    }
    assert(first == grow(9));
}
"#;

/// A project with the release build of this program as `./program`.
fn built(source: &str) -> Project {
    let project = Project::new(&[("program.tri", source)]);
    project
        .run("build program.tri --release -o program")
        .exits(0);
    project
}

#[test]
fn the_memory_check_finds_each_kind_of_mistake() {
    let project = Project::new(&[
        ("main.tri", MISTAKES_TRI),
        ("native/mistakes.c", MISTAKES_C),
    ]);
    project.run("build . -o program").exits(0);
    project.shell("TRI_CHECK_MEMORY=1 ./program 0").exits(0);
    project.shell("./program 1").exits(0);
    for (which, message) in [
        (1, "never freed: 1"),
        (2, "freed twice"),
        (3, "retained or released after it was freed"),
        (4, "written after it was freed"),
        (5, "an invalid address"),
    ] {
        let ran = project.shell(&format!("TRI_CHECK_MEMORY=1 ./program {which}"));
        ran.exits(97).says("memory error: ").says(message);
    }
}

/// The corpus runs under the memory check, which has an allocator of its own.
#[test]
fn the_usual_allocator_works_at_each_width_and_byte_order() {
    let project = Project::new(&[("churn.tri", CHURN), ("churn.expected", "")]);
    let ran = project.matrix("--target x86_64 --target s390x --target armv7");
    ran.exits(0).judges("churn.tri", &["passed"]);
}

#[test]
fn hello_world_is_small() {
    let project = built(r#"fn main() { println("hello"); }"#);
    let size = project.path("program").metadata().unwrap().len();
    assert!(size < 100_000, "{size} bytes");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let project = built(r#"fn main() { loop { println("yes"); } }"#);
    let ran = project.shell("{ ./program; echo $? > code; } | head -n 1");
    assert_eq!((&*ran.stdout, &*ran.stderr), ("yes\n", ""));
    assert_eq!(project.read("code"), "141\n");
}

#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let project = built(r#"fn main() { println("lost"); }"#);
    project
        .shell("./program > /dev/full")
        .exits(101)
        .says("cannot write to stdout");
}

#[test]
fn memory_runs_out_with_a_panic_under_a_limit() {
    let project = built(
        r#"enum List { End, More(List) }
           fn main() {
               println("before");
               let mut list = List::End;
               loop { list = List::More(list); }
           }"#,
    );
    let ran = project.shell("ulimit -v 200000; ./program").exits(101);
    assert_eq!(
        (&*ran.stdout, &*ran.stderr),
        ("before\n", "panic: out of memory\n")
    );
}

#[test]
fn frames_of_megabytes_overflow_with_a_panic() {
    let mut source =
        String::from("struct S0 { a: i64, b: i64 } fn make0(n: i64) -> S0 { S0 { a: n, b: n } }");
    for level in 1..=15 {
        let below = level - 1;
        source += &format!(
            "struct S{level} {{ a: S{below}, b: S{below} }}
             fn make{level}(n: i64) -> S{level} {{ let a = make{below}(n); S{level} {{ a, b: a }} }}"
        );
    }
    let copies = "let s = if n % 2 == 0 { s } else { make15(n) };".repeat(8);
    source += &format!(
        "fn dive(n: i64, s: S15) {{ {copies} dive(n + 1, s); }} fn main() {{ dive(0, make15(0)); }}"
    );
    let project = Project::new(&[("program.tri", &source)]);
    project
        .run("run program.tri")
        .exits(101)
        .says("panic: stack overflow");
}

#[test]
fn the_ir_names_no_target_and_no_folder() {
    let project = Project::new(&[("program.tri", r#"fn main() { println([1.5][0]); }"#)]);
    for target in ["x86_64", "s390x", "armv7"] {
        let line =
            format!("build program.tri --release --target {target} --emit ir -o {target}.ll");
        project.run(&line).exits(0);
        assert_eq!(
            project.read(&format!("{target}.ll")),
            project.read("x86_64.ll")
        );
    }
    let ir = project.read("x86_64.ll");
    for word in [
        "target triple",
        "datalayout",
        "target-cpu",
        project.root.to_str().unwrap(),
    ] {
        assert!(!ir.contains(word), "the IR holds {word}");
    }
    project.run("lint x86_64.ll").exits(0);
}
