//! `--watch`.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::project::{HELLO_LL, NATIVE, Project};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(project: &Project, flags: &str) -> Watch {
        let (reader, writer) = io::pipe().unwrap();
        let mut command = project.trimaran(&format!("matrix {NATIVE} --watch {flags}"));
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        let (sender, lines) = mpsc::channel();
        let read = BufReader::new(reader).lines().map_while(Result::ok);
        std::thread::spawn(move || read.map(|line| sender.send(line)).all(|it| it.is_ok()));
        let child = command.spawn().unwrap();
        Watch { child, lines }
    }

    /// Waits for the end of the next run, which must have said all of these.
    #[track_caller]
    fn next_run(&self, wanted: &[&str]) {
        let mut said = String::new();
        while !said.contains("watching for changes") {
            let line = self.lines.recv_timeout(PATIENCE);
            said += &(line.unwrap_or_else(|_| panic!("no end after:\n{said}")) + "\n");
        }
        for text in wanted {
            assert!(said.contains(text), "no {text:?} in:\n{said}");
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Saves as editors do, by renaming a new file over the old one.
fn save(project: &Project, name: &str, text: &str) {
    let draft = project.outside("draft");
    fs::write(&draft, text).unwrap();
    fs::rename(draft, project.path(name)).unwrap();
}

#[test]
fn each_save_runs_what_changed_until_an_interrupt() {
    let project = Project::new(&[("a.ll", HELLO_LL), ("b.ll", HELLO_LL)]);
    let mut watch = Watch::start(&project, "--json results.json");
    watch.next_run(&["2 passed"]);
    save(
        &project,
        "a.ll",
        &HELLO_LL.replace("ret i32 0", "ret i32 1"),
    );
    watch.next_run(&["changed: a.ll\n", "1 failed", "1 cell not run again"]);
    save(&project, "a.ll", HELLO_LL);
    watch.next_run(&["changed: a.ll\n", "2 passed"]);
    save(&project, "trimaran.toml", "[matrix");
    watch.next_run(&["error: trimaran.toml:1"]);
    save(&project, "trimaran.toml", "");
    watch.next_run(&["2 cells not run again"]);
    save(&project, "c.ll", HELLO_LL);
    watch.next_run(&["changed: c.ll\n", "3 passed"]);
    fs::remove_file(project.path("b.ll")).unwrap();
    watch.next_run(&["changed: b.ll\n", "2 cells of 2 cases"]);

    kill_process(Pid::from_child(&watch.child), Signal::INT).unwrap();
    assert_eq!(watch.child.wait().unwrap().code(), Some(130));
    assert!(project.read("results.json").contains("\"c.ll\""));
}

#[test]
fn what_a_run_writes_starts_no_other_but_a_save_during_it_does() {
    let config = "[[suite]]\ncases = ['*.my']\nprepare = [['cp', 'a.my', 'made.my']]\n\
                  frontend = { command = ['./mycc', '{file}'] }";
    let compiler = "#!/bin/sh\nmkdir -p logs; date >logs/$$; date >last.log; cat $1\n\
                    if test $1 = a.my && test -e ../edit; then mv ../edit a.my; fi";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("mycc", compiler),
        ("a.my", HELLO_LL),
    ]);
    let watch = Watch::start(&project, "");
    watch.next_run(&["2 passed"]);
    for name in ["one.txt", "two.txt"] {
        save(&project, name, "");
        watch.next_run(&[&format!("changed: {name}\n"), "2 cells not run again"]);
    }
    fs::write(
        project.outside("edit"),
        HELLO_LL.replace("ret i32 0", "ret i32 1"),
    )
    .unwrap();
    save(&project, "three.txt", "");
    watch.next_run(&["2 passed"]);
    watch.next_run(&["changed: a.my\n", "2 failed"]);
}

#[test]
fn a_dependency_outside_the_project_is_watched() {
    let project = Project::new(&[
        (
            "tri.toml",
            "[package]\nname = 'app'\n[dependencies]\nwords = { path = '../words' }",
        ),
        ("main.tri", "fn main() { assert(words::GOOD); }"),
        ("../words/tri.toml", "[package]\nname = 'words'"),
        ("../words/lib.tri", "broken"),
    ]);
    let watch = Watch::start(&project, "");
    watch.next_run(&["../words/lib.tri:1:1"]);
    save(&project, "../words/lib.tri", "pub const GOOD: bool = true;");
    watch.next_run(&["1 passed"]);
    let library = r#"pub const GOOD: bool = embed("data/a.txt").len() == 1;"#;
    project.write("../words/data/a.txt", "x");
    save(&project, "../words/lib.tri", library);
    watch.next_run(&["1 passed"]);
    save(&project, "../words/data/a.txt", "xy");
    watch.next_run(&["1 failed"]);
    save(&project, "../words/more.tri", "broken");
    watch.next_run(&["../words/more.tri:1:1"]);
}
