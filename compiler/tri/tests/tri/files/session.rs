//! A session checks only what an edit can affect, and finds what a new check would.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use trimaran_tri::{Session, Snapshot, on_big_stack};

use super::folder;
use crate::run::{Run, capture};

/// Each file's items. Each item has several versions, of which the first fit together.
const FILES: &[(&str, &[&[&str]])] = &[
    (
        "main.tri",
        &[
            &[
                "use shapes::*;",
                "use shapes::{Square, Kind, make};",
                "use tools::*; use shapes::make;",
            ],
            &["use tools::Twice;", "", "use tools;"],
            &[
                r#"fn main() { print("{make().side} {report::line(make())} {2.twice()} {[1, 2].sum()}"); }"#,
            ],
            &[
                "#[test] fn kinds() { assert(report::name(Kind::Flat) != \"\"); }",
                "",
            ],
        ],
    ),
    (
        "shapes.tri",
        &[
            &[
                "",
                "struct Early(i64); fn early() -> Early { Early(1) }",
                "trait Early {} type Old = i64;",
            ],
            &[
                "pub type Length = i64;",
                "pub type Length = u8;",
                "pub type Length = Length;",
            ],
            &[
                "pub struct Square { pub side: Length }",
                "pub struct Square { side: Length }",
                "pub struct Square { pub side: f64 }",
                "pub struct Square { pub side: }",
            ],
            &[
                "pub enum Kind { Flat, Round }",
                "pub enum Kind { Round, Flat }",
                "pub enum Kind { Flat, Round, Odd }",
            ],
            &[
                "pub fn make() -> Square { Square { side: 3 } }",
                "pub fn make() -> Square { let f = || 4; Square { side: f() } }",
                "fn make() -> Square { Square { side: 3 } }",
                "pub fn make() -> Square { Square { side: ",
            ],
            &[
                "pub const LIMIT: i64 = 9;",
                "pub const LIMIT: i64 = 16;",
                "pub const LIMIT: i64 = 4 + 5;",
            ],
        ],
    ),
    (
        "tools.tri",
        &[
            &[
                "",
                "fn spare() {} fn more() { fn inner() {} inner(); }",
                r#"extern "C" { fn abs(n: i32) -> i32; }"#,
            ],
            &[
                "pub trait Twice { fn twice(self) -> i64 { 2 } }",
                "pub trait Twice { fn twice(self) -> i64 { 4 } fn sum(self) -> i64 { -1 } }",
                "trait Twice { fn twice(self) -> i64 { 2 } }",
            ],
            &[
                "impl Twice for i64 {}",
                "impl Twice for i64 {} impl Twice for [i64] {}",
                "",
            ],
            &[
                "impl shapes::Square { pub fn area(self) -> i64 { (self.side * self.side) as i64 } }",
                "impl shapes::Square { pub fn first(self) {} pub fn area(self) -> i64 { 16 } }",
                "impl shapes::Square { pub fn area(self) -> bool { true } }",
            ],
            &[
                "",
                r#"impl Show for shapes::Square { fn show(self) -> String { "square" } }"#,
            ],
        ],
    ),
    (
        "report.tri",
        &[
            &[
                "use shapes::{Kind, LIMIT, Square};",
                "use shapes::*; use std::fs;",
            ],
            &[
                r#"pub fn line(it: Square) -> String { match it.area() { LIMIT => "{it}", n => "{[n].map(|n| n + 1)}" } }"#,
            ],
            &[
                r#"pub fn name(kind: Kind) -> String { let unused = 1; match kind { Kind::Flat => "flat", Kind::Round => "round" } }"#,
            ],
            &["fn idle() -> i64 { [1].sum() }"],
        ],
    ),
];

fn text(items: &[&[&str]], versions: &[usize]) -> String {
    let chosen = items
        .iter()
        .zip(versions)
        .map(|(item, version)| item[version % item.len()]);
    Vec::from_iter(chosen).join("\n")
}

/// The diagnostics, and what the program prints if it has no error.
fn findings(snapshot: Snapshot) -> (Vec<String>, Option<Run>) {
    let sources = snapshot.sources();
    let diagnostics = snapshot.diagnostics().iter();
    let shown = diagnostics.map(|it| format!("{}: {}", sources.location(it.span), it.message));
    let run = snapshot.shared_program().map(|program| {
        let main = program.main.unwrap();
        capture("", None, |world| {
            Ok(trimaran_eval::run(program, main, world)?)
        })
        .unwrap()
    });
    (shown.collect(), run)
}

#[test]
fn any_row_of_edits_gives_what_a_new_session_finds() {
    // Most edits go back to a version that fits, so that many programs have no error.
    let edit = (
        0..FILES.len(),
        0..6usize,
        prop_oneof![Just(0), 1..4usize],
        any::<bool>(),
    );
    let config = Config {
        cases: 5,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    };
    let files = folder(
        &FILES
            .iter()
            .map(|(name, _)| (*name, ""))
            .collect::<Vec<_>>(),
    );
    let entry = files.path().join("main.tri");
    on_big_stack(|| {
        let programs_run = std::cell::Cell::new(0);
        let follow = |edits: Vec<(usize, usize, usize, bool)>| {
            let mut session = Session::new(&entry);
            let mut versions = vec![[0; 6]; FILES.len()];
            for (file, item, version, is_undone) in edits {
                let before = versions.clone();
                versions[file][item] = version;
                let mut new = Session::new(&entry);
                for ((name, items), versions) in FILES.iter().zip(&versions) {
                    session.set_text(&files.path().join(name), &text(items, versions));
                    new.set_text(&files.path().join(name), &text(items, versions));
                }
                let found = findings(session.check().unwrap());
                prop_assert_eq!(&found, &findings(new.check().unwrap()));
                programs_run.set(programs_run.get() + usize::from(found.1.is_some()));
                if found.1.is_none() && is_undone {
                    versions = before;
                }
            }
            Ok(())
        };
        TestRunner::new(config)
            .run(&prop::collection::vec(edit, 20), follow)
            .unwrap();
        assert!(programs_run.get() > 20);
    });
}

#[test]
fn every_single_edit_and_its_undoing_give_what_a_new_session_finds() {
    let first = FILES
        .iter()
        .map(|(name, items)| (*name, text(items, &[0; 6])));
    let first: Vec<_> = first.collect();
    let files = folder(&Vec::from_iter(
        first.iter().map(|(name, text)| (*name, &**text)),
    ));
    let entry = files.path().join("main.tri");
    on_big_stack(|| {
        let mut session = Session::new(&entry);
        let original = findings(session.check().unwrap());
        assert_eq!(
            original.1.as_ref().unwrap().stdout,
            "3 Square { side: 3 } 2 3"
        );
        for (name, items) in FILES {
            let places = items.iter().enumerate();
            for (item, version) in places.flat_map(|(at, it)| (1..it.len()).map(move |v| (at, v))) {
                let mut versions = [0; 6];
                versions[item] = version;
                let (path, text) = (files.path().join(name), text(items, &versions));
                let mut new = Session::new(&entry);
                new.set_text(&path, &text);
                session.set_text(&path, &text);
                assert_eq!(
                    findings(session.check().unwrap()),
                    findings(new.check().unwrap()),
                    "{text}"
                );
                session.clear_text(&path);
                assert_eq!(findings(session.check().unwrap()), original, "{text}");
            }
        }
    });
}

#[test]
fn only_what_depends_on_a_change_is_checked_again() {
    let base = "pub struct Point { pub x: i64 }\npub fn origin() -> Point { Point { x: 0 } }";
    let files = folder(&[
        (
            "main.tri",
            "fn main() { println(uses::moved() + [uses::apart()].sum()); }",
        ),
        ("base.tri", base),
        (
            "uses.tri",
            "pub fn moved() -> i64 { base::origin().x }\npub fn apart() -> i64 { 1 }",
        ),
    ]);
    on_big_stack(|| {
        let mut session = Session::new(&files.path().join("main.tri"));
        assert!(session.check().unwrap().checked_anew().len() > 4);
        let mut after = |name: &str, text: &str| {
            session.set_text(&files.path().join(name), text);
            let mut names = session.check().unwrap().checked_anew().to_vec();
            names.sort();
            names.join(" ")
        };
        assert_eq!(after("base.tri", base), "");
        assert_eq!(
            after(
                "base.tri",
                &format!("// moved down\n{}", base.replace('0', "1"))
            ),
            "base::origin"
        );
        assert_eq!(
            after("base.tri", &format!("pub fn first() {{}}\n{base}")),
            "base::first base::origin"
        );
        assert_eq!(after("added.tri", "pub fn more() {}"), "added::more");
        let wider = format!(
            "pub fn first() {{}}\n{}",
            base.replace("pub x: i64", "pub x: i64, ")
        );
        assert_eq!(
            after("base.tri", &wider),
            "base::first base::origin uses::moved"
        );
        // A change that fails costs the bodies that it touches, and no others.
        assert_eq!(
            after("added.tri", "pub fn more() { 1 + true; }"),
            "added::more"
        );
        assert_eq!(after("added.tri", "pub fn more() {}"), "added::more");
    });
}

#[test]
fn files_may_come_and_go_on_disk_and_in_dependencies() {
    let files = folder(&[
        (
            "app/tri.toml",
            "[package]\nname = 'app'\n[dependencies]\nbase = { path = '../base' }",
        ),
        ("app/main.tri", "fn main() { print(base::N + more::M); }"),
        ("base/tri.toml", "[package]\nname = 'base'"),
        ("base/lib.tri", "pub const N: i64 = 1;"),
    ]);
    let root = files.path().canonicalize().unwrap();
    on_big_stack(|| {
        let mut session = Session::new(&root.join("app/main.tri"));
        let printed =
            |session: &mut Session| findings(session.check().unwrap()).1.map(|it| it.stdout);
        assert_eq!(printed(&mut session), None);
        std::fs::write(root.join("app/more.tri"), "pub const M: i64 = 10;").unwrap();
        assert_eq!(printed(&mut session).unwrap(), "11");
        session.set_text(&root.join("base/lib.tri"), "pub const N: i64 = 2;");
        assert_eq!(printed(&mut session).unwrap(), "12");
        std::fs::remove_file(root.join("app/more.tri")).unwrap();
        assert_eq!(printed(&mut session), None);
    });
}

#[test]
fn an_embedded_file_is_read_again() {
    let main = r#"fn main() { print(embed("data").len()); }"#;
    let files = folder(&[("main.tri", main), ("data", "a")]);
    on_big_stack(|| {
        let mut session = Session::new(&files.path().join("main.tri"));
        assert_eq!(findings(session.check().unwrap()).1.unwrap().stdout, "1");
        std::fs::write(files.path().join("data"), "ab").unwrap();
        assert_eq!(findings(session.check().unwrap()).1.unwrap().stdout, "2");
    });
}
