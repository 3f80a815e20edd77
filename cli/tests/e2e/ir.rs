//! Other people's IR: how it goes wrong between targets, and what Trimaran says then.

mod suites;

use crate::project::{HELLO_LL, NATIVE, Project, Ran};

const PRINTF: &str = r#"
@integer = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
define internal void @print(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @integer, i64 %value)
  ret void
}
"#;

/// Passes 32 ones, with zeros above them in the register, to `@check`.
const CALL_CHECK: &str = "
@wide = global i64 4294967295
define i32 @main() {
  %wide = load volatile i64, ptr @wide
  %narrow = trunc i64 %wide to i32
  call void @check(i32 %narrow)
  ret i32 0
}
";

/// A module whose `main` has this body, and can call `@print(i64)`.
fn printing(body: &str) -> String {
    format!("{PRINTF}define i32 @main() {{\n{body}\n  ret i32 0\n}}\n")
}

fn expecting(ir: &str, output: &str) -> Project {
    Project::new(&[("case.ll", ir), ("case.expected", output)])
}

/// IR that declares `@check` in this way, with a C part that takes a `c_type`.
fn calling_c(declaration: &str, c_type: &str) -> Project {
    let in_c = format!(
        "#include <stdio.h>\nvoid check({c_type} n) {{ puts(n == ({c_type})-1 ? \"ones\" : \"no\"); }}\n"
    );
    Project::new(&[
        ("case/main.ll", &format!("{declaration}\n{CALL_CHECK}")),
        ("case/check.c", &in_c),
        ("case/expected.txt", "ones\n"),
    ])
}

fn outputs(ran: &Ran) -> Vec<&str> {
    let cells = ran.cells().iter();
    cells.map(|cell| cell["stdout"].as_str().unwrap()).collect()
}

#[test]
fn a_missing_signext_fails_on_riscv64_only_and_the_lint_says_why() {
    calling_c("declare void @check(i32)", "int")
        .matrix("")
        .exits(1)
        .judges("case/main.ll", &["passed", "passed", "failed:output"])
        .says("riscv64 only")
        .says("in `main`: argument 1 of `check` is an `i32` with no `signext`");
}

#[test]
fn an_unsigned_is_right_everywhere_only_with_the_attribute() {
    let declaration = "declare void @check(i32 zeroext)";
    calling_c(declaration, "unsigned")
        .matrix("")
        .judges("case/main.ll", &["passed", "passed", "failed:output"])
        .says("wrong-extension");
    calling_c(&format!("{declaration} \"trimaran-c-abi\""), "unsigned")
        .matrix("--profile debug,release")
        .exits(0);
}

#[test]
fn sizes_and_alignments_are_the_targets() {
    let size = "ptrtoint (ptr getelementptr ({i32, i64}, ptr null, i32 1) to i64)";
    let project = expecting(&printing(&format!("call void @print(i64 {size})")), "16\n");
    project.matrix("--profile debug,release").exits(0);

    let load = "define i64 @get(ptr %p) {\n  %v = load i64, ptr %p\n  ret i64 %v\n}\n";
    project.write("load.ll", load);
    project
        .run("build load.ll --release --target riscv64 --emit asm -o load.s")
        .exits(0);
    assert!(project.read("load.s").contains("\tld\ta0, 0(a0)\n\tret"));
}

#[test]
fn an_x86_intrinsic_costs_only_the_other_targets_cells() {
    let project = expecting(&printing("call i64 @llvm.x86.rdtsc()"), "");
    project.write("later.ll", HELLO_LL);
    project
        .matrix("--jobs 1")
        .exits(1)
        .judges("case.ll", &["passed", "failed:compile", "failed:compile"])
        .judges("later.ll", &["passed"; 3])
        .says("Cannot select")
        .says("[target-intrinsic]");
}

#[test]
fn floats_reach_each_c_library_in_its_own_registers() {
    let body = "%power = call double @ldexp(double 1.5, i32 4) nobuiltin
        %whole = fptosi double %power to i64
        call void @print(i64 %whole)";
    let ir = format!("declare double @ldexp(double, i32)\n{}", printing(body));
    expecting(&ir, "24\n")
        .matrix("--target x86_64,aarch64,riscv64,riscv64-linux-gnu")
        .exits(0);
}

#[test]
fn a_struct_by_value_is_misread_and_linted() {
    let ir = "declare i64 @sum({i32, i32})\n".to_owned()
        + &printing("%sum = call i64 @sum({i32, i32} {i32 1, i32 2})\ncall void @print(i64 %sum)");
    let in_c = "struct pair { int a, b; };\nlong long sum(struct pair p) { return p.a + p.b; }\n";
    Project::new(&[
        ("case/main.ll", &ir),
        ("case/sum.c", in_c),
        ("case/expected.txt", "3\n"),
    ])
    .matrix("--target aarch64")
    .judges("case/main.ll", &["failed:output"])
    .says("[aggregate-by-value]");
}

#[test]
fn printf_declared_as_fixed_loses_a_double_on_riscv64() {
    let ir = r#"@format = private constant [4 x i8] c"%g\0A\00"
        @value = global double 2.5
        declare i32 @printf(ptr, double)
        define i32 @main() {
          %value = load volatile double, ptr @value
          call i32 @printf(ptr @format, double %value)
          ret i32 0
        }"#;
    expecting(ir, "2.5\n")
        .matrix("--target aarch64,riscv64")
        .judges("case.ll", &["passed", "failed:output"])
        .says("[variadic-as-fixed]");
}

#[test]
fn va_arg_fails_on_aarch64_only() {
    let first = "define void @first(i64 %named, ...) {
          %list = alloca [4 x i64]
          call void @llvm.va_start(ptr %list)
          %value = va_arg ptr %list, i64
          call void @print(i64 %value)
          ret void
        }";
    let main = printing("call void (i64, ...) @first(i64 0, i64 987654321)");
    expecting(&format!("{main}{first}"), "987654321\n")
        .matrix("")
        .judges("case.ll", &["passed", "failed:output", "passed"])
        .says("[va-arg]");
}

#[test]
fn the_hosts_cpu_attribute_costs_only_a_foreign_cell() {
    let ir = HELLO_LL.replace("@main()", "@main() \"target-cpu\"=\"x86-64\"");
    expecting(&ir, "hello\n")
        .matrix("--target x86_64,riscv64")
        .judges("case.ll", &["passed", "failed:compile"])
        .says("[cpu-attribute]");
}

#[test]
fn where_floats_differ_the_report_shows_which_targets_agree() {
    let with_nan = |instruction: &str| {
        let body = format!(
            "%zero = load volatile double, ptr @zero
             %nan = fdiv double %zero, %zero
             %result = {instruction} double %nan to i64
             call void @print(i64 %result)"
        );
        let ir = format!("@zero = global double 0.0\n{}", printing(&body));
        let ran = Project::new(&[("nan.ll", &ir)]).matrix("").exits(1);
        ran.judges("nan.ll", &["failed:diverged"; 3])
    };
    let line = |number: i64| format!("{number}\n");
    assert_eq!(
        outputs(&with_nan("fptosi")),
        [i64::MIN, 0, i64::MAX].map(line)
    );

    let (ran, quiet) = (with_nan("bitcast"), 0x7ff8 << 48);
    assert_eq!(outputs(&ran), [quiet | i64::MIN, quiet, quiet].map(line));
    ran.says("x86_64 only");
}

#[test]
fn a_last_bit_of_pow_is_put_down_to_the_c_library() {
    let body = "%power = call double @pow(double 72.3, double 2.3) nobuiltin
        %bits = bitcast double %power to i64
        call void @print(i64 %bits)";
    let ir = format!("declare double @pow(double, double)\n{}", printing(body));
    let as_glibc_has_it = "4670919101158992045\n";
    expecting(&ir, as_glibc_has_it)
        .matrix("--target aarch64,riscv64,aarch64-linux-gnu,riscv64-linux-gnu")
        .exits(1)
        .says("musl only");
}

#[test]
fn constructors_and_thread_locals_work_with_each_kind_of_link() {
    let globals = "
        @local = thread_local global i64 3
        @llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [
          {i32, ptr, ptr} {i32 65535, ptr @late, ptr null},
          {i32, ptr, ptr} {i32 101, ptr @early, ptr null}]
        @llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [
          {i32, ptr, ptr} {i32 65535, ptr @last, ptr null}]
        define internal void @early() { call void @print(i64 1) ret void }
        define internal void @late() { call void @print(i64 2) ret void }
        define internal void @last() { call void @print(i64 4) ret void }";
    let main = printing("%local = load volatile i64, ptr @local\ncall void @print(i64 %local)");
    let project = expecting(&format!("{main}{globals}"), "1\n2\n3\n4\n");
    for flags in [
        "--target x86_64,aarch64,riscv64,riscv64-linux-gnu --profile debug,release",
        "--cc clang-22 --target x86_64-linux-gnu,riscv64-linux-gnu",
        "--cc aarch64-linux-gnu-gcc --target aarch64-linux-gnu",
    ] {
        project.matrix(flags).exits(0);
    }
}

#[test]
fn ir_with_its_own_triple_runs_there_and_is_refused_elsewhere() {
    let ir = format!("target triple = \"x86_64-pc-linux-gnu\"\n{HELLO_LL}");
    let project = expecting(&ir, "hello\n");
    project.shell("llvm-as-22 case.ll -o code.bc").exits(0);
    let verdicts = ["passed", "failed:compile", "failed:compile"];
    project
        .matrix("")
        .exits(1)
        .judges("case.ll", &verdicts)
        .judges("code.bc", &verdicts)
        .says("its triple is `x86_64-pc-linux-gnu`")
        .says("put `{target}` in the front end's command");
}

#[test]
fn bad_ir_fails_its_own_case_with_its_place() {
    let unverified = printing("%a = add i64 %b, 1\n%b = add i64 1, 1");
    let ran = Project::new(&[
        ("assembly.ll", &format!("module asm \"oops\"\n{HELLO_LL}")),
        ("cut.bc", "BC"),
        ("empty.ll", ""),
        (
            "saved.ll",
            &format!("\u{feff}{}", HELLO_LL.replace('\n', "\r\n")),
        ),
        (
            "syntax.ll",
            &HELLO_LL.replace("ret i32 0", "ret i32 %nothing"),
        ),
        ("unverified.ll", &unverified),
    ])
    .matrix(NATIVE);
    let mut ran = ran.exits(1).judges("saved.ll", &["passed"]);
    for (case, message) in [
        ("assembly.ll", "invalid instruction mnemonic 'oops'"),
        ("cut.bc", "cut.bc:1:1: error"),
        ("empty.ll", "the IR is empty"),
        ("syntax.ll", "syntax.ll:5:11: error: use of undefined value"),
        ("unverified.ll", "does not dominate all uses"),
    ] {
        ran = ran.judges(case, &["failed:compile"]).says(message);
    }
}

#[test]
fn an_undefined_symbol_is_reported_with_its_caller_even_once_that_is_inlined() {
    let helper = "declare void @nowhere()
        define internal void @helper() { call void @nowhere() ret void }";
    let ir = printing("call void @helper()") + helper;
    let ran = expecting(&ir, "").matrix(NATIVE).exits(1);
    let ran = ran.judges("case.ll", &["failed:link"]);
    let names_both = |line: &str| line.contains("nowhere") && line.contains("helper");
    assert!(ran.said().lines().any(names_both), "{}", ran.said());
}

#[test]
fn lint_exits_by_what_it_finds() {
    let project = calling_c("declare void @check(i32)", "int");
    project.write("clean.ll", HELLO_LL);
    project.write("broken.ll", "nonsense");
    project.shell("llvm-as-22 case/main.ll -o code.bc").exits(0);

    assert_eq!(project.run("lint clean.ll").exits(0).stdout, "");
    project
        .run("lint clean.ll case/main.ll code.bc")
        .exits(1)
        .says("case/main.ll: in `main`: argument 1 of `check`")
        .says("code.bc: in `main`: argument 1 of `check`")
        .says("breaks: riscv64, s390x, powerpc64le")
        .says("mend: mark it `signext` or `zeroext`")
        .never_says("clean.ll");
    project.run("lint broken.ll").exits(2).says("broken.ll:1:1");
    project.run("lint absent.ll").exits(2).says("absent.ll");
}

#[test]
fn tris_own_ir_is_clean() {
    let source = r#"extern "C" { fn abs(n: i32) -> i32; fn htonl(n: u32) -> u32; }
        fn main() { let items = [abs(-3), 4]; println("{items} {htonl(4000000000)} {0.5}"); }"#;
    let project = Project::new(&[("main.tri", source)]);
    project.run("build main.tri --emit ir -o main.ll").exits(0);
    project.run("lint main.ll").exits(0);
}

#[test]
fn data_beyond_two_gibibytes_links_in_the_large_code_model() {
    let module = r#"@a = internal global [3000000000 x i8] zeroinitializer
        @b = internal global [3000000000 x i8] zeroinitializer
        define i32 @main() {
          store volatile i8 1, ptr @a
          store volatile i8 1, ptr @b
          ret i32 0
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 1, !"Code Model", i32 4}"#;
    let project = Project::new(&[
        ("far.ll", module),
        ("near.ll", &module.replace("3000000000", "3")),
    ]);
    project.matrix(&format!("far.ll {NATIVE}")).exits(0);
    project
        .matrix("near.ll --target aarch64,riscv64,aarch64-linux-gnu")
        .exits(0);
}

#[test]
fn fp128_maths_is_wrong_on_the_very_targets_that_the_lint_names() {
    let body = "%two = load volatile fp128, ptr @two
        %four = call fp128 @llvm.pow.f128(fp128 %two, fp128 %two)
        %whole = fptosi fp128 %four to i64
        call void @print(i64 %whole)";
    let two = "@two = global fp128 0xL00000000000000004000000000000000";
    let project = expecting(&format!("{two}\n{}", printing(body)), "4\n");
    let ran = project.matrix("--target x86_64,x86_64-linux-gnu,aarch64,riscv64,powerpc64le");
    let fails: Vec<bool> = ran
        .cells()
        .iter()
        .map(|c| c["status"] == "failed")
        .collect();
    assert_eq!(fails, [true, false, false, false, true], "{}", ran.said());
    project.run("lint").exits(1).says(
        "breaks: x86_64-linux-musl, x86_64-windows-gnu, x86_64-macos, aarch64-macos, \
         powerpc64le-linux-musl, armv7, i686-linux-musl",
    );
}
