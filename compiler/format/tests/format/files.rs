//! Files as people save them, and those at the limits.

use trimaran_format::FormatError;

use crate::{check, format, on_big_stack};

#[test]
fn the_mark_the_line_ends_and_the_first_line_are_kept() {
    let text = "#!/usr/bin/env -S  trimaran run\n\nfn main( ) { // hi\nprintln(\"a\nb\") }";
    let expected =
        "#!/usr/bin/env -S  trimaran run\n\nfn main() { // hi\n    println(\"a\nb\")\n}\n";
    for mark in ["", "\u{feff}"] {
        for line_end in ["\n", "\r\n", "\r"] {
            let saved = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
            check(&saved(text), &saved(expected));
        }
    }
}

#[test]
fn mixed_line_ends_follow_the_first_unless_a_string_would_change() {
    check("use a;\r\nuse b;\n", "use a;\r\nuse b;\r\n");
    check("use a;\nuse b;\r\n", "use a;\nuse b;\n");
    check(
        "use a;\nconst S: String = \"\r\r\n\";",
        "use a;\r\nconst S: String = \"\r\r\n\";\r\n",
    );
}

#[test]
fn a_file_may_have_no_code() {
    check("", "");
    check(" \n\n", "");
    check("  // a", "// a\n");
    check("/* a */", "/* a */\n");
    check("#!tri", "#!tri\n");
}

#[test]
fn a_syntax_error_is_reported_with_its_place() {
    let error = trimaran_format::format("a.tri", "fn f() {\n    let = 1;\n}").unwrap_err();
    assert!(matches!(error, FormatError::Syntax(_)));
    assert!(error.to_string().contains("a.tri:2:9"), "{error}");
}

/// Each level has several layouts, so a printer that tried them in turn would never finish.
#[test]
fn the_deepest_nesting_gives_text_in_proportion() {
    for (open, close) in [
        ("f(", ")"),
        ("a.f(b, |x| ", ").g()"),
        ("match a { _ => ", " }"),
        ("if a { b } else ", ""),
        ("[S { a: ", " }]"),
        ("a = ", ""),
    ] {
        let (open, close) = (open.repeat(300), close.repeat(300));
        let text = format!("fn f() {{ {open}{{ x }}{close} }}");
        assert!(format(&text).len() < 100 * text.len());
    }
    let text = format!("fn f() {{ {}x{} }}", "(".repeat(1990), ")".repeat(1990));
    assert!(format(&text).len() < 2 * text.len());
    let too_deep = format!("fn f() {{ {}", "(".repeat(100_000));
    let refused = on_big_stack(|| trimaran_format::format("a.tri", &too_deep));
    assert!(refused.unwrap_err().to_string().contains("levels deep"));
}
