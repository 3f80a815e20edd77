//! `{cc}` and `{ar}`, as a front end that links by itself calls them.

use std::fs;

use super::DRIVERS;
use crate::project::{NATIVE, Project};

const CONFIG: &str = "[[suite]]\ncases = ['a.sh']\n\
    frontend = { command = ['sh', '-ex', '{file}', '{cc}', '{ar}', '{out}'], emits = 'exe' }";

const MAIN: &str =
    "#include <stdio.h>\nint value(void);\nint main(void) { printf(\"%d\\n\", value()); }";

fn project(script: &str) -> Project {
    Project::new(&[
        ("trimaran.toml", CONFIG),
        ("a.sh", &format!("cc=$1 ar=$2 out=$3\n{script}")),
        ("a.expected", "1\n"),
        ("src/main.c", MAIN),
        (
            "src/value.c",
            "#include <v.h>\nint value(void) { return V; }",
        ),
        ("inc/v.h", "#define V 1\n#warning mind this\n"),
    ])
}

fn for_each_driver(test: impl Fn(&str)) {
    for driver in DRIVERS {
        if driver.contains("--target") {
            test(driver);
        } else {
            test(&format!("{driver} {NATIVE}"));
        }
    }
}

#[test]
fn the_usual_arguments_work_with_each_driver() {
    let script = r#"$cc --version | grep -E 'clang|gcc'
$cc -Wl,--version | grep GNU
if $cc -O2 -E -dM - </dev/null | grep NDEBUG; then exit 1; fi
$cc -S -o - src/main.c | grep value
$cc -fsyntax-only -Werror src/main.c
$cc -MM -Iinc src/value.c | grep 'value.o: src/value.c inc/v.h'
echo '#include "inc/v.h"' | $cc -x c -c - -o stdin.o
if $cc src/main.c -o undefined; then exit 1; fi
if $cc -c src/value.c 2>said; then exit 1; fi; grep v.h said
echo '"-Iinc" src/main.c src/value.c' >words
$cc -c @words; test -f main.o
$ar rcs libvalue.a value.o
echo 'int count; int *counter(void) { return &count; }' >shared.c
$cc -shared shared.c -o libshared.so
$cc src/main.c -L. -lvalue -o $out"#;
    for_each_driver(|driver| drop(project(script).matrix(driver).exits(0)));
}

#[test]
fn another_checkout_hits_and_still_sees_every_change() {
    let script = r#"root=$(pwd -P); rm -rf build; mkdir build; cd build
$cc -g -I$root/first -I$root/inc -MD -MT goal -MF rules -c $root/src/value.c 2>said
grep "$root/inc/v.h.*mind this" said || test -d ../first
grep "goal: $root/src/value.c" rules
$ar rcs libvalue.a value.o
$cc -c $root/src/main.c
$cc main.o -L. -lvalue -o $out"#;
    for_each_driver(|driver| {
        let mut project = project(script);
        project.matrix(driver).exits(0);
        let before = stored_objects(&project);
        assert!(before.len() >= 3, "two objects and a program are stored");

        let moved = project.outside("moved");
        fs::rename(&project.root, &moved).unwrap();
        project.root = moved;
        project.matrix(driver).exits(0);
        assert_eq!(stored_objects(&project), before, "{driver}");

        project.write("first/v.h", "#define V 2");
        project.write("a.expected", "2\n");
        project.matrix(driver).exits(0);
    });
}

#[test]
fn a_files_own_path_is_never_another_checkouts() {
    let mut project = project("$cc -O2 $(pwd -P)/own.c -o $out");
    let source = "#include <stdio.h>\nint main(void) { printf(\"%zu\\n\", sizeof __FILE__); }";
    project.write("own.c", source);
    for name in ["short", "much-longer"] {
        let moved = project.root.with_file_name(name);
        fs::rename(&project.root, &moved).unwrap();
        project.root = moved;
        let size = project.path("own.c").as_os_str().len() + 1;
        project.write("a.expected", format!("{size}\n"));
        project.matrix(NATIVE).exits(0);
    }
}

/// The inode and the name of each entry that holds an object or a program. A miss writes a new one.
fn stored_objects(project: &Project) -> Vec<String> {
    let found = project.shell("grep -rlaP '\\x7fELF' ../cache | xargs ls -i");
    found.exits(0).stdout.lines().map(String::from).collect()
}
