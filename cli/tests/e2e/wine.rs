//! Windows programs under Wine.

use std::fs;
use std::process::Stdio;

use crate::drivers::{machine_with, zig};
use crate::faults::eventually;
use crate::project::{HELLO_C, HELLO_LL, Project, c_main, portable_main};

const WINDOWS: &str = "--target x86_64-windows-gnu";

/// Copies stdin to a file and that to stdout, and shows its argument and a variable.
const ECHO: &str = r#"char line[99];
    FILE *file = fopen("made", "w+");
    while (fgets(line, sizeof line, stdin)) fputs(line, file);
    rewind(file);
    while (fgets(line, sizeof line, file)) fputs(line, stdout);
    printf("%s|%s|%s\n", argv[1], getenv("WORD"), getenv("SECRET") ? "leaked" : "kept");
    fputs("no line end", stderr);"#;

/// Needs about 40 MB of stack.
const DEEP: &str = "int down(int n, volatile char *above) {
        volatile char frame[1000];
        frame[0] = *above;
        return n ? down(n - 1, frame) + frame[0] : 0;
    }
    int main(void) { return down(40000, \"\"); }";

/// A program gets its case's input, arguments, variables, folder and stack, and nothing else.
pub fn check_surroundings(target: &str) {
    let settings = "//@ args = ['a \"b\" \\']\n//@ env = { WORD = 'x y' }\n";
    let project = Project::new(&[
        ("echo.c", &format!("{settings}{}", portable_main(ECHO))),
        ("echo.stdin", "one\ntwo\n"),
        ("echo.expected", "one\ntwo\na \"b\" \\|x y|kept\n"),
        ("deep.c", &format!("//@ stack = '64 MiB'\n{DEEP}")),
        ("overflow.c", &format!("//@ signal = 'SIGSEGV'\n{DEEP}")),
    ]);
    let project = project.env("SECRET", "1");
    let ran = project.matrix(target).exits(0);
    assert_eq!(ran.cells_of("echo.c")[0]["stderr"], "no line end");
    assert!(!project.path("made").exists());

    let ran = project.shell(&format!("echo in | trimaran run echo.c {target} -- word"));
    assert_eq!(ran.stdout.replace('\r', ""), "in\nword|x y|leaked\n");
    assert!(ran.exits(0).stderr.ends_with("no line end"));
    assert_eq!(project.read("made").trim(), "in");
}

/// Every process of a run has the run's temporary folder, or a prefix in it, in its environment.
fn processes_of(project: &Project) -> usize {
    let marker = format!("={}", project.outside("").display());
    let is_marked = |entry: &fs::DirEntry| {
        let variables = fs::read(entry.path().join("environ")).unwrap_or_default();
        String::from_utf8_lossy(&variables).contains(marker.trim_end_matches('/'))
    };
    fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter(is_marked)
        .count()
}

#[test]
fn a_program_gets_what_its_case_says_and_wine_adds_nothing() {
    check_surroundings(WINDOWS);
}

#[test]
fn a_crash_is_a_signal_though_wine_makes_it_an_exit_code() {
    let nonzero = |body| format!("//@ exit = 'nonzero'\n{}", c_main(body));
    let in_thread = "#include <windows.h>
        DWORD down(void *above) { volatile char frame[999]; return down((void *)frame) + *frame; }
        int main(void) { WaitForSingleObject(CreateThread(0, 0, down, 0, 0, 0), INFINITE); }";
    let handled = "signal(SIGINT, SIG_IGN); raise(SIGINT); return 3;";
    let project = Project::new(&[
        ("pointer.c", &nonzero("*(volatile int *)8 = 1;")),
        (
            "divide.c",
            &nonzero("volatile int zero = 0; return 7 * argc / zero;"),
        ),
        ("abort.c", &nonzero("abort();")),
        ("assert.c", &nonzero("assert(!\"Unhandled case\");")),
        ("raise.c", &nonzero("raise(SIGTERM);")),
        ("thread.c", in_thread),
        ("three.c", &nonzero(handled)),
    ]);
    let ran = project.matrix(WINDOWS).exits(1);
    assert_eq!(ran.cells_of("assert.c")[0]["signal"], "SIGABRT");
    let ran = ran.judges("three.c", &["passed"]);
    for (case, signal) in [
        ("pointer.c", "SIGSEGV"),
        ("divide.c", "SIGFPE"),
        ("abort.c", "SIGABRT"),
        ("raise.c", "SIGTERM"),
        ("thread.c", "SIGSEGV"),
    ] {
        let cell = ran.cells_of(case)[0];
        assert_eq!(
            [&cell["status"], &cell["signal"]],
            ["failed", signal],
            "{cell}"
        );
        assert_eq!(cell["stderr"].as_str().unwrap_or_default(), "");
    }
}

#[test]
fn many_programs_start_at_once() {
    let project = Project::new(&[]);
    for number in 0..16 {
        project.write(&format!("{number}.ll"), HELLO_LL);
    }
    project.matrix(&format!("{WINDOWS} --jobs 4")).exits(0);
}

/// A project whose `wine` first runs these lines of shell, in which `$here` is the project.
fn with_wine_that(lines: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    let (here, wine) = (project.path(""), which::which("wine").unwrap());
    let (here, wine) = (here.display(), wine.display());
    let script = format!("#!/bin/sh\nhere='{here}'\n{lines}\nexec {wine} \"$@\"\n");
    project.write("bin/wine", &script);
    let path = format!("{here}/bin:{}", std::env::var("PATH").unwrap());
    project.env("PATH", path)
}

#[test]
fn wines_own_failure_to_start_is_never_the_programs_ending() {
    let fails = r#"if [ "$2" = unlucky ] && ! { [ "$3" = once ] && [ -e "$here/failed" ]; }; then
        [ "$3" = once ] && : > "$here/failed"
        [ "$3" = crash ] && kill -SEGV $$
        echo 'wine: failed to map the shared user data: c0000018' >&2
        exit 1
    fi"#;
    let case =
        |how: &str, check: &str| format!("//@ args = ['unlucky', '{how}']\n{check}{HELLO_C}");
    let files = [
        ("once.c", &*case("once", "")),
        ("always.c", &case("always", "//@ exit = 'nonzero'\n")),
        ("crash.c", &case("crash", "//@ signal = 'SIGSEGV'\n")),
    ];
    let project = with_wine_that(fails, &files);
    let ran = project.matrix(WINDOWS).exits(2);
    ran.says("failed to map the shared user data")
        .judges("once.c", &["passed"])
        .judges("always.c", &["error:toolchain"])
        .judges("crash.c", &["error:toolchain"]);
    assert!(project.path("failed").exists());
}

#[test]
fn wine_runs_without_address_space_randomisation_where_that_is_allowed() {
    let show = "cat /proc/self/personality";
    let notes = format!(r#"[ "$2" = note ] && {show} >> "$here/seen""#);
    let source = format!("//@ args = ['note']\n{HELLO_C}");
    let project = with_wine_that(&notes, &[("a.c", &source)]);
    project.matrix(WINDOWS).exits(0);
    project.run(&format!("run a.c {WINDOWS} -- note")).exits(0);
    let allowed = project
        .shell(&format!("setarch -R {show} || {show}"))
        .stdout;
    assert_eq!(project.read("seen"), allowed.repeat(2));
}

#[test]
fn a_missing_library_is_an_error_until_a_sysroot_has_it() {
    let source = "//@ exit = 'nonzero'\n//@ libs = ['elsewhere/lib/seven.lib']
        int seven(void); int main(void) { return seven(); }";
    let project = Project::new(&[
        ("a.c", source),
        ("elsewhere/lib/seven.def", "EXPORTS\nseven\n"),
    ]);
    project.write("elsewhere/seven.c", "int seven(void) { return 7; }");
    let library = "cd elsewhere/lib && clang-22 --target=x86_64-w64-mingw32 -c ../seven.c &&
        lld-link-22 -dll -noentry -def:seven.def seven.o";
    project.shell(library).exits(0);
    let ran = project.matrix(&format!("a.c {WINDOWS}")).exits(2);
    ran.says("seven.dll").judges("a.c", &["error:toolchain"]);
    project.write(
        "trimaran.toml",
        "[target.x86_64-windows-gnu]\nsysroot = 'elsewhere'",
    );
    project.matrix(&format!("a.c {WINDOWS}")).exits(0);
}

#[test]
fn no_process_survives_a_run_however_it_ends() {
    let hangs = r#"fclose(fopen("../ready", "w")); for (;;) sleep(1);"#;
    let project = Project::new(&[("a.c", HELLO_C), ("hangs.c", &c_main(hangs))]);
    let temporary = project.outside("");
    let project = project.env("TMPDIR", temporary);
    let ran = project.matrix(&format!("hangs.c {WINDOWS} --timeout 0.2"));
    ran.judges("hangs.c", &["failed:timeout"]);
    assert_eq!(processes_of(&project), 0);
    project.shell("ls -d ../trimaran-*").exits(2);

    let mut run = project.trimaran(&format!("matrix hangs.c {WINDOWS}"));
    let mut run = run
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| project.shell("ls ../trimaran-*/*/ready").code == 0);
    assert!(processes_of(&project) >= 3);
    run.kill().unwrap();
    run.wait().unwrap();
    eventually(|| processes_of(&project) == 0);
}

#[test]
fn a_missing_wine_is_exit_2_with_the_remedy() {
    let project = machine_with("true").env("TRIMARAN_CC", format!("{} cc", zig().display()));
    for command in ["matrix a.c", "run a.c", "doctor"] {
        let ran = project.run(&format!("{command} {WINDOWS}"));
        ran.exits(2).says("apt-get install wine");
    }
    project
        .run("print-targets")
        .exits(0)
        .says("apt-get install wine");
}

/// As newer packages lay it out. The scripts fail as Debian's Wine 10 does where it sees `TMPDIR`.
#[test]
fn wine_gets_no_tmpdir_and_its_server_may_be_among_its_libraries() {
    let script = |name| {
        let real = which::which(name).unwrap();
        format!(
            "#!/bin/sh\n[ -z \"$TMPDIR\" ] && exec {} \"$@\"\n",
            real.display()
        )
    };
    let project = Project::new(&[
        (
            "a.c",
            &format!("//@ env = {{ TMPDIR = '/tmp' }}\n{HELLO_C}"),
        ),
        ("usr/bin/wine", &script("wine")),
        (
            "usr/lib/x86_64-linux-gnu/wine/wineserver",
            &script("wineserver"),
        ),
    ]);
    let (bin, temporary) = (project.path("usr/bin"), project.outside(""));
    let project = project.env("PATH", bin).env("TMPDIR", temporary);
    project.matrix(&format!("a.c {WINDOWS}")).exits(0);
    project
        .run(&format!("run a.c {WINDOWS}"))
        .exits(0)
        .says("hello");
}
