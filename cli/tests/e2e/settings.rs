//! The settings of a case.

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, c_main};

/// A C program with these settings, one to a line.
fn case(settings: &str, body: &str) -> String {
    let comments: String = settings
        .lines()
        .map(|line| format!("//@ {line}\n"))
        .collect();
    comments + &c_main(body)
}

/// Runs each program as a case of its own, and checks the verdicts of its cells.
fn check(flags: &str, cases: &[(&str, &str, &[&str])]) {
    let project = Project::new(&[]);
    for (index, (settings, body, _)) in cases.iter().enumerate() {
        project.write(&format!("{index}.c"), case(settings, body));
    }
    let mut ran = project.matrix(flags);
    for (index, (_, _, verdicts)) in cases.iter().enumerate() {
        ran = ran.judges(&format!("{index}.c"), verdicts);
    }
}

#[test]
fn a_program_must_end_as_declared() {
    check(
        "",
        &[
            ("exit = 3", "return 3;", &["passed"]),
            ("exit = 3", "return 0;", &["failed:exit"]),
            ("exit = 'nonzero'", "return 255;", &["passed"]),
            ("exit = 'nonzero'", "abort();", &["failed:signal"]),
            (
                "exit = 'nonzero'\ntimeout = 0.1",
                "pause();",
                &["failed:timeout"],
            ),
            ("exit = 134", "abort();", &["failed:signal"]),
            ("signal = 'SIGABRT'", "return 134;", &["failed:signal"]),
            ("signal = ['segv', 'SIGABRT']", "abort();", &["passed"]),
            ("signal = 'trap'", "__builtin_trap();", &["passed"]),
            (
                "signal = 'SIGILL'",
                "__builtin_trap();",
                &["passed", "failed:signal", "passed"],
            ),
            (
                "[riscv64*] exit = 1",
                "return 0;",
                &["passed", "passed", "failed:exit"],
            ),
        ],
    );
}

#[test]
fn an_expected_failure_must_fail_in_the_expected_way() {
    check(
        NATIVE,
        &[
            ("xfail = 'bug'", "return 1;", &["xfailed:exit"]),
            ("xfail = 'bug'", "return 0;", &["failed:unexpected-pass"]),
            ("xfail = 'bug'", "syntax error", &["failed:compile"]),
            (
                "xfail = 'bug'\ntimeout = 0.1",
                "pause();",
                &["failed:timeout"],
            ),
            (
                "xfail = 'bug'\ntimeout = 0.1\nxfail-on = ['timeout']",
                "pause();",
                &["xfailed:timeout"],
            ),
            (
                "xfail = 'bug'\nexpected = 'absent.txt'",
                "",
                &["failed:output"],
            ),
            (
                "compile-error = 'undeclared'",
                "return nothing;",
                &["passed"],
            ),
            (
                "compile-error = 'something else'",
                "return nothing;",
                &["failed:compile"],
            ),
            ("compile-error = 'undeclared'", "", &["failed:compile"]),
            (
                "compile-error = 'absent'",
                "int absent(void); absent();",
                &["failed:link"],
            ),
            (
                "build-only = true\nexpected = 'absent.txt'",
                "abort();",
                &["passed"],
            ),
        ],
    );
}

#[test]
fn a_cell_that_is_expected_to_fail_has_no_say_in_agreement() {
    let body = "printf(\"%d\", (char)200);";
    check(
        "",
        &[(
            "[x86_64] xfail = 'signed'",
            body,
            &["xfailed:output", "passed", "passed"],
        )],
    );
}

#[test]
fn stderr_is_the_programs_own() {
    let body = "fputs(\"out \", stdout); fflush(stdout); fputs(\"err\", stderr); abort();";
    let project = Project::new(&[
        (
            "merged.c",
            &case("signal = 'SIGABRT'\nmerge-stderr = true", body),
        ),
        ("merged.expected", "out err"),
        ("has.c", &case("signal = 'SIGABRT'\nstderr = 'err'", body)),
        (
            "lacks.c",
            &case("signal = 'SIGABRT'\nstderr = 'uncaught'", body),
        ),
    ]);
    let ran = project
        .matrix("")
        .judges("merged.c", &["passed"])
        .judges("has.c", &["passed"]);
    assert!(
        ran.cells_of("has.c")
            .iter()
            .all(|cell| cell["stderr"] == "err")
    );
    ran.judges("lacks.c", &["failed:output"]);
}

#[test]
fn a_program_gets_its_arguments_input_and_folder() {
    let echo = "for (int c; (c = getchar()) != EOF;) putchar(c);";
    let settings = "args = ['a b', '{stem}']\nenv = { MODE = 'x,y', LD_X = 'z' }\ncwd = 'data'\nstdin = 'data/in'";
    let body = format!(
        "printf(\"%s|%s|%s%s|%d|\", argv[1], argv[2], getenv(\"MODE\"), getenv(\"LD_X\"), access(\"in\", 0)); {echo}"
    );
    let project = Project::new(&[
        ("t/all.c", &case(settings, &body)),
        ("t/data/in", "from a file"),
        ("t/all.expected", "a b|all|x,yz|0|from a file"),
        ("t/beside.c", &c_main(echo)),
        ("t/beside.stdin", "\0\r\n"),
        ("t/beside.expected", "\0\r\n"),
        ("t/text.c", &case("stdin = { text = 'typed' }", echo)),
        ("t/text.expected", "typed"),
        (
            "t/address.c",
            &case(
                "normalize = [['0x[0-9a-f]+', 'P']]",
                "printf(\"at %p\", argv);",
            ),
        ),
        ("t/address.expected", "at P"),
    ]);
    project.matrix("").exits(0);
}

#[test]
fn each_run_is_alone_in_a_new_folder_with_a_fixed_environment() {
    let body = "extern char **environ; int count = 0; while (environ[count]) count++;
        printf(\"%d %s %d %d\", count, getenv(\"LC_ALL\"), access(\"mine\", 0), isatty(0) + isatty(1));
        fclose(fopen(\"mine\", \"w\"));";
    let project = Project::new(&[("a.c", &c_main(body)), ("a.expected", "3 C -1 0")]);
    let project = project.env("A_SECRET", "hunter2").env("QEMU_STRACE", "1");
    project
        .matrix("--target x86_64,aarch64,riscv64-linux-gnu")
        .exits(0);

    project.write("a.expected", "something else");
    let ran = project
        .matrix("--verbose --junit a.xml --html a.html")
        .exits(1)
        .never_says("hunter2");
    assert!(ran.cells().iter().all(|cell| cell["stderr"] == ""));
    assert!(!ran.results.to_string().contains("hunter2"));
    project.shell("grep -r hunter2 .").exits(1);
}

#[test]
fn the_stack_is_the_same_natively_and_under_emulation() {
    let body =
        "volatile char big[32 << 20]; for (int i = sizeof big; i > 0; i -= 4096) big[i - 1] = 1;";
    let project = Project::new(&[
        ("small.c", &c_main(body)),
        ("large.c", &case("stack = '64 MiB'", body)),
    ]);
    project
        .shell("ulimit -s 1000000 && ulimit -c unlimited; trimaran matrix small.c")
        .exits(1);
    project
        .matrix("")
        .judges("small.c", &["failed:signal"])
        .judges("large.c", &["passed"]);
}

#[test]
fn a_crash_leaves_no_core_file() {
    let project = Project::new(&[("a.c", &case("cwd = '.'\nsignal = 'SIGABRT'", "abort();"))]);
    let script =
        "ulimit -c unlimited && trimaran matrix >/dev/null; trimaran run a.c --target arm64; ls";
    assert_eq!(project.shell(script).stdout, "a.c\n");
}

#[test]
fn a_case_never_overlaps_itself_and_a_serial_one_overlaps_nothing() {
    let hold = |lock: &str| {
        let take = format!("if (symlink(\"held\", \"{lock}\")) return 1;");
        format!("{take} usleep(100000); unlink(\"{lock}\");")
    };
    let waits = "char name[] = \"here-XXXXXX\"; mkstemp(name); while (system(\"set -- here-*; test $# = 3\")) usleep(10000);";
    let project = Project::new(&[
        ("own.c", &case("cwd = '.'", &hold("one"))),
        ("alone.c", &case("cwd = '.'\nserial = true", &hold("one"))),
        (
            "alone_too.c",
            &case("cwd = '.'\nserial = true", &hold("one")),
        ),
        ("together.c", &case("cwd = '.'\nconcurrent = true", waits)),
    ]);
    project.matrix("--jobs 8").exits(0);
}

#[test]
fn the_driver_can_generate_the_code() {
    let project = Project::new(&[
        ("a.ll", &format!(";@ codegen = 'driver'\n{HELLO_LL}")),
        ("a.expected", "hello\n"),
    ]);
    project
        .matrix("--verbose --profile debug,release")
        .exits(0)
        .says("module.ll");
    let gcc = "--cc aarch64-linux-gnu-gcc --target aarch64";
    project
        .matrix(gcc)
        .exits(2)
        .says("gcc does not read LLVM IR");
}

#[test]
fn a_misspelt_setting_stops_the_run() {
    let project = Project::new(&[("a.c", &format!("\n//@ exitt = 3\n{HELLO_C}"))]);
    project
        .matrix("")
        .exits(2)
        .says("a.c:2:")
        .says("did you mean `exit`?");
}

#[test]
fn nothing_that_a_program_does_to_its_place_reaches_the_next() {
    let project = Project::new(&[]);
    let is_fresh = "system(\"test \\\"$(ls -A . .. | xargs)\\\" = '.: ..: program work' && test $(stat -c %a .) != 711\")";
    let deeds = [
        "true",
        "touch .left",
        "touch ../left",
        "chmod 711 .",
        "ln ../program {root}/kept",
        "rm ../program",
    ];
    for (index, deed) in deeds.iter().enumerate() {
        let body =
            format!("if ({is_fresh}) return 1; puts(\"case {index}\"); return system(argv[1]);");
        project.write(
            &format!("{index}.c"),
            case(&format!("args = ['{deed}']"), &body),
        );
    }
    project.write("z.c", c_main(&format!("return {is_fresh} != 0;")));
    project.matrix(&format!("{NATIVE} --jobs 1")).exits(0);
    project.shell("grep -q 'case 4' kept").exits(0);
}

#[test]
fn a_compile_error_is_not_found_in_its_own_setting_or_in_the_files_name() {
    let project = Project::new(&[
        (
            "quoted.c",
            "int main(void) { return 1 +; } //@ compile-error = 'banana'",
        ),
        (
            "undeclared.c",
            "//@ compile-error = 'undeclared'\nint main(void) { return 1 +; }",
        ),
        (
            "t/undeclared.c",
            "//@ compile-error = ['undeclared', 'undeclared.c:2']\nint main(void) { return x; }",
        ),
    ]);
    let ran = project
        .matrix(NATIVE)
        .judges("quoted.c", &["failed:compile"]);
    ran.judges("undeclared.c", &["failed:compile"])
        .judges("t/undeclared.c", &["passed"]);
}

#[test]
fn the_callers_terminal_umask_and_blocked_signals_stay_outside() {
    let body = "sigset_t blocked; sigprocmask(SIG_BLOCK, 0, &blocked);
        printf(\"%d %d %o\", !fopen(\"/dev/tty\", \"w\"), sigismember(&blocked, SIGALRM), umask(0));";
    let source = format!("#include <sys/stat.h>\n{}", c_main(body));
    let project = Project::new(&[("a.c", &source), ("a.expected", "1 0 22")]);
    let run = "umask 027; env --block-signal=ALRM trimaran matrix --target x86_64";
    project
        .shell(&format!("script -qec '{run}' /dev/null"))
        .exits(0);
}
