//! CPU variants, and the CPU that QEMU emulates.

use crate::project::{Project, c_main};

const VARIANTS: &str = "
    [target.sve]
    base = 'aarch64'
    features = ['+sve']

    [target.rvv]
    base = 'riscv64'
    features = ['+v']
";

/// Each program has a loop that LLVM and gcc vectorise, and prints 1024 * 1023 / 2 * 3.
const SUM_C: &str = r#"#include <stdio.h>
int in[1024], out[1024];
__attribute__((noinline)) void triple(int *restrict to, const int *restrict from, long n) {
    for (long i = 0; i < n; i++) to[i] = from[i] * 3;
}
int main(int argc, char **argv) {
    long sum = 0;
    for (int i = 0; i < 1024; i++) in[i] = i;
    triple(out, in, 1024 * argc);
    for (int i = 0; i < 1024; i++) sum += out[i];
    printf("%ld\n", sum);
}"#;

const SUM_IR: &str = r#"@format = constant [4 x i8] c"%d\0A\00"
@numbers = global [1024 x i32] zeroinitializer
declare i32 @printf(ptr, ...)
define i32 @main(i32 %argc, ptr %argv) {
entry:
  %count = mul i32 %argc, 1024
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %place = getelementptr inbounds i32, ptr @numbers, i32 %i
  %zero = load i32, ptr %place
  %number = xor i32 %i, %zero
  %tripled = mul i32 %number, 3
  %more = add i32 %sum, %tripled
  %next = add nsw i32 %i, 1
  %goes_on = icmp slt i32 %next, %count
  br i1 %goes_on, label %loop, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %more)
  ret i32 0
}"#;

const SUM_TRI: &str = r#"use std::env;
fn main() {
    let mut sum: i64 = 0;
    for n in (0..1024 * env::args().len().max(1)).map(|n| n * 3) {
        sum = sum.wrapping_add(n);
    }
    println("{sum}");
}"#;

/// What only these extensions' instructions have, as `llvm-objdump` shows them.
const SVE: &str = r"\bz[0-9]+\.[bhsd]";
const RVV: &str = r"\bvseti?vli\b";

#[test]
fn a_variants_instructions_are_in_its_binary_alone_and_they_run() {
    let project = Project::new(&[("trimaran.toml", VARIANTS)]);
    for (source, text) in [("a.c", SUM_C), ("a.ll", SUM_IR), ("a.tri", SUM_TRI)] {
        project.write(source, text);
        project.write(&format!("{source}.expected"), "1571328\n");
    }
    let uses = |source: &str, flags: &str, instructions: &str| {
        let build = format!("build {source} --release -o ../binary {flags}");
        project.run(&build).exits(0);
        let listing = "llvm-objdump-22 -d --mattr=+sve,+v,+c,+d ../binary 2>/dev/null";
        project
            .shell(&format!("{listing} | grep -qE '{instructions}'"))
            .code
            == 0
    };
    for (base, variant, instructions) in [("aarch64", "sve", SVE), ("riscv64", "rvv", RVV)] {
        for source in ["a.c", "a.ll", "a.tri"] {
            assert!(
                uses(source, &format!("--target {variant}"), instructions),
                "{source}"
            );
            assert!(
                !uses(source, &format!("--target {base}"), instructions),
                "{source}"
            );
        }
        assert!(uses(
            "a.c",
            &format!("--target {variant} --cc clang-22"),
            instructions
        ));
    }
    let ran = project
        .matrix(". --target aarch64,sve,riscv64,rvv")
        .exits(0);
    assert_eq!(ran.cells().len(), 12);
    assert_eq!(ran.cells()[1]["target"], "sve");
    project
        .matrix("a.c --target sve,rvv --cc clang-22")
        .exits(0);

    project.write("a.c", format!("//@ cflags = ['-O3']\n{SUM_C}"));
    let gcc = "--target sve --cc aarch64-linux-gnu-gcc";
    assert!(uses("a.c", gcc, SVE));
    project.matrix(&format!("a.c {gcc}")).exits(0);
}

#[test]
fn every_driver_knows_a_named_cpu_and_qemu_emulates_that_one() {
    let config = "[target.n1]\nbase = 'aarch64'\ncpu = 'neoverse-n1'";
    // The part number in the main ID register is 0xd0c on a Neoverse N1.
    let body = r#"unsigned long id; __asm__("mrs %0, midr_el1" : "=r"(id));
        printf("%d %lx", __ARM_FEATURE_DOTPROD, id >> 4 & 0xfff);"#;
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("a.c", &c_main(body)),
        ("a.expected", "1 d0c"),
    ]);
    for driver in ["'zig cc'", "clang-22", "aarch64-linux-gnu-gcc"] {
        project
            .matrix(&format!("a.c --target n1 --cc {driver}"))
            .exits(0);
    }
}

#[test]
fn a_baseline_does_not_run_on_a_cpu_that_has_more() {
    let body = r#"#if __aarch64__
        __asm__ volatile(".inst 0x04bf5020" ::: "x0"); // rdvl x0, #1
        #else
        __asm__ volatile(".word 0x40057533" ::: "a0"); // andn a0, a0, zero
        #endif"#;
    Project::new(&[("trimaran.toml", VARIANTS), ("a.c", &c_main(body))])
        .matrix("a.c --target aarch64,sve,riscv64,rvv")
        .says("SIGILL")
        .judges(
            "a.c",
            &["failed:signal", "passed", "failed:signal", "passed"],
        );
}

#[test]
fn a_variant_that_cannot_work_is_exit_2_before_any_case() {
    for (table, advice) in [
        (
            "features = ['+sve']\nqemu-args = ['-cpu', 'cortex-a53']",
            "Check `qemu-args`",
        ),
        ("qemu-args = ['-cpu', 'absent']", "Check `qemu-args`"),
        ("features = ['+svee']", "Check its `cpu` and `features`"),
        ("cpu = 'cortex-a1000'", "Check its `cpu` and `features`"),
    ] {
        let config = format!("[target.odd]\nbase = 'aarch64'\n{table}");
        let project = Project::new(&[("trimaran.toml", &config), ("a.ll", SUM_IR)]);
        project.matrix("a.ll --target odd").exits(2).says(advice);
    }
}

#[test]
fn qemu_does_not_warn_of_the_vector_version_in_a_programs_output() {
    let config = format!("{VARIANTS}qemu-args = ['-cpu', 'rv64,v=true,vlen=256']");
    let body = r#"long bytes; __asm__("csrr %0, vlenb" : "=r"(bytes)); printf("%ld", bytes);"#;
    Project::new(&[
        ("trimaran.toml", &config),
        ("a.c", &format!("//@ merge-stderr = true\n{}", c_main(body))),
        ("a.expected", "32"),
    ])
    .matrix("a.c --target rvv")
    .exits(0);
}

/// QEMU 7.2 aborts on the vector instruction that converts towards zero, unless the guest has set a
/// rounding mode before. Debian 13's QEMU runs the same program to its end.
#[test]
fn qemus_own_crash_is_an_error_that_nothing_excuses() {
    let casts = "float from[256]; int to[256];
        int main(void) { for (int i = 0; i < 256; i++) to[i] = from[i]; }";
    let project = Project::new(&[
        ("trimaran.toml", VARIANTS),
        ("plain.c", casts),
        ("xfail.c", &format!("//@ xfail = 'no excuse'\n{casts}")),
        (
            "signal.c",
            &format!("//@ signal = ['SIGSEGV', 'SIGABRT']\n{casts}"),
        ),
        ("merged.c", &format!("//@ merge-stderr = true\n{casts}")),
    ]);
    let ran = project.matrix(". --target rvv");
    if !project
        .shell("qemu-riscv64 --version")
        .stdout
        .contains("version 7.")
    {
        ran.judges("plain.c", &["passed"])
            .judges("signal.c", &["failed:signal"]);
        return;
    }
    ran.exits(2)
        .says("the emulator itself failed")
        .judges("plain.c", &["error:toolchain"])
        .judges("xfail.c", &["error:toolchain"])
        .judges("signal.c", &["error:toolchain"])
        .judges("merged.c", &["error:toolchain"]);
}
