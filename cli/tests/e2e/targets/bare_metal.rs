//! The targets with no operating system, under qemu-system.

mod own_start;

use super::BOARDS;
use crate::debuggee::Debuggee;
use crate::project::{HELLO_C, HELLO_LL, Project, c_main};

/// Shows all that a program is given, and uses a file and a thread-local variable.
const ECHO: &str = r#"//@ args = ["a b", "", "--stack=1", "é,%41\n"]
//@ env = { GREETING = "one, two", TZ = "mine", LD_DEBUG = "files,libs" }
//@ stdin = { text = "typed\n" }
//@ stderr = "apart"
//@ exit = 139
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
_Thread_local int five = 4;
_Alignas(64) _Thread_local char aligned[3];
__attribute__((constructor)) static void first(void) { five++; }
int main(int argc, char **argv) {
    char line[9], *volatile address = aligned;
    for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
    printf("%s %s %s %s", getenv("GREETING"), getenv("TZ"), getenv("LD_DEBUG"), fgets(line, 9, stdin));
    for (int i = 0; i < 2; i++) {
        FILE *file = fopen("notes", "a");
        fputs(i ? "b\n" : "a", file);
        fclose(file);
    }
    printf("%d %d %s", five, (int)((uintptr_t)address % 64), fgets(line, 9, fopen("notes", "r")));
    fputs("apart", stderr);
    return 139;
}"#;

const ECHOED: &str = "[a b][][--stack=1][é,%41\n]one, two mine files,libs typed\n5 0 ab\n";

const RECURSE: &str = r#"static int down(volatile int n) { volatile char frame[200];
    frame[n & 127] = 1; return n == 0 ? 0 : down(n - 1) + frame[n & 127]; }
    int main(void) { down(DEPTH); return 0; }"#;

const NETDUINO: &str = "[target.netduino]
base = 'thumbv7m-none'
linker-script = 'board/memory map.ld'
qemu-args = ['-machine', 'netduino2']";

const NETDUINO_MEMORY: &str =
    "__flash = 0x08000000; __flash_size = 1M; __ram = 0x20000000; __ram_size = 128K;
    INCLUDE picolibc.ld";

/// PSCI's `SYSTEM_OFF`, on aarch64.
const POWER_OFF: &str = r#"__asm__ volatile("ldr x0, =0x84000008; hvc 0; b .");"#;

fn recursing(settings: &str, depth: i32) -> String {
    format!("{settings}\n#define DEPTH {depth}\n{RECURSE}")
}

fn dying(signal: &str, body: &str) -> String {
    format!("//@ signal = '{signal}'\n{}", c_main(body))
}

#[test]
fn a_program_gets_its_inputs_and_its_streams_stay_apart() {
    let ir = format!(";@ pointer-widths = [32, 64]\n{HELLO_LL}");
    let ran = Project::new(&[
        ("echo.c", ECHO),
        ("echo.expected", ECHOED),
        ("ir.ll", &ir),
        ("ir.expected", "hello\n"),
    ])
    .matrix(&format!("--target {BOARDS}"))
    .exits(0);
    assert_eq!(ran.cells().len(), 6);
    for cell in ran.cells_of("echo.c") {
        assert_eq!(cell["stderr"], "apart", "{cell}");
    }
}

#[test]
fn no_last_line_is_lost_on_the_way_in_or_out() {
    let source = r#"#include <stdio.h>
        int main(void) {
            char line[4];
            FILE *closed = fopen("closed", "w"), *flushed = fopen("flushed", "w");
            FILE *left_open = fopen("left open", "w");
            fclose(closed);
            fputs("abcd\nef", flushed);
            fflush(NULL);
            FILE *input = fopen("flushed", "r");
            while (fgets(line, sizeof line, input)) fprintf(left_open, "[%s]", line);
        }"#;
    let project = Project::new(&[("a.c", source)]);
    for board in BOARDS.split(',') {
        project.run(&format!("run a.c --target {board}")).exits(0);
        let written = project.shell("cat 'left open' && rm 'left open'");
        assert_eq!(written.stdout, "[abc][d\n][ef]", "{board}");
    }
}

#[test]
fn a_fault_ends_the_run_as_its_signal() {
    let system_call = r#"
        #ifdef __riscv
        __asm__ volatile("ecall");
        #else
        __asm__ volatile("svc 0");
        #endif"#;
    let segv = "//@ signal = 'SIGSEGV'";
    Project::new(&[
        (
            "null.c",
            &dying("SIGSEGV", "int *volatile none = 0; return none[2];"),
        ),
        (
            "jump.c",
            &dying("SIGSEGV", "void (*volatile none)(void) = 0; none();"),
        ),
        (
            "constant.c",
            &dying("SIGSEGV", "*(volatile char *)\"text\" = 0;"),
        ),
        ("call.c", &dying("SIGSYS", system_call)),
        ("raise.c", &dying("SIGUSR1", "raise(SIGUSR1);")),
        ("endless.c", &recursing(segv, -1)),
        ("fits.c", &recursing("", 8000)),
        (
            "small.c",
            &recursing(&format!("{segv}\n//@ stack = '1MiB'"), 8000),
        ),
    ])
    .matrix(&format!("--target {BOARDS}"))
    .exits(0)
    .says("24 passed");
}

#[test]
fn run_says_where_the_fault_was_and_knows_a_ready_made_program() {
    let project = Project::new(&[("a.c", &recursing("", -1))]);
    project.run("build a.c --target thumbv7m -o a.elf").exits(0);
    let ran = project.run("run a.elf").exits(139);
    let said = "trimaran: the program raised SIGSEGV: the stack overflowed\n";
    assert!(ran.stderr.starts_with(said), "{}", ran.said());
    let by_path = project.run("exec --target thumbv7m -- sh -c ./a.elf");
    by_path.says("it runs under `trimaran run`");
}

#[test]
fn run_hands_on_the_callers_arguments_and_variables_but_shows_no_value() {
    let body = r#"printf("%s|%s|%s", argv[1], argv[2], getenv("TOKEN"));"#;
    let project = Project::new(&[("a.c", &c_main(body))]).env("TOKEN", "hidden");
    let ran = project.run("run a.c --verbose --target riscv64-none -- -kernel 'a, b'");
    let ran = ran.exits(0);
    assert_eq!(ran.stdout, "-kernel|a, b|hidden");
    assert!(ran.stderr.contains("-semihosting-config") && !ran.stderr.contains("hidden"));
}

#[test]
fn a_debugger_gets_the_machine_at_reset() {
    let project = Project::new(&[("a.c", HELLO_C)]);
    project.run("build a.c --target thumbv7m -o a.elf").exits(0);
    let debuggee = Debuggee::start(&project, "a.elf");
    project
        .shell(&debuggee.gdb(&["break main", "continue", "continue"]))
        .says("in _start")
        .says("Breakpoint 1, main");
    assert_eq!(debuggee.wait().stdout, b"hello\n");
}

#[test]
fn a_machine_that_stops_by_itself_is_an_error() {
    // QEMU then exits with 0, and aborts.
    let reset = "*(volatile unsigned *)0xe000ed0c = 0x05fa0004; for (;;) {}";
    let lockup = "__asm__ volatile(\"cpsid f; udf 0\");";
    let huge = format!("//@ stack = '64MiB'\n//@ exit = 'nonzero'\n{HELLO_C}");
    let long = format!("//@ args = ['{}']\n{HELLO_C}", "-".repeat(50_000));
    let project = Project::new(&[
        ("long.c", &long),
        ("reset.c", &c_main(reset)),
        ("lockup.c", &dying("SIGABRT", lockup)),
        ("huge.c", &huge),
    ]);
    let ran = project
        .matrix("--target thumbv7m")
        .says("arguments are too long")
        .says("before the program had ended");
    let ran = ran.says("Lockup").says("too little RAM for that `stack`");
    assert!(
        ran.cells().iter().all(|cell| cell["status"] == "error"),
        "{}",
        ran.said()
    );

    project.write(
        "trimaran.toml",
        "[target.thumbv7m]\nqemu-args = ['-M', 'none-such']",
    );
    let doctor = project.run("doctor --target thumbv7m").exits(2);
    doctor
        .says("the emulator itself failed")
        .says("unsupported machine type");
}

#[test]
fn run_does_not_take_a_power_off_for_an_exit() {
    let finish = "*(volatile unsigned *)0x100000 = 0x5555; for (;;) {}";
    let project = Project::new(&[
        ("psci.c", &c_main(POWER_OFF)),
        ("finish.c", &c_main(finish)),
    ]);
    for line in [
        "psci.c --target aarch64-none",
        "finish.c --target riscv64-none",
    ] {
        let ran = project.run(&format!("run {line}")).exits(2);
        ran.says("before the program had ended");
    }
}

#[test]
fn a_board_of_the_users_own_has_its_script_and_its_machine() {
    let place = c_main("printf(\"%x\\n\", (unsigned)&argc >> 16);");
    let project = Project::new(&[
        ("trimaran.toml", NETDUINO),
        ("board/memory map.ld", NETDUINO_MEMORY),
        ("place.c", &place),
        ("place.expected", "2001\n"),
        ("endless.c", &recursing("//@ signal = 'SIGSEGV'", -1)),
    ]);
    let matrix = || project.matrix("--target netduino place.c endless.c");
    matrix().exits(0).says("2 passed");
    let smaller = NETDUINO_MEMORY.replace("128K;", "64K; __stack_size = 16K;");
    project.write("board/memory map.ld", smaller);
    project.write("place.expected", "2000\n");
    matrix().exits(0).says("2 passed");
}

#[test]
fn what_a_script_includes_is_watched_and_so_is_a_file_that_would_come_first() {
    let place = c_main("printf(\"%x\\n\", (unsigned)&argc >> 16);");
    let project = Project::new(&[
        ("trimaran.toml", NETDUINO),
        ("board/memory map.ld", "INCLUDE board.ld"),
        ("place.c", &place),
    ]);
    for (script, ram, top) in [
        ("board/board.ld", "128K", "2001\n"),
        ("board/board.ld", "64K", "2000\n"),
        ("board.ld", "128K", "2001\n"),
    ] {
        project.write(script, NETDUINO_MEMORY.replace("128K", ram));
        project.write("place.expected", top);
        // A file that has only just been written is not trusted to stay as it is.
        for _ in 0..2 {
            project.matrix("--target netduino --changed").exits(0);
        }
    }
    project.write("board/memory map.ld", "\u{feff}INCLUDE board.ld");
    let refused = project.run("matrix --target netduino").exits(2);
    refused.says("byte-order mark");
}
