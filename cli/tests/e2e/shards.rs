//! A run that is split among jobs, and `trimaran report`, which puts it together again.

use crate::project::{HELLO_LL, NATIVE, Project, c_main};

/// Three cases, split into `1.json` and `2.json`.
fn sharded() -> Project {
    let project = Project::new(&[("a.ll", HELLO_LL), ("b.ll", HELLO_LL), ("c.ll", HELLO_LL)]);
    for index in 1..=2 {
        project
            .run(&format!(
                "matrix {NATIVE} --shard {index}/2 --json {index}.json"
            ))
            .exits(0);
    }
    project
}

#[test]
fn shards_and_per_target_jobs_merge_into_one_run() {
    let project = sharded();
    project
        .run("matrix --target aarch64 --json arm.json")
        .exits(0);
    project
        .run("report 2.json 1.json --json x86.json")
        .exits(0)
        .says("3 passed");
    let ran = project.with_results("report x86.json arm.json --junit all.xml --html all.html");
    ran.exits(0)
        .says("6 cells of 3 cases")
        .judges("b.ll", &["passed"; 2]);
    assert_eq!(project.read("all.xml").matches("<testcase ").count(), 6);
    assert!(project.read("all.html").contains("<title>Trimaran: passed"));
}

#[test]
fn a_failure_in_one_shard_fails_the_merge() {
    let project = sharded();
    project.write("b.expected", "goodbye\n");
    project
        .run(&format!("matrix {NATIVE} --shard 2/2 --json 2.json"))
        .exits(1);
    project
        .run("report 1.json 2.json")
        .exits(1)
        .says("FAIL b.ll")
        .says("-goodbye");
}

#[test]
fn jobs_whose_outputs_differ_do_not_merge_green() {
    let project = Project::new(&[("char.c", &c_main(r#"printf("%d\n", (char)255);"#))]);
    for target in ["x86_64", "aarch64", "riscv64"] {
        project
            .run(&format!("matrix --target {target} --json {target}.json"))
            .exits(0);
    }
    project.run("report aarch64.json riscv64.json").exits(0);
    let ran = project
        .with_results("report x86_64.json aarch64.json riscv64.json")
        .exits(1);
    ran.says("[diverged: x86_64 only]")
        .judges("char.c", &["failed:diverged"; 3]);
}

#[test]
fn parts_that_are_not_one_whole_run_give_red_reports() {
    let project = sharded();
    project
        .run(&format!(
            "matrix {NATIVE} a.ll b.ll --shard 2/2 --json other.json"
        ))
        .exits(0);
    project
        .run("matrix --target nonesuch --shard 2/2 --json broken.json")
        .exits(2);
    project.write("newer.json", r#"{"schema": 2}"#);
    for (parts, why) in [
        ("1.json", "shard 2/2 is missing"),
        ("1.json 2.json 2.json", "1 cell repeated"),
        ("1.json other.json", "ran different cases"),
        ("1.json broken.json", "nonesuch"),
        ("1.json 2.json newer.json", "newer.json has schema 2"),
        ("1.json 2.json a.ll", "a.ll is not a results file"),
        ("1.json 2.json absent.json", "cannot read absent.json"),
    ] {
        project
            .run(&format!("report {parts} --junit all.xml"))
            .exits(2)
            .says(why);
        assert!(project.read("all.xml").contains("<error "), "{parts}");
    }
}

#[test]
fn a_merge_replaces_only_an_earlier_merge() {
    let project = Project::new(&[("a.ll", HELLO_LL), ("data.json", "{}")]);
    for target in ["aarch64", "x86_64"] {
        project
            .run(&format!("matrix --target {target} --json {target}.json"))
            .exits(0);
    }
    for output in ["aarch64.json", "data.json"] {
        let before = project.read(output);
        project
            .run(&format!("report --json {output} x86_64.json"))
            .exits(2)
            .says("choose another path");
        assert_eq!(project.read(output), before);
    }
    for _ in 0..2 {
        project
            .run("report --json all.json aarch64.json x86_64.json")
            .exits(0);
    }
}

#[test]
fn no_input_is_written_over() {
    let project = sharded();
    project.shell("ln -s 1.json link.html").exits(0);
    let before = project.read("1.json");
    for line in [
        "1.json 2.json --json ./1.json",
        "1.json 2.json --html link.html",
        "--json 1.json 2.json",
        "--junit 1.json 2.json",
    ] {
        project
            .run(&format!("report {line}"))
            .exits(2)
            .says("choose another path");
        assert_eq!(project.read("1.json"), before, "{line}");
    }
}

#[test]
fn a_shard_whose_cells_are_all_skipped_ends_as_the_whole_run_does() {
    let skipped = format!(";@ skip = 'later'\n{HELLO_LL}");
    for (other, code) in [(HELLO_LL, 0), (&skipped, 2)] {
        let project = Project::new(&[("a.ll", &skipped), ("b.ll", other)]);
        project.matrix(NATIVE).exits(code);
        for index in 1..=2 {
            let line = format!("matrix {NATIVE} --shard {index}/2 --json {index}.json");
            project.run(&line).exits(code);
        }
        project.run("report 1.json 2.json").exits(code);
    }
}

#[test]
fn a_merge_needs_every_configured_target_and_profile() {
    let config = "[matrix]\ntargets = ['x86_64', 'arm64']\nprofiles = ['debug', 'release']";
    let project = Project::new(&[("trimaran.toml", config), ("a.ll", HELLO_LL)]);
    project
        .run("matrix --target x86_64 --json x86.json")
        .exits(0);
    project
        .run("matrix --target aarch64 --profile debug --json arm.json")
        .exits(0);
    project
        .run("report x86.json")
        .exits(2)
        .says("no results for aarch64 in debug");
    project
        .run("report x86.json arm.json")
        .exits(2)
        .says("no results for aarch64 in release");
    project
        .run("report x86.json --target amd64")
        .exits(0)
        .says("the target aarch64");
    project.run("report x86.json --target riscv64").exits(2);
}

#[test]
fn a_part_from_other_sources_does_not_merge() {
    for (file, text) in [("b.ll", "broken"), ("b.expected", "goodbye\n")] {
        let project = sharded();
        project.write(file, text);
        project
            .run(&format!("matrix {NATIVE} --shard 1/2 --json 1.json"))
            .exits(0);
        project
            .run("report 1.json 2.json")
            .exits(2)
            .says(&format!("{file} changed"));
    }

    let project = Project::new(&[("a.ll", HELLO_LL), ("b.ll", HELLO_LL)]);
    for index in 1..=2 {
        let commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a";
        let matrix = format!("trimaran matrix {NATIVE} --shard {index}/2 --json {index}.json");
        project
            .shell(&format!("git init -q && {commit} && {matrix}"))
            .exits(0);
    }
    project
        .run("report 1.json 2.json")
        .exits(2)
        .says("the commits");
}

#[test]
fn an_xfail_cell_with_no_expected_file_is_judged_against_the_other_jobs() {
    let source = format!(
        "//@ [x86_64] xfail = 'char'\n{}",
        c_main(r#"printf("%d", (char)255);"#)
    );
    let project = Project::new(&[("a.c", &source)]);
    project.matrix("--target x86_64,aarch64").exits(0);
    for target in ["x86_64", "aarch64"] {
        project.run(&format!("matrix --target {target} --json {target}.json"));
    }
    let ran = project
        .with_results("report x86_64.json aarch64.json")
        .exits(0);
    ran.judges("a.c", &["xfailed:output", "passed"]);
}
