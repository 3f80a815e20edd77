//! The examples do what the README says.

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
