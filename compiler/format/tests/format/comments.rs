//! Where comments go.

use trimaran_config::{Declared, TargetTable, layers_in};

use crate::{check, format};

#[test]
fn comments_stay_with_their_code() {
    let text = "\
// The file.

/// The function.
fn f(/* none */) { // Opens.
    // First.
    let a = g(1 /* one */, /* two */ 2); // A comment too long to fit on its line breaks no code at all.

    // Second.
    let b = items // The start.
        .map(h)
        // Then.
        .len();
    if a {
        // Nothing yet.
    }
    // Otherwise.
    else {
        /* A block
             with its own layout. */
        b
    }

    // Last.
}
// The end.
";
    check(text, text);
}

#[test]
fn punctuation_goes_before_a_comment_that_ends_the_line() {
    check(
        "fn f() { g(a // one\n, b // two\n) // three\n; match x { A => // four\n 1 // five\n } }",
        "
fn f() {
    g(
        a, // one
        b, // two
    ); // three
    match x {
        A => { // four
            1
        } // five
    }
}
",
    );
}

#[test]
fn a_skipped_statement_keeps_its_layout() {
    check(
        "fn f() {\n// fmt: skip\n let m = [1,  0,\n             0, -1];\n let n = [1,  0]; }",
        "fn f() {\n    // fmt: skip\n    let m = [1,  0,\n             0, -1];\n    let n = [1, 0];\n}\n",
    );
}

/// A line that starts with `* ` is taken for a part of a block comment, where no setting counts.
#[test]
fn a_setting_after_code_still_counts() {
    let (long, longer) = ("a".repeat(50), "b".repeat(60));
    let text = format!("fn main() {{\n    let x = {long} * {longer}; //@ exit = 3\n}}\n");
    let formatted = format(&text);
    assert!(formatted.contains("\n        * b"), "{formatted}");
    let layers = layers_in("a.tri", formatted.as_bytes(), &TargetTable::default()).unwrap();
    assert_eq!(layers[0].settings.ending, Some(Declared::Exit(3)));
}
