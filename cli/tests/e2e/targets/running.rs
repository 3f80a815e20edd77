//! What a program finds under each runner, and whose failure a failure is.

use crate::project::{NATIVE, Project, c_main};

const GLIBC: &str = "--target x86_64-linux-gnu,aarch64-linux-gnu";

#[test]
fn the_stack_reaches_threads_under_qemu_and_on_a_terminal() {
    let source = r#"//@ stack = "64 MiB"
        #include <pthread.h>
        #include <stdio.h>
        int down(int n, volatile char *above) {
            volatile char frame[1000];
            frame[0] = *above;
            return n ? down(n - 1, frame) + frame[0] : 0;
        }
        void *deep(void *text) { return down(40000, "") ? 0 : text; }
        int main(void) {
            pthread_t thread;
            void *text;
            pthread_create(&thread, 0, deep, deep("deep"));
            pthread_join(thread, &text);
            puts(text);
        }"#;
    let project = Project::new(&[("a.c", source), ("a.expected", "deep\n")]);
    project.write(
        "tiny.c",
        "//@ stack = '64 KiB'\nint main(void) { return 0; }",
    );
    project.matrix(&format!("a.c {GLIBC}")).exits(0);
    project
        .matrix("tiny.c --target aarch64,riscv64,s390x,armv7,i686,powerpc64le")
        .exits(0);
    for target in ["x86_64-linux-gnu", "aarch64-linux-gnu"] {
        project
            .run(&format!("run a.c --target {target}"))
            .exits(0)
            .says("deep");
    }
}

#[test]
fn a_variable_with_a_comma_arrives_whole_or_is_an_error() {
    let case = |name: &str, value: &str| {
        let body = format!(r#"return !strcmp(getenv("{name}"), "{value}");"#);
        format!(
            "//@ exit = 'nonzero'\n//@ env = {{ {name} = '{value}' }}\n{}",
            c_main(&body)
        )
    };
    Project::new(&[
        ("plain.c", &case("WORDS", "a,b")),
        ("loader.c", &case("LD_WORDS", "a:b")),
        ("usage.c", &case("QEMU_WORDS", "a,b")),
        ("split.c", &case("QEMU_WORDS", "a,B=c")),
    ])
    .matrix("--target aarch64")
    .exits(2)
    .says("`QEMU_WORDS` with a comma")
    .judges("plain.c", &["passed"])
    .judges("loader.c", &["passed"])
    .judges("usage.c", &["error:toolchain"])
    .judges("split.c", &["error:toolchain"]);
}

#[test]
fn qemu_that_aborts_without_a_word_satisfies_no_signal() {
    let real = which::which("qemu-aarch64").unwrap();
    let qemu = format!(
        "#!/bin/sh\n[ \"$CRASH\" ] && kill -ABRT $$\nexec {} \"$@\"",
        real.display()
    );
    let aborts = format!("//@ signal = 'SIGABRT'\n{}", c_main("abort();"));
    let project = Project::new(&[
        ("bin/qemu-aarch64", &qemu),
        ("guest.c", &aborts),
        ("host.c", &format!("//@ env = {{ CRASH = '1' }}\n{aborts}")),
    ]);
    let path = format!(
        "{}:{}",
        project.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    project
        .env("PATH", path)
        .matrix("--target aarch64")
        .judges("guest.c", &["passed"])
        .judges("host.c", &["error:toolchain"]);
}

#[test]
fn each_instruction_that_a_compiler_traps_with_is_a_trap() {
    let trap = |body| format!("//@ signal = 'trap'\n{}", c_main(body));
    let project = Project::new(&[
        ("compared.c", &trap("if (argc == 1) __builtin_trap();")),
        ("as_gcc.c", &trap(r#"__asm__("ebreak");"#)),
    ]);
    project
        .matrix("compared.c --target s390x,powerpc64le")
        .exits(0);
    project.matrix("as_gcc.c --target riscv64").exits(0);
}

#[test]
fn a_trap_and_a_null_pointer_do_not_pass_for_each_other() {
    let dying = |signal, body| format!("//@ signal = '{signal}'\n{}", c_main(body));
    // A constant that reads like the trap instruction is no code.
    let constant = "static const volatile unsigned word = 0x38600400;
        if (word >> 16 == 0x3860) __builtin_trap();";
    Project::new(&[
        ("null.c", &dying("trap", "*(volatile int *)0 = 1;")),
        ("trap.c", &dying("SIGSEGV", "__builtin_trap();")),
        ("constant.c", &dying("SIGILL", constant)),
    ])
    .matrix("--target loongarch64")
    .judges("null.c", &["failed:signal"])
    .judges("trap.c", &["failed:signal"])
    .judges("constant.c", &["passed"]);
}

#[test]
fn the_loaders_complaint_has_a_mend_that_works() {
    let source = "//@ libs = ['lib/libseven.so']\n//@ exit = 'nonzero'
        int seven(void); int main(void) { return seven(); }";
    let project = Project::new(&[("a.c", source)]);
    let library = |function: &str| {
        let build = "gcc -shared -fPIC -Wl,-soname,libseven.so.1 -xc - -o";
        format!(
            "mkdir -p {function} && echo 'int {function}(void) {{ return 7; }}' | {build} {function}/libseven.so.1"
        )
    };
    project
        .shell(&format!(
            "{} && {} && mkdir lib && cp seven/* lib/libseven.so",
            library("seven"),
            library("other")
        ))
        .exits(0);
    let matrix = || project.matrix(&format!("a.c {NATIVE}-linux-gnu"));
    matrix()
        .exits(2)
        .says("note: the loader does not look where the linker did");
    let looking_in =
        |folder| format!("//@ env = {{ LD_LIBRARY_PATH = '{{root}}/{folder}' }}\n{source}");
    project.write("a.c", looking_in("other"));
    matrix()
        .exits(2)
        .says("note: the library that was found is not the one");
    project.write("a.c", looking_in("seven"));
    matrix().exits(0);
}

#[test]
fn the_static_qemu_is_preferred_only_to_the_one_beside_it() {
    let project = Project::new(&[
        ("both/qemu-aarch64", "#!/bin/sh"),
        ("both/qemu-aarch64-static", "#!/bin/sh"),
        ("own/qemu-aarch64", "#!/bin/sh"),
    ]);
    let list = |path| project.shell(&format!("PATH={path}:$PATH trimaran print-targets --json"));
    list("both:own").says("both/qemu-aarch64-static");
    list("own:both").says("own/qemu-aarch64");
}
