//! What the executables themselves are like.

use std::fs;

use object::{Object, ObjectSection};
use trimaran_targets::TargetName;
use trimaran_toolchain::check_program;

use super::{config, each, hello, unpack};
use crate::drivers::zig;
use crate::project::Project;

const WITH_PRIVATE_FUNCTION: &str = "#include <stdio.h>\n\
    static __attribute__((noinline)) int private_function(char *text) { return puts(text); }\n\
    int main(int argc, char **argv) { private_function(argv[0]); }";

fn holds(program: &[u8], text: &str) -> bool {
    program
        .windows(text.len())
        .any(|bytes| bytes == text.as_bytes())
}

fn read_elf(project: &Project, program: &str) -> String {
    let read = project
        .shell(&format!("readelf --all --wide {program}"))
        .exits(0);
    assert_eq!(read.stderr, "");
    read.stdout
}

#[test]
fn they_are_stripped_however_they_are_linked() {
    // Both widths and both byte orders of ELF, and each other format.
    let targets = [
        "riscv64",
        "armv7",
        "s390x",
        "x86_64-linux-gnu",
        "x86_64-windows-gnu",
        "wasm32",
        "x86_64-macos",
    ];
    let project = Project::new(&[("main.c", WITH_PRIVATE_FUNCTION)]);
    for link in ["direct", "driver"] {
        let tables = targets.map(|target| format!("[target.{target}]\nlink = \"{link}\"\n"));
        project.write(
            "trimaran.toml",
            config(&format!("cflags = [\"-g\"]\n{}", tables.concat())),
        );
        let released = project.run(&format!("release -v --target {}", targets.join(",")));
        let said = released.exits(0).says("6 of 7 passed").stderr;
        for linker in ["ld.lld", "lld-link", "wasm-ld"] {
            let links_program =
                |line: &str| line.contains(&format!("zig {linker} ")) && line.contains("/0.o");
            assert_eq!(said.lines().any(links_program), link == "direct", "{said}");
        }
        for path in unpack(&project) {
            let program = fs::read(project.path(&path)).unwrap();
            for trace in ["private_function", ".debug_", ".symtab", ".pdb", "main.c"] {
                assert!(
                    !holds(&program, trace),
                    "{trace} in {path}, linked by {link}"
                );
            }
            if path.contains("linux") {
                let is_dynamic = read_elf(&project, &path).contains("INTERP");
                assert_eq!(is_dynamic, path.contains("gnu"), "{path}");
            }
        }
    }
}

#[test]
fn equal_functions_keep_their_own_addresses_on_windows() {
    let project = hello("cflags = [\"-ffunction-sections\"]");
    let source = "int one(void) { return 1; }\nint other(void) { return 1; }\n\
                  int (*volatile both[])(void) = {one, other};\n\
                  int main(void) { return both[0] == both[1]; }";
    project.write("main.c", source);
    let released = project.run("release --target x86_64-windows-gnu");
    released.exits(0).says("1 of 1 passed");
}

#[test]
fn musl_is_static_with_any_driver() {
    let project = hello("");
    project.run("release --cc musl-gcc").exits(0);
    let elf = read_elf(&project, &unpack(&project)[0]);
    assert!(elf.contains(".text") && !elf.contains("INTERP") && !elf.contains(".symtab"));

    let drops_flag = "#!/bin/bash\nfor word; do [[ $word = -static ]] || kept+=(\"$word\"); done\n\
                      exec musl-gcc \"${kept[@]}\"\n";
    project.write("cc", drops_flag);
    project
        .run("release --cc ./cc")
        .exits(1)
        .says("must be static");
}

#[test]
fn a_bare_architecture_never_becomes_glibc() {
    let project = hello("");
    project
        .run("release --cc gcc")
        .exits(2)
        .says("always means musl");
    project
        .run("release --cc gcc --target x86_64-linux-gnu")
        .exits(0);
    assert_eq!(each(&project, "/target"), ["x86_64-linux-gnu"]);
}

#[test]
fn a_glibc_floor_is_kept_or_the_release_fails() {
    let project = hello("");
    let line = "release --target aarch64-linux-gnu.2.17";
    project
        .run(line)
        .exits(0)
        .says("hello-1.2.0-aarch64-linux-gnu.2.17.tar.gz");
    let elf = read_elf(&project, &unpack(&project)[0]);
    assert!(elf.contains("GLIBC_2.17"));
    assert!(!elf.replace("GLIBC_2.17", "").contains("GLIBC_"), "{elf}");

    // glibc has had this function since 2.25.
    let newer =
        "int getentropy(void *, long);\nint main(void) { char c; return getentropy(&c, 1); }";
    project.write("main.c", newer);
    project
        .run(line)
        .exits(1)
        .says("undefined symbol `getentropy`");
    // This driver falls back to its usual glibc, and says nothing.
    project.write(
        "cc",
        format!(
            "#!/bin/bash\nexec {} cc \"${{@/%gnu.2.17/gnu}}\"\n",
            zig().display()
        ),
    );
    let fell_back = project.run(&format!("{line} --cc ./cc"));
    fell_back
        .exits(1)
        .says("needs GLIBC_2.25, which glibc 2.17 lacks");

    for (flags, cause) in [
        ("aarch64-linux-gnu.2.99", "knows no glibc 2.99"),
        ("aarch64-linux-gnu.2.10", "older than the first"),
        ("aarch64-linux-gnu.2.x", "unknown target"),
        (
            "aarch64-linux-gnu.2.17 --cc aarch64-linux-gnu-gcc",
            "needs zig",
        ),
    ] {
        project
            .run(&format!("release --target {flags}"))
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_macos_program_must_have_the_right_header_and_signature() {
    let project = hello("");
    project.run("release --target aarch64-macos").exits(0);
    let program = fs::read(project.path(&unpack(&project)[0])).unwrap();
    let check = |target: &str, program: &[u8]| {
        check_program(
            &target.parse::<TargetName>().unwrap().candidates()[0],
            program,
        )
    };
    assert_eq!(check("aarch64-macos", &program), Ok(()));
    assert!(
        check("x86_64-macos", &program)
            .unwrap_err()
            .contains("another CPU")
    );
    assert!(check("aarch64-macos", &program[..program.len() - 64]).is_err());

    let file = object::File::parse(&*program).unwrap();
    let (code, _) = file
        .section_by_name("__text")
        .unwrap()
        .file_range()
        .unwrap();
    let file_type = 12;
    for (at, cause) in [
        (file_type, "not that of an executable"),
        (code as usize, "does not match page 0"),
        (program.len() / 2, "does not match page"),
    ] {
        let mut damaged = program.clone();
        damaged[at] ^= 4;
        assert!(
            check("aarch64-macos", &damaged)
                .unwrap_err()
                .contains(cause)
        );
    }

    // A driver that edits the program after it was signed fails a cell as it does a release.
    let edit = "[[ $word = */program ]] && sed -i s/hello/jello/ $word";
    let script = format!(
        "#!/bin/bash\n{} cc \"$@\" || exit\nfor word; do {edit}; done; true\n",
        zig().display()
    );
    project.write("cc", script);
    let flags = "--target aarch64-macos --cc ./cc";
    project
        .run(&format!("release {flags}"))
        .exits(1)
        .says("signature does not match");
    project
        .matrix(flags)
        .exits(1)
        .judges("main.c", &["failed:link"]);
}
