//! `trimaran fuzz`. A runner that alters what programs do stands in for a miscompile.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::project::{NATIVE, Project, c_main};

/// Any seed would do for these. Their first programs are short and fit, which saves time.
const PRINTS_255: &str = "--seed 371 --fail-fast --jobs 1";
const PANICS: &str = "--seed 57 --fail-fast --jobs 1";
const HAS_MODULE: &str = "--seed 4 --count 1";

const MISPRINTS: &str = "set -o pipefail; \"$@\" | sed s/255/254/";

/// x86_64 programs run through this script.
fn with_runner(script: &str) -> Project {
    let config = "[target.x86_64]\nrunner = ['bash', 'runner.sh', '{exe}']";
    Project::new(&[("trimaran.toml", config), ("runner.sh", script)])
}

/// Its generator prints the file that is named for the seed.
fn with_programs(programs: &[String]) -> Project {
    let config = "[[suite]]\nname = 'c'\ncases = ['findings/*.c']";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("print.sh", "#!/bin/sh\ncat \"$(dirname \"$0\")/$1.txt\""),
    ]);
    for (seed, program) in programs.iter().enumerate() {
        project.write(&format!("{seed}.txt"), program);
    }
    project
}

const OWN: &str = "fuzz --generator './print.sh {seed}' --suite c --seed 0";

fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.collect();
    names.sort();
    names
}

#[test]
fn a_short_campaign_finds_nothing_and_leaves_nothing() {
    let project = Project::new(&[]);
    let entries = || {
        project
            .shell("find ../cache -type f")
            .stdout
            .lines()
            .count()
    };
    project.run("fuzz --seed 100 --count 1").exits(0);
    let after_one_program = entries();
    project
        .run("fuzz --seed 101 --count 16 --jobs 2")
        .exits(0)
        .says("from seed 101")
        .says("16 agreed in every cell")
        .says("ended in a panic");
    // Only the programs that start before the first has ended are cached: two files for a cell.
    let added = entries() - after_one_program;
    assert!(added <= 2 * 7 * 2, "{added} entries were added");
    assert_eq!(names_in(&project, "."), [""; 0]);
}

#[test]
fn a_finding_is_shrunk_to_a_case_that_fails_until_the_bug_is_gone() {
    let project = with_runner(MISPRINTS);
    let fuzz = format!("fuzz {PRINTS_255} {NATIVE}");
    project.run(&fuzz).exits(1).says(", 1 finding");
    assert_eq!(
        names_in(&project, "."),
        ["findings", "runner.sh", "trimaran.toml"]
    );
    let [expected, source] = names_in(&project, "findings").try_into().unwrap();
    let (expected, source) = (format!("findings/{expected}"), format!("findings/{source}"));
    assert!(project.read(&expected).contains("255"));
    let text = project.read(&source);
    assert!(text.lines().count() <= 12, "{text}");

    let matrix = format!("findings {NATIVE}");
    project.matrix(&matrix).judges(&source, &["failed:output"]);
    project.write("runner.sh", "exec \"$@\"");
    project.matrix(&matrix).exits(0);
}

#[test]
fn a_finding_is_a_project_only_if_it_needs_its_modules() {
    let (fuzz, matrix) = (
        format!("fuzz {HAS_MODULE} {NATIVE}"),
        format!("findings {NATIVE}"),
    );
    // An executable holds the names of its sources, for its panics.
    let project = with_runner("grep -q first.tri \"$1\" && exit 3; exec \"$@\"");
    project.run(&fuzz).exits(1);
    let [folder] = names_in(&project, "findings").try_into().unwrap();
    let files = names_in(&project, &format!("findings/{folder}"));
    assert_eq!(files, ["expected.txt", "first.tri", "main.tri"]);
    project.matrix(&matrix).exits(1);
    project.write("runner.sh", "exec \"$@\"");
    project.matrix(&matrix).exits(0);

    let project = with_runner("[ -z \"$TRI_CHECK_MEMORY\" ] && exec \"$@\"; exit 3");
    project.run(&fuzz).exits(1);
    let [_, source] = names_in(&project, "findings").try_into().unwrap();
    assert!(
        project
            .read(&format!("findings/{source}"))
            .starts_with("fn main() {}")
    );
}

#[test]
fn a_panic_s_message_is_compared() {
    let project =
        with_runner("{ \"$@\" 2>&1 >&3 | sed s/panic/oops/ >&2; exit $PIPESTATUS; } 3>&1");
    let ran = project.run(&format!("fuzz {PANICS} {NATIVE}")).exits(1);
    ran.says("stderr does not contain \"panic: ");
    let matrix = format!("findings {NATIVE}");
    project.matrix(&matrix).exits(1);
    project.write("runner.sh", "exec \"$@\"");
    project.matrix(&matrix).exits(0);
}

#[test]
fn the_leak_check_is_on_and_an_interrupt_keeps_what_was_found() {
    let leak = "echo 'memory error: a leak' >&2; exit 97";
    let project = with_runner(&format!(
        "[ -z \"$TRI_CHECK_MEMORY\" ] && exec \"$@\"; {leak}"
    ));
    let mut command = project.trimaran(&format!("fuzz --seed 1 --time 600 --jobs 1 {NATIVE}"));
    let command = command.stdout(Stdio::null()).stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "seed 1 fails: memory error: a leak"));
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    let [_, source] = names_in(&project, "findings").try_into().unwrap();
    assert!(source.starts_with("memory-"), "{source}");
    project.matrix(&format!("findings {NATIVE}")).exits(1);
}

#[test]
fn equal_findings_are_kept_once_and_no_file_is_replaced() {
    let diverges = c_main("printf(\"%d\\n\", (char)200);");
    let project = with_programs(&[
        c_main("puts(\"same\");"),
        diverges.clone(),
        diverges.clone(),
    ]);
    let fuzz = format!("{OWN} --count 3 --target x86_64,aarch64");
    for _ in 0..2 {
        let ran = project.run(&fuzz).exits(1).says("3 programs, 1 finding");
        ran.says("1 agreed").says("2 failed");
    }
    let [source] = names_in(&project, "findings").try_into().unwrap();
    let source = format!("findings/{source}");
    assert_eq!(project.read(&source), diverges);
    let ran = project.matrix("findings --target x86_64,aarch64");
    ran.judges(&source, &["failed:diverged"]);

    project.write(&source, "edited");
    let ran = project.run(&format!("{fuzz} --fail-fast --jobs 1"));
    ran.exits(1).says("2 programs, 1 finding");
    assert_eq!(project.read(&source), "edited");
    assert_eq!(project.read(&source.replace(".c", "-2.c")), diverges);
}

#[test]
fn a_suite_s_front_end_and_reference_get_the_generated_program() {
    let project = with_programs(&["7\n".into(), "007\n".into()]);
    project.write(
        "trimaran.toml",
        "[[suite]]\nname = 'c'\ncases = ['findings/*.number']\n\
         frontend = { command = ['./compile.sh', '{file}'], emits = 'c' }\n\
         reference = { command = ['cat', '{root}/{file}'], isolated = true }",
    );
    let compiled = c_main("printf(\"%d\\n\", $(cat \"$1\"));");
    project.write("compile.sh", format!("#!/bin/sh\ncat <<END\n{compiled}END"));
    let ran = project.run(&format!("{OWN} --count 2 {NATIVE}")).exits(1);
    ran.says("1 agreed").says("wanted \"007\", got \"7\"");
    let [source] = names_in(&project, "findings").try_into().unwrap();
    let ran = project.matrix(NATIVE);
    ran.judges(&format!("findings/{source}"), &["failed:output"]);
}

#[test]
fn a_program_that_does_not_end_is_discarded_and_proves_nothing() {
    let project = with_programs(&[c_main("for (;;) pause();")]);
    project
        .run(&format!("{OWN} --count 1 --timeout 0.2 {NATIVE}"))
        .exits(2)
        .says("1 discarded: ran too long")
        .says("no program could be compared");
}

#[test]
fn csmith_s_programs_agree() {
    let suite = "[[suite]]\nname = 'c'\ncases = ['findings/*.c']\n\
                 cflags = ['-w', '-I/usr/include/csmith']";
    let project = Project::new(&[("trimaran.toml", suite)]);
    let generator = "--generator 'csmith --seed {seed} --max-funcs 2' --suite c";
    project
        .run(&format!(
            "fuzz {generator} --seed 1 --count 2 --target x86_64,aarch64"
        ))
        .exits(0)
        .says("2 agreed");
    assert_eq!(names_in(&project, "."), ["trimaran.toml"]);
}

#[test]
fn bad_usage_is_named() {
    let project = with_programs(&[]);
    for (arguments, wanted) in [
        ("--generator 'true {seed}'", "--suite"),
        ("--generator true --suite c", "needs `{seed}`"),
        ("--generator 'true {seed}' --suite d", "no suite `d`"),
        ("--generator 'true {seed}' --suite c", "wrote nothing"),
        ("--generator 'false {seed}' --suite c", "exited with 1"),
        ("--generator 'absent {seed}' --suite c", "did not run"),
        ("--out print.sh/below", "cannot keep findings in print.sh"),
        ("--count 0", "--count"),
    ] {
        let ran = project.run(&format!("fuzz {arguments} {NATIVE}"));
        ran.exits(2).says(wanted);
    }
}

#[test]
fn what_only_gcc_gets_wrong_is_a_finding_that_names_gcc() {
    // The other cells are for musl.
    let config = "[target.x86_64-linux-gnu]\nrunner = ['bash', 'runner.sh', '{exe}']";
    let script = "\"$@\" || exit; [ -z \"$TRI_CHECK_MEMORY\" ] || echo more";
    let project = Project::new(&[("trimaran.toml", config), ("runner.sh", script)]);
    let flags = "--target x86_64-linux-gnu --profile release --cc gcc";
    let ran = project.run(&format!("fuzz {NATIVE} --seed 100 --fail-fast --jobs 1"));
    ran.exits(1).says("and as C through gcc").says(flags);
    project
        .shell("cat findings/*.tri")
        .says("//@ codegen = \"c\"");
    project.matrix(&format!("findings {flags}")).exits(1);
}
