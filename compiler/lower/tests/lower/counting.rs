use trimaran_lower::{Mode, Operation};

use crate::{count, function, lowered};

const LIST: &str = "enum List { End, More(String, List) }";

/// The retains and the releases in the function `f`.
fn counts(source: &str) -> [usize; 2] {
    let program = lowered(source);
    [Operation::Retain, Operation::Release].map(|wanted| count(&program, |it| *it == wanted))
}

#[test]
fn reading_costs_nothing() {
    let source = "
        fn width(text: String) -> i64 { text.len() + 1 }
        fn f(rows: [[String]]) -> i64 {
            let row = rows[0];
            width(row[1]) + width(rows[1][0])
        }
        fn main() { f([]); }";
    assert_eq!(counts(source), [0, 0]);
}

#[test]
fn walking_a_borrowed_list_costs_nothing() {
    let walk = "
        fn f(list: List) -> i64 {
            let (mut rest, mut total) = (list, 0);
            while let List::More(text, tail) = rest {
                total += text.len();
                rest = tail;
            }
            total
        }
        fn main() { f(List::End); }";
    assert_eq!(counts(&format!("{LIST}{walk}")), [0, 0]);
}

#[test]
fn only_uses_before_the_last_are_retained() {
    let source =
        r#"fn f(a: String) -> (String, String, String) { (a, a, a) } fn main() { f(""); }"#;
    assert_eq!(counts(source), [2, 0]);
}

#[test]
fn a_copy_is_retained_once_its_source_changes() {
    let source = "
        fn f(inout items: [i64]) -> i64 { let before = items; items.push(1); before.len() }
        fn main() { let mut items = [1]; f(&items); }";
    assert_eq!(counts(source), [1, 1]);
}

#[test]
fn a_change_to_another_field_spares_a_copy() {
    let source = r#"
        struct Pair { a: String, b: [i64] }
        fn f(inout pair: Pair) -> i64 { let a = pair.a; pair.b.push(1); a.len() }
        fn main() { let mut pair = Pair { a: "", b: [] }; f(&pair); }"#;
    assert_eq!(counts(source), [0, 0]);
}

#[test]
fn a_place_that_is_overwritten_is_moved_from() {
    let source = "
        struct Table { rows: [[i64]] }
        fn longer(mut row: [i64]) -> [i64] { row.push(0); row }
        fn f(inout table: Table, i: i64) { table.rows[i] = longer(table.rows[i]); }
        fn main() { let mut table = Table { rows: [] }; f(&table, 0); }";
    assert_eq!(counts(source), [0, 0]);
}

#[test]
fn a_move_crosses_a_choice_but_not_an_early_exit() {
    let moves = |otherwise| {
        let source = format!(
            r#"fn f(inout text: String, yes: bool) {{ text = text + if yes {{ "y" }} else {{ {otherwise} }}; }}
               fn main() {{ let mut text = ""; f(&text, true); }}"#
        );
        let program = lowered(&source);
        let before_the_choice = function(&program, "f").blocks[0].statements.iter();
        before_the_choice
            .filter(|it| it.operation == Operation::Take)
            .count()
    };
    assert_eq!([r#""n""#, "return", "text"].map(moves), [1, 0, 0]);
}

#[test]
fn an_arm_that_overwrites_its_subject_empties_it_first() {
    let is_empty_at_the_call = |afterwards| {
        let program = lowered(&format!(
            "fn grow(inout items: [i64]) {{ items.push(1); }}
             fn f(inout slot: Option<[i64]>, yes: bool) {{
                 if let Some(mut items) = slot {{ grow(&items); {afterwards} slot = Some(items); }}
             }}
             fn main() {{ let mut slot = None; f(&slot, true); }}"
        ));
        let operations = function(&program, "f").statements().map(|it| &it.operation);
        operations
            .take_while(|it| !matches!(it, Operation::Call(_)))
            .any(|it| *it == Operation::Take)
    };
    assert_eq!(
        ["", "if yes { return; }", "slot.is_some();"].map(is_empty_at_the_call),
        [true, false, false]
    );
}

const RECORD: &str = "
    struct S { a: [i64], b: [i64], n: i64 }
    fn longer(mut items: [i64]) -> [i64] { items.push(1); items }";

#[test]
fn a_record_that_is_rebuilt_hands_over_its_fields() {
    let retains = |body| {
        let main = "fn main() { f(S { a: [], b: [], n: 0 }); }";
        counts(&format!("{RECORD} fn f(s: S) -> S {{ {body} }} {main}"))[0]
    };
    for body in [
        "S { a: longer(s.a), ..s }",
        "S { a: longer(s.a), b: longer(s.b), n: s.n + 1 }",
        "S { b: longer(s.b), n: if s.n > 0 { s.a.len() } else { 0 }, a: s.a }",
        "let mut a = s.a; for i in 0..3 { a.push(i); } S { a, ..s }",
    ] {
        assert_eq!(retains(body), 0, "{body}");
    }
    assert_eq!(retains("S { a: longer(s.a), b: s.a, n: 0 }"), 1);
}

#[test]
fn a_place_that_is_rebuilt_from_its_fields_is_emptied_first() {
    let is_empty_at_the_call = |value| {
        let program = lowered(&format!(
            "{RECORD}
             fn size(s: S) -> i64 {{ s.n }}
             fn f(inout both: (S, S)) {{ both.0 = {value}; }}
             fn main() {{ let s = S {{ a: [], b: [], n: 0 }}; let mut both = (s, s); f(&both); }}"
        ));
        let operations = function(&program, "f").statements().map(|it| &it.operation);
        operations
            .take_while(|it| !matches!(it, Operation::Call(_)))
            .any(|it| *it == Operation::Take)
    };
    assert!(is_empty_at_the_call("S { a: longer(both.0.a), ..both.0 }"));
    assert!(!is_empty_at_the_call(
        "S { a: longer(both.0.a), b: { both.0.b.push(1); both.0.b }, n: 0 }"
    ));
}

#[test]
fn a_parameter_is_owned_only_if_it_may_be_kept() {
    let program = lowered(
        r#"fn keep(text: String) -> [String] { [text] }
           fn f(read: String, kept: String) -> i64 { read.len() + keep(kept).len() }
           fn main() { f("", ""); }"#,
    );
    let modes: Vec<Mode> = function(&program, "f")
        .parameters
        .iter()
        .map(|it| it.mode)
        .collect();
    assert_eq!(modes, [Mode::Lend, Mode::Give]);
}

#[test]
fn nested_cells_are_reused() {
    let swap = "
        fn f(list: List) -> List {
            match list {
                List::More(a, List::More(b, rest)) => List::More(b, List::More(a, f(rest))),
                short => short,
            }
        }
        fn main() { f(List::End); }";
    let source = format!("{LIST}{swap}");
    assert_eq!(counts(&source), [0, 0]);
    let program = lowered(&source);
    assert_eq!(
        count(&program, |it| matches!(it, Operation::VariantInSpare(_))),
        2
    );
    assert_eq!(count(&program, |it| matches!(it, Operation::Variant(_))), 0);
}
