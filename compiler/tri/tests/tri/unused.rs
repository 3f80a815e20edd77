//! The warnings of names that nothing uses.

use trimaran_tri::{LibraryCheck, Styling, check_text};

use crate::run::{in_repository, sources_in, warnings};

/// The name in each warning, all of which must be of unused names.
#[track_caller]
fn unused(source: &str) -> Vec<String> {
    let name = |warning: &String| {
        assert!(warning.ends_with("is never used"), "{warning}");
        warning.split('`').nth(1).unwrap().to_owned()
    };
    warnings(source).iter().map(name).collect()
}

#[test]
fn each_kind_of_name_can_be_unused() {
    for (source, names) in [
        ("pub fn f(a: i64) { let b = 1; for c in 0..2 {} }", "a b c"),
        (
            "pub fn f() { let a = 1; let a = 2; [a].map(|b| 0); }",
            "a b",
        ),
        (
            "pub fn f() { let [a, b @ ..] = [1] else { return }; }",
            "a b",
        ),
        ("use std::fs; use std::io::{flush as f, *};", "fs io::* f"),
        (
            "fn a() { b(); a(); } fn b() {} pub fn f() { let a = 1; print(a); }",
            "a b",
        ),
        (
            "const A: i64 = B; const B: i64 = 1; type C = i64; trait D { fn d(self); }",
            "A B C D",
        ),
        (
            "enum A { More(A), End } impl A { pub fn new() -> A { A::End } fn f() {} }",
            "A",
        ),
        (
            "pub struct A {} impl A { fn f(self) {} const B: i64 = 1; }",
            "f B",
        ),
        ("fn main() { fn inner() {} use std::env; }", "inner env"),
        ("extern \"C\" { fn abs(n: i32) -> i32; }", "abs"),
    ] {
        assert_eq!(unused(source).join(" "), names, "{source}");
    }
}

#[test]
fn every_kind_of_use_counts() {
    for source in [
        "use std::fs as _fs; fn _f(_a: i64) { let _b = g(); } fn g() {} struct _S {}",
        "pub fn f(a: i64, b: i64, mut c: i64) requires a > 0 ensures b > c {}",
        "pub fn f(a: i64, width: i64) -> fn() -> String { || \"{a:width$}\" }",
        "pub fn f(p: (i64, i64)) { match p { (a, 0) | (0, a) if a > 0 => {} _ => {} } }",
        "const A: i64 = 1; const B: i64 = 5; fn main() { match 1 { A..B => {} _ => {} } }",
        "const A: i64 = 1; fn main() { match 1 { A => {} _ => {} } }",
        "enum E { A } use E::*; fn main() { print(A); }",
        "struct A {} type B = [A]; struct C { b: B } fn main() { print(C { b: [] }); }",
        "fn helper() {} #[test] fn t() { helper(); }",
        "fn helper() {} pub use crate::helper as public; pub use std::fs;",
        "use std::io; use io::flush; fn main() { flush(); }",
        "use std::ops::Add; fn main() { print(1.add(2)); }",
        "struct A {} impl Show for A { fn show(self) -> String { self.text() } }
         impl A { fn text(self) -> String { \"\" } } fn main() { print(A {}); }",
        "trait A { fn a(self) -> i64 { one() } } trait B: A {} fn one() -> i64 { 1 }
         pub fn f<T: B>(t: T) -> i64 { t.a() }",
        "pub fn f() { let N = 1; let (A, mut B) = (N, 2); B += A; print(B); }",
    ] {
        assert_eq!(unused(source), [""; 0], "{source}");
    }
}

#[test]
fn a_flood_of_warnings_is_cut_short() {
    let warnings = warnings(&format!("fn main() {{\n{}}}", "let a = 1;\n".repeat(5000)));
    assert_eq!(warnings.len(), 31);
    assert_eq!(warnings[30], "there are more warnings than these 30");
}

#[test]
fn the_library_the_examples_and_the_template_have_no_warnings() {
    let library = check_text("empty.tri", b"", LibraryCheck::Whole).unwrap();
    assert_eq!(library.render_warnings(Styling::Plain), "");

    let examples = in_repository("examples/tri").read_dir().unwrap();
    let folders = examples.map(|entry| entry.unwrap().path());
    let mut programs: Vec<_> = folders.filter(|it| it.join("main.tri").exists()).collect();
    assert!(!programs.is_empty());
    for folder in ["examples/tri", "bench/programs", "cli/templates"] {
        programs.extend(sources_in(&in_repository(folder)));
    }
    for program in programs {
        let checked = trimaran_tri::check(&program).unwrap();
        let warnings = checked.render_warnings(Styling::Plain);
        assert!(warnings.is_empty(), "{}:\n{warnings}", program.display());
    }
}
