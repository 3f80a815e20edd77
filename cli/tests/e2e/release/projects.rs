//! The programs of a project with its own build system.

use super::{each, manifest, sha256, unpack};
use crate::project::Project;

const CMAKE: &str = "cmake_minimum_required(VERSION 3.16)\nproject(demo C)\n\
    add_library(greeting greeting.c)\n\
    foreach(name admin hello scratch)\n  add_executable(${name} main.c)\n  \
    target_link_libraries(${name} greeting)\nendforeach()\ninstall(TARGETS admin hello)\n";

const MESON: &str = "project('demo', 'c')\ngreeting = library('greeting', 'greeting.c')\n\
    foreach name : ['admin', 'hello', 'scratch']\n  \
    executable(name, 'main.c', link_with: greeting, install: name != 'scratch')\nendforeach\n";

const MAKEFILE: &str =
    "all: admin hello\nadmin hello: main.c greeting.c\n\t$(CC) -g -o $@ $(abspath $^)\n";

const MAIN_C: &str = "#include <stdio.h>\nconst char *greeting(void);\n\
    int main(int argc, char **argv) { puts(argc > 1 ? greeting() : __FILE__); }\n";

fn project(keys: &str, target: &str) -> Project {
    let config = format!(
        "[release]\nname = \"hello\"\ntargets = [\"{target}\"]\n\
         smoke = {{ args = [\"--greet\"], stdout = \"hello\\n\" }}\n{keys}\n"
    );
    Project::new(&[
        ("trimaran.toml", &config),
        ("CMakeLists.txt", CMAKE),
        ("meson.build", MESON),
        ("Makefile", MAKEFILE),
        ("main.c", MAIN_C),
        (
            "greeting.c",
            "const char *greeting(void) { return \"hello\"; }\n",
        ),
    ])
}

#[test]
fn the_installed_programs_ship_with_the_same_bytes_from_any_folder() {
    let by_make = "project = { build = [[\"make\"]] }\nprograms = [\"admin\", \"hello\"]";
    for (keys, target) in [
        ("project = \"cmake\"", "s390x"),
        ("project = \"meson\"", "aarch64-linux-gnu"),
        (by_make, "riscv64"),
    ] {
        let (one, other) = (project(keys, target), project(keys, target));
        one.run("release").exits(0).never_says("warning");
        other.run("release --no-cache").exits(0);
        assert_eq!(
            one.read("dist/SHA256SUMS"),
            other.read("dist/SHA256SUMS"),
            "{keys}"
        );
        assert_eq!(each(&one, "/status"), ["run"]);

        let hello = unpack(&one).remove(0);
        let folder = hello.strip_suffix("/hello").unwrap();
        assert_eq!(one.shell(&format!("ls {folder}")).stdout, "admin\nhello\n");
        let admin = sha256(&one, format!("{folder}/admin"));
        assert_eq!(each(&one, "/other_executables/0/sha256"), [admin]);
        assert!(
            manifest(&one)["inputs"]
                .to_string()
                .contains("\"greeting.c\"")
        );
    }
}

#[test]
fn a_program_that_is_wrong_or_for_another_machine_does_not_ship() {
    let keys = "project = { build = [[\"make\"]] }\nprograms = [\"hello\", \"admin\"]";
    for (file, text, complaint) in [
        (
            "greeting.c",
            "const char *greeting(void) { return \"bye\"; }",
            "the smoke test `hello --greet` failed",
        ),
        ("greeting.c", "#error unfinished", "unfinished"),
        (
            "Makefile",
            &format!("CC = cc\n{MAKEFILE}"),
            "is no program for this target",
        ),
        (
            "main.c",
            "int main(int c, char **v) { return *(volatile char *)0; }",
            "`admin --greet` was killed",
        ),
    ] {
        let project = project(keys, "aarch64");
        project.write(file, text);
        project.run("release").exits(1).says(complaint);
        assert!(!project.path("dist").exists());
    }
}
