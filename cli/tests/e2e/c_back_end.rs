//! Tri through C: `build --emit c` and `codegen = "c"`.

use crate::project::{HELLO_LL, NATIVE, Project};

const STRICT: &str = "-std=c11 -pedantic-errors -Wall -Wextra -Werror";
const UBSAN: &str = "-fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all";

/// It is full of what C leaves undefined, or would take for its own.
const AWKWARD: &str = r#"extern "C" {
    fn strlen(text: String) -> i32;
    fn report(n: i64) -> i64;
}

enum Tree { Leaf, Node(Tree, i64, Tree) }

#[inline(never)]
fn hide<T>(value: T) -> T { value }

fn int(errno: i64, stdout: i64) -> i64 {
    let (unix, NULL) = (errno * 2, stdout);
    unix + NULL
}

fn size(tree: Tree) -> i64 {
    match tree {
        Tree::Leaf => 0,
        Tree::Node(left, _, right) => size(left) + 1 + size(right),
    }
}

fn main() {
    println("{hide(i64::MAX).wrapping_add(1)} {hide(65535u16).wrapping_mul(65535)} {hide(-1) << 63}");
    println("{hide(1e300) as i32} {hide(0.0 / 0.0) as u8} {hide(-5.5) % 2.0} {hide(i8::MIN).checked_mul(-1)}");
    println("{hide(0u8).leading_zeros()} {hide(0i16).trailing_zeros()} {hide(-1i32).count_ones()} {!hide(5u64)}");
    println("{hide(0.1) * 10.0 - 1.0} {int(20, 2)} {size(Tree::Node(Tree::Leaf, 1, Tree::Leaf))}");
    println("what??/ \\ \"é1\" {strlen("0123456789".repeat(50)[100..400])} {report(20)} {"LONG".len()}");
    println([1, 2, 3][hide(3)]);
}
"#;

const PRINTED: &str = "\
-9223372036854775808 1 -9223372036854775808
2147483647 0 -1.5 None
8 16 32 18446744073709551610
0.0 42 1
what??/ \\ \"é1\" 300 21 5000
";

#[test]
fn one_file_builds_with_any_compiler_and_no_trimaran() {
    let project = Project::new(&[
        ("main.tri", &AWKWARD.replace("LONG", &"x".repeat(5000))),
        // The runtime has a private function of this name.
        (
            "native/report.c",
            "#include <stdint.h>\nint64_t report(int64_t n) { return n + 1; }\n",
        ),
    ]);
    let ran = project.run("build . --emit c -o debug.c").exits(0);
    ran.says("the program also needs native/report.c");
    project
        .run("build . --release --emit c -o release.c")
        .exits(0);
    for compile in [
        format!("gcc -O2 {STRICT} {UBSAN} release.c"),
        format!("clang-22 -O1 {STRICT} -fsanitize=undefined -fsanitize-trap=all debug.c"),
        "tcc release.c".to_owned(),
    ] {
        project
            .shell(&format!("{compile} native/report.c -lm -o program"))
            .exits(0);
        let ran = project.shell("TRI_CHECK_MEMORY=1 ./program").exits(101);
        assert_eq!(ran.stdout, PRINTED, "{compile}");
        let panic =
            "panic: index out of range: the index is 3 but the length is 3 at main.tri:29:13\n";
        assert_eq!(ran.stderr, panic, "{compile}");
    }
}

#[test]
fn the_file_is_the_same_for_every_target_and_keeps_the_programs_names() {
    let source = "fn triple(amount: i64) -> i64 { amount * 3 }\nfn main() { println(triple(2)); }";
    let project = Project::new(&[("a.tri", source)]);
    let c = |target: &str| {
        let line = format!("build a.tri --release --emit c --target {target}");
        project
            .run(&line)
            .exits(0)
            .says("int64_t Tri_triple(int64_t amount_1) {")
            .stdout
    };
    assert!(c("s390x") == c("armv7"));
}

#[test]
fn a_part_of_the_corpus_passes_through_gcc_on_three_targets() {
    let corpus = Project::copy_of("compiler/corpus");
    let config = format!(
        "[matrix]
         targets = ['x86_64-linux-gnu', 'aarch64-linux-gnu', 'riscv64-linux-gnu']
         profiles = ['release']
         [target.x86_64-linux-gnu]
         cc = 'gcc'
         [target.aarch64-linux-gnu]
         cc = 'aarch64-linux-gnu-gcc'
         [target.riscv64-linux-gnu]
         cc = 'riscv64-linux-gnu-gcc'
         [[suite]]
         cases = [
             'integers/{{casts,division,shifts}}.tri', 'floats/never_fused.tri', 'closures/changing_captures.tri',
             'memory/deep_mixed_drop.tri', 'panics/stack_overflow.tri', 'slices/are_values.tri',
             'types/mixed_layout.tri', 'native/narrow_integers/main.tri', 'tasks/large_arrays.tri',
         ]
         codegen = 'c'
         env = {{ TRI_CHECK_MEMORY = '1' }}
         [[suite.override]]
         targets = ['x86_64-linux-gnu']
         cflags = {:?}",
        Vec::from_iter(UBSAN.split(' '))
    );
    corpus.write("trimaran.toml", config);
    let ran = corpus.matrix("-v").exits(0);
    assert_eq!(ran.cells().len(), 11 * 3);
    assert!(ran.cells().iter().all(|cell| cell["status"] == "passed"));
    ran.says("casts.generated.c").never_says("built-in LLVM");
}

#[test]
fn only_tri_becomes_c() {
    let project = Project::new(&[("a.ll", &format!(";@ codegen = \"c\"\n{HELLO_LL}"))]);
    let ran = project.run(&format!("build a.ll {NATIVE}")).exits(2);
    ran.says("does not turn LLVM IR into C");
    let ran = project.run("build a.ll --emit c").exits(2);
    ran.says("`--emit c` is for Tri");
}
