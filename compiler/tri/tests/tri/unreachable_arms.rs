//! The warning of an arm that no value gets to.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::run::{check, output};

/// The positions of the arms that get the warning, in a `match` on a value of type `ty`.
fn unreachable(ty: &str, arms: &[&str]) -> Vec<usize> {
    let arms: String = arms.iter().map(|arm| format!("\n{arm} => {{}}")).collect();
    let source = format!("pub fn f<T: Integer>(value: {ty}) {{ match value {{{arms} }} }}");
    let checked = check(&source).unwrap();
    let program = checked.program();
    let warnings = program.warnings.iter();
    warnings
        .inspect(|it| assert_eq!(it.message, "this arm is never reached"))
        .map(|it| program.sources.location(it.span).line as usize - 2)
        .collect()
}

#[test]
fn each_kind_of_pattern_can_hide_a_later_one() {
    for (ty, arms, expected) in [
        ("i64", &["_n", "1", "_"][..], &[1, 2][..]),
        ("i64", &["_ if true", "1", "_"], &[]),
        ("u8", &["0..100", "100..", "7", "_"], &[2, 3]),
        ("char", &["'a'..='z'", "'k' | 'K'", "'K'", "_"], &[2]),
        ("T", &["0", "1..=5", "3", "_"], &[2]),
        ("f64", &["0.0", "1.5", "-0.0", "_"], &[2]),
        ("String", &["\"a\"", "\"b\"", "\"a\"", "_"], &[2]),
        (
            "Option<bool>",
            &["Some(true)", "None", "Some(_)", "_"],
            &[3],
        ),
        ("[i64]", &["[]", "[_, ..]", "[.., 1]"], &[2]),
        (
            "[i64]",
            &["[1, ..]", "[.., 1]", "[1]", "[_, _rest @ ..]", "_"],
            &[2],
        ),
    ] {
        assert_eq!(unreachable(ty, arms), expected, "{arms:?}");
    }
}

#[test]
fn a_long_match_is_checked_to_its_end() {
    let mut arms: Vec<_> = (0..5000).map(|n| format!("({n}, _)")).collect();
    arms.extend(["(17, true)".to_owned(), "_".to_owned()]);
    let arms: Vec<_> = arms.iter().map(String::as_str).collect();
    assert_eq!(unreachable("(i64, bool)", &arms), [5000]);
}

fn arm() -> impl Strategy<Value = String> {
    let flag = || prop::sample::select(&["true", "false", "_", "true | false"][..]);
    let option = prop_oneof![
        Just("None".to_owned()),
        Just("_".to_owned()),
        flag().prop_map(|it| format!("Some({it})")),
    ];
    let array =
        prop::sample::select(&["[]", "[true]", "[_, ..]", "[.., false]", "[_, _]", "_"][..]);
    (flag(), option, array).prop_map(|(a, b, c)| format!("({a}, {b}, {c})"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Arrays of up to three elements show all that these patterns can tell apart.
    #[test]
    fn the_arms_with_a_warning_are_those_that_no_value_takes(
        mut arms in prop::collection::vec(arm(), 1..12),
    ) {
        arms.push("_".to_owned());
        let numbered = arms.iter().enumerate().map(|(n, arm)| format!("{arm} => {n},"));
        let taken = output(&format!(
            "fn main() {{
                let mut arrays = [[]];
                for n in 0..7 {{ for last in [true, false] {{
                    let mut longer = arrays[n];
                    longer.push(last);
                    arrays.push(longer);
                }} }}
                for a in [true, false] {{ for b in [None, Some(true), Some(false)] {{
                    for c in arrays {{ println(match (a, b, c) {{ {} }}); }}
                }} }}
            }}",
            numbered.collect::<String>()
        ));
        let is_taken = |arm: &usize| taken.lines().any(|line| line == arm.to_string());
        let expected: Vec<_> = (0..arms.len()).filter(|arm| !is_taken(arm)).collect();
        let arms: Vec<_> = arms.iter().map(String::as_str).collect();
        prop_assert_eq!(unreachable("(bool, Option<bool>, [bool])", &arms), expected);
    }
}
