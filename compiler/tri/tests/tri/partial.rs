//! A text that does not parse still has a tree, which the checker goes over without further errors.

use trimaran_syntax::ast::{ExprKind, File, ItemKind};
use trimaran_syntax::{Sources, parse_partial};

use trimaran_tri::{Session, on_big_stack};

use crate::run::errors;

/// The tree, the text of each comment and the message of each error.
fn parse(text: &str) -> (File, Vec<String>, Vec<String>) {
    let mut sources = Sources::default();
    let file = sources.add("main.tri", text);
    let parsed = parse_partial(&sources, file);
    let comments = parsed
        .tree
        .comments
        .iter()
        .map(|&it| sources.text(it).to_owned())
        .collect();
    let errors = parsed.errors.into_iter().map(|it| it.message).collect();
    (parsed.tree, comments, errors)
}

/// The name of each function at the top of the file, and how many statements it has.
fn functions(file: &File) -> Vec<(&str, usize)> {
    let bodies = file.items.iter().filter_map(|item| match &item.kind {
        ItemKind::Function(function) => match &function.body.as_ref()?.kind {
            ExprKind::Block(statements, _) => Some((&*function.name.text, statements.len())),
            _ => None,
        },
        _ => None,
    });
    bodies.collect()
}

#[test]
fn comments_are_kept_wherever_they_stand() {
    let (_, comments, errors) = parse("// a\nfn f(/* b /* c */ */) { \"// no {1 /* d */}\" } // e");
    assert_eq!(comments, ["// a", "/* b /* c */ */", "/* d */", "// e"]);
    assert_eq!(errors, [""; 0]);
}

#[test]
fn a_broken_line_keeps_the_rest_of_its_function_and_file() {
    for line in [
        "x.",
        "g(x, x.",
        "let y = [1, 2",
        "let y = 1 +;",
        "println(\"a);",
        "x § 2;",
        "g(x[0;",
    ] {
        let text =
            format!("fn f() {{\n    let x = 1;\n    {line}\n    let z = \"z\";\n}}\nfn g() {{}}\n");
        let (file, _, errors) = parse(&text);
        assert_eq!(errors.len(), 1, "{line}: {errors:?}");
        assert_eq!(functions(&file), [("f", 3), ("g", 0)], "{line}");
    }
}

#[test]
fn a_missing_brace_ends_at_the_next_item() {
    let (file, _, errors) = parse("fn f() {\n    if true {\n    g();\n}\nfn g() {}\nfn h() {}\n");
    assert_eq!(errors, ["this `{` is never closed"]);
    assert_eq!(functions(&file), [("f", 2), ("g", 0), ("h", 0)]);
}

#[test]
fn an_item_that_does_not_parse_leaves_its_name() {
    let (file, _, errors) = parse("struct S { a: }\nuse a::{b, c;\nfn f(x) {}\nfn g() {}\n");
    assert_eq!(errors.len(), 3);
    assert_eq!(
        Vec::from_iter(file.broken.iter().map(|it| &*it.text)),
        ["S", "b", "c", "f"]
    );
    assert_eq!(functions(&file), [("g", 0)]);
}

#[test]
fn the_checker_reports_real_errors_after_a_broken_line_and_no_others() {
    for line in [
        "let y = x.;",
        "let y: = 1;",
        "let y = g(x.len(), ;",
        "let (y, = 1;",
        "let y = match x { [] => 1, [a a] => 2 };",
        "let y = x.map(|n| n.);",
    ] {
        let source = format!(
            "fn g(a: i64, b: i64, c: i64) {{}}
            fn f(x: [i64]) -> i64 {{
                {line}
                let mut empty = [];
                empty.push(y);
                missing;
                return 1 +;
            }}"
        );
        let errors = errors(&source);
        assert_eq!(
            errors[1..],
            ["cannot find `missing`", "expected an expression, found `;`"],
            "{line}"
        );
    }
}

#[test]
fn the_uses_of_items_that_do_not_parse_get_no_errors() {
    let source = "\
struct P { x: i64, y: }
struct Q { n: i64 }
impl Q {
    fn bad(self, z) -> i64 { 1 }
    fn open(self) -> i64 {
        if self.n > 0 {
            self.
    }
    fn good(self) -> i64 { self.bad(1) + self.open() }
}
fn f(a: ) -> i64 { 1 }
fn takes(p: P) -> i64 {
    let mut found = [];
    found.push(p.x);
    found[0].field
}
fn main() {
    let p: P = P { x: 1, y: 2 };
    let mut v = [];
    v.push(f(takes(p)));
    println(Q { n: 1 }.good() + missing);
}
";
    let folder = tempfile::tempdir().unwrap();
    let entry = folder.path().join("main.tri");
    std::fs::write(&entry, source).unwrap();
    let mut messages = on_big_stack(|| {
        let mut session = Session::new(&entry);
        let diagnostics = session.check().unwrap().diagnostics();
        Vec::from_iter(diagnostics.iter().map(|it| it.message.clone()))
    });
    messages.sort();
    let expected = [
        "cannot find `missing`",
        "expected `:`, found `)`",
        "expected a field or a method, found `}`",
        "expected a type, found `)`",
        "expected a type, found `}`",
        "this `{` is never closed",
    ];
    assert_eq!(messages, expected);
}
