//! Packages and workspaces, through each command.

use crate::project::{NATIVE, Project};

fn workspace() -> Project {
    Project::new(&[
        ("tri.toml", "[workspace]\nmembers = ['app', 'libs/*']"),
        (
            "app/tri.toml",
            "[package]\nname = 'draw'\nversion = '1.2.0'\n[[bin]]\nname = 'measure'
             [dependencies]\nshapes = { path = '../libs/shapes' }",
        ),
        (
            "app/main.tri",
            "fn main() { println(shapes::area(3)); }\n#[test] fn own() {}",
        ),
        ("app/expected.txt", "9\n"),
        (
            "app/bin/measure.tri",
            "fn main() { println(shapes::sides()); }",
        ),
        ("app/bin/measure.expected", "4\n"),
        ("libs/shapes/tri.toml", "[package]\nname = 'shapes'"),
        ("libs/shapes/lib.tri", LIBRARY),
        (
            "libs/shapes/native/sides.c",
            "int count_sides(void) { return 4; }",
        ),
    ])
}

const LIBRARY: &str = r#"extern "C" { fn count_sides() -> i32; }
pub fn sides() -> i32 { count_sides() }
pub fn area(side: i64) -> i64 { side * side }
#[test] fn squares() { assert_eq(area(2), 4); }"#;

#[test]
fn every_command_takes_a_workspace() {
    let project = workspace();
    assert_eq!(project.run("check").exits(0).said(), "");
    let listed = |command| project.run(command).exits(0).stdout;
    assert_eq!(
        listed("test --list"),
        "app/main.tri::own\nlibs/shapes/lib.tri::squares\n"
    );
    assert_eq!(
        listed("matrix --list"),
        "app/bin/measure.tri\napp/main.tri\n"
    );
    project.run(&format!("test {NATIVE}")).exits(0);
    project.run("matrix --target aarch64").exits(0);
    assert_eq!(listed("eval app"), "9\n");
    assert_eq!(listed("run app"), "9\n");
    assert_eq!(listed("run . --bin measure"), "4\n");
    project.run("run .").exits(2).says("`draw`, `measure`");
    project
        .run("run . --bin mesure")
        .exits(2)
        .says("did you mean `measure`?");
    project.run("run libs/shapes").exits(2).says("no program");
    project
        .shell("trimaran build app && ./draw")
        .exits(0)
        .says("9");

    project.run(&format!("release {NATIVE}")).exits(0);
    let packed = project.shell("tar tf dist/draw-1.2.0-*.tar.gz").exits(0);
    packed.says("/draw\n").says("/measure\n");
    let manifest = project.shell("cat dist/*.json").exits(0);
    manifest.says("libs/shapes/lib.tri").says("app/tri.toml");
}

#[test]
fn an_error_in_a_shared_library_is_told_once_with_its_path() {
    let project = workspace();
    project.write("libs/shapes/more.tri", "fn bad() -> i64 { true }");
    let said = project.run("check").exits(1).said();
    assert_eq!(
        said.matches("--> libs/shapes/more.tri:1:19").count(),
        1,
        "{said}"
    );
    project.write("libs/shapes/tri.toml", "[package]\nname = 3");
    for command in ["check", "test", "matrix", "run app", "eval app", "release"] {
        project
            .run(command)
            .exits(2)
            .says("libs/shapes/tri.toml:2:8");
    }
}

#[test]
fn a_panic_in_a_librarys_test_names_the_package() {
    let project = workspace();
    project.write(
        "libs/shapes/tests.tri",
        "#[test] fn bad() { assert(false); }",
    );
    let ran = project.run(&format!("test libs/shapes {NATIVE}")).exits(1);
    ran.says("assertion failed at shapes/tests.tri:1:20");
}

#[test]
fn an_edited_dependency_is_never_stale() {
    let project = workspace();
    let changed = || project.matrix(&format!("app --changed {NATIVE}"));
    changed().exits(0);
    project.write(
        "libs/shapes/lib.tri",
        LIBRARY.replace("side * side", "side + side"),
    );
    changed()
        .exits(1)
        .judges("app/bin/measure.tri", &["passed"]);
    project.write("libs/shapes/lib.tri", LIBRARY);
    project.write(
        "libs/shapes/native/sides.c",
        "int count_sides(void) { return 5; }",
    );
    changed().exits(1).judges("app/main.tri", &["passed"]);
}

#[test]
fn a_suite_may_name_a_package_or_its_files() {
    let project = workspace();
    for cases in ["'app', 'libs/*'", "'**/*.tri'"] {
        project.write(
            "trimaran.toml",
            format!("[[suite]]\nname = 'all'\ncases = [{cases}]"),
        );
        let listed = |command| project.run(command).exits(0).stdout;
        assert_eq!(
            listed("matrix --list"),
            "app/bin/measure.tri\napp/main.tri\n"
        );
        assert_eq!(listed("test --list").lines().count(), 2);
    }
}

#[test]
fn tests_run_although_the_suites_are_for_something_else() {
    let project = Project::new(&[
        (
            "trimaran.toml",
            "[[suite]]\nname = 'inputs'\nprogram = '.'\ncases = ['inputs/*.txt']\nstdin = '{file}'\nexpected = false",
        ),
        ("inputs/a.txt", ""),
        ("main.tri", "fn main() {}"),
        ("deep/checks.tri", "#[test] fn fails() { assert(false); }"),
        ("other/main.tri", "has no test, so it is left alone"),
    ]);
    for command in ["test", "test .", "test main.tri"] {
        let ran = project
            .with_results(&format!("{command} {NATIVE}"))
            .exits(1);
        assert_eq!(ran.cells().len(), 1);
        assert_eq!(ran.cells()[0]["case"], "main.tri::deep::checks::fails");
    }
    assert_eq!(project.matrix(NATIVE).exits(0).cells().len(), 1);
}

#[test]
fn new_starts_packages_that_fit_together() {
    let project = Project::new(&[("tri.toml", "[workspace]\nmembers = ['app']")]);
    project.run("new app").exits(0).never_says("members");
    project.run("new --lib kind-words").exits(0).says("members");
    project
        .run("new --lib 'my words'")
        .exits(2)
        .says("name of a package");
    let manifest = project.read("app/tri.toml") + "kind-words = { path = '../kind-words' }\n";
    project.write("app/tri.toml", manifest);
    project.write(
        "app/main.tri",
        r#"fn main() { print(kind_words::greeting("Ann")); }"#,
    );
    assert_eq!(project.run("eval .").exits(0).stdout, "Hello, Ann!");
}

#[test]
fn the_manual_shows_what_really_happens() {
    assert!(crate::manual::follow(&crate::manual::page("docs/packages.md")) >= 4);
}

#[test]
fn an_embedded_file_is_an_input_like_a_module() {
    let project = workspace();
    let library = LIBRARY.replace("side * side", r#"side * embed("data/side.txt").len()"#);
    project.write("libs/shapes/lib.tri", library);
    project.write("libs/shapes/data/side.txt", "abc");
    let changed = || project.matrix(&format!("app/main.tri --changed {NATIVE}"));
    changed().exits(0);
    project.run(&format!("release app {NATIVE}")).exits(0);
    project
        .shell("cat dist/*.json")
        .says("libs/shapes/data/side.txt");
    project.write("libs/shapes/data/side.txt", "abcd");
    changed().exits(1).says("12");
}

#[test]
fn a_dependency_embeds_only_its_own_files() {
    let project = workspace();
    project.write("notes.txt", "");
    project.write(
        "app/more.tri",
        r#"pub const NOTES: [u8] = embed("../notes.txt");"#,
    );
    project.run("check app").exits(0);
    project
        .shell("ln -s ../../notes.txt libs/shapes/link.txt")
        .exits(0);
    let absolute = project.path("notes.txt").display().to_string();
    for path in ["../../notes.txt", "link.txt", &absolute] {
        project.write(
            "libs/shapes/more.tri",
            format!("pub const NOTES: [u8] = embed({path:?});"),
        );
        project
            .run("check app")
            .exits(1)
            .says("a dependency embeds only its own files");
    }
}
