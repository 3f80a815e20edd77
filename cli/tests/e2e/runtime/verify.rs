//! `trimaran verify`, as a command. The crate's own tests hold the verdicts.

use std::fs;

use crate::project::{Project, repository};

/// The program on the page, and what the page shows for it.
fn example() -> (Project, String) {
    let page = fs::read_to_string(repository().join("docs/verify.md")).unwrap();
    let blocks: Vec<_> = page.split("\n```").skip(1).step_by(2).collect();
    let shown = blocks[1].strip_prefix("console\n$ trimaran verify main.tri\n");
    let project = Project::new(&[("main.tri", blocks[0].strip_prefix("tri\n").unwrap())]);
    (project, format!("{}\n", shown.unwrap()))
}

#[test]
fn the_pages_example_is_real_and_its_counterexample_fails_compiled() {
    let (project, shown) = example();
    assert_eq!(project.run("verify --junit out.xml").exits(1).stdout, shown);
    let report = project.read("out.xml");
    assert_eq!(report.matches("<testcase ").count(), 3, "{report}");
    assert_eq!(report.matches("<failure ").count(), 1);
    assert!(report.contains("contracts.proved") && report.contains("middle(1, i64::MAX);"));

    let pasted = project.read("main.tri") + "\nfn main() { middle(1, i64::MAX); }";
    project.write("main.tri", pasted);
    project
        .run("run main.tri")
        .exits(101)
        .says("integer overflow at main.tri:12:6");
}

#[test]
fn without_a_working_prover_nothing_is_green() {
    let (project, _) = example();
    project.write("liar/z3", "#!/bin/sh\necho unsat");
    let (nothing, liar) = (project.path("absent"), project.path("liar"));
    let project = project.env("PATH", nothing);
    project
        .run("verify --junit out.xml")
        .exits(2)
        .says("apt-get install z3");
    assert!(project.read("out.xml").contains("<error "));
    project
        .env("PATH", liar)
        .run("verify")
        .exits(2)
        .says("`z3` gave no answer");
}

#[test]
fn a_run_is_green_only_if_it_checked_something() {
    let project = Project::new(&[
        (
            "true.tri",
            "fn f(n: u8) -> u8 ensures result <= n { n / 2 }",
        ),
        ("none.tri", "fn main() {}"),
        ("pointer.tri", "fn f(p: Ptr) requires !p.is_null() {}"),
        ("wrong.tri", "fn f() ensures 1 {}"),
    ]);
    project
        .run("verify true.tri pointer.tri")
        .exits(0)
        .says("1 proved, 1 unchecked");
    project
        .run("verify none.tri")
        .exits(2)
        .says("no function has");
    project
        .run("verify pointer.tri")
        .exits(2)
        .says("no contract could be checked");
    project.run("verify wrong.tri").exits(1);
}

#[test]
fn a_module_is_judged_in_each_program_that_has_it() {
    let module = "pub struct Count(u8);
        pub fn limit() -> i64 ensures result < 10 { crate::LIMIT }
        pub fn same(count: Count) -> Count ensures result == count { count }";
    let project = Project::new(&[
        (
            "tri.toml",
            "[package]\nname = 'small'\n[[bin]]\nname = 'big'",
        ),
        ("main.tri", "pub const LIMIT: i64 = 1; fn main() {}"),
        ("bin/big.tri", "pub const LIMIT: i64 = 100; fn main() {}"),
        ("shared.tri", module),
    ]);
    project.run("verify main.tri").exits(0).says("2 proved");
    project.run("verify bin/big.tri").exits(1).says("limit();");
    project
        .run("verify")
        .exits(1)
        .says("in the program bin/big.tri")
        .says("2 contracts: 1 proved, 1 broken");
}

#[test]
fn a_counterexample_names_each_type_as_its_file_can() {
    let kinds = [
        "crate::near::Near",
        "my_kit::Top",
        "deep::part::Part",
        "other::Root",
        "other::Renamed",
        "other::Starred",
        "other::open::Open",
    ];
    let contracts = (kinds.iter().enumerate())
        .map(|(index, kind)| format!("fn f{index}(it: {kind}) ensures it == {kind}::A {{}}\n"));
    let manifest = "[package]\nname = 'my-kit'\n[[bin]]\nname = 'tool'
        [dependencies]\nother = { path = '../base' }";
    let exports = "pub use one::Named as Renamed; pub use all::*; pub use far::inner as open;
        pub enum Root { A, B }";
    let project = Project::new(&[
        ("kit/tri.toml", manifest),
        ("kit/lib.tri", "pub enum Top { A, B }"),
        ("kit/deep/part.tri", "pub enum Part { A, B }"),
        ("kit/bin/tool/main.tri", &contracts.collect::<String>()),
        ("kit/bin/tool/near.tri", "pub enum Near { A, B }"),
        ("base/tri.toml", "[package]\nname = 'base'"),
        ("base/lib.tri", exports),
        ("base/one.tri", "pub enum Named { A, B }"),
        ("base/all.tri", "pub enum Starred { A, B }"),
        ("base/far/inner.tri", "pub enum Open { A, B }"),
    ]);
    let mut ran = project.run("verify kit").exits(1).says("7 broken");
    for (index, kind) in kinds.iter().enumerate() {
        ran = ran.says(&format!("f{index}({kind}::B);"));
    }
}
