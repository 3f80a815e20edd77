//! Recognises sources that hang on what no compiler reports: the clock, or a file that the
//! assembler reads. Their objects are never cached.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// The macros that give the time of a compilation, or of a file's last change.
pub(crate) const CLOCK_MACROS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];

/// Whether assembly, alone or quoted in C or LLVM IR, has a directive that reads a file.
pub fn assembler_reads_files(text: &[u8]) -> bool {
    // A name in quotes or an escape must follow, since `x.include` is also a field in C.
    static DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(?i-u)\.(incbin\b|include\s*["\\])"#));
    DIRECTIVE.is_match(text)
}

pub(crate) fn is_volatile(text: &[u8]) -> bool {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| regex(&CLOCK_MACROS.join("|")));
    CLOCK.is_match(text) || assembler_reads_files(text)
}

/// Whether C could put a volatile word together from pieces, which only preprocessing shows.
pub(crate) fn has_pieces(text: &[u8]) -> bool {
    static JOINER: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)##|\b_*asm_*\b"));
    JOINER.is_match(text)
}

/// `text` comes from a preprocessor that was made to forget the [`CLOCK_MACROS`].
pub(crate) fn is_volatile_when_joined(text: &[u8]) -> bool {
    static SEAM: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?-u)([^\\])"\s*""#));
    is_volatile(text) || is_volatile(&SEAM.replace_all(text, b"$1"))
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_and_every_spelling_of_a_directive_are_seen() {
        for text in [
            "puts(__TIME__);",
            r#"asm(".incbin \"data\"");"#,
            r#"asm(".INCBIN \"data\"");"#,
            r#"asm(".include\t\"more.s\"");"#,
            r#"asm(".include" NAME);"#,
            r#"module asm ".include\09\22more.s\22""#,
            r#".include "more.s""#,
        ] {
            assert!(is_volatile(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn look_alikes_are_not() {
        for text in ["options.include = 1;", "%self.includes", "time(0)"] {
            assert!(!is_volatile_when_joined(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn neighbouring_strings_are_joined() {
        let text = b"asm(\".\" \"inc\"\n  \"bin \\\"data\\\"\");";
        assert!(has_pieces(text) && !is_volatile(text));
        assert!(is_volatile_when_joined(text));
    }
}
