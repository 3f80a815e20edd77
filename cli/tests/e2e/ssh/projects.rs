//! A project's tests on another machine.

use super::{BOTH, Board, case};

const TOOL: &str = r#"if (!strcmp(argv[1], "write")) fputs(argv[3], fopen(argv[2], "w"));
if (!strcmp(argv[1], "read")) return getc(fopen(argv[2], "r")) != argv[3][0];
if (!strcmp(argv[1], "data")) return getc(fopen(DATA, "r")) != 'd';
if (!strcmp(argv[1], "copy")) for (int c; (c = getchar()) != EOF;) putchar(c);
if (!strcmp(argv[1], "again")) return execl(argv[0], argv[0], "data", NULL);
if (!strcmp(argv[1], "remove")) return remove(argv[2]);
if (!strcmp(argv[1], "mode")) return strcmp(getenv("MODE"), "strict") || getenv("SOME_TOKEN");
if (!strcmp(argv[1], "wait")) signal(SIGUSR1, _exit), puts("ready"), fflush(stdout), sleep(600);
if (!strcmp(argv[1], "litter")) return chdir(getenv("TMPDIR") ?: "/tmp") || !fopen("trimaran-litter", "w");
if (!strcmp(argv[1], "crash")) abort();"#;

const SCRIPT: &str = r#"set -ex
printf a > from-script
./tool read from-script a
./tool write from-tool b
test "$(cat from-tool)" = b
test "$(seq 20000 | ./tool copy | ./tool copy | tail -n 1)" = 20000
test "$(seq 3 | while read -r line; do ./tool data; echo "$line"; done | wc -l)" = 3
./tool litter
./tool crash && exit 1 || test $? = 134
MODE=strict ./tool mode
./tool wait > said &
until test -s said; do sleep 0.1; done
kill -USR1 $!
wait $! && exit 1 || test $? = 10
folder=$(mktemp -d)
touch "$folder/input"
./tool remove "$folder/input"
test ! -e "$folder/input"
rm -r "$folder"
"#;

const LISTS: &str = r#"cmake_minimum_required(VERSION 3.22)
project(demo C)
enable_testing()
add_executable(tool tool.c)
target_compile_definitions(tool PRIVATE DATA="${CMAKE_SOURCE_DIR}/data.txt")
add_test(NAME built-in-path COMMAND tool data)
add_test(NAME itself COMMAND tool again)
add_test(NAME litters COMMAND tool litter)
add_test(NAME fails COMMAND tool read ${CMAKE_SOURCE_DIR}/data.txt x)
add_test(NAME write COMMAND tool write made d)
add_test(NAME compare COMMAND sh -c "test $(cat made) = d && printf e > next")
add_test(NAME read COMMAND tool read next e)
set_tests_properties(compare PROPERTIES DEPENDS write)
set_tests_properties(read PROPERTIES DEPENDS compare)
add_test(NAME required COMMAND tool write other f)
add_test(NAME requires COMMAND tool read other f)
set_tests_properties(requires PROPERTIES DEPENDS required REQUIRED_FILES other)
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
    let project = project.env("MODE", "strict").env("SOME_TOKEN", "secret");
    let mut ran = project
        .matrix(BOTH)
        .exits(1)
        .judges("fails", &["failed:exit"]);
    for name in [
        "built-in-path",
        "itself",
        "litters",
        "write",
        "compare",
        "read",
        "requires",
        "script",
    ] {
        ran = ran.judges(name, &["passed"]);
    }
    assert_eq!(board.logins(), 2);
    board.becomes_clean();
}

#[test]
fn run_is_exit_2_if_a_scripts_program_could_not_go_there() {
    let board = Board::start();
    let lists = r#"cmake_minimum_required(VERSION 3.22)
        project(demo C)
        enable_testing()
        add_executable(tool tool.c)
        add_test(NAME script COMMAND sh -c "mkfifo pipe && ! ./tool pipe")"#;
    let files = [("CMakeLists.txt", lists), ("tool.c", &case("", ""))];
    let project = board.project("", &files);
    let ran = project.run("run --project cmake script --target aarch64");
    ran.exits(2).says("is a pipe or a socket");
}

#[test]
fn each_package_of_a_go_module_runs_there() {
    let board = Board::start();
    let test = r#"package p
        import ("os"; "testing")
        func TestThere(t *testing.T) { if _, err := os.Stat("/mnt/sshd_config"); err != nil { t.Fail() } }"#;
    let files = [
        ("go.mod", "module m\n"),
        ("a/a_test.go", test),
        ("b/b_test.go", test),
    ];
    let ran = board
        .project("", &files)
        .matrix("--project go --target x86_64");
    assert_eq!(ran.exits(0).cells().len(), 2);
}

#[test]
fn removing_a_link_there_leaves_its_target_here() {
    let board = Board::start();
    let remover = case(
        "",
        r#"return system("rm -r link moved && echo new > ../out/new");"#,
    );
    let files = [
        ("rm.c", &*remover),
        ("kept/file", "k"),
        ("sub/moved", ""),
        ("out/old", ""),
    ];
    let project = board.project("", &files);
    let script = "cd sub && ln -s ../kept link && trimaran run ../rm.c -- link moved ../out/new";
    project.shell(script).exits(0);
    assert_eq!(project.shell("ls sub").stdout, "");
    assert_eq!(
        [project.read("kept/file"), project.read("out/new")],
        ["k", "new\n"]
    );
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
fn only_folders_that_a_command_adds_to_the_path_go_along() {
    let board = Board::start();
    let finder = case(
        "",
        r#"return system("command -v added && ! command -v callers") != 0;"#,
    );
    let files = [
        ("a.c", &*finder),
        ("../added/added", "#!/bin/sh"),
        ("../callers/callers", "#!/bin/sh"),
    ];
    let script = r#"top=$(dirname "$PWD"); PATH=$top/callers:$PATH \
        trimaran exec --target aarch64 -- sh -c '$CC a.c && PATH=$0/added:$PATH ./a.out' "$top""#;
    board.project("", &files).shell(script).exits(0);
}

#[test]
fn a_script_cannot_take_a_broken_run_for_the_failure_that_it_expects() {
    let board = Board::start();
    let config = r#"[[suite]]
        project = { build = [["{cc}", "cut.c", "-o", "cut"]], test = ["sh", "-c", "! ./cut"] }"#;
    let cut = case("", r#"kill(getppid(), SIGKILL);"#);
    let project = board.project(config, &[("cut.c", &cut)]);
    project
        .run("exec --target aarch64 -- sh -c '$CC cut.c && ! ./a.out'")
        .exits(2);
    let ran = project.matrix("--target aarch64");
    assert_eq!(ran.cells()[0]["status"], "error", "{}", ran.said());
    board.becomes_clean();
}
