//! The examples do what the README says.

use crate::manual::page;
use crate::project::Project;

#[test]
fn the_cases_pass_on_the_default_targets() {
    let ran = Project::copy_of("examples").matrix("").exits(0);
    for kind in [".ll", ".bc", ".c", ".tri"] {
        assert!(
            ran.cells()
                .iter()
                .any(|cell| cell["case"].as_str().unwrap().ends_with(kind)),
            "{kind}"
        );
    }
}

#[test]
fn the_bitcode_is_made_from_the_text_beside_it() {
    let project = Project::copy_of("examples/ir");
    let body = |file: &str| {
        project
            .shell(&format!(
                "llvm-extract-22 --rfunc . --rglob . -S {file} | tail -n +3"
            ))
            .stdout
    };
    assert!(body("collatz.bc").contains("define i32 @main"));
    assert_eq!(body("collatz.bc"), body("collatz.ll"));
}

#[test]
fn an_outside_compiler_and_a_c_library_pass_from_their_configs() {
    for example in ["examples/own-compiler", "examples/c-library"] {
        Project::copy_of(example).matrix("").exits(0);
    }
}

#[test]
fn the_self_hosting_compiler_reaches_its_fixed_point_on_every_target() {
    let project = Project::copy_of("examples/self-hosting");
    project.shell("git init -q && git add -A").exits(0);
    let ran = project.matrix("").exits(0);
    let cells = ran.cells_of("wee.c");
    assert_eq!(cells.len(), 6);
    for cell in cells {
        assert_eq!(cell["status"], "passed");
        assert_eq!(cell["compared_with"], "reference");
    }
    let untracked = project.shell("git ls-files --others --exclude-standard");
    assert_eq!(untracked.exits(0).stdout, "");
}

#[test]
fn a_bug_that_shows_on_some_targets_breaks_the_fixed_point_there() {
    let project = Project::copy_of("examples/self-hosting");
    // The end of a file is no longer -1 where `char` is unsigned.
    let runtime = project.read("runtime.c");
    project.write("runtime.c", runtime.replace("int byte =", "char byte ="));
    let ran = project.matrix("--suite fixed-point --profile release");
    ran.exits(1)
        .judges("wee.c", &["passed", "failed:exit", "failed:exit"]);
}

#[test]
fn a_compiler_that_miscompiles_itself_gives_other_ir() {
    let project = Project::copy_of("examples/self-hosting");
    let source = project.read("wee.c");
    project.write("wee.c", source.replace(r#""srem""#, r#""sdiv""#));
    let ran = project.matrix("--suite fixed-point --profile release");
    ran.exits(1).judges("wee.c", &["failed:output"; 3]);
}

#[test]
fn the_page_on_fixed_points_quotes_the_examples_config() {
    let text = page("docs/fixed-point.md");
    let (_, rest) = text.split_once("```toml\n").unwrap();
    let (suite, _) = rest.split_once("```").unwrap();
    assert!(page("examples/self-hosting/trimaran.toml").contains(suite));
}

#[test]
fn the_duplicate_finder_passes_its_tests_and_keeps_every_only_copy() {
    let project = Project::copy_of("examples/tri/dupes");
    assert_eq!(project.run("check").exits(0).said(), "");
    project.run("test --target aarch64").exits(0);
    project.run("build . --release").exits(0);
    let tree = "mkdir -p t/real && echo only > t/real/only && echo twice | tee t/a > t/b \
                && ln -s real t/link && ln -s . t/loop && mkfifo t/pipe";
    project.shell(tree).exits(0);
    let ran = project.shell("./dupes --delete t t/link t/real").exits(0);
    let expected = "2 files of 6 bytes\n  kept    \"t/a\"\n  removed \"t/b\"\n6 bytes in copies\n";
    assert_eq!(ran.stdout, expected);
    assert_eq!(project.shell("cat t/a t/link/only").stdout, "twice\nonly\n");
    assert!(!project.path("t/b").exists());
}
