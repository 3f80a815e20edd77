//! Targets that run on another machine.

mod board;
mod pipes;
mod projects;
mod replay;

use std::fs;
use std::process::{Child, Command, Stdio};

use crate::project::{HELLO_C, NATIVE, Project, c_main};
use board::{Board, wait_until};

const BOTH: &str = "--target x86_64,aarch64";

/// Only the board has this file.
const ON_BOARD: &str = r#"assert(access("/mnt/sshd_config", F_OK) == 0);"#;

const SUITE: &str = r#"[[suite]]
cases = ["*.c"]

[[suite.override]]
cases = ["words.c"]
args = ["", "a b", "'\"$HOME`x`\\", "é\n*", "-n"]
env = { "ODD-NAME" = "x\ny=$z'" }
stdin = { text = "in\u0000put" }

[[suite.override]]
cases = ["files.c"]
files = ["data/**"]
args = ["--in={root}/other/née.txt"]

[[suite.override]]
cases = ["beside.c"]
cwd = "data"

[[suite.override]]
cases = ["junit.c"]
results = "junit"
args = ["{results}"]
"#;

const WORDS: &str = r#"extern char **environ;
for (int i = 0; i < argc; i++) printf("[%s]", argv[i]);
int count = 0;
while (environ[count]) count++;
printf("%d %s|", count, getenv("ODD-NAME"));
for (int c; (c = getchar()) != EOF;) putchar(c ? c : '0');"#;

const FILES: &str = r#"FILE *copy = fopen("data/a b.txt", "r"), *named = fopen(argv[1] + 5, "r");
putchar(getc(copy)); putchar(getc(named)); printf("%s", argv[1]);"#;

const JUNIT: &str =
    r#"fputs("<testsuite><testcase name='one'/></testsuite>", fopen(argv[1], "w"));"#;

const DAEMON: &str = r#"mkdir("locked", 0700); fopen("locked/file", "w"); chmod("locked", 0);
if (!fork()) { setsid(); sleep(600); }"#;

fn case(settings: &str, body: &str) -> String {
    let main = c_main(&format!("{ON_BOARD}\n{body}"));
    format!("{settings}\n#include <sys/stat.h>\n{main}")
}

#[test]
fn cells_behave_as_they_do_here() {
    let board = Board::start();
    let project = board.project(SUITE, &[("data/a b.txt", "c"), ("other/née.txt", "n")]);
    let files_output = format!("cn--in={}/other/née.txt", project.root.display());
    let words_output = "[../program][][a b]['\"$HOME`x`\\][é\n*][-n]4 x\ny=$z'|in0put";
    for (name, settings, body, output) in [
        ("words", "", WORDS, words_output),
        ("files", "", FILES, &files_output),
        (
            "beside",
            "",
            r#"putchar(getc(fopen("a b.txt", "r")));"#,
            "c",
        ),
        ("junit", "", JUNIT, ""),
        ("highest", "//@ exit = 255", "return 255;", ""),
        ("aborts", "//@ signal = \"SIGABRT\"", "abort();", ""),
        ("no_signal", "//@ signal = \"SIGABRT\"", "return 134;", ""),
        (
            "hangs",
            "//@ timeout = 0.02",
            "signal(SIGTERM, SIG_IGN); sleep(600);",
            "",
        ),
        (
            "floods",
            "",
            "static char b[1 << 20]; for (;;) write(1, b, sizeof b);",
            "",
        ),
        (
            "complains",
            "//@ stderr = \"oh\"",
            r#"fputs("oh", stderr);"#,
            "",
        ),
        ("daemon", "", DAEMON, ""),
    ] {
        project.write(&format!("{name}.c"), case(settings, body));
        project.write(&format!("{name}.expected"), output);
    }
    let mut ran = project
        .matrix(NATIVE)
        .exits(1)
        .judges("no_signal.c", &["failed:signal"])
        .judges("hangs.c", &["failed:timeout"])
        .judges("floods.c", &["failed:output-limit"]);
    let passing = "words files beside junit highest aborts complains daemon";
    for name in passing.split(' ') {
        ran = ran.judges(&format!("{name}.c"), &["passed"]);
    }
    assert_eq!(ran.cells_of("junit.c")[0]["tests"][0]["name"], "one");
    assert_eq!(board.logins(), 1);
    board.becomes_clean();
}

#[test]
fn run_passes_the_streams_on_and_brings_files_home() {
    let board = Board::start();
    let body = r#"for (int c; (c = getchar()) != EOF;) putchar(c);
        fputs("more", fopen(argv[1], "a")); fputs("new", fopen("made", "w"));
        return getenv("SOME_TOKEN") ? 1 : 255;"#;
    let project = board.project("", &[("cat.c", &case("", body)), ("log", "old ")]);
    let script = "seq 100000 | trimaran run cat.c --target aarch64 -- log > out; echo $?
        seq 100000 | cmp - out";
    let project = project.env("SOME_TOKEN", "not-for-the-board");
    assert_eq!(project.shell(script).exits(0).stdout, "255\n");
    assert_eq!(
        [project.read("log"), project.read("made")],
        ["old more", "new"]
    );

    // The program cannot have meant to replace a file that it never saw.
    project.write("made", "precious");
    project
        .run("run cat.c --target aarch64 -- log")
        .exits(2)
        .says("without having seen");
    assert_eq!(project.read("made"), "precious");
    board.becomes_clean();
}

/// A run whose one program, which is expected to fail, is asleep on the board.
fn asleep(board: &Board) -> (Project, Child) {
    let body = r#"fopen("/mnt/asleep", "w"); sleep(600);"#;
    let project = board.project("", &[("a.c", &case("//@ exit = \"nonzero\"", body))]);
    let mut run = project.trimaran("matrix a.c --target x86_64 --timeout 600 --json out.json");
    let run = spawn_until_asleep(board, &mut run);
    (project, run)
}

fn spawn_until_asleep(board: &Board, run: &mut Command) -> Child {
    let run = run.stdout(Stdio::null()).stderr(Stdio::null());
    let mut run = run.spawn().unwrap();
    wait_until(|| {
        assert_eq!(run.try_wait().unwrap(), None);
        fs::remove_file(board.path("asleep")).is_ok()
    });
    run
}

fn kill(signal: &str, pid: &str) {
    Command::new("kill").args([signal, pid]).status().unwrap();
}

#[test]
fn nothing_is_left_there_after_ctrl_c_or_sigkill() {
    let board = Board::start();
    for signal in ["-INT", "-KILL"] {
        let (_project, mut run) = asleep(&board);
        kill(signal, &run.id().to_string());
        assert!(!run.wait().unwrap().success());
        board.becomes_clean();
    }
}

#[test]
fn ctrl_c_reaches_the_children_of_a_program_that_waits_for_them() {
    let board = Board::start();
    let body = r#"signal(SIGINT, SIG_IGN);
        if (!fork()) { signal(SIGINT, SIG_DFL); fopen("/mnt/asleep", "w"); sleep(300); _exit(0); }
        int status; wait(&status);
        fprintf(fopen("seen", "w"), "%d", WTERMSIG(status));"#;
    let project = board.project("", &[("a.c", &case("#include <sys/wait.h>", body))]);
    let mut run = project.trimaran("run a.c --target x86_64");
    let mut run = spawn_until_asleep(&board, &mut run);
    // As from a terminal, it goes straight to the process that stands in for the program.
    let children = format!("/proc/{0}/task/{0}/children", run.id());
    for child in fs::read_to_string(children).unwrap().split_whitespace() {
        let words = fs::read_to_string(format!("/proc/{child}/cmdline")).unwrap_or_default();
        if words.contains("\0__ssh\0") {
            kill("-INT", child);
        }
    }
    assert!(run.wait().unwrap().success());
    assert_eq!(project.read("seen"), "2");
    board.becomes_clean();
}

#[test]
fn a_login_shell_may_print_and_read_and_is_quoted_if_it_refuses() {
    let board = Board::start();
    let project = board.project("", &[("a.c", HELLO_C)]);
    let run = || project.run("run a.c --target x86_64");
    board.set_shell(r#"printf 'Welcome\nno line end'; echo noise >&2; exec /bin/sh "$@""#);
    assert_eq!(run().exits(0).stdout, "hello\n");
    // Whatever it reads would be a part of the agent.
    board.set_shell(r#"timeout 0.3 head -c 1 && exit; exec /bin/sh "$@""#);
    assert_eq!(run().exits(0).stdout, "hello\n");
    board.set_shell("echo 'This account is not available'; exit 1");
    run().exits(2).says("This account is not available");
}

#[test]
fn a_lost_connection_is_an_error() {
    let board = Board::start();
    let (project, mut run) = asleep(&board);
    for (_, pid) in board
        .processes()
        .iter()
        .filter(|it| it.0.starts_with("sshd"))
    {
        kill("-KILL", pid);
    }
    assert!(!run.wait().unwrap().success());
    let results: serde_json::Value = serde_json::from_str(&project.read("out.json")).unwrap();
    let cell = &results["cells"][0];
    assert_eq!(cell["status"], "error");
    assert!(cell["message"].as_str().unwrap().contains("was lost"));
    board.becomes_clean();
}

#[test]
fn a_machine_that_is_of_no_use_stops_the_run_with_the_reason() {
    let board = Board::start();
    let project = board.project("", &[("a.c", HELLO_C)]);
    let config = project.read("trimaran.toml");
    project.write("trimaran.toml", config.replace("aarch64", "riscv64"));
    project
        .matrix("a.c --target riscv64")
        .exits(2)
        .says("that machine is Linux x86_64");
    board.becomes_clean();

    fs::write(board.path("known_hosts"), "").unwrap();
    project
        .matrix("a.c --target x86_64")
        .exits(2)
        .says("Host key verification failed");

    project.write("trimaran.toml", "[target.x86_64]\nssh = '-oProxyCommand=x'");
    project.matrix("a.c").exits(2).says("`ssh-args`");
}
