//! What Tri's panics say, and tests that expect one.

use crate::project::{NATIVE, Project};

const NESTED: &str = "const TABLE: [i64] = (0..3).map(|n| pick(n));
struct Grid([i64]);
impl Grid { fn at(self, n: i64) -> i64 { self.0[n] } }
fn pick<T: Integer>(n: T) -> i64 {
    Grid([1, 2]).at(n as i64)
}
fn main() {
    println(pick(0));
    println(TABLE);
}
";

const PANIC: &str = "panic: index out of range: the index is 2 but the length is 2 at a.tri:3:42\n";

#[test]
fn a_backtrace_is_the_same_everywhere() {
    let project = Project::new(&[
        ("a.tri", NESTED),
        ("c/a.tri", &format!("{NESTED}//@ codegen = \"c\"\n")),
    ]);
    let project = project.env("TRI_BACKTRACE", "1");
    let backtrace = "  in Grid::at, called at a.tri:5:18
  in pick, called at a.tri:1:37
  in TABLE::{closure}, called at a.tri:1:29
  in TABLE, called at a.tri:9:13
  in main
";
    for line in [
        "eval a.tri",
        "run a.tri",
        "run c/a.tri",
        "run a.tri --target s390x",
        "run a.tri --target armv7",
        "run a.tri --target wasm32",
    ] {
        let ran = project.run(line).exits(101);
        assert_eq!(ran.stderr, format!("{PANIC}{backtrace}"), "{line}");
    }
    let ran = project.run("run a.tri --release").exits(101);
    ran.says("no backtrace: no function of a debug build is running");
}

#[test]
fn there_is_no_backtrace_unless_it_is_asked_for() {
    let project = Project::new(&[("a.tri", NESTED)]);
    assert_eq!(project.run("run a.tri").exits(101).stderr, PANIC);
}

#[test]
fn the_backtrace_of_endless_recursion_is_cut_short() {
    let source = "fn down(n: i64) -> i64 { down(n + 1) + 1 }\nfn main() { println(down(0)); }";
    let project = Project::new(&[("a.tri", source)]).env("TRI_BACKTRACE", "1");
    let frames = "  in down, called at a.tri:1:26\n".repeat(50);
    for line in ["eval a.tri", "run a.tri"] {
        let ran = project.run(line).exits(101);
        assert_eq!(
            ran.stderr,
            format!("panic: stack overflow\n{frames}  ...\n"),
            "{line}"
        );
    }
}

#[test]
fn a_test_that_should_panic_passes_only_if_it_does() {
    let source = r#"
        #[test] #[should_panic] fn any() { panic("boom"); }
        #[test] #[should_panic(expected = "out of range")] fn named() { println([1][1]); }
        #[test] #[should_panic] fn calm() {}
        #[test] #[should_panic(expected = "overflow")] fn other() { eprintln("overflow"); panic("boom"); }
        #[test] fn plain() { panic("boom"); }
        fn main() {}
    "#;
    Project::new(&[("a.tri", source)])
        .with_results(&format!("test {NATIVE} --profile debug"))
        .exits(1)
        .judges("a.tri::any", &["passed"])
        .judges("a.tri::named", &["passed"])
        .judges("a.tri::calm", &["failed:exit"])
        .judges("a.tri::other", &["failed:output"])
        .judges("a.tri::plain", &["failed:exit"]);
}
