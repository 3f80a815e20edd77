//! What a CMake project builds, and for which machine.

use super::{case_names, cmake_project};
use crate::project::NATIVE;

#[test]
fn a_project_that_names_its_own_compiler_is_refused() {
    let project = cmake_project("set(CMAKE_C_COMPILER cc)\nadd_test(NAME t COMMAND tool little)\n");
    let ran = project.matrix("--project cmake --target s390x").exits(2);
    ran.says("built `tool` for another machine");
}

#[test]
fn the_configuration_that_a_preset_chooses_is_built_and_listed() {
    let project = cmake_project("add_test(NAME t CONFIGURATIONS Own COMMAND tool exit 0)\n");
    let config = "[[suite]]\nproject = 'cmake'\nproject-args = ['--preset', 'p']\n";
    project.write("trimaran.toml", config);
    let presets = r#"{"version": 3, "configurePresets": [{"name": "p",
        "generator": "Ninja Multi-Config", "cacheVariables": {"CMAKE_CONFIGURATION_TYPES": "Own"}}]}"#;
    project.write("CMakePresets.json", presets);
    assert_eq!(case_names(&project.matrix(NATIVE).exits(0)), ["t"]);
}

#[test]
fn test_programs_that_the_default_build_leaves_out_are_built() {
    let project = cmake_project(
        "add_executable(late EXCLUDE_FROM_ALL tool.c)
add_test(NAME late COMMAND late exit 0)
add_executable(broken EXCLUDE_FROM_ALL broken.c)
add_test(NAME broken COMMAND broken)
",
    );
    project.write("broken.c", "#error on purpose\n");
    let line = format!("--project cmake --target {},s390x", std::env::consts::ARCH);
    let ran = project.matrix(&line).exits(1).says("on purpose");
    ran.judges("late", &["passed", "passed"])
        .judges("broken", &["failed:compile", "failed:compile"]);
}

#[test]
fn a_missing_program_is_never_the_expected_failure() {
    let project = cmake_project(
        "add_test(NAME t COMMAND sh -c ./renamed)\nset_tests_properties(t PROPERTIES WILL_FAIL ON)\n",
    );
    let ran = project.matrix(&format!("--project cmake {NATIVE}"));
    ran.exits(2).says("the test starts is missing");
}
