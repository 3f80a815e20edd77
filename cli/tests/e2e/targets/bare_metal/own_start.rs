//! Programs with start code of their own, whose endings only QEMU's trace tells apart.

use super::POWER_OFF;
use crate::project::Project;

/// A program that is nothing but this statement.
fn only(settings: &str, statement: &str) -> String {
    let entry = "__attribute__((naked, section(\".text.init.enter\"))) void _start(void)";
    format!("//@ libs = ['-nostartfiles']\n{settings}\n{entry} {{ {statement} }}")
}

fn telling_the_finisher(settings: &str, word: u32) -> String {
    let store = format!("li t0, 0x100000; li t1, {word}; sw t1, 0(t0); j .");
    only(settings, &format!("__asm__(\"{store}\");"))
}

#[test]
fn a_test_finisher_gives_the_verdict() {
    let project = Project::new(&[
        ("pass.c", &telling_the_finisher("", 0x5555)),
        ("seven.c", &telling_the_finisher("//@ exit = 7", 0x7_3333)),
        // QEMU exits with 0 for this failure.
        ("bare.c", &telling_the_finisher("", 0x3333)),
    ]);
    project
        .matrix("--target riscv64-none")
        .judges("pass.c", &["passed"])
        .judges("seven.c", &["passed"])
        .judges("bare.c", &["failed:exit"]);
    project.run("run pass.c --target riscv64-none").exits(0);
    project.run("run bare.c --target riscv64-none").exits(1);
}

#[test]
fn a_uart_on_stdio_is_its_stdout_and_its_stdin() {
    let echo = "li t0, 0x10000000; 1: lb t1, 5(t0); andi t1, t1, 1; beqz t1, 1b; lb t1, 0(t0); \
                sb t1, 0(t0); li t0, 0x100000; li t1, 0x5555; sw t1, 0(t0); j .";
    let project = Project::new(&[
        ("a.c", &only("", &format!("__asm__(\"{echo}\");"))),
        (
            "trimaran.toml",
            "[target.riscv64-none]\nqemu-args = ['-serial', 'stdio']",
        ),
    ]);
    let ran = project.shell("printf x | trimaran run a.c --target riscv64-none");
    assert_eq!(ran.exits(0).stdout, "x");
}

#[test]
fn a_power_off_is_an_exit_only_if_the_config_says_so() {
    let project = Project::new(&[("a.c", &only("", POWER_OFF))]);
    let matrix = || project.matrix("a.c --target aarch64-none");
    let run = || project.run("run a.c --target aarch64-none");
    matrix().judges("a.c", &["error:toolchain"]);
    run().exits(2).says("powered the machine off");

    let config = "[target.aarch64-none]\nqemu-args = ['-action', 'shutdown=poweroff']";
    project.write("trimaran.toml", config);
    matrix().exits(0);
    run().exits(0);
}

#[test]
fn a_machine_that_never_ran_is_an_error() {
    let project = Project::new(&[
        ("a.c", &telling_the_finisher("", 0x5555)),
        (
            "trimaran.toml",
            "[target.riscv64-none]\nqemu-args = ['-version']",
        ),
    ]);
    let ran = project.run("run a.c --target riscv64-none").exits(2);
    ran.says("does not show that the machine ran");
}

#[test]
fn a_log_that_the_user_asks_for_still_arrives() {
    let source = telling_the_finisher("//@ stderr = 'IN: '", 0x5555);
    let project = Project::new(&[("a.c", &source)]);
    let with = |args: &str| {
        let config = format!("[target.riscv64-none]\nqemu-args = ['-d', 'in_asm', {args}]");
        project.write("trimaran.toml", config);
        project.run("run a.c --target riscv64-none").exits(0)
    };
    with("").says("IN: ").never_says("runstate_set");
    project.matrix("a.c --target riscv64-none").exits(0);
    with("'-D', 'log'").never_says("IN: ");
    assert!(project.read("log").contains("IN: "));
}

#[test]
fn a_reset_starts_the_program_again_and_is_never_an_exit() {
    // The first start leaves a mark in RAM that the image does not cover.
    let source = r#"//@ libs = ["-nostartfiles"]
        //@ exit = 7
        #include <semihost.h>
        void _start(void) {
            if (++*(volatile int *)0x21800000 == 2) sys_semihost_exit_extended(7);
            *(volatile unsigned *)0xe000ed0c = 0x05fa0004;
            for (;;) {}
        }
        extern char __stack[];
        __attribute__((section(".data.init.enter"))) void *const vectors[] = {__stack, _start};"#;
    let project = Project::new(&[("a.c", &source.replace("        ", ""))]);
    project.matrix("--target thumbv7m").exits(0);
    project.run("run a.c --target thumbv7m").exits(7);

    project.write(
        "trimaran.toml",
        "[target.thumbv7m]\nqemu-args = ['-no-reboot']",
    );
    project
        .matrix("a.c --target thumbv7m")
        .judges("a.c", &["error:toolchain"]);
    project
        .run("run a.c --target thumbv7m")
        .exits(2)
        .says("was reset or stopped");
}

#[test]
fn a_program_with_start_code_of_its_own_runs_but_takes_no_inputs() {
    let own = r#"//@ libs = ["-nostartfiles"]
        //@ exit = 7
        #include <semihost.h>
        void _start(void) { sys_semihost_write0("own\n"); sys_semihost_exit_extended(7); }
        extern char __stack[];
        __attribute__((section(".data.init.enter"))) void *const vectors[] = {__stack, _start};"#;
    let own = own.replace("        ", "");
    Project::new(&[
        ("own.c", &own),
        ("own.expected", "own\n"),
        ("asking.c", &format!("//@ args = ['a']\n{own}")),
    ])
    .matrix("--target thumbv7m")
    .says("cannot give it arguments")
    .judges("own.c", &["passed"])
    .judges("asking.c", &["error:toolchain"]);
}
