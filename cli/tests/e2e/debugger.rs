//! gdb on a debug build of a Tri program.

use crate::debuggee::{Debuggee, PATIENT};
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
    let printed = under_qemu(&project, program, |connect| {
        check_session(&project, connect, "continue")
    });
    assert_eq!(printed, b"420\n");
}

/// Gives `session` the commands that connect gdb, and then gives what the program printed.
fn under_qemu(project: &Project, program: &str, session: impl FnOnce(&[&str])) -> Vec<u8> {
    let debuggee = Debuggee::start(project, program);
    session(&[
        PATIENT,
        &format!("target remote 127.0.0.1:{}", debuggee.port),
    ]);
    debuggee.wait().stdout
}

const VALUES: &str = r#"enum Level { Low, High }
enum Shape { Dot, Circle(f64), Box { width: i64, label: String } }
enum List { Nil, Cons(i64, List) }
struct Person { name: String, scores: [u8], level: Level }

fn look(lent: [String], inout changed: [i64]) {
    let text = "word {lent.len()}";
    let part = (0..100).map(|n| n)[40..90];
    let people = [Person { name: text, scores: [7, 200], level: Level::High }];
    let shapes = [Shape::Dot, Shape::Circle(1.5), Shape::Box { width: 2, label: "" }];
    let list = List::Cons(1, List::Cons(2, List::Nil));
    let (found, nothing, letter) = (lent.first(), changed[1..], 'z');
    let gone = "gone {text}";
    changed.push(gone.len());
    println("{text} {part[0]} {people} {shapes} {list} {found} {nothing} {letter}");
}

fn main() {
    let mut numbers = [5];
    look(["a", "b"], &numbers);
}
"#;

fn check_values(project: &Project, connect: &[&str], start: &str) {
    let mut gdb = project.command("gdb-multiarch");
    gdb.args(["-nx", "-batch", "-iex", "add-auto-load-safe-path values"]);
    let session = [
        "break values.tri:15",
        start,
        "info args",
        "info locals",
        "continue",
    ];
    for command in connect.iter().chain(&session) {
        gdb.args(["-ex", command]);
    }
    Ran::of(gdb.arg("values"))
        .says("lent = {\"a\", \"b\"}\n")
        .says("changed = {5, 11}\n")
        .says("text = \"word 2\"\n")
        .says("part = {40, 41, 42,")
        .says(" 88, 89}\n")
        .says("people = {{name = \"word 2\", scores = {7, 200}, level = High}}\n")
        .says("shapes = {Dot, Circle = {1.5}, Box = {width = 2, label = \"\"}}\n")
        .says("list = Cons = {1, Cons = {2, Nil}}\n")
        .says("found = Some = {\"a\"}\n")
        .says("nothing = {}\n")
        .says("letter = 'z'\n")
        // Its block has been freed.
        .says("gone = <optimized out>\n")
        .says("exited normally");
}

#[test]
fn gdb_shows_strings_arrays_and_enums_natively() {
    let project = Project::new(&[("values.tri", VALUES)]);
    project.run("build values.tri -o values").exits(0);
    check_values(&project, &[], "run");
}

#[test]
fn gdb_shows_them_with_other_registers_pointers_and_byte_orders() {
    for target in ["aarch64", "armv7", "s390x"] {
        let project = Project::new(&[("values.tri", VALUES)]);
        let build = format!("build values.tri --target {target} -o values");
        project.run(&build).exits(0);
        under_qemu(&project, "values", |connect| {
            check_values(&project, connect, "continue")
        });
    }
}
