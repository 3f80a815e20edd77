//! Somebody else's compiler, through a config: front ends, references, blessing and explanations.

mod audit;
mod lookups;
mod made_sources;

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, c_main};

/// A project whose front end runs each `.my` file as a shell script, so a case says what its
/// compiler does. `more` is added to the suite.
fn scripted(more: &str, cases: &[(&str, &str)]) -> Project {
    let project = Project::new(cases);
    let suite =
        "[[suite]]\nname = 'my'\ncases = ['**/*.my']\nfrontend = { command = ['sh', '{file}'] }";
    project.write("trimaran.toml", format!("{suite}\n{more}"));
    project.write("hello.ir", HELLO_LL);
    project
}

#[test]
fn a_front_end_emits_ir_bitcode_or_c_to_stdout_or_a_file() {
    let config = r#"
        [[suite]]
        name = "text"
        cases = ["t/*/main.my"]
        frontend = { command = ["sh", "-c", "echo >> calls; cat \"$0\"", "{file}"], emits = "ll" }
        sources = ["runtime/*.c", "{dir}/native/*.c"]
        cflags = ["-DTEN=10"]
        [[suite]]
        name = "bitcode"
        cases = ["t/*"]
        frontend = { command = ["llvm-as-22", "{file}", "-o", "{out}"], emits = "bc" }
        sources = ["runtime/*", "{dir}/native/*.c"]
        cflags = ["-DTEN=10"]
        expected = "{dir}/expected.txt"
        [[suite]]
        name = "c"
        cases = ["c/*.my"]
        frontend = { command = ["sed", "s/TARGET/{target}/", "{file}"], emits = "c" }
        expected = "c/{target}.txt"
    "#;
    let calls = |function: &str| {
        format!(
            "declare void @{function}()\ndefine i32 @main() {{ call void @{function}()\nret i32 0 }}"
        )
    };
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("runtime/r.h", "#include <stdio.h>"),
        (
            "runtime/r.c",
            "#include \"r.h\"\nvoid ten(void) { printf(\"%d\", TEN); }",
        ),
        ("t/plain/main.my", &calls("ten")),
        ("t/plain/expected.txt", "10"),
        ("t/native/main.my", &calls("twice")),
        (
            "t/native/native/n.c",
            "void ten(void); void twice(void) { ten(); ten(); }",
        ),
        ("t/native/expected.txt", "1010"),
        (
            "c/a.my",
            "#include \"beside.h\"\nint main(void) { printf(\"TARGET\"); }",
        ),
        ("c/beside.h", "#include <stdio.h>"),
        ("c/x86_64-linux-musl.txt", "x86_64-linux-musl"),
        ("c/aarch64-linux-musl.txt", "aarch64-linux-musl"),
    ]);
    let ran = project
        .matrix("--target x86_64,aarch64 --profile debug,release")
        .exits(0);
    assert_eq!(ran.cells().len(), 5 * 4);
    assert!(
        ran.cells()
            .iter()
            .all(|cell| cell["compared_with"] == "expected")
    );
    assert_eq!(project.read("calls"), "\n\n");
    assert_eq!(
        project.run("run t/native --target riscv64").exits(0).stdout,
        "1010"
    );
}

#[test]
fn a_front_end_that_misbehaves_fails_its_case_and_is_quoted() {
    let error = "#@ compile-error = 'bad name'\n";
    let project = scripted(
        "build-timeout = 2",
        &[
            ("good.my", "echo 'a warning' >&2; cat hello.ir"),
            ("on_stdout.my", "echo 'said on stdout'; exit 1"),
            ("on_stderr.my", "echo 'said on stderr' >&2; exit 1"),
            ("half.my", "echo 'lost my place' >&2; head -c 100 hello.ir"),
            ("whole_but_failing.my", "cat hello.ir; exit 1"),
            ("silent.my", "true"),
            ("rejects.my", &format!("{error}echo 'bad name'; exit 1")),
            (
                "crashes.my",
                &format!("{error}echo 'bad name'; kill -SEGV $$"),
            ),
            (
                "crashes_below_a_shell.my",
                &format!("{error}echo 'bad name'; exit 139"),
            ),
            ("hangs.my", &format!("{error}echo 'bad name'; sleep 100")),
            ("emits_the_error.my", &format!("{error}echo 'bad name'")),
        ],
    );
    let ran = project.matrix(NATIVE).exits(1);
    let mut ran = ran
        .says("said on stdout")
        .says("said on stderr")
        .says("lost my place")
        .says("SIGSEGV");
    for case in [
        "on_stdout",
        "on_stderr",
        "half",
        "whole_but_failing",
        "silent",
        "crashes",
        "crashes_below_a_shell",
        "emits_the_error",
    ] {
        ran = ran.judges(&format!("{case}.my"), &["failed:compile"]);
    }
    assert_eq!(ran.cells_of("silent.my")[0]["phase"], "front-end");
    assert_eq!(ran.cells_of("half.my")[0]["phase"], "codegen");
    ran.judges("hangs.my", &["failed:timeout"])
        .judges("good.my", &["passed"])
        .judges("rejects.my", &["passed"]);
}

#[test]
fn a_reference_says_what_a_case_must_do() {
    let reference = "reference = { command = ['sh', '{dir}/{stem}.ref'] }\nargs = ['hello']";
    let project = scripted(
        reference,
        &[
            ("agrees.ref", "echo $1$A_SECRET"),
            ("prints.ref", "echo other"),
            ("exits.ref", "echo hello; exit 3"),
        ],
    );
    for case in ["agrees", "prints", "exits"] {
        project.write(&format!("{case}.my"), "cat hello.ir");
    }
    let project = project.env("A_SECRET", "hunter2");
    let ran = project
        .matrix("")
        .exits(1)
        .says("-other")
        .says("the reference exited with 3");
    ran.judges("agrees.my", &["passed"])
        .judges("prints.my", &["failed:output"])
        .judges("exits.my", &["failed:exit"]);

    project.write("agrees.ref", "echo hello; kill -SEGV $$");
    project
        .matrix(NATIVE)
        .exits(2)
        .judges("agrees.my", &["error:toolchain"]);
}

#[test]
fn overrides_apply_by_case_target_and_profile_and_comments_come_last() {
    let overrides = "exit = 1
        [[suite.override]]\ncases = ['*/deep/*']\nexit = 0
        [[suite.override]]\ntargets = ['*-gnu']\nprofiles = ['debug']\nskip = 'slow'";
    let project = scripted(
        overrides,
        &[
            ("a/deep/er/x.my", "cat hello.ir"),
            ("y.my", "cat hello.ir"),
            ("z.my", "#@ exit = 0\ncat hello.ir"),
        ],
    );
    let ran = project.matrix("--target x86_64,x86_64-linux-gnu --profile debug,release");
    let passes = ["passed", "passed", "skipped", "passed"];
    let ran = ran
        .judges("a/deep/er/x.my", &passes)
        .judges("z.my", &passes);
    ran.judges(
        "y.my",
        &["failed:exit", "failed:exit", "skipped", "failed:exit"],
    );
}

#[test]
fn a_config_that_would_quietly_do_less_is_refused_with_its_line() {
    for (more, line, hint) in [
        (
            "[[suite.override]]\ncases = ['b.my']\nskip = 'x'",
            6,
            "such as `a.my`",
        ),
        ("stdin = 'absent'", 5, "text ="),
        (
            "reference = { command = ['./absent'] }",
            5,
            "build it first",
        ),
        ("[[suite]]\ncases = ['*.ym']", 6, "`**` crosses folders"),
        (
            "[[suite]]\ncases = ['*.my']\nfrontend = { command = ['./hello.ir'] }",
            7,
            "chmod +x",
        ),
    ] {
        let ran = scripted(more, &[("a.my", "cat hello.ir")]).matrix(NATIVE);
        ran.exits(2)
            .says(&format!("trimaran.toml:{line}:"))
            .says(hint);
    }
}

#[test]
fn bless_writes_only_what_all_configured_cells_agree_on() {
    let project = Project::new(&[
        ("trimaran.toml", "[matrix]\ntargets = ['x86_64', 'aarch64']"),
        ("new.c", HELLO_C),
        ("outdated.c", HELLO_C),
        ("outdated.c.expected", "old"),
        ("current.c", HELLO_C),
        ("current.expected", "hello\n"),
        ("folder/main.c", HELLO_C),
        ("diverges.c", &c_main("printf(\"%d\", (char)200);")),
        ("diverges.expected", "old"),
        (
            "crashes.c",
            &c_main("puts(\"half\"); fflush(stdout); abort();"),
        ),
        (
            "excused.c",
            &format!(
                "//@ [arm64] xfail = 'unsigned'\n{}",
                c_main("printf(\"%d\", (char)200);")
            ),
        ),
    ]);
    project
        .matrix("--bless --target x86_64")
        .exits(2)
        .says("leaves out aarch64-linux-musl");
    assert!(!project.path("new.expected").exists());

    let ran = project
        .matrix("--bless")
        .exits(1)
        .says("diverges.c is not blessed")
        .says("new.expected");
    let blessed = [
        "excused.expected",
        "folder/expected.txt",
        "new.expected",
        "outdated.c.expected",
    ];
    assert_eq!(ran.results["blessed"], serde_json::json!(blessed));
    assert_eq!(
        blessed.map(|file| project.read(file)),
        ["-56", "hello\n", "hello\n", "hello\n"]
    );
    assert_eq!(project.read("diverges.expected"), "old");
    assert!(!project.path("crashes.expected").exists());
    ran.judges("outdated.c", &["passed"])
        .judges("excused.c", &["passed", "xfailed:output"]);
}

#[test]
fn cases_that_share_an_expected_file_cannot_both_bless_it() {
    let other = HELLO_LL.replace("hello", "other");
    let project = Project::new(&[("a.c", HELLO_C), ("a.ll", &other), ("a.expected", "")]);
    let ran = project
        .matrix(&format!("{NATIVE} --bless --jobs 1"))
        .exits(1);
    ran.judges("a.c", &["passed"])
        .judges("a.ll", &["failed:output"]);
}

#[test]
fn a_failure_says_what_is_to_blame() {
    let fails_if = |condition: &str| c_main(&format!("#if {condition}\nreturn 1;\n#endif"));
    for (condition, label) in [
        ("1", "everywhere"),
        ("__riscv", "riscv64 only"),
        ("!defined __GLIBC__", "musl only"),
        ("__OPTIMIZE__", "release only"),
        ("__CHAR_UNSIGNED__", "where char is unsigned"),
    ] {
        let project = Project::new(&[("a.c", &fails_if(condition))]);
        let ran = project
            .matrix("--target x86_64,aarch64,riscv64,x86_64-linux-gnu --profile debug,release");
        assert_eq!(
            ran.exits(1)
                .says(label)
                .stdout
                .matches("exited with 1")
                .count(),
            1
        );
    }
}

#[test]
fn a_failure_keeps_its_files_and_can_be_reproduced_by_pasting() {
    let project = scripted(
        "",
        &[
            ("it's $(here)/a.my", "cat hello.ir"),
            ("it's $(here)/a.expected", "bye\n"),
        ],
    );
    let ran = project
        .matrix("--cc clang-22 --target x86_64,aarch64")
        .exits(1);
    let cell = ran.cells()[1].clone();
    let (line, kept) = (
        cell["reproduce"].as_str().unwrap(),
        cell["artifacts"].as_str().unwrap(),
    );
    let first = ran.cells()[0]["reproduce"].as_str().unwrap().to_owned();
    ran.says(&first);
    project
        .shell(&format!("cd / && {line}"))
        .exits(1)
        .says("-bye")
        .says("1 cell of 1 case");
    assert_eq!(project.read(&format!("{kept}/a.generated.ll")), HELLO_LL);
    let script = project
        .command(project.path(kept).join("run.sh").to_str().unwrap())
        .output();
    assert_eq!(script.unwrap().stdout, b"hello\n");

    project.write("it's $(here)/a.expected", "hello\n");
    project.shell(line).exits(0);
    assert!(!project.path(kept).exists());
}

#[test]
fn a_tool_that_could_not_start_is_an_error_whatever_is_compared() {
    let reference = "reference = { command = ['sh', '-c', 'no-such-tool'], compare = ['stderr'] }";
    let project = scripted(reference, &[("a.my", "cat hello.ir")]);
    project
        .matrix(NATIVE)
        .exits(2)
        .says("not found")
        .judges("a.my", &["error:toolchain"]);

    let runner = "#!/bin/sh\ncase $1 in */probe) exec \"$1\";; *) exit 255;; esac";
    let config = "exit = 'nonzero'\n[target.x86_64]\nrunner = ['./board']";
    let project = scripted(config, &[("a.my", "cat hello.ir"), ("board", runner)]);
    project
        .matrix(NATIVE)
        .exits(2)
        .judges("a.my", &["error:toolchain"]);
}

#[test]
fn an_expected_file_with_no_source_stops_a_suite_too() {
    let project = scripted(
        "",
        &[
            ("sort.my", "cat hello.ir"),
            ("hello.expected", "of another tool"),
        ],
    );
    project.matrix(NATIVE).exits(0);
    project.write("srot.expected", "");
    project.matrix(NATIVE).exits(2).says("srot.expected");
}

#[test]
fn no_command_writes_over_an_input_whatever_it_is_called() {
    let config =
        "[[suite]]\ncases = ['*.my']\nfrontend = { command = ['./mycc', '{file}'], emits = 'c' }
        expected = 'out.json'\nstdin = 'in.xml'";
    let source = format!("#include\"table.inc\"\n{HELLO_C}");
    let files = [
        ("trimaran.toml", config),
        ("mycc.my", &source),
        ("table.inc", "int t;"),
        ("out.json", "{}"),
        ("in.xml", "<a/>"),
    ];
    let project = Project::new(&files);
    project.shell("cp /bin/cat mycc").exits(0);
    for output in ["", "-o table.inc", "-o in.xml", "-o out.json"] {
        project
            .run(&format!("build mycc.my {output}"))
            .exits(2)
            .says("will not write over");
    }
    for report in ["--json out.json", "--junit in.xml"] {
        project
            .run(&format!("matrix {NATIVE} {report}"))
            .exits(2)
            .says("will not write over");
    }
    project.write("mycc.my", format!("//@ expected = 'in.xml'\n{source}"));
    project
        .matrix(&format!("{NATIVE} --bless"))
        .exits(1)
        .says("not blessed");
    project.shell("cmp /bin/cat mycc").exits(0);
    assert!(
        files[2..]
            .iter()
            .all(|(name, text)| project.read(name) == *text)
    );
}

#[test]
fn a_front_end_that_is_stopped_takes_its_children_along() {
    let project = scripted(
        "build-timeout = 1",
        &[("a.my", "setsid flock held sleep 100 & wait")],
    );
    project.matrix(NATIVE).judges("a.my", &["failed:timeout"]);
    project
        .shell("test -e held && flock --wait 20 held true")
        .exits(0);
}

#[test]
fn a_mistaken_expected_file_is_not_blessed_over() {
    for name in ["table.inc", "b.c"] {
        let source = format!("//@ expected = '{name}'\n#include \"table.inc\"\n{HELLO_C}");
        let files = [("a.c", &*source), ("table.inc", "int t;"), ("b.c", HELLO_C)];
        let project = Project::new(&files);
        project
            .matrix(&format!("a.c --bless {NATIVE}"))
            .exits(1)
            .says("is not blessed");
        assert!(files.iter().all(|(name, text)| project.read(name) == *text));
    }
}
