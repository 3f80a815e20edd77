//! What looks like a check is checked, or the run stops.

use crate::project::{HELLO_C, NATIVE, Project};

/// Files are separated by `|`, and each is `NAME` or `NAME=TEXT`. A C file also gets a `main`.
fn project(files: &str) -> Project {
    let project = Project::new(&[]);
    for file in files.split('|').map(str::trim) {
        let (name, text) = file.split_once('=').unwrap_or((file, ""));
        let program = if name.ends_with(".c") { HELLO_C } else { "" };
        project.write(name, format!("{text}\n{program}"));
    }
    project
}

/// Lists the cases in each way of choosing `case`, and checks that they all stop for `culprit`,
/// or else that none stops.
#[track_caller]
fn check(files: &str, case: &str, culprit: Option<&str>) {
    let project = project(files);
    let exclude = format!("exclude = ['{}']", culprit.unwrap_or_default());
    for table in ["[matrix]", "[[suite]]\ncases = ['t/**/*.c']"] {
        project.write("trimaran.toml", table);
        for choice in ["", "t", case, "--shard 2/2", "--filter .c --target riscv64"] {
            let ran = project.run(&format!("matrix --list {choice}"));
            let wanted = if culprit.is_some() { 2 } else { 0 };
            assert_eq!(
                ran.code,
                wanted,
                "{files}: {table} {choice}\n{}",
                ran.said()
            );
            if let Some(culprit) = culprit {
                ran.says(&format!("{culprit} is the "))
                    .says(&exclude.replace('\'', "\""));
            }
        }
        if culprit.is_some() {
            project.write("trimaran.toml", format!("{table}\n{exclude}"));
            project.run("matrix --list").exits(0);
        }
    }
}

#[test]
fn a_file_that_no_case_reads_stops_the_run_however_the_case_is_chosen() {
    for (files, culprit) in [
        ("t/a.c", "t/old.expected"),
        (
            "t/a.c | t/b.c=//@ expected = 'b.txt' | t/b.txt",
            "t/old.expected",
        ),
        ("t/a.c", "t/A.expected"),
        ("t/a.c", "t/expected.txt"),
        ("t/a.c", "t/expected/a.expected"),
        ("t/a.c", "golden/t/a.txt"),
        ("t/a.c", "inputs/a.stdin"),
        ("t/a.c | t/a.c.expected", "t/a.expected"),
        ("t/a.c | t/a.expected", "t/a.riscv64.expected"),
        ("t/a.c=//@ expected = 'b.txt' | t/b.txt", "t/a.expected"),
        ("t/a.c=//@ compile-error = 'x'", "t/a.expected"),
        ("t/a.c=//@ stdin = { text = '1' }", "t/a.stdin"),
        ("t/a.c | t/a.expected", "t/old.stdin"),
        ("t/a.c", "t/a.out"),
        ("t/a.c", "t/a.c.stdout"),
        ("t/a.c", "t/a_expected.txt"),
        (
            "t/a.c=//@ [riscv64] expected = 'r.txt' | t/r.txt",
            "t/a.ref",
        ),
    ] {
        check(&format!("{files} | {culprit}"), "t/a.c", Some(culprit));
    }
    for culprit in ["t/foo.expected", "t/foo/stdout.txt", "t/expected/foo.out"] {
        check(
            &format!("t/foo/main.c | {culprit}"),
            "t/foo/main.c",
            Some(culprit),
        );
    }
}

#[test]
fn a_file_that_is_read_or_belongs_to_no_chosen_case_stops_nothing() {
    for files in [
        "t/a.c | t/a.c.expected | t/a.c.tags | t/a.c.otags",
        "t/a.c | t/a.expected | t/unrelated.expected | t/a.out",
        "t/a.c | t/b.c | t/b.expected | t/b.stdin",
        "t/a.c | docs/unrelated.expected | logs/a.out | t/a.txt | t/a.h",
        "t/a.c | t/a.out=\u{7f}ELF\0",
        "t/a.c | t/b.c=//@ expected = 'shared.expected' | t/shared.expected",
        "t/a.c=//@ [s390x] expected = 'a.big.expected' | t/a.expected | t/a.big.expected",
        "t/a.c=//@ expected = 'a.{target}.expected' | t/a.s390x-linux-musl.expected",
        "t/a.c=//@ args = ['{dir}/a.out'] | t/a.out",
        "t/a.c=//@ skip = 'later' | t/a.expected",
    ] {
        check(files, "t/a.c", None);
    }
}

#[test]
fn the_line_that_the_error_gives_makes_the_file_a_check() {
    let project = project("t/a.c | t/a.golden=goodbye");
    let lines = [
        "[[suite]]",
        "cases = [\"t/*.c\"]",
        "expected = \"{dir}/{stem}.golden\"",
    ];
    let mut ran = project.matrix(NATIVE).exits(2);
    for line in lines {
        ran = ran.says(&format!("`{line}`"));
    }
    assert_eq!(project.run("run t/a.c").exits(0).stdout, "hello\n");
    project.write("trimaran.toml", lines.join("\n"));
    project.matrix(NATIVE).judges("t/a.c", &["failed:output"]);
}

#[test]
fn another_suite_or_tool_may_keep_its_files_among_a_suites_cases() {
    let project = project("t/a.c | t/b.py | t/b.expected | t/a.slow.expected");
    let first = "[[suite]]\nname = 'first'\ncases = ['t/*.c']";
    project.write("trimaran.toml", first);
    project
        .run("matrix --list")
        .exits(2)
        .says("t/a.slow.expected");
    let second = "[[suite]]\ncases = ['t/*.c']\nexpected = '{dir}/{stem}.slow.expected'";
    project.write("trimaran.toml", format!("{first}\n{second}"));
    project.run("matrix --list --suite first").exits(0);
}

#[test]
fn a_source_that_would_be_passed_over_stops_the_run() {
    for (files, source) in [
        ("t/a.c", "t/b.mm"),
        ("t/a/main.c", "t/a/more/part.M"),
        ("t/a/main.c", "t/b/main.c++"),
        ("t/a.c | u/b.expected", "u/b.my"),
    ] {
        let project = project(&format!("{files} | {source} | src/compiler.mm"));
        let ran = project.run("matrix --list").exits(2);
        ran.says(&format!("{source} looks like a case"));
        project.write("trimaran.toml", format!("[matrix]\nexclude = ['{source}']"));
        project.run("matrix --list").exits(0);
    }
}

#[test]
fn exclude_leaves_out_sources_and_must_match_a_file() {
    let project = project("t/a.c | t/vendor/main.c | t/vendor/main.ll | t/b.c | t/b.expected");
    project.write(
        "trimaran.toml",
        "[matrix]\nexclude = ['t/vendor/*', '*/b.c']",
    );
    assert_eq!(project.run("matrix --list").exits(0).stdout, "t/a.c\n");
    for (pattern, help) in [("b.c", "whole path"), ("t/vendor", "`t/vendor/*`")] {
        let config = format!("[[suite]]\ncases = ['t/*.c']\nexclude = ['{pattern}']");
        project.write("trimaran.toml", config);
        project
            .run("matrix --list")
            .exits(2)
            .says("trimaran.toml:3:")
            .says(help);
    }
}

#[test]
fn a_setting_in_a_file_of_sources_stops_the_run() {
    let project = project("a.c | trimaran.toml=[[suite]]\ncases = ['a.c']\nsources = ['rt.c']");
    project.write("rt.c", "int x;\n//@ exit = 3\n");
    project
        .matrix(NATIVE)
        .exits(2)
        .says("rt.c:2:")
        .says("move it to a.c");
}

#[test]
fn a_setting_in_a_tri_module_counts_in_a_suite_too() {
    let module = "//@ exit = 3\npub fn f() {}";
    let project = Project::new(&[
        (
            "trimaran.toml",
            "[[suite]]\ncases = ['*/main.tri', 'lone.tri']",
        ),
        ("beside/main.tri", "fn main() {}"),
        ("beside/module.tri", module),
        ("lone.tri", "use lib::deep;\nfn main() { deep::f(); }"),
        ("lib/deep.tri", module),
    ]);
    let ran = project
        .matrix(NATIVE)
        .judges("beside/main.tri", &["failed:exit"]);
    ran.judges("lone.tri", &["failed:exit"]);
}

#[test]
fn utf_16_is_named_in_a_config_and_in_a_source_with_settings() {
    for (name, text) in [
        ("trimaran.toml", "[matrix]"),
        ("a.c", "// é\r\n//@ exit = 3\r\n"),
    ] {
        let project = project("b.c");
        let units = format!("\u{feff}{text}");
        let bytes: Vec<u8> = units.encode_utf16().flat_map(u16::to_le_bytes).collect();
        project.write(name, bytes);
        project
            .run("matrix --list")
            .exits(2)
            .says(name)
            .says("is UTF-16");
    }
}
