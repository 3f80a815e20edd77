//! The targets beyond the usual three, and what holds for all of them.

mod bare_metal;
mod children;
mod facilities;
mod ready_made;
mod running;

use std::fs;

use serde_json::Value;
use trimaran_targets::{Kernel, Target};

use crate::project::{HELLO_C, HELLO_LL, Project, TRIMARAN, portable_main, repository};

/// The rest of the targets that run here.
const OTHERS: &str = "s390x,s390x-linux-gnu,powerpc64le,powerpc64le-linux-gnu,armv7,\
    armv7-linux-gnu,i686,i686-linux-gnu,x86_64-windows-gnu,wasm32";

/// The Linux targets that only a few tests use.
const RARE: &str = "loongarch64,powerpc64,mips64el,riscv32";

const BOARDS: &str = "riscv64-none,aarch64-none,thumbv7m-none";

#[test]
fn each_row_of_the_table_is_true_of_its_programs() {
    let facts = r#"volatile unsigned one = 1; volatile char minus = -1;
        printf("%d %s %s", (int)sizeof(void *) * 8, *(volatile char *)&one ? "false" : "true",
            minus < 0 ? "false" : "true");"#;
    let ending = |setting: &str, body| format!("//@ {setting}\n{}", portable_main(body));
    let ran = Project::new(&[
        ("facts.c", &portable_main(facts)),
        ("trap.c", &ending("signal = 'trap'", "__builtin_trap();")),
        ("assert.c", &ending("signal = 'SIGABRT'", "assert(!argc);")),
        ("exit.c", &ending("exit = 200", "return 200;")),
    ])
    .matrix(&format!("--target {OTHERS},{RARE},{BOARDS}"));
    let targets = ran.results["targets"].as_array().unwrap();
    assert_eq!(targets.len(), 17, "{}", ran.said());
    for (target, cell) in targets.iter().zip(ran.cells_of("facts.c")) {
        let row = ["pointer_width", "big_endian", "unsigned_char"].map(|k| target[k].to_string());
        assert_eq!(cell["stdout"], row.join(" "), "{}", target["target"]);
    }
    for cell in ran.cells_of("trap.c") {
        assert_eq!(cell["stderr"].as_str().unwrap_or_default(), "", "{cell}");
    }
    ran.judges("trap.c", &["passed"])
        .judges("assert.c", &["passed"])
        .judges("exit.c", &["passed"]);
}

#[test]
fn the_whole_corpus_passes_big_endian_and_with_32_bits() {
    let ran = Project::copy_of("compiler/corpus")
        .matrix("--target s390x,armv7 --profile release")
        .exits(0);
    let passed = ran.cells().iter().filter(|cell| cell["status"] == "passed");
    assert!(passed.count() >= 2 * 180, "{}", ran.said());
}

#[test]
fn a_sample_of_the_corpus_passes_on_the_rest() {
    let rest = OTHERS.replace("s390x,", "").replace("armv7,", "");
    let sample = "--filter 'system/*' --filter 'native/*' --filter stack_overflow";
    let ran = Project::copy_of("compiler/corpus")
        .matrix(&format!("--target {rest} --profile release {sample}"));
    assert!(ran.exits(0).cells().len() >= 8 * 5);
}

#[test]
fn a_smaller_sample_passes_on_the_rare_ones_and_on_bare_metal() {
    let sample = "--filter stack_overflow --filter narrow_integers --filter integers/division \
        --filter floats/casts --filter read_lines --filter arguments_and_environment";
    let ran = Project::copy_of("compiler/corpus").matrix(&format!(
        "--target {RARE},{BOARDS} --profile release {sample}"
    ));
    let ran = ran.exits(0);
    let passed = ran.cells().iter().filter(|cell| cell["status"] == "passed");
    assert!(passed.count() >= 7 * 6, "{}", ran.said());
}

#[test]
fn a_guest_with_large_pages_gets_no_address_that_the_host_chose() {
    let body = "void *taken = (void *)((size_t)&argc & -16384);
        size_t block = (size_t)mmap(taken, 16384, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert(block >> 32 != 0 && block >> 40 == 0);";
    let source = format!("#include <sys/mman.h>\n{}", portable_main(body));
    Project::new(&[("a.c", &source)])
        .matrix("--target loongarch64")
        .exits(0);
}

#[test]
fn zig_warns_of_none_of_its_own_flags() {
    let source = format!("//@ cflags = ['-Werror']\n{HELLO_C}");
    let ran = Project::new(&[("a.c", &source)]).matrix(&format!("--target {RARE},{BOARDS}"));
    ran.exits(0).never_says("warning");
}

#[test]
fn a_qemu_from_before_the_target_is_named_with_the_version_that_it_takes() {
    let old = "#!/bin/sh\necho 'qemu-loongarch64 version 8.0.4 (Debian 1:8.0.4)'";
    let config = "[target.lsx]\nbase = 'loongarch64'\nfeatures = ['+lsx']";
    let project = Project::new(&[("bin/qemu-loongarch64", old), ("trimaran.toml", config)]);
    let doctor = |path: &str, target: &str| {
        let line = format!("PATH={path} '{TRIMARAN}' doctor --target {target}");
        project.shell(&line).exits(2)
    };
    doctor("$PWD/bin:$PATH", "lsx")
        .says("lsx needs QEMU 8.1 or later, and ")
        .says("is 8.0");
    project.write("bin/qemu-loongarch64", old.replace("8.0.4", "7.0.0"));
    doctor("$PWD/bin:$PATH", "loongarch64").says("needs QEMU 7.1 or later");
}

#[test]
fn others_ir_runs_with_32_bits_only_where_it_says_so() {
    let with_arguments = HELLO_LL.replace("@main()", "@main(i32 %count, ptr %words)");
    Project::new(&[
        ("silent.ll", HELLO_LL),
        (
            "either.ll",
            &format!(";@ pointer-widths = [32, 64]\n{with_arguments}"),
        ),
        ("either.expected", "hello\n"),
    ])
    .matrix("--target s390x,x86_64-windows-gnu,armv7,i686,wasm32")
    .exits(1)
    .says("pointer-widths = [32, 64]")
    .judges("either.ll", &["passed"])
    .judges(
        "silent.ll",
        &[
            "passed",
            "passed",
            "failed:compile",
            "failed:compile",
            "failed:compile",
        ],
    );
}

#[test]
fn macos_is_built_and_never_said_to_have_run() {
    let project = Project::new(&[
        ("c.c", HELLO_C),
        ("c.expected", "it never runs\n"),
        ("ir.ll", HELLO_LL),
        ("tri.tri", "fn main() { println(\"hello\"); }"),
    ]);
    let targets = "--target aarch64-macos,x86_64-macos";
    let ran = project.matrix(targets).exits(0).says("built");
    assert_eq!(ran.cells().len(), 6);
    for cell in ran.cells() {
        assert_eq!(cell["build_only"], true, "{cell}");
        assert!(cell["exit_code"].is_null(), "{cell}");
    }
    for target in ["aarch64-macos", "x86_64-macos"] {
        project
            .run(&format!(
                "build c.c --release --target {target} -o {target}"
            ))
            .exits(0);
        let headers = project.shell(&format!(
            "llvm-objdump-22 --macho --private-headers {target}"
        ));
        headers.says("minos 13.0");
    }
    let doctor = project.run(&format!("doctor {targets}"));
    doctor.exits(0).says("built only").never_says("ran ");
    let run = project.run("run c.c --target aarch64-macos");
    run.exits(2).says("can only be built here");
}

#[test]
fn a_guests_glibc_reads_the_hosts_locale_only_when_the_case_asks() {
    let body = r#"const char *locale = setlocale(LC_ALL, ""); puts(locale ? locale : "refused");"#;
    let source = format!("#include <locale.h>\n{}", portable_main(body));
    let asking = format!("//@ env = {{ LC_ALL = 'C.UTF-8' }}\n{source}");
    let project = Project::new(&[("plain.c", &source), ("plain.expected", "C\n")])
        .env("LANG", "C.UTF-8")
        .env("LC_ALL", "C.UTF-8");
    project.write("asking.c", asking);
    // The host's locale files are little-endian.
    project
        .matrix("--target x86_64-linux-gnu,s390x-linux-gnu")
        .judges("plain.c", &["passed"])
        .judges("asking.c", &["failed:diverged"]);
}

#[test]
fn the_documented_table_is_what_print_targets_prints() {
    let ran = Project::new(&[]).run("print-targets --json").exits(0);
    let printed: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap();
    let line = |(row, target): (&Value, Target)| {
        let runs = match target.system().kernel {
            Kernel::Linux => {
                format!(
                    "`qemu-{} -cpu {}`",
                    target.architecture.qemu,
                    target.qemu_cpu()
                )
            }
            Kernel::None => {
                let machine = target.board().unwrap().machine;
                let (emulator, cpu) = (target.emulator(), target.qemu_cpu());
                format!("`{emulator} -machine {machine} -cpu {cpu}`")
            }
            Kernel::Nt => "Wine".into(),
            Kernel::Wasi => "the built-in engine".into(),
            Kernel::Darwin => "built only".into(),
        };
        assert_eq!(row["can_build"], true, "{row}");
        // The tests install no glibc for the rare targets.
        if !(target.system().needs_loader
            && RARE.split(',').any(|it| it == target.architecture.name))
        {
            assert_eq!(row["can_run"], runs != "built only", "{row}");
        }
        let [name, triple] = ["target", "llvm_triple"].map(|key| row[key].as_str().unwrap());
        format!(
            "| `{name}` | `{triple}` | `{}` | {runs} |",
            target.llvm_cpu()
        )
    };
    let wanted: Vec<String> = printed.iter().zip(Target::all()).map(line).collect();
    let page = fs::read_to_string(repository().join("docs/targets.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("|---"));
    let rows: Vec<&str> = table.skip(1).take_while(|line| !line.is_empty()).collect();
    assert_eq!(rows, wanted);
    assert_eq!(rows.len(), printed.len());
}
