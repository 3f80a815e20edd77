//! Renames that go through, and those that must not.

use serde_json::json;

use crate::WORKSPACE;
use crate::client::Client;

/// Renames at the `$`, and gives the new text or why there is none, and the warnings.
fn rename(text: &str, new_name: &str) -> (Result<String, String>, Vec<String>) {
    let mut client = Client::with_program(&text.replace('$', ""));
    let offset = text.find('$').unwrap();
    let edit = client.ask_at("rename", "main.tri", offset, json!({ "newName": new_name }));
    let renamed = edit.map(|edit| {
        client.apply_all(&edit);
        client.text("main.tri")
    });
    (renamed, std::mem::take(&mut client.messages))
}

#[track_caller]
fn check(text: &str, new_name: &str, expected: &str) {
    assert_eq!(
        rename(text, new_name),
        (Ok(expected.to_owned()), Vec::new())
    );
}

#[track_caller]
fn check_refused(text: &str, new_name: &str, reason: &str) {
    let refusal = rename(text, new_name).0.unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
}

#[test]
fn a_rename_reaches_every_package() {
    let mut client = Client::new(&WORKSPACE);
    client.open("shapes/lib.tri");
    let edit = client.ask(
        "rename",
        "shapes/lib.tri",
        "pub $side",
        json!({ "newName": "edge" }),
    );
    client.apply_all(&edit.unwrap());
    assert_eq!(
        client.text("app/main.tri"),
        WORKSPACE[4].1.replace(".side", ".edge")
    );
    let library = WORKSPACE[2]
        .1
        .replace("pub side", "pub edge")
        .replace(".side", ".edge");
    assert_eq!(
        client.text("shapes/lib.tri"),
        library.replace("{ side,", "{ edge: side,")
    );
    assert_eq!(client.diagnostics(), [""; 0]);
}

#[test]
fn a_field_and_the_variable_named_after_it_part() {
    let program = |field, pattern, variable, literal| {
        format!(
            "struct P {{ {field}: i64 }} fn f(P {{ {pattern} }}: P) -> P {{ {variable} += 1; P {{ {literal} }} }}"
        )
    };
    check(
        &program("$x", "mut x", "x", "x"),
        "y",
        &program("y", "y: mut x", "x", "y: x"),
    );
    check(
        &program("x", "mut x", "$x", "x"),
        "y",
        &program("x", "x: mut y", "y", "x: y"),
    );
}

#[test]
fn every_kind_of_name_is_renamed_in_every_place() {
    for text in [
        "fn f(o: (i64, i64)) { let (($@, 0) | (_, @)) = o; println(\"{@} {1:@%}\"); }",
        "trait T { fn @(self) {} } impl T for u8 { fn $@(self) {} } fn f() { 1u8.@(); u8::@(1); T::@(2u8); }",
        "struct S<A>(A); impl<$@: Eq> S<@> where @: Ord { fn f(self, a: @) -> [@] { [a] } }",
        "enum E { @, B } use E::@; fn f(e: E) -> E { match e { $@ => E::@, E::B => @ } }",
        "use std::cmp::Ordering as @; fn f(o: $@) -> std::cmp::Ordering { o }",
        "type @ = i64; const C: $@ = @::MAX;",
    ] {
        let spelled = |name| text.replace('@', name);
        let old = if text.contains("fn @") || text.contains("{@}") {
            "old"
        } else {
            "Old"
        };
        let new = old.replace("ld", "ther");
        let (before, after) = (spelled(old), spelled(&new).replace('$', ""));
        let mut client = Client::with_program(&before.replace('$', "").replace('%', "$"));
        let edit = client.ask_at(
            "rename",
            "main.tri",
            before.find('$').unwrap(),
            json!({ "newName": new }),
        );
        client.apply_all(&edit.unwrap());
        assert_eq!(client.text("main.tri"), after.replace('%', "$"));
    }
}

/// Each of these would still compile.
#[test]
fn a_rename_that_would_bind_a_name_anew_is_refused() {
    for (text, new_name) in [
        ("fn f(a: i64) -> i64 { let $b = 1; a + b }", "a"),
        (
            "fn $f(n: i64) {} fn main() { println(1); f(1); }",
            "println",
        ),
        (
            "trait T { fn $size(self) -> i64 { 0 } } impl T for String {} fn f() -> i64 { \"\".len() }",
            "len",
        ),
        (
            "struct S; impl S { fn $copy(self) -> S { S } } fn f() -> S { S.clone() }",
            "clone",
        ),
        ("fn f($n: i64) -> i64 ensures n > 0 { n }", "result"),
        (
            "const $LIMIT: i64 = 1; fn f(n: i64) -> i64 { match n { 0 => 0, other if true => other, _ => 1 } }",
            "other",
        ),
    ] {
        check_refused(
            text,
            new_name,
            "would change what a name means, at main.tri:1:",
        );
    }
    check_refused("fn $main() {}", "start", "`main`");
    check_refused("fn $start() {}", "main", "`main`");
}

#[test]
fn other_refusals_name_their_cause() {
    check_refused("fn $f() {} fn g() {}", "g", "`g` is defined twice");
    check_refused(
        "fn $f() {} fn g() { h }",
        "k",
        "mend this first: main.tri:1:20",
    );
    check_refused("fn f() { $println(1) }", "say", "belongs to the library");
    check_refused(
        "struct S; impl Show for S { fn $show(self) -> String { \"\" } }",
        "a",
        "library",
    );
    check_refused(
        "extern \"C\" { fn $abs(n: i32) -> i32; }",
        "labs",
        "a C function",
    );
    check_refused("use std::$fs;", "files", "is a module");
    check_refused(
        "struct S; impl S { fn f($self) {} }",
        "this",
        "no name here",
    );
    for name in ["", "let", "1a", "a b", "a() {} fn b", "_", "self"] {
        check_refused("fn $f() {}", name, "cannot be a name");
    }
}

#[test]
fn a_name_that_the_program_prints_is_renamed_with_a_warning() {
    for text in [
        "struct P { $x: i64 } fn main() { println([P { x: 1 }]) }",
        "fn f($x: i64) requires x > 0 {}",
    ] {
        let (renamed, warnings) = rename(text, "y");
        assert_eq!(renamed.unwrap(), text.replace('$', "").replace('x', "y"));
        assert!(warnings[0].contains("can print the name `x`"));
    }
}

#[test]
fn a_package_that_cannot_be_read_is_not_left_behind() {
    let mut client = Client::new(&WORKSPACE);
    client.write(
        "app/tri.toml",
        &format!("{}gone = {{ path = \"../gone\" }}", WORKSPACE[3].1),
    );
    client.open("app/main.tri");
    client.open("shapes/lib.tri");
    let edit = client.ask(
        "rename",
        "shapes/lib.tri",
        "pub $side",
        json!({ "newName": "edge" }),
    );
    assert!(edit.unwrap_err().contains("gone"));
}
