//! gdb on a debug build of a Tri program.

use std::net::TcpListener;
use std::process::Stdio;

use crate::project::{Project, Ran};

const PROGRAM: &str = r#"struct Point { x: i64, y: i64 }

fn area(corner: Point, scale: i64) -> i64 {
    let plain = corner.x * corner.y;
    plain * scale
}

fn report(side: i64) {
    println(area(Point { x: side, y: 7 }, 10));
}

fn main() {
    report(6);
}
"#;

/// Stops on line 5 after `start` has set the program going, and looks around.
fn check_session(project: &Project, connect: &[&str], start: &str) {
    let mut gdb = project.command("gdb-multiarch");
    gdb.args(["-nx", "-batch", "-ex", "set backtrace limit 20"]);
    let session = [
        "break shapes.tri:5",
        start,
        "backtrace",
        "print plain",
        "print corner",
        "continue",
    ];
    for command in connect.iter().chain(&session) {
        gdb.args(["-ex", command]);
    }
    let ran = Ran::of(gdb.arg("shapes")).says("5\t    plain * scale");
    let frames: Vec<&str> = ran
        .stdout
        .lines()
        .filter(|line| line.starts_with('#'))
        .collect();
    let wanted = [
        "area (corner=..., scale=10) at shapes.tri:5",
        "report (side=6) at shapes.tri:9",
        "main () at shapes.tri:13",
    ];
    let is_shown = |(index, frame)| {
        frames
            .get(index)
            .is_some_and(|it: &&str| it.ends_with(frame))
    };
    assert!(
        wanted.into_iter().enumerate().all(is_shown),
        "{}",
        ran.said()
    );
    assert!(frames.len() < 20, "the backtrace has no end");
    ran.says("$1 = 42")
        .says("$2 = {x = 6, y = 7}")
        .says("exited normally");
}

#[test]
fn gdb_stops_on_a_line_natively() {
    let project = Project::new(&[("shapes.tri", PROGRAM)]);
    project.run("build shapes.tri -o shapes").exits(0);
    check_session(&project, &[], "run");
}

#[test]
fn gdb_stops_on_a_line_under_qemu() {
    check_under_qemu("shapes.tri --target aarch64");
}

#[test]
fn gdb_stops_in_a_ready_made_program() {
    check_under_qemu("shapes");
}

fn check_under_qemu(program: &str) {
    let project = Project::new(&[("shapes.tri", PROGRAM)]);
    project
        .run("build shapes.tri --target aarch64 -o shapes")
        .exits(0);
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut run = project.trimaran(&format!("run {program} --gdb {port}"));
    let waiting = run
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();

    // gdb goes on trying until QEMU listens.
    let connect = format!("target remote 127.0.0.1:{port}");
    check_session(
        &project,
        &["set tcp connect-timeout 120", &connect],
        "continue",
    );
    assert_eq!(waiting.wait_with_output().unwrap().stdout, b"420\n");
}
