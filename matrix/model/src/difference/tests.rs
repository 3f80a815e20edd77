use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::text::tests::awkward_bytes;

fn between(wanted: impl AsRef<[u8]>, got: impl AsRef<[u8]>) -> Difference {
    Difference::between(wanted.as_ref(), got.as_ref(), "wanted", "got")
}

fn numbers(range: std::ops::Range<usize>) -> String {
    range.map(|number| format!("{number}\n")).collect()
}

#[test]
fn a_diff_has_context_and_true_line_numbers() {
    let difference = between(numbers(1..20), numbers(1..20).replace("\n10\n", "\nten\n"));
    assert_eq!(difference.summary, r#"at line 10, wanted "10", got "ten""#);
    assert_eq!(
        difference.diff,
        "--- wanted\n+++ got\n@@ -7,7 +7,7 @@\n 7\n 8\n 9\n-10\n+ten\n 11\n 12\n 13\n"
    );
}

#[test]
fn what_a_diff_hides_is_said_in_words() {
    for (wanted, got, words) in [
        ("a\r\nb\r\n", "a\nb\n", "line ends (wanted CRLF, got LF)"),
        ("a\n", "a\r\n", "line ends (wanted LF, got CRLF)"),
        ("a\n", "a", "a final newline (wanted, but not printed)"),
        ("a\n", "a\n\n", "a final newline (printed, but not wanted)"),
        ("a\nb\n", "a \t\nb\n", "trailing spaces"),
        (
            "\u{feff}a\n",
            "a\n",
            "a byte-order mark (wanted, but not printed)",
        ),
        (
            "a \r\n",
            "a\n",
            "line ends (wanted CRLF, got LF) and trailing spaces",
        ),
    ] {
        assert_eq!(
            between(wanted, got).summary,
            format!("it differs only in {words}")
        );
    }
    assert!(between("a\r\n", "b\n").summary.contains("at line 1"));
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let (plain, wide) = (&b"a\n"[..], &b"\xff\xfea\0\r\0\n\0"[..]);
    assert_eq!(
        between(wide, plain).summary,
        "the expected output is in UTF-16; save it as UTF-8"
    );
    assert_eq!(
        between(plain, wide).summary,
        "it is in UTF-16, and the expected output is not"
    );
    assert!(
        between(wide, b"\xff\xfeb\0")
            .summary
            .starts_with("at line 1")
    );
}

#[test]
fn missing_output_is_named() {
    assert!(
        between("a\n", "")
            .summary
            .ends_with("wanted \"a\", got no output")
    );
    assert!(
        between("a\n", "a\nb\n")
            .summary
            .ends_with("wanted the end of the output, got \"b\"")
    );
}

#[test]
fn a_huge_line_shows_the_place_where_it_parts() {
    let line = |middle| format!("{0}{middle}{0}\n", "x".repeat(1 << 20));
    let Difference { summary, diff } = between(line("LEFT"), line("right"));
    for text in [summary, diff] {
        assert!(
            text.len() < 500 && text.contains("xLEFTx") && text.contains("xrightx"),
            "{text}"
        );
    }
}

#[test]
fn outputs_with_nothing_in_common_show_both_sides_briefly() {
    let diff = between(numbers(0..100_000), numbers(100_000..200_000)).diff;
    assert!(
        diff.len() < 2000 && diff.contains("\n-0\n") && diff.contains("\n+100000\n"),
        "{diff}"
    );
}

#[test]
fn one_extra_line_in_a_long_output_is_one_change() {
    let diff = between(numbers(1..5000), numbers(0..5000)).diff;
    assert_eq!(
        diff,
        "--- wanted\n+++ got\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n\\ The diff stops at line 1000\n"
    );
}

#[test]
fn many_changes_keep_to_the_limit() {
    let text = |end| {
        (0..500)
            .map(|line| format!("{line}\n{line:100}{end}\n"))
            .collect::<String>()
    };
    let diff = between(text('a'), text('b')).diff;
    assert!(diff.len() < 16_384 && diff.ends_with("left out\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn unequal_outputs_always_show_a_change(shared in awkward_bytes(), one in awkward_bytes(), other in awkward_bytes()) {
        prop_assume!(one != other);
        let Difference { summary, diff } = between([&shared[..], &one].concat(), [shared, other].concat());
        prop_assert!(!summary.contains('\n') && !summary.ends_with("only in "));
        prop_assert!(diff.split('\n').skip(2).any(|line| line.starts_with(['-', '+'])));
    }
}
