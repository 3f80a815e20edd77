//! A misbehaving test costs one cell, and a stopped run leaves nothing running.

use std::fs;
use std::io::Read;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, c_main};

/// Ignores SIGTERM, and leaves a child in its own group and another in a session of its own.
const STUBBORN: &str = "signal(SIGTERM, SIG_IGN);
    if (!fork()) for (;;) pause();
    if (!fork()) { setsid(); if (fork()) _exit(0); for (;;) pause(); }";

/// The programs here get the project's root as an argument, which tells them from all others.
fn marked(body: &str) -> String {
    format!("//@ args = ['{{root}}']\n{}", c_main(body))
}

fn survivors(project: &Project) -> Vec<Pid> {
    let marker = format!("{}\0", project.root.display());
    let is_marked = |entry: &fs::DirEntry| {
        let line = fs::read(entry.path().join("cmdline")).unwrap_or_default();
        line.ends_with(marker.as_bytes())
    };
    let processes = fs::read_dir("/proc").unwrap().flatten().filter(is_marked);
    processes
        .filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
        .collect()
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let holds = (0..6000).any(|_| {
        condition() || {
            sleep(Duration::from_millis(10));
            false
        }
    });
    assert!(holds);
}

#[test]
fn each_fault_gets_its_verdict_and_the_run_goes_on() {
    let select = "declare i64 @llvm.x86.rdtsc()\ndefine i32 @main() {\n%t = call i64 @llvm.x86.rdtsc()\nret i32 0\n}";
    let project = Project::new(&[
        (
            "spins.c",
            &format!(
                "//@ timeout = 0.2\n{}",
                marked(&format!("{STUBBORN} for (;;);"))
            ),
        ),
        (
            "floods.c",
            &marked("static char all[1 << 20]; for (;;) write(1, all, sizeof all);"),
        ),
        (
            "floods_stderr.c",
            &marked("static char all[1 << 20]; for (;;) write(2, all, sizeof all);"),
        ),
        ("leaves.c", &marked(STUBBORN)),
        ("kills_its_group.c", &marked("kill(0, SIGKILL);")),
        (
            "crashes.c",
            &marked("puts(\"right\"); fflush(stdout); *(volatile int *)8 = 0;"),
        ),
        ("crashes.expected", "right\n"),
        (
            "garbles.c",
            &marked("fwrite(\"\\0\\033[2J]]>\\xff\\xef\\xbf\\xbe\", 1, 12, stdout);"),
        ),
        ("garbles.expected", "text\n"),
        ("malformed.ll", "define i32 @main( {"),
        ("aborts.ll", select),
        ("works.ll", HELLO_LL),
    ]);
    let ran = project
        .matrix("--target x86_64,aarch64 --junit report.xml")
        .exits(1);
    assert_eq!(survivors(&project), []);
    ran.never_says("\x1b")
        .says("64 MiB")
        .judges("spins.c", &["failed:timeout"])
        .judges("floods.c", &["failed:output-limit"])
        .judges("floods_stderr.c", &["failed:output-limit"])
        .judges("leaves.c", &["passed"])
        .judges("kills_its_group.c", &["failed:signal"])
        .judges("crashes.c", &["failed:signal"])
        .judges("garbles.c", &["failed:output"])
        .judges("malformed.ll", &["failed:compile"])
        .judges("aborts.ll", &["passed", "failed:compile"])
        .judges("works.ll", &["passed"]);
    let count = "import xml.etree.ElementTree as t; r = t.parse('report.xml'); \
                 print(len(r.findall('.//testcase')), len(r.findall('.//failure')))";
    assert_eq!(
        project.shell(&format!("python3 -c \"{count}\"")).stdout,
        "20 15\n"
    );
}

#[test]
fn llvm_that_does_not_finish_costs_one_cell() {
    let calls = "%#sum = add i32 %a, #\ncall void @use(i32 %#sum)\n";
    let body: String = (0..100_000)
        .map(|n| calls.replace("%#", &format!("%v{n}")).replace('#', "1"))
        .collect();
    let huge = format!(
        ";@ build-timeout = 0.001\ndeclare void @use(i32)\ndefine i32 @main(i32 %a) {{\n{body}ret i32 0\n}}"
    );
    let project = Project::new(&[("huge.ll", &huge), ("small.ll", HELLO_LL)]);
    let ran = project.matrix(&format!("{NATIVE} --jobs 1"));
    ran.judges("huge.ll", &["failed:timeout"])
        .judges("small.ll", &["passed"]);
}

/// Starts a run whose last case never ends, and waits until that case's processes are there.
fn start_hanging_run(project: &Project, body: &str, processes: usize) -> Child {
    project.write("a.c", HELLO_C);
    project.write(
        "hangs.c",
        marked(&format!(
            "{body} fclose(fopen(\"../ready\", \"w\")); for (;;) pause();"
        )),
    );
    let mut command = project.trimaran("matrix --target aarch64 --jobs 1 --json out.json");
    command
        .env("TMPDIR", project.outside(""))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let child = command.spawn().unwrap();
    let is_ready = || project.shell("ls ../trimaran-*/*/ready").code == 0;
    eventually(|| is_ready() && survivors(project).len() == processes);
    child
}

#[test]
fn an_interrupt_stops_every_child_and_still_writes_the_reports() {
    for signal in [Signal::INT, Signal::TERM] {
        let project = Project::new(&[]);
        let mut run = start_hanging_run(&project, STUBBORN, 3);
        kill_process(Pid::from_child(&run), signal).unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(130));
        assert_eq!(survivors(&project), []);
        let results: serde_json::Value = serde_json::from_str(&project.read("out.json")).unwrap();
        assert_eq!(results["interrupted"], true);
        assert_eq!(results["cells"][0]["status"], "passed");
        assert_eq!(results["cells"][1]["status"], "skipped");
        project.shell("ls -d ../trimaran-*").exits(2);
    }
}

#[test]
fn each_request_to_stop_ends_a_program_under_run() {
    let project = Project::new(&[("a.c", &c_main(r#"puts("up"); fflush(stdout); pause();"#))]);
    for signal in [Signal::TERM, Signal::HUP] {
        // The tests themselves may have been started by `nohup`.
        let mut command = project.command("env");
        command.args(["--default-signal=HUP", "trimaran", "run", "a.c"]);
        let mut run = command.stdout(Stdio::piped()).spawn().unwrap();
        run.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        kill_process(Pid::from_child(&run), signal).unwrap();
        assert_eq!(
            run.wait().unwrap().code(),
            Some(128 + Signal::TERM.as_raw())
        );
    }
}

#[test]
fn after_sigkill_no_test_keeps_running_and_the_next_run_is_right() {
    let project = Project::new(&[]);
    let mut run = start_hanging_run(&project, STUBBORN, 3);
    run.kill().unwrap();
    run.wait().unwrap();
    eventually(|| survivors(&project).is_empty());
    project.run("report out.json").exits(2);
    project.matrix("a.c --target aarch64").exits(0);
}

#[test]
fn a_test_does_not_outlive_its_supervisor() {
    let project = Project::new(&[]);
    let mut run = start_hanging_run(&project, "if (!fork()) for (;;) pause();", 2);
    project
        .shell(&format!("pkill -KILL -P {}", run.id()))
        .exits(0);
    assert_eq!(run.wait().unwrap().code(), Some(2));
    eventually(|| survivors(&project).is_empty());
}

#[test]
fn many_jobs_that_write_and_execute_at_once_never_find_a_file_busy() {
    let project = Project::new(&[]);
    for index in 0..48 {
        project.write(&format!("{index}.ll"), HELLO_LL);
    }
    for _ in 0..4 {
        project.matrix(&format!("{NATIVE} --jobs 16")).exits(0);
    }
}
