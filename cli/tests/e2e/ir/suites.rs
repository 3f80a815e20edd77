//! `trimaran lint` on cases, folders and suites.

use crate::project::{HELLO_C, HELLO_LL, Project};

const COLD: &str = "define coldcc void @rare() { ret void }\n";

fn suite(command: &str) -> String {
    format!(
        "[[suite]]\ncases = ['tests/**/*.my']\nfrontend = {{ command = {command}, emits = 'll' }}\n"
    )
}

#[test]
fn it_runs_the_front_end_of_every_case_or_of_those_named() {
    let config = suite("['cat', '{file}']") + "sources = ['runtime.ll']";
    let project = Project::new(&[
        ("trimaran.toml", &config),
        ("runtime.ll", "define swiftcc void @shared() { ret void }"),
        ("tests/good/a.my", HELLO_LL),
        ("tests/bad/b.my", &format!("{COLD}{HELLO_LL}")),
        ("tests/skipped.my", ";@ skip = 'not yet'\nnonsense"),
    ]);
    let all = project
        .run("lint")
        .exits(1)
        .says("tests/bad/b.my: in `rare`");
    assert_eq!(all.stdout.matches("runtime.ll: in `shared`").count(), 1);
    project.run("lint tests/bad/b.my").exits(1).says("`coldcc`");
    project.write("runtime.ll", "@shared = global i8 0");
    project.run("lint tests/good runtime.ll").exits(0);

    project.write(
        "trimaran.toml",
        suite("['sh', '-c', 'echo broken >&2; exit 1', '{file}']"),
    );
    let ran = project.run("lint tests/good").exits(2);
    ran.says("tests/good/a.my: the front end exited with 1")
        .says("broken");
}

#[test]
fn ir_that_was_made_for_one_target_is_held_to_that_one() {
    let clang = "['clang-22', '--target={target}', '-S', '-emit-llvm', '-o', '-', '-xc', '{file}']";
    let source = "struct pair { long a; int b; };
        struct pair swap(struct pair, unsigned, char, long double);
        int main(int n, char **v) { __asm__(\"nop\"); return swap((struct pair){1, n}, n, n, n).b; }";
    let project = Project::new(&[("trimaran.toml", &suite(clang)), ("tests/a.my", source)]);
    assert_eq!(project.run("lint").exits(0).stdout, "");

    project.write(
        "trimaran.toml",
        suite("['sh', '-c', 'cat $0', '{file}', '{target}']"),
    );
    project.write("tests/a.my", COLD);
    project.run("lint --target x86_64").exits(0);
    let ran = project.run("lint --target x86_64,riscv64").exits(1);
    ran.says("breaks: riscv64-linux-musl\n")
        .never_says("aarch64");
}

#[test]
fn a_run_that_saw_no_ir_is_no_pass() {
    let project = Project::new(&[("a.c", HELLO_C)]);
    project.run("lint").exits(2).says("no LLVM IR");
    project.write("b.tri", "fn main() { println(\"hello\"); }");
    project.run("lint").exits(0);
}
