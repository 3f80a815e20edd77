//! A project's tests on another machine.

use super::{BOTH, Board, case};

const TOOL: &str = r#"if (!strcmp(argv[1], "write")) fputs(argv[3], fopen(argv[2], "w"));
if (!strcmp(argv[1], "read")) return getc(fopen(argv[2], "r")) != argv[3][0];
if (!strcmp(argv[1], "data")) return getc(fopen(DATA, "r")) != 'd';
if (!strcmp(argv[1], "copy")) for (int c; (c = getchar()) != EOF;) putchar(c);
if (!strcmp(argv[1], "again")) return execl(argv[0], argv[0], "data", NULL);
if (!strcmp(argv[1], "crash")) abort();"#;

const SCRIPT: &str = r#"set -ex
printf a > from-script
./tool read from-script a
./tool write from-tool b
test "$(cat from-tool)" = b
test "$(seq 20000 | ./tool copy | ./tool copy | tail -n 1)" = 20000
test "$(seq 3 | while read -r line; do ./tool data; echo "$line"; done | wc -l)" = 3
./tool crash || test $? = 134
"#;

const LISTS: &str = r#"cmake_minimum_required(VERSION 3.22)
project(demo C)
enable_testing()
add_executable(tool tool.c)
target_compile_definitions(tool PRIVATE DATA="${CMAKE_SOURCE_DIR}/data.txt")
add_test(NAME built-in-path COMMAND tool data)
add_test(NAME itself COMMAND tool again)
add_test(NAME fails COMMAND tool read ${CMAKE_SOURCE_DIR}/data.txt x)
add_test(NAME write COMMAND tool write made d)
add_test(NAME compare COMMAND sh -c "test $(cat made) = d && printf e > next")
add_test(NAME read COMMAND tool read next e)
set_tests_properties(compare PROPERTIES DEPENDS write)
set_tests_properties(read PROPERTIES DEPENDS compare)
add_test(NAME script COMMAND sh ${CMAKE_SOURCE_DIR}/script.sh)
"#;

#[test]
fn programs_and_scripts_see_one_build_folder() {
    let board = Board::start();
    let tool = case("", TOOL);
    let files = [
        ("CMakeLists.txt", LISTS),
        ("tool.c", &tool),
        ("data.txt", "d"),
        ("script.sh", SCRIPT),
    ];
    let project = board.project("[[suite]]\nproject = 'cmake'", &files);
    let mut ran = project
        .matrix(BOTH)
        .exits(1)
        .judges("fails", &["failed:exit"]);
    for name in [
        "built-in-path",
        "itself",
        "write",
        "compare",
        "read",
        "script",
    ] {
        ran = ran.judges(name, &["passed"]);
    }
    assert_eq!(board.logins(), 2);
    board.becomes_clean();
}

#[test]
fn exec_takes_the_working_folder_along() {
    let board = Board::start();
    let reader = case("", r#"putchar(getc(fopen("data/a", "r")));"#);
    let project = board.project("", &[("read.c", &reader), ("data/a", "x")]);
    let ran = project.run("exec --target aarch64 -- sh -c '$CC read.c && ./a.out'");
    assert_eq!(ran.exits(0).stdout, "x");
    board.becomes_clean();
}

#[test]
fn a_script_cannot_take_a_broken_run_for_the_failure_that_it_expects() {
    let board = Board::start();
    let config = r#"[[suite]]
        project = { build = [["{cc}", "cut.c", "-o", "cut"]], test = ["sh", "-c", "! ./cut"] }"#;
    let cut = case("", r#"kill(getppid(), SIGKILL);"#);
    let ran = board
        .project(config, &[("cut.c", &cut)])
        .matrix("--target aarch64");
    assert_eq!(ran.cells()[0]["status"], "error", "{}", ran.said());
    board.becomes_clean();
}
