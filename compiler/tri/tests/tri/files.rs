//! Which files a program is made of, and files as people save them.

mod packages;
mod session;

use std::fs;

use tempfile::TempDir;
use trimaran_tri::{Ending, LibraryCheck, Styling, check, check_text};

use crate::run::{capture, errors, eval, output};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("año 1").tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn a_project_has_its_modules_tests_and_c_files() {
    let project = folder(&[
        (
            "main.tri",
            "use shapes::round::area; pub const N: i64 = 0; fn main() { area(); }",
        ),
        (
            "shapes/round.tri",
            "use crate::N;\npub fn area() -> i64 { 1 / N }",
        ),
        (
            "checks.tri",
            "#[test] fn fails() -> Result<(), i64> { Err(7) }",
        ),
        ("tools/main.tri", "another program"),
        ("tools/inner/other.tri", "a module of that program"),
        ("suite/trimaran.toml", ""),
        ("suite/case.tri", "another project"),
        (".drafts/old.tri", "hidden"),
        ("._main.tri", "left by an archiver"),
        ("native/shim.c", ""),
    ]);
    for entry in [project.path().to_owned(), project.path().join("main.tri")] {
        let checked = check(&entry).unwrap();
        let paths = |names: &[&str]| Vec::from_iter(names.iter().map(|it| project.path().join(it)));
        assert_eq!(
            checked.source_files(),
            paths(&["main.tri", "checks.tri", "shapes/round.tri"])
        );
        assert_eq!(checked.native_files(), paths(&["native/shim.c"]));
        let stderr = eval(&checked, None).unwrap().stderr;
        assert_eq!(stderr, "panic: division by zero at shapes/round.tri:2:24\n");

        let [test] = checked.tests() else {
            panic!("there is one test")
        };
        let run = capture("", None, |world| checked.eval_test(test, world)).unwrap();
        assert_eq!(
            (&*test.name, &*run.stderr, run.ending),
            ("checks::fails", "Error: 7\n", Ending::Exited(1))
        );
    }
}

#[test]
fn a_file_that_no_use_names_is_a_module_at_any_depth() {
    let project = folder(&[
        ("main.tri", ""),
        ("my tests/deep/more.tri", "#[test] fn found() {}"),
    ]);
    let deep = project.path().join("my tests/deep");
    std::os::unix::fs::symlink(project.path(), deep.join("loop")).unwrap();
    std::os::unix::fs::symlink(&deep, project.path().join("alias")).unwrap();
    let checked = check(project.path()).unwrap();
    let names = Vec::from_iter(checked.tests().iter().map(|test| &test.name));
    assert_eq!(names, ["my tests::deep::more::found"]);

    fs::write(deep.join("bad.tri"), "fn bad() -> i64 { true }").unwrap();
    let error = check(project.path()).map(drop).unwrap_err().to_string();
    assert!(error.contains("my tests/deep/bad.tri:1:19"), "{error}");
}

#[test]
fn a_private_trait_has_no_effect_outside_its_file() {
    let util = "trait Odd { fn sum(self) -> i64; fn clone(self) -> i64 { 0 } fn odd(self) {} }
        impl Odd for [i64] { fn sum(self) -> i64 { -1 } }
        pub fn total(items: [i64]) -> i64 { items.sum() }";
    let checked = |body: &str, util: &str| {
        let main = format!("fn main() {{ let a = [1i64, 2]; {body} }}");
        check(folder(&[("main.tri", &main), ("util.tri", util)]).path())
    };
    let body = r#"print("{a.sum()} {a.clone()} {util::total(a)}");"#;
    let stdout = |util| eval(&checked(body, util).unwrap(), None).unwrap().stdout;
    assert_eq!(stdout(util), "3 [1, 2] -1");
    assert_eq!(stdout(&format!("pub {util}")), "-1 0 -1");

    let error = checked("a.odd();", util).map(drop).unwrap_err().to_string();
    let expected = "error: `odd` belongs to the trait `Odd`, which is private";
    assert!(error.starts_with(expected), "{error}");
}

#[test]
fn a_trait_inside_a_function_has_no_effect_outside_it() {
    let inner = "fn inner() -> i64 {
        trait Odd { fn sum(self) -> i64 { -1 } fn odd(self) {} }
        impl Odd for [i64] {}
        [1, 2].sum()
    }";
    let main = r#"fn main() { print("{[1, 2].sum()} {inner()}"); }"#;
    assert_eq!(output(&format!("{inner} {main}")), "3 -1");
    assert_eq!(
        errors(&format!("{inner} fn main() {{ [1].odd(); }}")),
        ["`odd` belongs to the trait `Odd`, which is private"]
    );
}

#[test]
fn an_import_is_used_if_it_brings_a_trait_or_a_module_that_the_program_needs() {
    let files = folder(&[
        (
            "one.tri",
            "mod shapes; use shapes::area; use traits::Twice; use checks; use idle;
             fn main() { print(area().twice()); }",
        ),
        ("shapes.tri", "pub fn area() -> i64 { 1 }"),
        (
            "traits.tri",
            "pub trait Twice { fn twice(self) -> i64 { 2 } } impl Twice for i64 {}",
        ),
        ("checks.tri", "#[test] fn passes() {}"),
        ("idle.tri", "pub fn f() {}"),
    ]);
    let checked = check(&files.path().join("one.tri")).unwrap();
    let warnings = checked.render_warnings(Styling::Plain);
    assert_eq!(warnings.matches("warning:").count(), 1, "{warnings}");
    assert!(warnings.starts_with("warning: the import `idle` is never used"));
}

#[test]
fn a_lone_file_takes_only_the_neighbours_that_it_uses() {
    let tests = folder(&[
        (
            "one.tri",
            "use std::io; fn main() { use helper::N; io::flush(); print(N); }",
        ),
        ("helper.tri", "pub const N: i64 = 4;"),
        ("io.tri", "another program"),
        ("native/shim.c", ""),
    ]);
    let checked = check(&tests.path().join("one.tri")).unwrap();
    assert_eq!(eval(&checked, None).unwrap().stdout, "4");
    assert!(checked.native_files().is_empty());
}

#[test]
fn what_is_not_pub_stays_in_its_module() {
    let project = folder(&[
        (
            "main.tri",
            "use safe::{open, Safe};\nfn main() {\n    let it = Safe::new();\n    it.code;\n    it.reset();\n}\n",
        ),
        (
            "safe.tri",
            "pub struct Safe { code: i64 }\nfn open() {}\nimpl Safe {\n    pub fn new() -> Safe { Safe { code: 1 } }\n    fn reset(self) {}\n}\n",
        ),
    ]);
    insta::assert_snapshot!(check(project.path()).map(drop).unwrap_err());
}

#[test]
fn a_missing_file_is_not_a_compile_error() {
    let empty = folder(&[]);
    let error = check(empty.path()).map(drop).unwrap_err();
    assert!(!error.is_compile_error());
    let main = empty.path().join("main.tri");
    assert!(
        error
            .to_string()
            .starts_with(&format!("error: cannot read {}", main.display()))
    );
}

#[test]
fn a_module_cannot_take_the_name_of_the_library() {
    let project = folder(&[("main.tri", ""), ("std.tri", "")]);
    let error = check(project.path()).map(drop).unwrap_err().to_string();
    assert!(
        error.starts_with("error: `std` is the name of the library"),
        "{error}"
    );
}

#[test]
fn letter_case_in_file_names_does_not_matter() {
    let project = folder(&[
        ("Main.TRI", "fn main() { print(words::HI); }"),
        ("words.Tri", "pub const HI: i64 = 1;"),
    ]);
    assert_eq!(
        eval(&check(project.path()).unwrap(), None).unwrap().stdout,
        "1"
    );
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let clean = "fn main() { print(\"a\nb\\\n  c\");\n    print(r\"d\ne\"); // é\n    [1][1];\n}\n";
    let run = |text: &str| eval(&crate::run::check(text).unwrap(), None).unwrap();
    let expected = run(clean);
    assert_eq!(expected.stdout, "a\nbcd\ne");
    assert!(expected.stderr.ends_with(" at main.tri:6:5\n"));
    assert_eq!(
        run(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        expected
    );
    assert_eq!(run(&clean.replace('\n', "\r")), expected);
}

#[test]
fn a_script_may_start_with_a_shebang() {
    assert_eq!(
        output("#!/usr/bin/env -S trimaran run\nfn main() { print(1); }"),
        "1"
    );
}

#[test]
fn other_encodings_are_named_and_placed() {
    let error = |bytes| {
        check_text("a.tri", bytes, LibraryCheck::Reached)
            .map(drop)
            .unwrap_err()
            .to_string()
    };
    let latin = error(b"fn main() {\r\n    // caf\xe9\r\n}");
    assert!(
        latin.starts_with("error: the byte 0xe9 is not valid UTF-8\n --> a.tri:2:11\n"),
        "{latin}"
    );
    assert!(error(b"\xff\xfef\0n\0").starts_with("error: this file is UTF-16"));
}

#[test]
fn a_glob_of_the_library_never_hides_one_of_the_program() {
    let project = folder(&[
        (
            "main.tri",
            "use std::fs::*; use mine::*; fn main() { print(exists()); }",
        ),
        ("mine.tri", "pub fn exists() -> i64 { 5 }"),
    ]);
    let checked = check(project.path()).unwrap();
    assert_eq!(eval(&checked, None).unwrap().stdout, "5");
}

#[test]
fn the_help_may_name_a_module_of_the_library_that_the_program_does_not() {
    let error = crate::run::check("fn main() { read_dir(); }")
        .map(drop)
        .unwrap_err();
    assert!(
        error.to_string().contains("use std::fs::read_dir;"),
        "{error}"
    );
}
