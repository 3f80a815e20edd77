use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn an_excerpt_keeps_the_head_and_the_tail_and_counts_the_rest() {
    let bytes = format!("head{}tail", "-".repeat(992));
    let dashes = "-".repeat(6);
    assert_eq!(
        excerpt(bytes.as_bytes(), 51),
        format!("head{dashes}\n[... 980 bytes left out ...]\n{dashes}tail")
    );
}

#[test]
fn an_excerpt_escapes_invalid_bytes_and_keeps_control_characters() {
    assert_eq!(excerpt(b"a\xff\x1b\0", 100), "a\\xff\x1b\0");
}

#[test]
fn terminal_text_defuses_commands_and_leaves_ordinary_text() {
    assert_eq!(terminal_text("std::io é\tx\n"), "std::io é\tx\n");
    assert_eq!(terminal_text("a\n  ::error::b"), "a\n  \\x3a:error::b");
    assert_eq!(
        terminal_text("a ##[group]\x1b[2J\r"),
        r"a ##\x5bgroup]\x1b[2J\r"
    );
}

/// Arbitrary bytes, mixed with the ones that mean something to a terminal, a runner or a diff.
pub(crate) fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
    let piece = r"[\n\r\t :#\[\x00\x1b\u{85}\u{a0}\u{feff}éa\\-]|\r\n|\n|::|##\[|@@|(?s-u:.)";
    proptest::string::bytes_regex(&format!("({piece}){{0,30}}")).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn an_excerpt_keeps_to_its_limit(bytes in awkward_bytes(), limit in 0..200usize) {
        prop_assert!(excerpt(&bytes.repeat(5), limit).len() <= limit);
    }

    #[test]
    fn an_excerpt_cuts_no_character(text in "[aé€😀]{0,80}", limit in 0..200usize) {
        prop_assert!(!excerpt(text.as_bytes(), limit).contains("\\x"));
    }

    #[test]
    fn terminal_text_is_harmless(bytes in awkward_bytes()) {
        let text = terminal_text(&decode(&bytes));
        prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        prop_assert!(!text.contains("##["));
        prop_assert!(!text.lines().any(|line| line.trim_start().starts_with("::")));
    }
}
