//! What the packages of a program see of each other.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use trimaran_tri::{Styling, check, entries_at, programs_of};

use super::folder;
use crate::run::eval;

const APP: &str = "[package]\nname = 'app'\n[dependencies]\nshapes = { path = '../shapes' }\n";
const SHAPES: &str = "[package]\nname = 'shapes'\n";

/// An app with this `main.tri`, its dependency `shapes`, and more files.
fn app(main: &str, more: &[(&str, &str)]) -> TempDir {
    let usual = [
        ("app/tri.toml", APP),
        ("app/main.tri", main),
        ("shapes/tri.toml", SHAPES),
        ("shapes/lib.tri", ""),
    ];
    folder(&[&usual, more].concat())
}

fn printed(entry: &Path) -> String {
    let run = eval(&check(entry).unwrap(), None).unwrap();
    run.stdout + &run.stderr
}

fn error(entry: &Path) -> String {
    check(entry).map(drop).unwrap_err().to_string()
}

#[test]
fn a_dependency_shows_what_its_library_exports() {
    let library = [
        (
            "shapes/lib.tri",
            "pub use round; pub use secret::SIDES; pub const PI: i64 = 3; fn hidden() {}",
        ),
        (
            "shapes/round.tri",
            "pub fn area(r: i64) -> i64 { crate::PI * r * r }",
        ),
        ("shapes/secret.tri", "pub const SIDES: i64 = 4;"),
        ("app/round.tri", "pub const OWN: i64 = 7;"),
    ];
    let of = |main| app(main, &library);
    let good = of(
        r#"use shapes::SIDES; fn main() { print("{shapes::round::area(2)} {SIDES} {round::OWN}"); }"#,
    );
    assert_eq!(printed(&good.path().join("app")), "12 4 7");
    for (main, message) in [
        (
            "use shapes::secret;",
            "the module `secret` is private to `shapes`",
        ),
        ("use shapes::hidden;", "`hidden` is private to `shapes`"),
        ("use secret;", "there is no module `secret`"),
        ("use shaeps::PI;", "did you mean `shapes`?"),
        ("fn main() { PI; }", "import it with `use shapes::PI;`"),
    ] {
        let error = error(&of(main).path().join("app"));
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_package_sees_only_its_own_dependencies() {
    let files = [
        (
            "shapes/tri.toml",
            "[package]\nname = 'shapes'\n[dependencies]\nsmall-maths = { path = '../maths' }",
        ),
        (
            "shapes/lib.tri",
            "pub fn ratio() -> i64 { small_maths::divide(1, 0) }",
        ),
        ("maths/tri.toml", "[package]\nname = 'numbers'"),
        ("maths/lib.tri", "pub use inner::deep::divide;"),
        (
            "maths/inner/deep.tri",
            "pub fn divide(a: i64, b: i64) -> i64 {\n a / b }",
        ),
    ];
    let good = app("fn main() { shapes::ratio(); }", &files);
    assert_eq!(
        printed(&good.path().join("app")),
        "panic: division by zero at numbers/inner/deep.tri:2:2\n"
    );
    let bad = app("use small_maths;", &files);
    assert!(error(&bad.path().join("app")).contains("there is no module `small_maths`"));
}

#[test]
fn a_program_cannot_change_what_its_dependency_means() {
    let library = [(
        "shapes/lib.tri",
        "pub struct Side(pub i64); pub fn total() -> i64 { [1, 2].sum() }",
    )];
    let main = r#"pub trait Odd { fn sum(self) -> i64 { -1 } } impl Odd for [i64] {}
        impl Odd for shapes::Side {}
        fn main() { print("{[1, 2].sum()} {shapes::total()} {shapes::Side(1).sum()}"); }"#;
    assert_eq!(printed(&app(main, &library).path().join("app")), "-1 3 -1");
    for main in [
        "impl shapes::Side { fn more(self) {} }",
        r#"impl Show for shapes::Side { fn show(self) -> String { "" } }"#,
    ] {
        let error = error(&app(main, &library).path().join("app"));
        assert!(error.contains("is not a type of this package"), "{error}");
    }
}

#[test]
fn a_dependency_gives_errors_and_c_files_but_no_warnings_or_tests() {
    let library = [
        ("shapes/lib.tri", "fn unused() {} #[test] fn theirs() {}"),
        ("shapes/main.tri", "its own program, which is not read"),
        ("shapes/native/shim.c", ""),
    ];
    let files = app("#[test] fn ours() {}", &library);
    let checked = check(&files.path().join("app")).unwrap();
    assert_eq!(checked.render_warnings(Styling::Plain), "");
    assert_eq!(
        Vec::from_iter(checked.tests().iter().map(|it| &it.name)),
        ["ours"]
    );
    let shapes = files.path().canonicalize().unwrap().join("shapes");
    assert_eq!(checked.native_files(), [shapes.join("native/shim.c")]);
    assert!(checked.source_files().contains(&shapes.join("tri.toml")));

    fs::write(shapes.join("lib.tri"), "fn bad() -> i64 { true }").unwrap();
    assert!(error(&files.path().join("app")).contains("shapes/lib.tri:1:19"));
}

#[test]
fn each_test_of_a_package_belongs_to_one_entry() {
    let manifest = "[package]\nname = 'kit'\n[[bin]]\nname = 'one'\n[[bin]]\nname = 'two'";
    let common = [
        ("tri.toml", manifest),
        ("words.tri", "pub const HI: i64 = 1; #[test] fn shared() {}"),
        (
            "bin/one.tri",
            "fn main() { print(words::HI); } #[test] fn first() {}",
        ),
        (
            "bin/two/main.tri",
            "fn main() { print(own::N + words::HI); }",
        ),
        (
            "bin/two/own.tri",
            "pub const N: i64 = 2; #[test] fn second() {}",
        ),
    ];
    let tests = |files: &TempDir| -> Vec<String> {
        let entries = entries_at(files.path()).unwrap().into_iter();
        let names = |entry: &Path| {
            let checked = check(entry).unwrap();
            Vec::from_iter(checked.tests().iter().map(|it| &*it.name)).join(" ")
        };
        entries.map(|entry| names(&entry)).collect()
    };
    let without_library = folder(&common);
    assert_eq!(
        tests(&without_library),
        ["first words::shared", "own::second"]
    );
    let example = ("examples/a/main.tri", "fn main() { print(kit::N); }");
    let with_library = folder(
        &[
            &common[..],
            &[("lib.tri", "pub const N: i64 = 9;"), example],
        ]
        .concat(),
    );
    assert_eq!(
        tests(&with_library),
        ["words::shared", "first", "own::second"]
    );
    for files in [&without_library, &with_library] {
        assert_eq!(printed(&files.path().join("bin/one.tri")), "1");
        assert_eq!(printed(&files.path().join("bin/two")), "3");
        assert!(error(files.path()).contains("has several programs: `one`, `two`"));
        assert!(
            error(&files.path().join("words.tri")).contains("is a module of the package `kit`")
        );
    }
    assert_eq!(printed(&with_library.path().join("examples/a")), "9");
}

#[test]
fn a_file_leads_to_its_own_program_and_then_to_the_workspace() {
    let files = app("", &[("tri.toml", "[workspace]"), ("plain/main.tri", "")]);
    let path = |name: &str| files.path().join(name);
    assert_eq!(
        programs_of(&path("shapes/new/unsaved.tri")),
        [path("shapes/lib.tri"), path("app/main.tri")]
    );
    assert_eq!(
        programs_of(&path("plain/a/b.tri")),
        [path("plain/main.tri")]
    );
    assert_eq!(programs_of(&path("lone.tri")), [path("lone.tri")]);
}

#[test]
fn a_wrong_manifest_names_its_place() {
    let with = |dependency: &str| format!("[package]\nname = 'app'\n[dependencies]\n{dependency}");
    let bin = |table: &str| format!("[package]\nname = 'app'\n[[bin]]\n{table}");
    for (manifest, place, message) in [
        ("".to_owned(), "1:1", "`package` is missing"),
        ("[package\n".into(), "1:9", "not valid TOML"),
        (
            "[package]\nnmae = 'a'".into(),
            "2:1",
            "did you mean `name`?",
        ),
        (
            "[package]\nname = 'my app'".into(),
            "2:8",
            "cannot be the name of a package",
        ),
        (
            "[package]\nname = 'std'".into(),
            "2:8",
            "means something else",
        ),
        (
            "[workspace]\n[dependencies]".into(),
            "2:1",
            "needs a `[package]`",
        ),
        (
            "[workspace]\nmembers = ['gone']".into(),
            "2:12",
            "names no folder",
        ),
        (
            "[workspace]\nmembers = ['../shapes']".into(),
            "2:12",
            "in or below",
        ),
        (with("shapes = '1.0'"), "4:10", "wrong type"),
        (with("shapes = {}"), "4:10", "`path` is missing"),
        (
            with("shapes = { path = '../gone' }"),
            "4:19",
            "cannot read ../gone",
        ),
        (with("shapes = { path = '..' }"), "4:1", "has no tri.toml"),
        (with("me = { path = '.' }"), "4:1", "a cycle: app -> app"),
        (with("tool = { path = '../tool' }"), "4:1", "has no lib.tri"),
        (
            with("words = { path = '../shapes' }"),
            "4:1",
            "has a module `words` too",
        ),
        (
            with("a = { path = '../shapes' }\nb = { path = '../twin' }"),
            "5:1",
            "are the package `shapes`",
        ),
        (
            with("a = { git = '--upload-pack=x' }"),
            "4:13",
            "not the address",
        ),
        (
            with("a = { git = 'x', rev = 'a:b' }"),
            "4:24",
            "not the name of a branch",
        ),
        (
            with("a = { git = 'x', rev = 'a', tag = 'b' }"),
            "4:35",
            "only one of",
        ),
        (bin("name = 'gone'"), "4:8", "there is no bin/gone.tri"),
        (
            bin("name = 'a'\npath = '../tool'"),
            "5:8",
            "outside the package",
        ),
        (
            bin("name = 'APP'\npath = 'words.tri'"),
            "4:8",
            "is called `app` too",
        ),
    ] {
        let others = [
            ("app/tri.toml", &*manifest),
            ("app/words.tri", ""),
            ("tool/tri.toml", "[package]\nname = 'tool'"),
            ("tool/main.tri", ""),
            ("twin/tri.toml", SHAPES),
            ("twin/lib.tri", ""),
        ];
        let error = check(&app("", &others).path().join("app"))
            .map(drop)
            .unwrap_err();
        assert!(!error.is_compile_error());
        let error = error.to_string();
        assert!(
            error.contains(&format!("app/tri.toml:{place}: ")),
            "{manifest}\n{error}"
        );
        assert!(error.contains(message), "{manifest}\n{error}");
    }
}

#[test]
fn a_manifest_may_be_saved_on_windows() {
    let manifest = format!(
        "\u{feff}{}",
        APP.replace('\n', "\r\n").replace("../", "..\\")
    );
    let library = ("shapes/lib.tri", "pub const N: i64 = 1;");
    let files = app("fn main() { print(shapes::N); }", &[library]);
    fs::remove_file(files.path().join("app/tri.toml")).unwrap();
    fs::write(files.path().join("app/Tri.toml"), manifest).unwrap();
    assert_eq!(printed(&files.path().join("app")), "1");
}
