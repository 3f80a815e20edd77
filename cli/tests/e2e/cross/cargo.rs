//! Cargo projects.

use super::with_rust;
use crate::project::Project;

/// The targets for which `./dev test` installs Rust's standard library.
const RUST_TARGETS: &str = "aarch64-linux-gnu,powerpc64le-linux-gnu";

const PACKAGE: &str = "[package]\nname = 'p'\nversion = '1.2.3'\nedition = '2024'\n";

const WORKSPACE: &str = r#"[workspace]
members = ["macros"]
default-members = [".", "macros"]
[dependencies]
macros.path = "macros"
[[test]]
name = "custom"
harness = false
"#;

const LIBRARY: &str = r#"/// ```
/// assert_eq!(std::env::consts::ARCH, "aarch64");
/// ```
/// ```should_panic
/// assert_eq!(std::env::consts::ARCH, "aarch64");
/// ```
/// ```no_run
/// loop {}
/// ```
/// ```compile_fail
/// #[cfg(target_arch = "aarch64")] compile_error!("");
/// ```
/// ```ignore
/// nonsense
/// ```
/// ```
/// no_such_function();
/// ```
pub fn documented() {}

#[test] fn on_arm() { assert_eq!(std::env::consts::ARCH, "aarch64"); }
#[test] fn on_arm_or_not() {}
#[test] #[ignore] fn ignored() { panic!() }
#[test] #[should_panic(expected = "this")] fn panics() { panic!("this") }
#[test] #[should_panic] fn does_not_panic() {}
#[test] fn exits_early() { std::process::exit(0) }
#[test] fn aborts() { println!("last words"); std::process::abort() }
"#;

const INTEGRATION: &str = r#"#[test] fn has_what_cargo_gives() {
    assert_eq!(std::fs::read_to_string("tests/data.txt").unwrap(), "data");
    assert_eq!(std::env::var("CARGO_PKG_VERSION").unwrap(), "1.2.3");
    assert_eq!(std::env::var("FROM_CONFIG").unwrap(), "a b");
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_p")).output().unwrap();
    assert_eq!(output.stdout, std::env::consts::ARCH.as_bytes());
}"#;

const MAIN: &str = r#"fn main() { print!("{}", std::env::consts::ARCH); }"#;

fn package(library: &str) -> Project {
    with_rust(&[("Cargo.toml", PACKAGE), ("src/lib.rs", library)])
}

const ON_ARM: &str = "--project cargo --target aarch64-linux-gnu";

#[test]
fn each_kind_of_test_keeps_its_meaning() {
    let macros = "[package]\nname = 'macros'\nedition = '2021'\n[lib]\nproc-macro = true\n";
    let project = with_rust(&[
        ("Cargo.toml", &format!("{PACKAGE}{WORKSPACE}")),
        (".cargo/config.toml", "env.FROM_CONFIG = 'a b'\n"),
        ("src/lib.rs", LIBRARY),
        ("src/main.rs", MAIN),
        ("tests/api.rs", INTEGRATION),
        ("tests/data.txt", "data"),
        ("tests/custom.rs", "fn main() { std::process::exit(3) }"),
        ("macros/Cargo.toml", macros),
        ("macros/src/lib.rs", "#[test] fn fails() { panic!() }"),
    ]);
    let ran = project.matrix(&format!("--project cargo --target {RUST_TARGETS} --jobs 4"));
    let ran = ran.exits(1).says("last words").says("no_such_function");
    let doc = |line: u32| format!("p/doc/src/lib.rs - documented (line {line})");
    let wanted = [
        ("p/lib/on_arm", "passed failed"),
        ("p/lib/on_arm_or_not", "passed passed"),
        ("p/lib/ignored", "skipped skipped"),
        ("p/lib/panics", "passed passed"),
        ("p/lib/does_not_panic", "failed failed"),
        ("p/lib/exits_early", "failed failed"),
        ("p/lib/aborts", "failed failed"),
        ("p/test/api/has_what_cargo_gives", "passed passed"),
        ("p/test/custom", "failed failed"),
        ("macros/lib/fails", "failed failed"),
        (&doc(1), "passed failed"),
        (&doc(4), "failed passed"),
        (&doc(7), "passed passed"),
        (&doc(10), "passed failed"),
        (&doc(13), "skipped skipped"),
        (&doc(16), "failed failed"),
    ];
    super::assert_statuses(&ran, &wanted);
    assert!(!project.path("target").exists() && !project.path("Cargo.lock").exists());
}

#[test]
fn the_release_profile_keeps_the_checks_and_an_edit_is_seen() {
    let overflows = "#[test] fn adds() { let _ = std::hint::black_box(255u8) + 1; }";
    let project = package(overflows);
    let line = format!("{ON_ARM} --profile release");
    project.matrix(&line).exits(1).says("with overflow");
    project.write("src/lib.rs", overflows.replace("255", "254"));
    project.matrix(&line).exits(0);
}

#[test]
fn an_example_must_build() {
    let project = package("#[test] fn passes() {}");
    project.write("examples/broken.rs", "fn main() { no_such_function() }");
    let ran = project.matrix(ON_ARM).exits(1).says("no_such_function");
    ran.never_says("compiler-artifact");
}

#[test]
fn a_missing_target_or_a_refused_argument_is_exit_2() {
    let project = package("#[test] fn passes() {}");
    // No standard library is below this sysroot, whatever the machine has installed.
    let ran = project.shell(&format!(
        "RUSTFLAGS=--sysroot=$PWD/src {} matrix {ON_ARM}",
        crate::project::TRIMARAN
    ));
    ran.exits(2)
        .says("rustup target add aarch64-unknown-linux-gnu");
    let suite = "[[suite]]\nproject = 'cargo'\nproject-args = ['--', 'passes']\n";
    project.write("trimaran.toml", suite);
    let ran = project.matrix("--target aarch64-linux-gnu");
    ran.exits(2).says("`passes` in `project-args` is refused");
}

#[test]
fn a_bare_architecture_means_the_c_library_that_rust_has() {
    let ran = package("#[test] fn passes() {}").matrix("--project cargo --target aarch64");
    assert_eq!(ran.exits(0).cells()[0]["target"], "aarch64-linux-gnu");
}

#[test]
fn a_source_that_the_build_script_writes_is_never_stale() {
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        std::fs::write("src/made.rs", "const IS_OLD: bool = false;").unwrap();
    }"#;
    let project = package("include!(\"made.rs\"); #[test] fn is_old() { assert!(IS_OLD) }");
    project.write("build.rs", script);
    project.write("src/made.rs", "const IS_OLD: bool = true;");
    for _ in 0..2 {
        project.matrix(ON_ARM).exits(1).says("IS_OLD");
    }
}

#[test]
fn doctests_of_one_name_all_count_even_for_a_quiet_cargo() {
    let project = package(
        r#"macro_rules! each { ($($it:literal)*) => { $(
    const _: () = { #[doc = concat!("```\nassert!(", $it, ");\n```")] pub fn f() {} };
)* } }
each!(false true);
#[test] fn passes() {}"#,
    );
    let ran = project.env("CARGO_TERM_QUIET", "true").matrix(ON_ARM);
    let ran = ran.exits(1).judges("p/lib/passes", &["passed"]);
    assert_eq!(ran.cells().len(), 3);
}

#[test]
fn a_dependency_outside_the_copy_is_explained() {
    let project = package("#[test] fn passes() {}");
    std::fs::create_dir(project.outside("beside")).unwrap();
    let manifest = format!("{PACKAGE}[dependencies]\nbeside.path = '../beside'\n");
    project.write("Cargo.toml", manifest);
    let ran = project.matrix(ON_ARM).exits(1);
    ran.says("beside lies outside the project");
}
