//! Parts of a project's tests, which must come to the verdicts of the whole.

use super::{case_names, cmake_project};
use crate::project::{NATIVE, Ran};

const FIXTURES: &str = r#"
add_test(NAME a_stop COMMAND tool remove db)
add_test(NAME b_query COMMAND tool read db)
add_test(NAME c_start COMMAND tool create db)
add_test(NAME d_second COMMAND tool read first)
add_test(NAME e_first COMMAND tool create first)
add_test(NAME f_needs_broken COMMAND tool exit 0)
add_test(NAME g_broken COMMAND tool exit 1)
set_tests_properties(a_stop PROPERTIES FIXTURES_CLEANUP db)
set_tests_properties(b_query PROPERTIES FIXTURES_REQUIRED db)
set_tests_properties(c_start PROPERTIES FIXTURES_SETUP db)
set_tests_properties(d_second PROPERTIES DEPENDS e_first)
set_tests_properties(f_needs_broken PROPERTIES FIXTURES_REQUIRED broken)
set_tests_properties(g_broken PROPERTIES FIXTURES_SETUP broken)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_test(NAME b_neon COMMAND tool exit 0)
endif()
"#;

fn verdicts(ran: &Ran) -> Vec<String> {
    let verdict = |cell: &serde_json::Value| {
        format!("{} {} {}", cell["case"], cell["target"], cell["status"])
    };
    let mut verdicts: Vec<String> = ran.cells().iter().map(verdict).collect();
    verdicts.sort();
    verdicts
}

#[test]
fn shards_and_per_target_jobs_merge_into_the_whole_run() {
    let project = cmake_project(FIXTURES);
    let whole = project
        .matrix("--project cmake --target aarch64,riscv64")
        .exits(1);
    let whole = whole
        .judges("a_stop", &["passed"])
        .judges("b_query", &["passed"])
        .judges("b_neon", &["passed", "skipped"])
        .judges("d_second", &["passed"])
        .judges("f_needs_broken", &["failed:exit"])
        .says("g_broken failed to set up its fixture `broken`");

    let jobs = ["aarch64 --shard 1/2", "aarch64 --shard 2/2", "riscv64"];
    for (number, job) in jobs.iter().enumerate() {
        project
            .run(&format!(
                "matrix --project cmake --target {job} --json ../{number}.json"
            ))
            .exits(1);
    }
    let merged = project
        .with_results("report ../0.json ../1.json ../2.json")
        .exits(1);
    assert_eq!(verdicts(&merged), verdicts(&whole));
    project
        .run("report ../0.json ../2.json")
        .exits(2)
        .says("shard 2/2 is missing");
}

#[test]
fn a_filter_runs_what_its_tests_need_and_reports_only_them() {
    let project = cmake_project(FIXTURES);
    let ran = project.matrix(&format!(
        "--project cmake {NATIVE} --filter query --filter second -v"
    ));
    let ran = ran
        .exits(0)
        .says("tool remove db")
        .never_says("tool exit 1");
    assert_eq!(case_names(&ran), ["b_query", "d_second"]);

    let listed = project.run(&format!(
        "matrix --project cmake {NATIVE} --list --filter first"
    ));
    assert_eq!(listed.exits(0).stdout, "e_first\n");
}

#[test]
fn tests_that_wait_for_each_other_are_an_error() {
    let project = cmake_project(
        "add_test(NAME a COMMAND tool exit 0)\nadd_test(NAME b COMMAND tool exit 0)\n\
         set_tests_properties(a PROPERTIES DEPENDS b)\nset_tests_properties(b PROPERTIES DEPENDS a)\n",
    );
    project
        .matrix(&format!("--project cmake {NATIVE}"))
        .exits(2)
        .says("wait for each other");
}
