//! What a run leaves on the console, in its report files and in GitHub's.

use std::io::pipe;

use serde_json::Value;

use crate::project::{HELLO_LL, NATIVE, Project, Ran, c_main};

fn green() -> Project {
    Project::new(&[("a.ll", HELLO_LL), ("a.expected", "hello\n")])
}

/// Fails where `char` is unsigned.
fn signed_char() -> Project {
    let source = c_main(r#"printf("sum %d\n", (char)255);"#);
    Project::new(&[
        ("tests/char.c", &source),
        ("tests/char.expected", "sum -1\n"),
    ])
}

#[test]
fn every_report_tells_the_same_failure() {
    let project = signed_char();
    let ran = project
        .matrix("--junit out/deep/r.xml --html out/r.html")
        .exits(1);
    assert_eq!(
        ran.stdout.matches("\n    +sum 255\n").count(),
        1,
        "{}",
        ran.stdout
    );
    assert!(!ran.said().contains(['\x1b', '\r']));
    let (xml, html) = (project.read("out/deep/r.xml"), project.read("out/r.html"));
    assert_eq!(
        (
            xml.matches("<testcase ").count(),
            xml.matches("<failure ").count()
        ),
        (3, 2)
    );
    for report in [&ran.stdout, &xml, &html] {
        assert!(report.contains("where char is unsigned"), "{report}");
    }
    let (_, pasted) = ran.stdout.split_once("reproduce:\n").unwrap();
    project
        .shell(pasted.lines().next().unwrap())
        .exits(1)
        .says("+sum 255");
}

#[test]
fn a_report_that_cannot_be_written_stops_the_run_before_it_starts() {
    let project = green();
    for flags in [
        "--junit a.ll/r.xml",
        "--json .",
        "--html /proc/r.html",
        "--junit r --json r",
        "--junit a.ll",
        "--json a.expected",
    ] {
        project
            .run(&format!("matrix {NATIVE} {flags}"))
            .exits(2)
            .says("cannot write the")
            .never_says("running");
    }
    assert_eq!(
        (project.read("a.ll"), project.read("a.expected")),
        (HELLO_LL.into(), "hello\n".into())
    );
}

#[test]
fn a_report_that_fails_at_the_end_is_exit_2_and_spares_the_others() {
    let ran = green()
        .matrix(&format!("{NATIVE} --junit /dev/full"))
        .exits(2);
    let ran = ran.says("No space left").judges("a.ll", &["passed"]);
    assert!(ran.results["error"].as_str().unwrap().contains("JUnit"));
}

const ALL_REPORTS: &str = "--junit r.xml --json=r.json --html r.html";

#[test]
fn a_report_replaces_an_earlier_one_until_the_user_edits_it() {
    let project = green();
    let line = format!("trimaran matrix {NATIVE} {ALL_REPORTS}");
    let as_ci_restores_them = "for f in r.*; do cat $f > copy && mv copy $f; done";
    project
        .shell(&format!(
            "{line} && {as_ci_restores_them} && {line} --no-cache"
        ))
        .exits(0);
    project.shell("sed -i 's/a[.]ll/mine/' r.*").exits(0);
    project.shell(&line).exits(2).says("it has changed since");
    assert_eq!(
        project.shell("grep -l mine r.*").stdout,
        "r.html\nr.json\nr.xml\n"
    );
}

#[test]
fn an_old_green_report_outlives_neither_a_typing_mistake_nor_a_full_disk() {
    let project = green();
    for failing in [
        format!("trimaran matrix --nonsense a.ll {ALL_REPORTS}"),
        format!("trimaran --verbose test --jobs many {ALL_REPORTS} --junit"),
        // No file can grow under this limit.
        format!("trap '' XFSZ; ulimit -f 0; trimaran matrix {NATIVE} {ALL_REPORTS}"),
    ] {
        project
            .run(&format!("matrix {NATIVE} {ALL_REPORTS}"))
            .exits(0);
        project.shell(&failing).exits(2);
        assert_eq!(project.shell("grep -lF a.ll r.*").stdout, "", "{failing}");
    }
}

#[test]
fn a_command_line_that_does_not_parse_spares_all_other_files() {
    let project = green();
    project.write("package.json", "{}");
    project
        .run(&format!("matrix {NATIVE} --json job.json"))
        .exits(0);
    project
        .run("matrix --nonsense --json package.json --junit new.xml")
        .exits(2);
    project.run("report --json job.json").exits(2);
    project.run("report job.json").exits(0);
    assert_eq!(project.read("package.json"), "{}");
    assert!(!project.path("new.xml").exists());
}

#[test]
fn an_old_green_report_outlives_neither_a_bad_config_nor_a_kill() {
    // This front end kills the run that started it.
    let killer = "[[suite]]\nname = 's'\ncases = ['a.ll']\n\
                  frontend = { command = ['sh', '-c', 'kill -9 $(cat pid)'], emits = 'll' }\n";
    for (config, code) in [("nonsense = 1", 2), (killer, -1)] {
        let project = green();
        let line = format!(
            "echo $$ > pid; exec trimaran matrix {NATIVE} --junit r.xml --json r.json --html r.html"
        );
        project.shell(&line).exits(0);
        project.write("trimaran.toml", config);
        project.shell(&line).exits(code);
        assert!(
            project.read("r.xml").contains("<error ")
                && !project.read("r.xml").contains("\"a.ll\"")
        );
        assert!(
            project
                .read("r.html")
                .contains("<title>Trimaran: untrusted")
        );
        project.run("report r.json").exits(2);
    }
}

#[test]
fn streams_are_written_to_and_not_replaced() {
    let project = green();
    let ran = project
        .run(&format!(
            "matrix {NATIVE} --json /dev/stdout --junit /dev/null"
        ))
        .exits(0);
    assert_eq!(
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["cells"][0]["status"],
        "passed"
    );
    assert!(ran.stderr.contains("PASSED"));

    let script = format!(
        "mkfifo pipe; cat pipe > piped & echo before > log
         trimaran matrix {NATIVE} --junit pipe --json /dev/fd/3 3>> log && wait && test -p pipe"
    );
    project.shell(&script).exits(0);
    assert_eq!(project.read("piped").matches("<testsuites>").count(), 1);
    assert!(project.read("log").starts_with("before\n{"));
}

#[test]
fn closed_pipes_change_no_verdict() {
    for (project, code) in [(green(), 0), (signed_char(), 1)] {
        let closed = || pipe().unwrap().1;
        let mut command = project.trimaran("matrix --verbose --junit r.xml");
        Ran::of(command.stdout(closed()).stderr(closed())).exits(code);
        assert_eq!(project.read("r.xml").matches("<testcase ").count(), 3);
    }
}

#[test]
fn a_terminal_gets_a_bar_and_colour_unless_it_wants_none() {
    let on_terminal = |variables: &str| {
        let script = format!(
            "env -u NO_COLOR TERM=xterm {variables} script -qec 'trimaran matrix {NATIVE}' /dev/null"
        );
        green()
            .shell(&script)
            .exits(0)
            .says("/1 cells")
            .never_says("[1/1]")
    };
    on_terminal("").says("\x1b[32mPASSED");
    on_terminal("NO_COLOR=1").never_says("\x1b[3");
    green()
        .matrix(NATIVE)
        .says("[1/1] ok    a.ll\n")
        .never_says("/1 cells");
}

#[test]
fn github_gets_annotations_and_a_summary_that_no_test_can_forge() {
    let forger = c_main(
        r#"puts("::error::forged"); fputs(" ::stop-commands::x\r::warning::y ##[error]z\n", stderr); return 1;"#,
    );
    let project = Project::new(&[("tests/::add-mask::x.c", &forger)]);
    let (workspace, summary) = (project.outside(""), project.path("summary.md"));
    project.write("summary.md", "earlier\n");
    let project = project
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", workspace)
        .env("GITHUB_STEP_SUMMARY", summary);
    let ran = project
        .shell("cd tests && trimaran matrix --verbose")
        .exits(1)
        .never_says("##[");
    let said = ran.said();
    let commands: Vec<&str> = said
        .split(['\n', '\r'])
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert_eq!(commands.len(), 1, "{said}");
    assert!(
        commands[0].starts_with("::error file=project/tests/%3A%3Aadd-mask%3A%3Ax.c,title="),
        "{said}"
    );
    assert!(
        project
            .read("summary.md")
            .starts_with("earlier\n## ❌ Trimaran: failed")
    );
}

#[test]
fn a_slow_preparation_is_explained() {
    // This driver builds nothing until the run has said what it is waiting for.
    let driver = "#!/bin/sh\n\
                  case \" $* \" in *' -o '*) until grep -q preparing \"${0%/*}/log\"; do sleep 0.1; done;; esac\n\
                  exec gcc \"$@\"\n";
    let project = green();
    project.write("slow-gcc", driver);
    project
        .shell(&format!(
            "timeout 60 trimaran matrix {NATIVE} --cc \"$PWD/slow-gcc\" 2> log"
        ))
        .exits(0);
    let log = project.read("log");
    assert!(
        log.contains("preparing x86_64-linux-gnu (on first use zig builds")
            && log.contains("prepared x86_64-linux-gnu in"),
        "{log}"
    );
}
