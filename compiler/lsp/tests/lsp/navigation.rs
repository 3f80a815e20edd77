//! Hover, definitions, references and symbols.

use serde_json::{Value, json};

use crate::WORKSPACE;
use crate::client::Client;

const MAIN: &str = "app/main.tri";

fn hover(client: &mut Client, name: &str, around: &str) -> String {
    let answer = client.ask("hover", name, around, json!({})).unwrap();
    let text = answer["contents"]["value"].as_str().unwrap_or_default();
    text.replace("```tri\n", "").replace("\n```", "")
}

fn definition(client: &mut Client, name: &str, around: &str) -> String {
    let location = client.ask("definition", name, around, json!({})).unwrap();
    client.location(&location)
}

fn references(client: &mut Client, name: &str, around: &str) -> Vec<String> {
    let context = json!({ "context": { "includeDeclaration": true } });
    let found = client.ask("references", name, around, context).unwrap();
    found
        .as_array()
        .unwrap()
        .iter()
        .map(|it| client.location(it))
        .collect()
}

#[test]
fn hover_shows_declarations_with_their_comments_and_inferred_types() {
    let mut client = Client::new(&WORKSPACE);
    client.open(MAIN);
    assert_eq!(
        hover(&mut client, MAIN, ": Sq$uare"),
        "struct Square {\n    side: i64,\n    tag: u8,\n}\n\nA square.\nIt has four sides."
    );
    assert_eq!(hover(&mut client, MAIN, ".$side"), "side: i64");
    assert_eq!(hover(&mut client, MAIN, ".$area"), "fn area(self) -> i64");

    client.edit(MAIN, "fn f<T: Ord>(inout t: T) requires t == t {\n let mut xs = [];\n xs.push((7, t));\n f(&xs[0].1); xs.push((8u8, t));\n xs.\n}");
    assert_eq!(hover(&mut client, MAIN, "mut $xs"), "xs: [(u8, T)]");
    assert_eq!(hover(&mut client, MAIN, "($7"), "u8");
    assert_eq!(
        hover(&mut client, MAIN, "$f(&"),
        "fn f<T: Ord>(inout t: T)\n    requires t == t"
    );
}

#[test]
fn definitions_lead_across_packages_and_into_the_library() {
    let mut client = Client::new(&WORKSPACE);
    client.open(MAIN);
    assert_eq!(
        definition(&mut client, MAIN, ".$area"),
        "shapes/lib.tri:5:21 area"
    );
    assert_eq!(
        definition(&mut client, MAIN, "{é$.area"),
        "app/main.tri:2:8 é"
    );
    assert_eq!(
        definition(&mut client, MAIN, "use $shapes"),
        "shapes/lib.tri:0:0 "
    );

    let found = definition(&mut client, MAIN, "$println");
    let (file, rest) = found.split_once(':').unwrap();
    assert!(
        file.ends_with("/std/io.tri") && rest.ends_with(" println"),
        "{found}"
    );
    client.open(file);
    assert_eq!(client.diagnostics(), [""; 0]);
    assert!(hover(&mut client, file, "fn $println").starts_with("fn println"));
}

#[test]
fn references_are_found_in_packages_that_are_not_open() {
    let mut client = Client::new(&WORKSPACE);
    client.open("shapes/lib.tri");
    assert_eq!(
        references(&mut client, "shapes/lib.tri", "pub $side"),
        [
            "app/main.tri:3:19 side",
            "shapes/lib.tri:3:24 side",
            "shapes/lib.tri:4:46 side",
            "shapes/lib.tri:5:46 side",
            "shapes/lib.tri:5:58 side",
        ]
    );
}

#[test]
fn references_follow_scopes_and_traits() {
    let mut client = Client::with_program(
        "trait T { fn m(self); }\nimpl T for i64 { fn m(self) {} }\n\
         fn f(mut x: i64) { x.m(); let x = || x; T::m(x()); broken(x. }",
    );
    assert_eq!(
        references(&mut client, "main.tri", "mut $x"),
        ["main.tri:2:9 x", "main.tri:2:19 x", "main.tri:2:37 x"]
    );
    assert_eq!(
        references(&mut client, "main.tri", "x.$m"),
        [
            "main.tri:0:13 m",
            "main.tri:1:20 m",
            "main.tri:2:21 m",
            "main.tri:2:43 m"
        ]
    );
    let marks = client.ask("documentHighlight", "main.tri", "let $x", json!({}));
    assert_eq!(marks.unwrap().as_array().unwrap().len(), 3);
}

#[test]
fn symbols_are_an_outline_even_of_code_that_does_not_parse() {
    fn names(symbols: &Value) -> String {
        let each = symbols.as_array().unwrap().iter();
        let each = each.map(|it| {
            format!(
                "{}[{}]",
                it["name"].as_str().unwrap(),
                names(&it["children"])
            )
        });
        each.collect::<String>().replace("[]", " ")
    }
    let mut client = Client::with_program(
        "enum E { A { x: i64 }, B(u8) }\nimpl Show for E { fn show(self) -> String { let } }\n\
         fn main() { const C: u8 = 1; }",
    );
    let document = json!({ "textDocument": client.document("main.tri") });
    let outline = client
        .request("textDocument/documentSymbol", document)
        .unwrap();
    assert_eq!(names(&outline), "E[A[x ]B ]impl Show for E[show ]main[C ]");
}

#[test]
fn the_workspace_is_searched_by_letters() {
    let mut client = Client::new(&WORKSPACE);
    client.open(MAIN);
    let found = client
        .request("workspace/symbol", json!({ "query": "sQr" }))
        .unwrap();
    let found = found
        .as_array()
        .unwrap()
        .iter()
        .map(|it| client.location(&it["location"]));
    assert_eq!(
        found.collect::<Vec<_>>(),
        ["shapes/lib.tri:3:11 Square", "shapes/lib.tri:4:7 square"]
    );
}
