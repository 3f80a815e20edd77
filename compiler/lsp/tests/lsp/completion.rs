//! What is offered at the `$`, mostly in code that does not parse.

use serde_json::json;

use crate::WORKSPACE;
use crate::client::Client;

/// `wanted` are words, each of which is offered or, after a `-`, is not.
#[track_caller]
fn check(client: &mut Client, text: &str, wanted: &str) {
    client.edit("app/main.tri", &text.replace('$', ""));
    let answer = client.ask_at(
        "completion",
        "app/main.tri",
        text.find('$').unwrap(),
        json!({}),
    );
    let items = answer.unwrap().as_array().cloned().unwrap_or_default();
    let offered: Vec<_> = items
        .iter()
        .map(|it| it["label"].as_str().unwrap())
        .collect();
    for word in wanted.split(' ') {
        let (name, is_wanted) = word
            .strip_prefix('-')
            .map_or((word, true), |it| (it, false));
        assert_eq!(
            offered.contains(&name),
            is_wanted,
            "{name} in {text}: {offered:?}"
        );
    }
}

#[test]
fn after_a_dot_come_the_fields_and_methods_that_can_be_seen() {
    let client = &mut Client::new(&WORKSPACE);
    let start = "use shapes::square;\nfn main() {\n    let s = square(1);\n    ";
    for rest in [
        "s.$\n}",
        "s.ar$\n    s.area();\n}",
        "println(\"😀{s.$}\");\n}",
        "f(1, [s].map(|t| t.$",
    ] {
        check(
            client,
            &format!("{start}{rest}"),
            "side area show -tag -square -s -let",
        );
    }
    check(
        client,
        "fn f() { \"a\".split(\" \").$ }",
        "push join last_mut -new -trim",
    );
    check(client, "fn f<T: Ord>(t: T) { t.$ }", "cmp -push");
    let start = "fn f(mut m: Map<i64, i64>) {\n    m";
    for (rest, wanted) in [
        (".entry(1).$", "or_insert or_default and_modify -unwrap"),
        (".entry(1).or$(0);", "or_insert or_insert_with"),
        (".entry(1).and_modify(|inout n| n += 1).$", "or_insert"),
        (".entry(1).or_default().$", "abs -or_insert"),
        (".get_mut(1).$", "unwrap expect -or_insert"),
    ] {
        check(client, &format!("{start}{rest}\n}}"), wanted);
    }
}

#[test]
fn after_two_colons_come_the_members() {
    let client = &mut Client::new(&WORKSPACE);
    check(client, "use shapes::$", "Square square -main");
    check(client, "use std::{fs, $};", "io env -Square");
    check(client, "fn f() { std::fs::$ }", "read write -println");
    check(client, "fn f(s: shapes::$) {}", "Square");
    check(client, "fn f() { i64::$ }", "MAX abs -push");
    check(client, "fn f() { Show::$ }", "show -cmp");
    let declared = "enum E { A, B }\nimpl E { fn new() -> E { E::A } }\n";
    check(client, &format!("{declared}fn f() {{ E::$ }}"), "A B new");
    check(
        client,
        &format!("{declared}fn f(e: E) {{ match e {{ E::$ => 1 }} }}"),
        "A B",
    );
    check(
        client,
        &format!("{declared}fn f(e: E) {{\n    match e {{\n        E::$\n    }}\n}}"),
        "A B",
    );
}

#[test]
fn a_first_name_is_one_that_is_in_scope() {
    let client = &mut Client::new(&WORKSPACE);
    let text =
        "use shapes::*;\nfn f<T>(a: T) { { let b = 1; } let c = 2; fn g() {} $\n let d = 3; }";
    check(
        client,
        text,
        "a c f g T square Square Some println shapes std let -b -d -area",
    );
    check(client, "fn f<T>(a: $) {}", "T i64 Option -f -println");
    check(client, "fn f() {\n match 1 {\n So$\n }\n}", "Some");
    check(client, "use $", "std shapes");
    check(
        client,
        "struct P { x: i64, y: i64 }\nfn f() { P { x: 1, $ } }",
        "y",
    );
    check(client, "fn f() {}\npub st$", "struct");
}

#[test]
fn nothing_is_offered_in_comments_or_text() {
    let client = &mut Client::new(&WORKSPACE);
    check(client, "fn f() {\n/*\n$ */ }", "-f -let");
    check(client, "fn f() { \"a $\" }", "-f -let");
    assert_eq!(client.diagnostics().len(), 1);
}
