//! The prompt, through a pipe.

mod terminal;

use crate::project::{Project, Ran};

fn cells(text: &str) -> Ran {
    let project = Project::new(&[("cells", text)]);
    project.shell("trimaran repl < cells")
}

/// Each line is a cell, with what it prints to stdout after ` => `.
#[track_caller]
fn session(script: &str) -> Ran {
    let lines = script.lines().map(str::trim);
    let pairs = Vec::from_iter(lines.map(|line| line.rsplit_once(" => ").unwrap_or((line, ""))));
    let ran = cells(&Vec::from_iter(pairs.iter().map(|(cell, _)| *cell)).join("\n"));
    let expected = pairs
        .iter()
        .map(|(_, printed)| *printed)
        .filter(|it| !it.is_empty());
    assert_eq!(
        Vec::from_iter(ran.stdout.lines()),
        Vec::from_iter(expected),
        "{}",
        ran.stderr
    );
    ran
}

#[test]
fn the_manual_shows_what_really_happens() {
    assert_eq!(
        crate::manual::follow(&crate::manual::page("docs/repl.md")),
        1
    );
}

#[test]
fn values_of_every_kind_persist() {
    let ran = session(
        r#"let (n, mut text) = (1u8, "é")
        enum Tree { Leaf, Node(Tree, f64, Tree) }
        let mut trees = Map::new(); trees["a"] = Tree::Node(Tree::Leaf, 0.5, Tree::Leaf);
        let k = 10; let add = |x: i64| x + k;
        let Some([first, rest @ ..]) = Some([1, 2, 3]) else { panic("no") };
        text += "!"; let copy = text; text += "?";
        (n, text, copy) => (1, "é!?", "é!")
        trees => {"a": Node(Leaf, 0.5, Leaf)}
        let k = "other"; rest.map(add) => [12, 13]
        add => <fn(i64) -> i64>
        println("{first} {k}") => 1 other
        let mut count = 0; let bump = || count += 1; bump(); bump();
        count => 2
        fn main() { println(4); } main() => 4"#,
    );
    ran.exits(0).says("`bump` has no value of its own");
}

#[test]
fn definitions_are_replaced_unless_that_breaks_another() {
    let ran = session(
        r#"struct P { x: i64 }
        impl P { fn a(self) -> i64 { 1 } fn b(self) -> i64 { self.a() + LIMIT } } const LIMIT: i64 = 10;
        let p = P { x: 1 }; let old = || p.b();
        impl P { fn a(self) -> i64 { 2 } }
        const LIMIT: i64 = 20;
        (p.b(), old()) => (22, 11)
        const LIMIT: bool = true;
        :forget LIMIT
        p.b() => 22
        impl Show for P { fn show(self) -> String { "one" } }
        impl Show for P { fn show(self) -> String { "two" } }
        struct P { x: i64 }
        p => two
        struct P { y: String, x: i64 }
        p.x
        let p = 5; p => 5
        :forget old
        :forget P
        :forget LIMIT
        :list => let p: i64"#,
    );
    let ran = ran.exits(1).says("--> <2>:1:").says("cannot find `LIMIT`");
    ran.says("`p` was made before a type in it");
}

#[test]
fn one_name_of_a_use_or_an_extern_block_is_replaced_by_itself() {
    let ran = session(
        r#"use std::{cmp::{max, min as least}, fs::{self, /* , */ File}, io::Error};
        extern "C" { fn abs(n: i32) -> i32; fn labs(n: i64) -> i64; }
        struct Error(i64); fn max(_a: i64) -> i64 { 9 } fn abs(_n: i32) -> i32 { 7 }
        :forget File
        (Error(1), max(1), least(1, 2), fs::exists("cells")) => (Error(1), 9, 1, true)
        (abs(-1), labs(-3)) => (7, 3)"#,
    );
    ran.exits(0);
    let listed = cells("use std::{cmp::max as most, fs, io::*}\n:forget fs\n:list").exits(0);
    assert_eq!(listed.said(), "use std::cmp::max as most\nuse std::io::*\n");
}

#[test]
fn a_map_is_not_searched_with_another_hash_than_it_was_filled_with() {
    let ran = session(
        r#"struct Key(i64, i64); struct Value(i64);
        let map = Map::from([((Key(1, 2), 0), Value(3))]); let keys = map.keys();
        impl Hash for Value { fn hash(self, inout _state: Hasher) {} }
        map.get((Key(1, 2), 0)) => Some(Value(3))
        impl Hash for Key { fn hash(self, inout state: Hasher) { self.0.hash(&state) } }
        map.get((Key(1, 2), 0))
        keys => [(Key(1, 2), 0)]"#,
    );
    ran.exits(1).says("an `impl` for its keys was replaced");
}

#[test]
fn a_failed_cell_takes_nothing_from_a_file_that_is_being_read() {
    session(
        r#"std::fs::write("lines", "one\ntwo\n").unwrap()
        let file = std::fs::File::open("lines").unwrap()
        let _ = file.read_line(); panic("before any was read")
        file.read_line() => Ok(Some("one"))
        let _ = file.read_to_end(); panic("after one was read")
        file.read_line() => Ok(Some("two"))"#,
    );
}

#[test]
fn a_function_goes_on_until_its_body() {
    let text = "\u{feff}:list\nfn half<T>(n: T) -> T\nwhere\n    T: Integer,\n    requires n > 0\n    \
        ensures result < n\n{\n    n / 2\n}\nhalf(8)\nstruct Unit\nUnit";
    assert_eq!(cells(text).exits(0).said(), "4\nUnit\n");
    cells("fn lone()").exits(1).says("`lone` has no body");
}

#[test]
fn a_cell_that_fails_changes_nothing() {
    let ran = session(
        r#"let mut items = [1]; let divide = |n: i64| 1 / n;
        fn gone() {} let lost = 1; items.push(2); divide(0)
        fn deep(n: i64) -> i64 { deep(n + 1) + 1 }
        items.push(3); deep(0)
        extern "C" { fn abort(); fn no_such_function(); fn abs(n: i32) -> i32; }
        items.push(4); abort()
        no_such_function()
        items.push(5); return;
        items.push("six")
        gone()
        lost
        }
        (items, abs(-2)) => ([1], 2)"#,
    );
    let mut ran = ran.exits(1);
    for message in [
        "panic: division by zero at <1>:1:44\n",
        "panic: stack overflow",
        "killed by SIGABRT",
        "no C function `no_such_function`",
        "a cell cannot `return`",
        "--> <9>:1:12\n  |\n1 | items.push(\"six\")\n",
        "cannot find `gone`",
        "cannot find `lost`",
        "this `}` closes nothing",
    ] {
        ran = ran.says(message);
    }
    ran.never_says("__");
}

#[test]
fn a_panic_has_the_column_that_was_typed() {
    let lines = [
        "let a = 3; [1][a]",
        "a;[1][a]",
        "a;1 + [1][a]",
        "{ }[1][a]",
        "[1][a];a",
        "fn é() {}[1][a]",
        "fn text() -> String { \"ééé\" } [1][a];",
        "\"é\"; fn at(a: i64) -> i64 { [1][a] } at(3)",
    ];
    let mut ran = cells(&format!("let a = 3;\n{}", lines.join("\n"))).exits(1);
    for (number, line) in (2..).zip(lines) {
        let column = 1 + line.split_once("[1]").unwrap().0.chars().count();
        ran = ran.says(&format!("is 1 at <{number}>:1:{column}\n"));
    }
}

#[test]
fn a_message_points_only_at_what_was_typed() {
    let ran = cells("let a = 1\na += 1\nfn open() {").exits(1);
    let ran = ran.says("it is not `mut`").says("--> <3>:1:11");
    ran.never_says("declared here").never_says("the next item");
}

#[test]
fn a_dyn_keeps_its_meaning_or_is_refused() {
    let ran = session(
        r#"trait Size { fn size(self) -> i64; }
        impl Size for i64 { fn size(self) -> i64 { self } }
        impl Size for String { fn size(self) -> i64 { self.len() } }
        let mut all: [dyn Size] = ["abc"];
        fn boxed(n: i64) -> dyn Size { n }
        all.push(boxed(5));
        impl Size for (i64, i64) { fn size(self) -> i64 { 0 } }
        all.map(|it| it.size()) => [3, 5]
        all.push((1i64, 2i64));
        all.len() => 2"#,
    );
    ran.exits(1).says("its `dyn` gained a type");
}

#[test]
fn tasks_run_also_after_a_cell_has_failed() {
    let ran = session(
        r#"use std::task::spawn; const STEPS: [i64] = (0..3).map(|n| n * 2);
        let words = ["a", "bc"]; let twice = |n: i64| n * 2;
        spawn(|| words.join("") + "{STEPS}").join() => "abc[0, 2, 4]"
        spawn(|| STEPS[9]).join()
        (0..100).par_map(|n| n + STEPS[1]).sum() => 5150
        [1].par_map(twice)
        spawn(|| words.len()).join() => 2"#,
    );
    ran.says("the index is 9").says("cannot use `twice`");
}

#[test]
fn a_cell_may_span_lines_and_the_exit_code_tells_of_failures() {
    let text = "\u{feff}// a note\r\n#[derive(Eq)]\r\nstruct A {\r\n  x: i64,\r\n}\r\n\r\nlet s = \"a\r\nb\";\r\n(A { x: 1 },\r\n s)";
    assert_eq!(cells(text).exits(0).said(), "(A { x: 1 }, \"a\\nb\")\n");
    cells("[1,\n").exits(1).says("found the end of the cell");
    assert_eq!(cells("std::process::exit(7)\n1").exits(7).said(), "");
}
