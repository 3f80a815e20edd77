//! `trimaran exec` with real build systems, and Cargo and Go projects.

mod cargo;
mod go;

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use crate::manual::{follow, page};
use crate::project::{Project, Ran, c_main};

/// Prints the kernel's name for the machine, which under QEMU is the guest's.
const MACHINE_C: &str = "#include <stdio.h>\n#include <sys/utsname.h>
int main(void) { struct utsname u; return uname(&u) || puts(u.machine) < 0; }\n";

/// A project that uses the Rust which `./dev test` has installed, if that is not rustup's.
fn with_rust(files: &[(&str, &str)]) -> Project {
    let own = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rust/bin");
    let path = format!("{}:{}", own.display(), env::var("PATH").unwrap());
    Project::new(files).env("PATH", path)
}

/// Checks that the run has these cases and no others, each with its status on every target.
#[track_caller]
fn assert_statuses(ran: &Ran, wanted: &[(&str, &str)]) {
    let mut found: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for cell in ran.cells() {
        let [case, status] = ["case", "status"].map(|key| cell[key].as_str().unwrap());
        found.entry(case).or_default().push(status);
    }
    let wanted = wanted
        .iter()
        .map(|(case, all)| (*case, all.split(' ').collect()));
    assert_eq!(found, wanted.collect(), "{}", ran.said());
}

#[test]
fn the_page_shows_what_really_happens() {
    let page = page("docs/cross.md");
    assert!(follow(page.split("\n## Cargo").next().unwrap()) >= 2);
}

#[test]
fn it_exits_as_the_command_does() {
    let project = Project::new(&[("plain", "")]);
    let exec = |line: &str| project.run(&format!("exec --target aarch64 -- {line}"));
    assert_eq!(exec("sh -c 'echo out; exit 7'").exits(7).stdout, "out\n");
    exec("sh -c 'kill -TERM $$'").exits(143);
    exec("no-such-tool").exits(127).says("no-such-tool");
    exec("./plain").exits(126).says("./plain");
    project.run("exec --target aarch46 -- true").exits(2);
}

#[test]
fn a_makefile_builds_a_tool_for_this_machine_and_a_library_for_the_target() {
    let makefile = "check:
\t$(CC_FOR_BUILD) machine.c -o tool
\t$(CC) -c machine.c
\t$(AR) rc libmachine.a machine.o
\t$(RANLIB) libmachine.a
\t$(CC) empty.c libmachine.a -o program
\t./tool; ./program
";
    let project = Project::new(&[
        ("Makefile", makefile),
        ("machine.c", MACHINE_C),
        ("empty.c", "int unused;\n"),
    ]);
    let cache = project.outside("a cache");
    let project = project.env("TRIMARAN_CACHE", cache);
    let ran = project.run("exec --target s390x -- make -s").exits(0);
    assert_eq!(ran.stdout, format!("{}\ns390x\n", env::consts::ARCH));
}

#[test]
fn a_cmake_folder_works_in_a_later_run_and_finds_no_library_of_this_machine() {
    let lists = r#"cmake_minimum_required(VERSION 3.21)
project(p C)
find_library(Z z)
find_path(H zlib.h)
message(STATUS "on ${CMAKE_SYSTEM_PROCESSOR}: ${Z} ${H}")
add_executable(machine machine.c)
enable_testing()
add_test(NAME by-target COMMAND machine)
add_test(NAME by-path COMMAND ${CMAKE_BINARY_DIR}/machine)
set_tests_properties(by-target by-path PROPERTIES PASS_REGULAR_EXPRESSION riscv64)
"#;
    let project = Project::new(&[("CMakeLists.txt", lists), ("machine.c", MACHINE_C)]);
    let configured = project.run("exec --target riscv64 -- cmake -B build");
    configured
        .exits(0)
        .says("on riscv64: Z-NOTFOUND H-NOTFOUND");
    std::fs::remove_dir_all(project.outside("cache")).unwrap();
    let later = "cd build && trimaran exec --target riscv64 -- sh -c 'make && ctest'";
    project
        .shell(later)
        .exits(0)
        .says("0 tests failed out of 2");
}

#[test]
fn a_plain_meson_setup_builds_for_the_target() {
    let build = "project('p', 'c')
assert(host_machine.cpu_family() == 's390x' and host_machine.endian() == 'big')
test('order', executable('order', 'order.c'))
";
    let order = c_main("int one = 1; return *(char *)&one;");
    let project = Project::new(&[("meson.build", build), ("order.c", &order)]);
    for command in ["meson setup build", "meson test -C build"] {
        project.run(&format!("exec -t s390x -- {command}")).exits(0);
    }
}

#[test]
fn cargo_runs_the_targets_program_with_the_users_flags_and_the_variants_features() {
    let main = r#"fn main() {
        let flags = (cfg!(mine), cfg!(target_feature = "sve"));
        println!("{} {} {flags:?}", env!("BUILT_ON"), std::env::consts::ARCH);
    }"#;
    let script =
        r#"fn main() { println!("cargo:rustc-env=BUILT_ON={}", std::env::consts::ARCH); }"#;
    let variant = "[target.sve]\nbase = 'aarch64-linux-gnu'\nfeatures = ['+sve']\n";
    let project = with_rust(&[
        ("Cargo.toml", "[package]\nname = 'p'\nedition = '2021'\n"),
        (".cargo/config.toml", "build.rustflags = ['--cfg=mine']\n"),
        ("trimaran.toml", variant),
        ("build.rs", script),
        ("src/main.rs", main),
    ]);
    let ran = project.run("exec --target sve -- cargo run --target-dir target");
    let wanted = format!("{} aarch64 (true, true)\n", env::consts::ARCH);
    assert_eq!(ran.exits(0).stdout, wanted);
}

#[test]
fn go_runs_the_targets_program_with_its_c_part() {
    let main = "package main
// static int is_unsigned(void) { return (char)-1 > 0; }
import \"C\"
import \"runtime\"
func main() { println(runtime.GOARCH, C.is_unsigned()) }
";
    let project = Project::new(&[("go.mod", "module p\n"), ("main.go", main)]);
    let ran = project.run("exec --target aarch64 -- go run .");
    ran.exits(0).says("arm64 1");
}
