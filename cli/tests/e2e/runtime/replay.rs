//! `run --record` and `eval --replay`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::project::{HELLO_C, Project};

/// Prints something that differs from run to run from each source of input, and then panics.
const CURIOUS: &str = r#"use std::fs::{self, File};
use std::{env, io, os, time};

fn main() {
    println("{env::args()[1..]} {env::var("WORD")} {os::arch()} {time::now()}");
    eprint("no line end, ");
    println("{io::read_line()} {fs::read("big").unwrap().len()} {fs::read("absent")}");
    let out = File::create("made").unwrap();
    out.write("by the run").unwrap();
    println("{out.metadata().unwrap().modified()} {out.close()} {out.close()}");
    fs::remove_file("big").unwrap();
    panic("the end");
}
"#;

const TOGETHER: &str = r#"use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::{task, time};

fn main() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let clients = (0..3).map(|n| task::spawn(|| {
        let stream = TcpStream::connect(address).unwrap();
        stream.write("{n} {time::now()}\n").unwrap();
        println(stream.read_to_string());
    }));
    for turn in 0..3 {
        let (stream, from) = listener.accept().unwrap();
        println("{from} {stream.read_line()}");
        stream.write("you came as number {turn}").unwrap();
        stream.close().unwrap();
    }
    for client in clients { client.join(); }
    println((0..40).par_map(|_| time::now().as_nanos() % 1000));
    println(Command::new("sh").args(["-c", "echo $$; touch made"]).output());
}
"#;

#[test]
fn a_run_on_any_target_is_repeated_and_no_file_is_touched() {
    let project = Project::new(&[("a.tri", CURIOUS)]);
    for target in ["riscv64", "s390x", "armv7", "wasm32", "x86_64-windows-gnu"] {
        project.write("big", vec![0xff; 100_000]);
        let line = format!("echo in | WORD=w trimaran run a.tri --target {target} --record r -- x");
        let run = project.shell(&line).exits(101).says("Some(\"in\") 100000");
        assert!(
            run.stderr
                .ends_with("no line end, panic: the end at a.tri:12:5\n"),
            "{}",
            run.stderr
        );
        fs::remove_file(project.path("made")).unwrap();

        project.write("big", "kept");
        let replay = project.run("eval a.tri --replay r").exits(101);
        assert_eq!(replay.stdout, run.stdout);
        assert!(run.stderr.ends_with(&replay.stderr));
        assert!(!project.path("made").exists() && project.read("big") == "kept");
    }
    let mode = project.path("r").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_run_on_bare_metal_is_repeated() {
    let source = r#"use std::{os, time};
        fn main() { eprint(os::arch()); println(time::Instant::now().elapsed()); panic("stop"); }"#;
    let project = Project::new(&[("a.tri", source)]);
    let run = project
        .run("run a.tri --target thumbv7m-none --record r")
        .exits(101);
    let replay = project
        .run("eval a.tri --replay r")
        .exits(101)
        .says("armpanic: stop");
    assert_eq!(replay.stdout, run.stdout);
}

#[test]
fn a_run_through_the_c_back_end_is_repeated() {
    let source = "//@ codegen = 'c'\nfn main() { println(std::time::now()); }";
    let project = Project::new(&[("a.tri", source)]);
    let run = project.run("run a.tri --record r").exits(0);
    assert_eq!(
        project.run("eval a.tri --replay r").exits(0).stdout,
        run.stdout
    );
}

#[test]
fn tasks_sockets_and_children_are_repeated() {
    let project = Project::new(&[("a.tri", TOGETHER)]);
    project
        .run("eval a.tri")
        .exits(0)
        .says("you came as number 2");
    let run = project.run("run a.tri --record r").exits(0);
    fs::remove_file(project.path("made")).unwrap();
    for _ in 0..3 {
        assert_eq!(
            project.run("eval a.tri --replay r").exits(0).stdout,
            run.stdout
        );
    }
    assert!(!project.path("made").exists());
}

#[test]
fn a_crash_is_recorded_and_a_copy_of_the_program_is_not() {
    let source = r#"use std::{env, process::Command, time};
        fn main() {
            if env::args().len() > 1 { return; }
            println("{time::now()} {Command::new(env::args()[0]).arg("copy").status()}");
            let _ = Command::new("sh").args(["-c", "kill -SEGV $PPID"]).status();
            println("never");
        }"#;
    let project = Project::new(&[("a.tri", source)]);
    let run = project.run("run a.tri --record r").exits(139);
    let replay = project.run("eval a.tri --replay r").exits(139);
    assert_eq!(replay.stdout, run.stdout);
    replay.says("exit code 0").says("was killed by SIGSEGV");
}

#[test]
fn a_replay_says_where_a_miscompiled_run_went_another_way() {
    // The runner stands in for a compiler's bug: it changes one string of the program.
    let runner = "#!/bin/sh\nsed -i \"s/$(cat \"$1\")/wrong/\" \"$2\" && exec \"$2\"";
    let config = "[target.x86_64]\nrunner = ['./runner', '{root}/word', '{exe}']";
    let source = r#"fn main() { println("alpha"); std::fs::exists("gamma"); }"#;
    let project = Project::new(&[
        ("a.tri", source),
        ("runner", runner),
        ("trimaran.toml", config),
    ]);
    for (word, difference) in [
        ("alpha", "the recorded run printed something else"),
        (
            "gamma",
            "called `is_dir` where the recorded run called it with other arguments",
        ),
    ] {
        project.write("word", word);
        project.run("run a.tri --record r").exits(0);
        project
            .run("eval a.tri --replay r")
            .exits(2)
            .says(difference);
    }
}

#[test]
fn only_a_whole_recording_of_the_same_program_is_replayed() {
    let source = "fn main() {\n    println(1);\n}\n";
    let project = Project::new(&[("a.tri", source), ("other.tri", &source.replace('1', "2"))]);
    project.run("run a.tri --record r").exits(0);
    project.write(
        "moved/é b.tri",
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
    );
    project
        .shell("trimaran eval moved/*.tri --replay r")
        .exits(0)
        .says("1");

    project.shell("head -c -1 r > cut").exits(0);
    for (line, why) in [
        ("other.tri --replay r", "a recording of another program"),
        ("a.tri --replay cut", "damaged"),
        ("a.tri --replay a.tri", "not a recording"),
        ("a.tri --replay absent", "cannot replay absent"),
        ("a.tri --replay r argument", "cannot be used with"),
    ] {
        assert_eq!(
            project
                .run(&format!("eval {line}"))
                .exits(2)
                .says(why)
                .stdout,
            ""
        );
    }
}

#[test]
fn a_build_that_fails_leaves_the_earlier_recording() {
    let program = "fn main() { println(1); }";
    let unlinkable = format!("//@ libs = ['no_such_library']\n{program}");
    let project = Project::new(&[("a.tri", program), ("b.tri", &unlinkable)]);
    project.run("run a.tri --record r").exits(0);
    project.run("run b.tri --record r").says("no_such_library");
    assert_eq!(project.run("eval a.tri --replay r").exits(0).stdout, "1\n");
}

#[test]
fn what_could_not_be_kept_or_replayed_is_not_run() {
    let calls_c = "extern \"C\" { fn abs(n: i32) -> i32; } fn main() { println(abs(1)); }";
    let project = Project::new(&[
        ("a.tri", "fn main() { println(1); }"),
        ("c.tri", calls_c),
        ("a.c", HELLO_C),
    ]);
    for (line, why) in [
        ("a.tri --record c.tri", "will not write over"),
        ("c.tri --record r", "cannot call the C function `abs`"),
        ("a.c --record r", "needs the source of a Tri program"),
    ] {
        assert_eq!(
            project
                .run(&format!("run {line}"))
                .exits(2)
                .says(why)
                .stdout,
            ""
        );
    }
    assert_eq!(project.read("c.tri"), calls_c);
}
