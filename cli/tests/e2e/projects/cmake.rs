//! CMake, and what the properties of its tests mean.

use super::{FOREIGN, case_names, cmake_project, contents};
use crate::debuggee::Debuggee;
use crate::project::{NATIVE, Ran};

const PROPERTIES: &str = r#"
add_library(both SHARED both.c)
target_compile_options(both PRIVATE -std=c89 -pedantic -Werror)
add_library(both_static STATIC both.c)
set_target_properties(both_static PROPERTIES OUTPUT_NAME both)
target_link_libraries(tool both)
file(RENAME ${CMAKE_SOURCE_DIR}/old.h ${CMAKE_SOURCE_DIR}/new.h)
function(case name arguments)
  add_test(NAME ${name} COMMAND tool ${arguments})
  if(ARGN)
    set_tests_properties(${name} PROPERTIES ${ARGN})
  endif()
endfunction()
case(little little)
add_test(by_path ${CMAKE_BINARY_DIR}/tool exit 0)
add_test(NAME by_shell COMMAND sh -c "./tool exit 0")
add_test(NAME no_program COMMAND no-such-program)
case(will_fail "exit;3" WILL_FAIL ON)
case(does_not_fail "exit;0" WILL_FAIL ON)
case(crashes abort WILL_FAIL ON)
case(skip_code "exit;9" SKIP_RETURN_CODE 9)
case(skip_pattern "say;no gpu;1" SKIP_REGULAR_EXPRESSION "no g.u")
case(pass_pattern "say;a{2};1" PASS_REGULAR_EXPRESSION "a{2}")
case(no_pass_pattern "say;b;0" PASS_REGULAR_EXPRESSION a)
case(fail_pattern "say;an ERROR;0" FAIL_REGULAR_EXPRESSION ERROR)
case(disabled abort DISABLED ON)
case(slow sleep TIMEOUT 0.05)
case(env "env;A;12" ENVIRONMENT A=1 ENVIRONMENT_MODIFICATION A=string_append:2)
case(folder "create;made" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
case(required "exit;0" REQUIRED_FILES absent)
case(lock_1 "hold;held" RESOURCE_LOCK file)
case(lock_2 "hold;held" RESOURCE_LOCK file)
case(serial "hold;held" RUN_SERIAL ON)
"#;

#[test]
fn each_property_keeps_its_meaning_and_the_tree_is_left_alone() {
    let project = cmake_project(PROPERTIES);
    project.write(
        "both.c",
        "#include <math.h>\nint both(double x) { return isnan(x); }\n",
    );
    project.write("old.h", "");
    let before = contents(&project);
    let mut ran = project
        .matrix(&format!("--project cmake {FOREIGN} -j 4"))
        .exits(1);
    for (names, verdict) in [
        (
            "by_path by_shell will_fail pass_pattern env folder lock_1 lock_2 serial",
            "passed",
        ),
        ("skip_code skip_pattern disabled", "skipped"),
        ("does_not_fail no_program required", "failed:exit"),
        ("no_pass_pattern fail_pattern", "failed:output"),
        ("crashes", "failed:signal"),
        ("slow", "failed:timeout"),
    ] {
        for name in names.split(' ') {
            ran = ran.judges(name, &[verdict]);
        }
    }
    let ran = ran.judges("little", &["passed", "failed:signal"]);
    assert_eq!(contents(&project), before);

    let failed = ran.cells_of("little")[1];
    let source = project.path("tool.c").display().to_string();
    assert!(failed["stderr"].as_str().unwrap().is_empty());
    assert!(
        failed["stdout"].as_str().unwrap().contains(&source),
        "{failed}"
    );
    let kept = project.shell(&format!("{}/run.sh", failed["artifacts"].as_str().unwrap()));
    kept.says("Assertion failed");
    let again = project.shell(failed["reproduce"].as_str().unwrap());
    again.exits(1).says("little").never_says("crashes");
}

#[test]
fn a_failed_build_fails_its_target_until_it_is_mended() {
    let project = cmake_project("add_library(part part.c)\nadd_test(NAME t COMMAND tool exit 0)\n");
    project.write(
        "part.c",
        "#ifdef __s390x__\n#error not ported\n#endif\nint part;\n",
    );
    let ran = project
        .matrix(&format!("--project cmake {FOREIGN}"))
        .exits(1);
    let place = format!(
        "{}:2:2: error: not ported",
        project.path("part.c").display()
    );
    let ran = ran.says(&place).judges("t", &["passed", "skipped"]);
    assert_eq!(ran.cells_of("(build)").len(), 1);
    ran.judges("(build)", &["failed:compile"]);

    project.write("part.c", "int part;\n");
    let ran = project.matrix("--project cmake --last-failed").exits(0);
    assert_eq!(case_names(&ran), ["t"]);
    assert_eq!(ran.cells()[0]["target"], "s390x-linux-musl");
    assert!(
        project
            .matrix("--project cmake --last-failed")
            .exits(0)
            .cells()
            .is_empty()
    );
}

#[test]
fn what_cannot_be_tested_as_meant_is_an_error() {
    let run = format!("--project cmake {NATIVE}");
    let project = cmake_project("");
    project.matrix(&run).exits(2).says("has no tests");
    project
        .matrix(&format!("--project meson {NATIVE}"))
        .exits(2)
        .says("has no meson.build");

    let project = cmake_project(
        "add_test(NAME t COMMAND tool exit 0)\n\
         set_tests_properties(t PROPERTIES TIMEOUT_AFTER_MATCH \"1;go\")\n",
    );
    project
        .matrix(&run)
        .exits(2)
        .says("TIMEOUT_AFTER_MATCH is not supported");

    let mut without_tools = project.trimaran(&format!("matrix {run}"));
    let ran = Ran::of(without_tools.env("PATH", project.outside("empty")));
    ran.exits(2).says("apt-get install cmake");
}

#[test]
fn gdb_stops_in_a_test_that_has_its_fixture() {
    let project = cmake_project(
        "add_test(NAME start COMMAND tool create db)\nadd_test(NAME query COMMAND tool read db)\n\
         set_tests_properties(start PROPERTIES FIXTURES_SETUP db)\n\
         set_tests_properties(query PROPERTIES FIXTURES_REQUIRED db)\n",
    );
    let debuggee = Debuggee::start(&project, "--project cmake query --target aarch64");
    let steps = ["break main", "continue", "print argv[1]", "continue"];
    let session = project.shell(&debuggee.gdb(&steps));
    session
        .says("int one = 1;")
        .says("\"read\"")
        .says("exited normally");
    assert!(debuggee.wait().status.success());
}

#[test]
fn a_fixture_at_a_fixed_path_serves_one_target_at_a_time() {
    let project = cmake_project("");
    let (lists, path) = (project.read("CMakeLists.txt"), project.outside("db"));
    let tests = [
        ("create", "FIXTURES_SETUP"),
        ("read", "FIXTURES_REQUIRED"),
        ("remove", "FIXTURES_CLEANUP"),
    ];
    let tests = tests.map(|(name, role)| {
        format!(
            "add_test(NAME {name} COMMAND tool {name} {})\n\
             set_tests_properties({name} PROPERTIES {role} db)\n",
            path.display()
        )
    });
    project.write("CMakeLists.txt", lists + &tests.concat());
    let ran = project
        .matrix(&format!("--project cmake {FOREIGN}"))
        .exits(0);
    assert_eq!(ran.cells().len(), 6);
}

const LEAKY_FIXTURE: &str = r#"add_test(NAME up COMMAND sh -c "setsid sleep 654321 > /dev/null & rm -f leak")
add_test(NAME use COMMAND touch leak)
add_test(NAME down COMMAND test ! -e leak)
set_tests_properties(up PROPERTIES FIXTURES_SETUP db)
set_tests_properties(use PROPERTIES FIXTURES_REQUIRED db)
set_tests_properties(down PROPERTIES FIXTURES_CLEANUP db)
"#;

#[test]
fn a_cleanup_that_fails_fails_every_run_that_has_it_and_no_server_stays() {
    let project = cmake_project(LEAKY_FIXTURE);
    let run = |flags: &str| project.matrix(&format!("--project cmake --target x86_64 {flags}"));
    run("--filter down")
        .exits(1)
        .judges("down", &["failed:exit"]);
    run("--filter use")
        .exits(1)
        .says("down, which cleans up after it");
    let ran = run("--repeat 2").exits(1);
    assert_eq!(ran.cells_of("up")[0]["attempts"], 1);
    project.shell("pgrep -f '^sleep 654321'").exits(1);
}
