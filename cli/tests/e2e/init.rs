//! `trimaran init`, and the config and pipelines that it writes.

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project};

#[test]
fn the_config_works_as_it_stands() {
    let project = Project::new(&[("tests/a.c", HELLO_C), ("tests/a.expected", "hello\n")]);
    project.run("init").exits(0).says("wrote trimaran.toml");
    project
        .matrix("")
        .exits(0)
        .judges("tests/a.c", &["passed"; 3]);
}

#[test]
fn the_commented_examples_work_too() {
    let project = Project::new(&[]);
    project.run("init").exits(0);
    for (file, text) in [
        ("mycc", "#!/bin/sh\ncat \"$2\"\n"),
        ("runtime/runtime.c", "int unused;\n"),
        ("tests/a.my", HELLO_LL),
        ("tests/a.expected", "hello\n"),
        ("tests/upper_case.my", HELLO_LL),
        ("tests/upper_case.expected", "HELLO\n"),
    ] {
        project.write(file, text);
    }
    project.shell("chmod +x mycc").exits(0);
    // Prose has a space after its `#`, and settings have none. zig need not be on the PATH.
    project
        .shell(r"sed -i -e '/^#cc = .zig/d' -e 's/^#\([[a-z]\)/\1/' trimaran.toml")
        .exits(0);
    let ran = project.matrix(NATIVE).exits(0);
    ran.judges("tests/a.my", &["passed"])
        .judges("tests/upper_case.my", &["xfailed:output"]);
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new(&[
        ("trimaran.toml", "# mine\n"),
        (".gitlab-ci.yml", "mine: {}\n"),
    ]);
    project
        .run("init")
        .exits(2)
        .says("trimaran.toml exists already");
    project
        .run("init --ci github")
        .exits(0)
        .says("kept trimaran.toml");
    project
        .run("init --ci gitlab")
        .exits(0)
        .says("include: .gitlab/trimaran.yml");
    for (system, file) in [
        ("github", ".github/workflows/trimaran.yml"),
        ("gitlab", ".gitlab/trimaran.yml"),
    ] {
        project.write(file, "edited");
        project
            .run(&format!("init --ci {system}"))
            .exits(2)
            .says(file);
        assert_eq!(project.read(file), "edited");
    }
    assert_eq!(project.read("trimaran.toml"), "# mine\n");
    assert_eq!(project.read(".gitlab-ci.yml"), "mine: {}\n");
}

#[test]
fn a_gitlab_pipeline_of_any_release_gets_no_second_set_of_jobs() {
    let older = ".trimaran:\n  variables:\n    TRIMARAN_SOURCE: x\ntrimaran-shard:\n";
    let project = Project::new(&[(".gitlab-ci.yml", older)]);
    let refused = || project.run("init --ci gitlab").exits(2);
    refused().says(".gitlab-ci.yml exists already");
    project.shell("rm .gitlab-ci.yml").exits(0);
    project.run("init --ci gitlab").exits(0);
    refused().says(".gitlab-ci.yml exists already");
}

#[test]
fn a_project_below_the_top_of_its_repository_is_told_where_ci_looks() {
    let project = Project::new(&[(".git/HEAD", ""), ("sub/a.c", HELLO_C)]);
    project
        .shell("cd sub && trimaran init --ci github")
        .exits(0)
        .says("set PROJECT_FOLDER");
    project
        .run("init --ci github")
        .exits(0)
        .never_says("PROJECT_FOLDER");
}

/// The shell line in a pipeline that starts at `start`, with the lines that continue it.
fn command_in(pipeline: &str, start: &str) -> String {
    let mut lines = pipeline[pipeline.find(start).unwrap()..]
        .lines()
        .map(str::trim);
    let first = lines.next().into_iter();
    let words = first.chain(lines.take_while(|line| line.starts_with("--")));
    words
        .map(|line| line.trim_end_matches('\\'))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_pipelines_commands_run_shards_and_merge_them() {
    for (system, file) in [
        ("github", ".github/workflows/trimaran.yml"),
        ("gitlab", ".gitlab-ci.yml"),
    ] {
        let project = Project::new(&[("a.c", HELLO_C), ("b.ll", HELLO_LL)]);
        project
            .run(&format!("init --ci {system}"))
            .exits(0)
            .says("set TRIMARAN_WHEEL");
        let pipeline = project
            .read(file)
            .replace("${{ matrix.shard }}", "$CI_NODE_INDEX")
            .replace("${{ strategy.job-total }}", "$CI_NODE_TOTAL");
        let job = |index: usize, start: &str| {
            let folders = "GITHUB_WORKSPACE=$PWD CI_PROJECT_DIR=$PWD out=trimaran-report";
            let command = command_in(&pipeline, start);
            project.shell(&format!(
                "{folders} CI_NODE_INDEX={index} CI_NODE_TOTAL=3; {command}"
            ))
        };
        job(1, "trimaran matrix --shard").exits(0);
        job(2, "trimaran matrix --shard").exits(0);
        job(0, "trimaran report ")
            .exits(2)
            .says("shard 3/3 is missing");
        job(3, "trimaran matrix --shard").exits(0);
        job(0, "trimaran report ").exits(0).says("6 passed");
        assert_eq!(
            project
                .read("trimaran-report/junit.xml")
                .matches("<testcase ")
                .count(),
            6
        );
    }
}

#[test]
fn gitlabs_jobs_fit_into_any_pipeline_and_their_artifacts_under_its_limit() {
    let project = Project::new(&[
        (".gitlab-ci.yml", "stages: [build]\n"),
        ("trimaran-results/shard-1.json", "{}"),
        (".trimaran/failed/a b/stdout", "kept"),
    ]);
    project.run("init --ci gitlab").exits(0);
    let pipeline = project.read(".gitlab/trimaran.yml");
    assert!(pipeline.contains("stage: .post\n") && !pipeline.contains("stage: test"));

    let (_, script) = pipeline.split_once("after_script:\n    - |\n").unwrap();
    project.write("prune", script.split_once("  artifacts:").unwrap().0);
    let prune = "(cd .trimaran/failed/a* && truncate -s 50M one && truncate -s 60M two) &&
        PROJECT_FOLDER=. bash -eo pipefail prune >&2 && ls .trimaran/failed/a*";
    assert_eq!(project.shell(prune).exits(0).stdout, "one\nstdout\n");
}

#[test]
fn it_finds_where_the_tests_keep_what_they_expect() {
    let commented = format!("{HELLO_C}\n// Output: hello\n");
    let results = r#"{"x/a.c": {"return_code": 0, "stdout": "hello\n"}}"#;
    for (files, proposed) in [
        (
            &[("tests/x/a.c", &*commented)][..],
            r#"expected = { pattern = "// Output: ?(.*)" }"#,
        ),
        (
            &[("tests/x/a.c", HELLO_C), ("tests/x/a.out", "hello\n")],
            r#"expected = "{dir}/{stem}.out""#,
        ),
        (
            &[("tests/x/a.c", HELLO_C), ("all.json", results)],
            r#"pointer = "/{file}/return_code", relative-to = "tests""#,
        ),
    ] {
        let project = Project::new(files);
        project.run("init").exits(0).says("found 1 of tests/**/*.c");
        assert!(
            project.read("trimaran.toml").contains(proposed),
            "{proposed}"
        );
        project
            .matrix(NATIVE)
            .exits(0)
            .judges("tests/x/a.c", &["passed"]);
    }
}

#[test]
fn a_compiler_with_a_build_system_gets_a_suite_for_its_tests_and_is_told_what_is_left() {
    let project = Project::new(&[
        ("Cargo.toml", ""),
        ("CMakeLists.txt", ""),
        ("tests/a/main.my", ""),
        ("tests/a/expected.txt", ""),
    ]);
    let ran = project.run("init").exits(0);
    ran.says("found 1 of tests/**/main.my")
        .says("to do: in `frontend`");
    assert!(!project.read("trimaran.toml").contains("project ="));
    project.run("matrix --list").exits(2).says("your-compiler");
}
