//! The three C drivers, the link recipe, and what happens when a tool is missing or broken.

mod cxx;
mod flags;
mod sources;
mod wrappers;

use std::path::PathBuf;

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, Ran, c_main};

const DRIVERS: [&str; 3] = [
    "--cc 'zig cc'",
    "--cc clang-22",
    "--cc aarch64-linux-gnu-gcc --target aarch64",
];

pub fn zig() -> PathBuf {
    trimaran_sysroots::install::pinned().expect("`trimaran setup` has run")
}

/// A project on a machine that has only these programs, and no zig of Trimaran's own.
pub fn machine_with(programs: &str) -> Project {
    let project = Project::new(&[("a.c", HELLO_C), ("b.ll", HELLO_LL)]);
    let link =
        format!("mkdir ../bin; for p in {programs}; do ln -s \"$(command -v $p)\" ../bin; done");
    project.shell(&link).exits(0);
    let (bin, data) = (project.outside("bin"), project.outside("data"));
    project.env("PATH", bin).env("XDG_DATA_HOME", data)
}

fn targets(ran: &Ran) -> Vec<&str> {
    let targets = ran.results["targets"].as_array().unwrap().iter();
    targets
        .map(|target| target["target"].as_str().unwrap())
        .collect()
}

#[test]
fn every_driver_builds_ir_and_c_with_the_same_defaults() {
    let overflow =
        "volatile int big = 2147483647; volatile int sum = big + 1; return !__DATE__[0];";
    let project = Project::new(&[
        ("ir.ll", HELLO_LL),
        ("ir.expected", "hello\n"),
        (
            "asserts.c",
            &format!("//@ signal = 'SIGABRT'\n{}", c_main("assert(0);")),
        ),
        ("unsanitised.c", &c_main(overflow)),
        (
            "maths.c",
            &format!(
                "#include <math.h>\n{}",
                c_main("return cbrt(argc * 8.0) != 2;")
            ),
        ),
    ]);
    for driver in DRIVERS {
        project
            .matrix(&format!("{driver} --profile debug,release"))
            .exits(0);
    }
}

#[test]
fn a_sanitizer_is_on_when_asked_for() {
    let flags = "//@ cflags = ['-fsanitize=signed-integer-overflow', '-fsanitize-trap=all']\n//@ signal = 'trap'\n";
    let source = format!(
        "{flags}{}",
        c_main("volatile int big = 2147483647; return big + argc > 0;")
    );
    Project::new(&[("a.c", &source)])
        .matrix("--cc clang-22 --target aarch64")
        .exits(0);
}

#[test]
fn links_skip_the_driver_and_give_the_drivers_bytes() {
    for driver in DRIVERS {
        let project = Project::new(&[("a.ll", HELLO_LL)]);
        let build = |output: &str| {
            let ran = project
                .run(&format!("build a.ll {driver} --verbose -o {output}"))
                .exits(0);
            let last_link = ran.stderr.lines().rfind(|line| line.contains("/0.o"));
            (
                last_link.unwrap().to_owned(),
                std::fs::read(project.path(output)).unwrap(),
            )
        };
        let (direct_line, direct) = build("direct");
        project.write(
            "trimaran.toml",
            "[target.x86_64]\nlink = 'driver'\n[target.arm64]\nlink = 'driver'",
        );
        let (driver_line, through_driver) = build("driven");
        assert!(
            direct_line.contains("crt1.o") && !driver_line.contains("crt1.o"),
            "{driver}"
        );
        assert!(direct == through_driver, "{driver}");
    }
}

#[test]
fn a_driver_that_does_more_than_its_linker_line_is_not_skipped() {
    let stamp = "#!/bin/sh\nclang-22 \"$@\" || exit\nfor last; do case $last in */program) echo STAMP >> $last; esac; done";
    let project = Project::new(&[("a.c", HELLO_C), ("stamping-cc", stamp)]);
    project.run("build a.c --cc ./stamping-cc").exits(0);
    assert!(
        std::fs::read(project.path("a"))
            .unwrap()
            .ends_with(b"STAMP\n")
    );
}

#[test]
fn every_driver_gives_the_assembly_of_c() {
    for driver in DRIVERS {
        let project = Project::new(&[("a.c", HELLO_C)]);
        project
            .run(&format!("build a.c --emit asm {driver}"))
            .exits(0)
            .says("main:");
    }
}

#[test]
fn release_cells_are_stripped_and_debug_cells_are_not() {
    use object::Object;
    for driver in DRIVERS {
        let project = Project::new(&[("a.c", HELLO_C)]);
        for (flag, has_symbols) in [("", true), ("--release", false)] {
            project.run(&format!("build a.c {driver} {flag}")).exits(0);
            let bytes = std::fs::read(project.path("a")).unwrap();
            let file = object::File::parse(&*bytes).unwrap();
            assert_eq!(
                file.symbol_by_name("main").is_some(),
                has_symbols,
                "{driver} {flag}"
            );
        }
    }
}

#[test]
fn zig_is_always_asked_to_link_with_the_same_flags() {
    let log = format!(
        "#!/bin/sh\necho \"$@\" >> calls\nexec '{}' cc \"$@\"",
        zig().display()
    );
    let project = Project::new(&[
        (
            "trimaran.toml",
            "[target.x86_64]\ncc = './cc'\nlink = 'driver'\ncpu = 'x86-64-v2'",
        ),
        ("cc", &log),
        ("a.c", &format!("//@ cflags = ['-O1', '-g3']\n{HELLO_C}")),
    ]);
    let ran = project
        .matrix(&format!("{NATIVE} --profile debug,release"))
        .exits(0);
    assert_eq!(targets(&ran), ["x86_64-linux-musl"]);
    let calls = project.read("calls");
    let links: Vec<&str> = calls
        .lines()
        .filter(|call| call.contains("/program"))
        .collect();
    assert_eq!(links.len(), 3);
    for link in links {
        let flags: Vec<&str> = link
            .split(' ')
            .filter(|w| w.starts_with('-') && *w != "-v")
            .collect();
        assert_eq!(flags, ["-target", "-O2", "-lm", "-o"]);
    }
}

#[test]
fn first_uses_of_zig_may_race_with_its_cache_below_the_project() {
    let project = Project::new(&[("a.ll", HELLO_LL)]);
    let cache = project.path("zig cache");
    let project = project.env("ZIG_GLOBAL_CACHE_DIR", cache);
    let line = "a.ll --target aarch64-linux-gnu --timeout 1 --verbose --no-cache";
    std::thread::scope(|scope| {
        for run in [(); 3].map(|()| scope.spawn(|| project.matrix(line))) {
            let ran = run.join().unwrap().exits(0);
            assert!(
                ran.stderr
                    .lines()
                    .any(|l| l.contains("/0.o") && l.contains("crt1.o"))
            );
        }
    });
}

#[test]
fn without_zig_a_bare_architecture_means_glibc_through_clang_or_gcc() {
    let emulators = "qemu-aarch64 qemu-riscv64";
    let ran = machine_with(&format!("clang-22 ld {emulators}"))
        .matrix("")
        .exits(0);
    assert_eq!(
        targets(&ran),
        ["x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"]
    );

    let project = machine_with(&format!("aarch64-linux-gnu-gcc {emulators}"));
    project.matrix("--target aarch64").exits(0);
    project
        .matrix("")
        .exits(2)
        .says("riscv64")
        .says("trimaran setup");
    project
        .run("doctor")
        .exits(2)
        .says("ok      aarch64-linux-gnu")
        .says("trimaran setup");
}

#[test]
fn the_designated_sysroot_of_a_cross_gcc_works() {
    let config = "[target.aarch64-linux-gnu]\ncc = 'aarch64-linux-gnu-gcc'\nsysroot = '/usr/aarch64-linux-gnu'";
    let project = Project::new(&[("trimaran.toml", config), ("a.c", HELLO_C)]);
    let version = |ran: Ran| ran.exits(0).results["targets"][0]["driver_version"].to_string();
    let line = "--target aarch64-linux-gnu";
    assert!(version(project.matrix(line)).contains("gcc"));
    let project = project.env("TRIMARAN_CC", "clang-22");
    assert!(version(project.matrix(line)).contains("Debian clang"));
    assert!(version(project.matrix(&format!("{line} --cc 'zig cc'"))).contains("zig"));
}

#[test]
fn a_driver_that_gives_another_machine_or_library_is_found_out() {
    let project = Project::new(&[
        ("a.c", HELLO_C),
        (
            "host-only",
            "#!/bin/sh\nexec clang-22 \"$@\" --target=x86_64-linux-gnu",
        ),
    ]);
    project
        .matrix("--cc gcc --target aarch64")
        .exits(2)
        .says("cannot build for aarch64");
    project
        .matrix("--cc gcc --target x86_64-linux-musl")
        .exits(2)
        .says("glibc and not musl");
    project
        .matrix("--cc ./host-only --target riscv64")
        .exits(2)
        .says("for x86_64");
    project
        .matrix("--cc no-such-cc")
        .exits(2)
        .says("`no-such-cc` is not installed");
    project
        .matrix("--cc true")
        .exits(2)
        .says("does not answer as a C driver");
}

#[test]
fn a_missing_or_broken_emulator_is_never_a_skip() {
    let project = machine_with("clang-22 ld");
    project
        .matrix("")
        .exits(2)
        .says("qemu-riscv64")
        .says("apt-get install qemu-user");
    let listed: serde_json::Value =
        serde_json::from_str(&project.run("print-targets --json").stdout).unwrap();
    let row = listed
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["target"] == "aarch64-linux-gnu")
        .unwrap();
    assert_eq!(
        (&row["can_build"], &row["can_run"]),
        (&true.into(), &false.into())
    );

    for emulator in ["#!/bin/sh\nexit 0", "#!/bin/sh\nkill -ILL $$"] {
        project.write("../bin/qemu-aarch64", emulator);
        project
            .matrix("--target aarch64")
            .exits(2)
            .says("do not run under");
        project
            .run("doctor --target aarch64")
            .exits(2)
            .says("reinstall");
    }
}

#[test]
fn a_program_that_cannot_be_loaded_is_an_error_that_nothing_excuses() {
    let settings = "//@ exit = 'nonzero'\n//@ xfail = 'why'\n";
    let loader = format!("{settings}//@ cflags = ['-Wl,--dynamic-linker=/lib/none.so']\n{HELLO_C}");
    let library = format!(
        "{settings}//@ cflags = ['-L.']\n//@ libs = ['gone']\nint f(void); int main(void) {{ return f(); }}"
    );
    let project = Project::new(&[("loader.c", &loader), ("library.c", &library)]);
    project
        .shell(
            "echo 'int f(void) { return 1; }' | aarch64-linux-gnu-gcc -shared -xc - -o libgone.so",
        )
        .exits(0);
    let ran = project
        .matrix("--cc clang-22 --target aarch64")
        .exits(2)
        .says("/lib/none.so");
    ran.judges("loader.c", &["error:toolchain"])
        .judges("library.c", &["error:toolchain"]);
}

#[test]
fn a_runner_takes_the_emulators_place() {
    let config = "[target.aarch64]\nrunner = ['sh', 'board.sh', '{exe}']\nrunner-env = ['BOARD']";
    let source = format!(
        "//@ args = ['x']\n{}",
        c_main("printf(\"%s %s %d\", argv[1], getenv(\"BOARD\"), !getenv(\"OTHER\"));")
    );
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("board.sh", "exec qemu-aarch64 \"$@\""),
        ("a.c", &source),
        ("a.expected", "x seven 1"),
    ]);
    let project = project.env("BOARD", "seven").env("OTHER", "secret");
    project.matrix("--target aarch64").exits(0);
    project.write("board.sh", "exit 0");
    project.matrix("--target aarch64").exits(2).says("`runner`");
}

#[test]
fn print_targets_builds_nothing_and_remembers_a_probe() {
    let project = Project::new(&[]);
    let probed = || {
        let ran = project
            .run("print-targets --json --verbose")
            .exits(0)
            .never_says("probe.c");
        let rows: Vec<serde_json::Value> = serde_json::from_str(&ran.stdout).unwrap();
        let probed = rows.into_iter().filter(|row| row["probed"] == true);
        probed
            .map(|row| row["llvm_triple"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert!(probed().is_empty());
    project.run("doctor --target riscv64").exits(0);
    assert_eq!(probed(), ["riscv64-unknown-linux-musl"]);
}

#[test]
fn setup_installs_only_the_pinned_wheel_and_only_once() {
    let project = Project::new(&[("zig.whl", "something else")]);
    project.run("setup").exits(0).never_says("installing");
    let data = project.outside("data");
    let project = project.env("XDG_DATA_HOME", &data);
    project.run("setup --from zig.whl").exits(2).says("SHA-256");
    assert!(!data.exists());
}
