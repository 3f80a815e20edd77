//! Errors and warnings while typing, and formatting.

use serde_json::{Value, json};

use crate::WORKSPACE;
use crate::client::Client;

#[test]
fn an_error_comes_and_goes_with_its_edit() {
    let mut client = Client::with_program("fn main() {}\n");
    assert_eq!(client.diagnostics(), [""; 0]);
    client.edit(
        "main.tri",
        "\u{feff}fn main() { println(\"😀é\" + 1); }\r\n",
    );
    let found = client.diagnostics();
    assert!(
        found[0].starts_with("main.tri:0:29 1: mismatched types: expected `String`"),
        "{found:?}"
    );
    client.edit("main.tri", "fn main() {\r\n    let unused = 1;\r\n}\r\n");
    assert_eq!(
        client.diagnostics(),
        ["main.tri:1:8 unused: `unused` is never used\nhelp: if that is meant, name it `_unused`"]
    );
    client.close("main.tri");
    assert_eq!(client.diagnostics(), [""; 0]);
}

#[test]
fn code_that_does_not_parse_hides_no_other_error() {
    let mut client = Client::with_program("fn f() {\n    g(1,\n}\nfn g(_n: i64) { missing }\n");
    let found = client.diagnostics();
    assert_eq!(found.len(), 2, "{found:?}");
    assert!(found[1].starts_with("main.tri:3:16 missing: cannot find"));
}

#[test]
fn a_member_that_does_not_parse_can_be_called() {
    let mut client = Client::with_program(
        "trait T { fn f(self); }\nstruct S;\nimpl T for S {\n    fn f(x) {}\n}\nfn main() { S.f(); }\n",
    );
    let found = client.diagnostics();
    assert_eq!(found.len(), 1, "{found:?}");
    assert!(found[0].starts_with("main.tri:3:"), "{found:?}");
}

#[test]
fn a_field_of_an_unknown_type_can_be_matched() {
    let text = "enum E { N(i64), Pair(Missing, E) }\n\
        fn f(e: E) { match e { E::Pair(E::Pair(_, _), _) => {} E::Pair(E::N(0), _) => {} _ => {} } }\n";
    let mut client = Client::with_program(text);
    assert_eq!(client.diagnostics().len(), 1);
    let hover = client.ask_at("hover", "main.tri", text.find("e {").unwrap(), json!({}));
    assert!(hover.unwrap().to_string().contains("e: E"));
}

#[test]
fn an_unsaved_edit_of_a_package_shows_in_those_that_use_it() {
    let mut client = Client::new(&WORKSPACE);
    client.open("app/main.tri");
    assert_eq!(client.diagnostics(), [""; 0]);
    client.edit(
        "shapes/lib.tri",
        &WORKSPACE[2].1.replace("pub side", "side"),
    );
    assert_eq!(
        client.diagnostics(),
        ["app/main.tri:3:19 side: the field `side` of `Square` is private"]
    );
    client.close("shapes/lib.tri");
    assert_eq!(client.diagnostics(), [""; 0]);
}

#[test]
fn a_workspace_may_be_opened_through_a_link() {
    let mut client = Client::new(&[]);
    for (name, text) in WORKSPACE {
        client.write(&format!("real/{name}"), text);
    }
    std::os::unix::fs::symlink("real", client.path("link")).unwrap();
    client.open("link/app/main.tri");
    client.edit(
        "link/shapes/lib.tri",
        &WORKSPACE[2].1.replace("pub side", "side"),
    );
    assert!(client.diagnostics()[0].starts_with("link/app/main.tri:3:19 side"));
    let found = client.ask("definition", "link/app/main.tri", ".$area", json!({}));
    assert_eq!(
        client.location(&found.unwrap()),
        "link/shapes/lib.tri:5:21 area"
    );
}

#[test]
fn changes_on_disk_are_noticed() {
    let mut client = Client::with_program("use parts::one;\nfn main() { one() }");
    assert!(client.diagnostics()[0].contains("there is no module `parts`"));
    client.write("parts.tri", "pub fn one() { two }");
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(client.diagnostics()[0].starts_with("parts.tri:0:15 two: cannot find"));
}

#[test]
fn a_document_need_not_be_on_disk() {
    let mut client = Client::with_program("fn main() {}");
    client.edit("new.tri", "pub fn f() { a }");
    client.edit("untitled:Untitled-1", "fn main() { b }");
    client.edit("script", "#!/bin/tri\nfn main() { c }");
    let mut found = client.diagnostics();
    assert!(found.remove(1).starts_with("script:1:12 c: cannot find"));
    assert!(
        found[0].starts_with("new.tri:0:13 a: cannot find"),
        "{found:?}"
    );
    assert!(
        found[1].starts_with("untitled:Untitled-1:0:12 b: cannot find"),
        "{found:?}"
    );
}

#[test]
fn a_wrong_manifest_is_shown_there_and_in_the_document() {
    let mut client = Client::new(&[("tri.toml", "[package]\nnmae = 'a'"), ("main.tri", "")]);
    client.open("main.tri");
    let found = client.diagnostics();
    assert!(
        found[0].starts_with("main.tri:0:0") && found[0].contains("nmae"),
        "{found:?}"
    );
    assert!(found[1].starts_with("tri.toml:1:0"), "{found:?}");
    assert_eq!(
        client.ask_at("hover", "main.tri", 0, json!({})),
        Ok(Value::Null)
    );
}

#[test]
fn wrong_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::with_program("fn main() {}");
    let wrong = client.request("textDocument/hover", json!({ "position": 1 }));
    assert!(wrong.unwrap_err().contains("invalid type"));
    client.notify("textDocument/didOpen", json!({}));
    let position = json!({ "line": 4_000_000_000u32, "character": 99 });
    for name in ["main.tri", "absent.tri"] {
        let place = json!({ "textDocument": client.document(name), "position": position });
        assert_eq!(client.request("textDocument/hover", place), Ok(Value::Null));
    }
    assert!(client.messages.pop().unwrap().contains("missing field"));
}

#[test]
fn formatting_changes_only_the_lines_that_differ() {
    let mut client = Client::with_program("// 😀\r\nfn main( ) {\r\n    f();\r\n    g( \"😀\" ) }");
    let format = |client: &mut Client| {
        let options = json!({ "tabSize": 2, "insertSpaces": true });
        let params = json!({ "textDocument": client.document("main.tri"), "options": options });
        client.request("textDocument/formatting", params).unwrap()
    };
    let edits = format(&mut client);
    assert_eq!(edits.as_array().unwrap().len(), 2);
    client.apply("main.tri", &edits);
    assert_eq!(
        client.text("main.tri"),
        "// 😀\r\nfn main() {\r\n    f();\r\n    g(\"😀\")\r\n}\r\n"
    );
    client.edit("main.tri", "fn main( {");
    assert_eq!(format(&mut client), Value::Null);
}
