//! The kinds of program, the flags, and bad input.

use std::fs;

use super::{checked_inputs, config, each, hello, manifest, sha256, unpack};
use crate::project::{HELLO_C, HELLO_LL, Project};

#[test]
fn a_source_alone_is_enough_and_flags_name_the_release() {
    let project = Project::new(&[("greet.ll", HELLO_LL), ("two words.c", HELLO_C)]);
    project
        .run("release greet.ll")
        .exits(0)
        .says("3 of 3 passed");
    let wanted =
        ["x86_64", "aarch64", "riscv64"].map(|a| format!("greet-0.0.0-{a}-linux-musl.tar.gz"));
    assert_eq!(each(&project, "/archive/name"), wanted);
    assert_eq!(
        each(&project, "/ir_sha256")[2],
        sha256(&project, "greet.ll")
    );

    let line = "release 'two words.c' --target amd64 --version 2 --out a/b";
    project.run(line).exits(2).says("--name");
    project.run(&format!("{line} --name é --no-cache")).exits(0);
    assert!(project.path("a/b/é-2-x86_64-linux-musl.tar.gz").is_file());
    project.run("release").exits(2).says("holds no main source");
}

#[test]
fn a_program_that_its_front_end_linked_ships_only_if_it_keeps_the_glibc_floor() {
    let settings = r#"source = "main.my"
        frontend = { command = ["gcc", "-s", "-xc", "{file}", "-o", "{out}"], emits = "exe" }"#;
    let project = Project::new(&[
        ("main.my", "int main(void) { return 0; }"),
        ("trimaran.toml", &config(settings)),
    ]);
    project.run("release --target x86_64-linux-gnu").exits(0);
    let too_old = project.run("release --target x86_64-linux-gnu.2.17");
    too_old.exits(2).says("which glibc 2.17 lacks");
}

#[test]
fn a_front_end_runs_once_for_all_targets() {
    let settings = r#"source = "main.my"
        frontend = { command = ["sh", "mycc.sh", "{file}"], emits = "ll" }"#;
    let project = Project::new(&[
        ("main.my", HELLO_LL),
        ("mycc.sh", "echo ran >> ../runs; cat $1"),
        ("mycc.c", "not a part of the program"),
        ("trimaran.toml", &config(settings)),
    ]);
    project
        .run("release --target x86_64,riscv64,aarch64-macos")
        .exits(0);
    assert_eq!(project.read("../runs"), "ran\n");
    let ir = sha256(&project, "main.my");
    assert_eq!(each(&project, "/ir_sha256"), [ir.as_str(); 3]);
    let script = &manifest(&project)["frontend"]["files"][1];
    assert_eq!(script["sha256"], sha256(&project, "mycc.sh"));

    project
        .run("release --target armv7")
        .exits(1)
        .says("pointer-widths");
    project.write("mycc.sh", "echo no such name >&2; exit 1");
    project.run("release").exits(1).says("no such name");
}

#[test]
fn c_brings_its_parts_headers_libraries_and_overrides() {
    let settings = r#"libs = ["{root}/vendor/libv.a"]
        cflags = ["-Iinc"]
        smoke = { stdout = "7\n" }
        [[release.override]]
        targets = ["*-musl"]
        cflags = ["-DFOUR=4"]"#;
    let main = "#include <stdio.h>\nint one(void), two(void);\n\
                int main(void) { printf(\"%d\\n\", one() + two() + FOUR); }";
    let project = Project::new(&[
        ("main.c", main),
        (
            "lib/one.c",
            "#include <one.h>\nint one(void) { return ONE; }",
        ),
        ("inc/one.h", "#define ONE 1"),
        ("inc/unused.h", ""),
        ("../two.c", "int two(void) { return 2; }"),
        ("trimaran.toml", &config(settings)),
    ]);
    let archive = "mkdir vendor && gcc -c ../two.c -o ../two.o && ar rc vendor/libv.a ../two.o";
    project.shell(archive).exits(0);
    let wanted = [
        "config trimaran.toml",
        "source lib/one.c",
        "source main.c",
        "header inc/one.h",
        "library vendor/libv.a",
    ];
    // The second time, the compiler does not run.
    for _ in 0..2 {
        project.run("release").exits(0);
        assert_eq!(checked_inputs(&project), wanted);
    }
}

#[test]
fn what_would_escape_is_refused_with_its_place() {
    let project = hello("");
    project.write("../secret", "");
    project.write("Hello/notes", "");
    project.write("odd/a\\..\\..\\up", "");
    fs::create_dir(project.path("docs")).unwrap();
    project
        .shell("ln -s ../../secret docs/link && mkfifo pipe")
        .exits(0);
    for (setting, cause) in [
        (r#"name = "../x""#, "cannot be a release's name"),
        (r#"name = """#, "cannot be a release's name"),
        (r#"version = "1/../../2""#, "cannot be a release's version"),
        (r#"version = "1\n2""#, "cannot be a release's version"),
        (r#"version = 1.2"#, "for example, `version = \"1.2.0\"`"),
        (r#"include = ["../secret"]"#, "outside the archive"),
        (r#"include = ["/etc/hostname"]"#, "outside the archive"),
        (r#"include = ["docs"]"#, "leads out of the project"),
        (r#"include = ["odd/*"]"#, "backslash"),
        (r#"include = ["pipe"]"#, "not a regular file"),
        (r#"include = ["Hello"]"#, "the program's place"),
        (r#"include = ["NEWS*"]"#, "matches no file"),
        (r#"source = "absent.c""#, "cannot read absent.c"),
        (r#"smoke = { stdot = "" }"#, "did you mean `stdout`?"),
        (r#"smoke = { stdin = "absent" }"#, "stdin absent is missing"),
    ] {
        project.write("trimaran.toml", format!("[release]\n{setting}"));
        let refused = project.run("release --name hello --target x86_64 --no-cache");
        refused.exits(2).says("trimaran.toml:2:").says(cause);
    }
    project.write("trimaran.toml", config(""));
    project
        .run("release --version ../1")
        .exits(2)
        .says("--version");
    project
        .shell("SOURCE_DATE_EPOCH=today trimaran release")
        .exits(2)
        .says("SOURCE_DATE_EPOCH");
    assert!(!project.path("dist").exists());
}

#[test]
fn a_symlink_that_is_named_ships_as_the_file_it_leads_to() {
    let project = hello(r#"include = ["LICENSE"]"#);
    project.write("../LICENSE", "the terms");
    project.shell("ln -s ../LICENSE .").exits(0);
    project.run("release").exits(0);
    let shipped = project.path(&unpack(&project)[0]).with_file_name("LICENSE");
    assert!(!shipped.is_symlink());
    assert_eq!(fs::read_to_string(shipped).unwrap(), "the terms");
}
