//! Recognises sources that hang on what no compiler reports: the clock, or a file that the
//! assembler reads. Their objects are never cached.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

/// The macros that give the time of a compilation, or of a file's last change.
pub(crate) const CLOCK_MACROS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];

/// Whether the assembly in a module's text may read a file.
pub fn ir_may_read_files(text: &[u8]) -> bool {
    static ASSEMBLY: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\basm\b"));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"\\(?:\\|(?<hex>[[:xdigit:]]{2}))"));
    ASSEMBLY.is_match(text) && may_read_files(&ESCAPE.replace_all(text, unescaped))
}

/// The assembler's macros can put any directive together, and are not expanded here.
fn may_read_files(text: &[u8]) -> bool {
    static MACRO: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i-u)\.(macro|irpc?)(\s|\\t)+[\w.$]"));
    reads_files(text) || MACRO.is_match(text)
}

/// Whether assembly, alone or in quotes, spells out a directive that reads a file.
fn reads_files(text: &[u8]) -> bool {
    // A name in quotes or an escape must follow, since `x.include` is also a field in C.
    static DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(?i-u)\.(incbin\b|include\s*["\\])"#));
    DIRECTIVE.is_match(text)
}

pub(crate) fn is_volatile(text: &[u8]) -> bool {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| regex(&CLOCK_MACROS.join("|")));
    CLOCK.is_match(text) || reads_files(text)
}

/// Whether C could put a volatile word together from pieces, which only preprocessing shows.
pub(crate) fn has_pieces(text: &[u8]) -> bool {
    static JOINER: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)##|\b_*asm_*\b"));
    JOINER.is_match(text)
}

/// `text` comes from a preprocessor that was made to forget the [`CLOCK_MACROS`].
pub(crate) fn is_volatile_when_joined(text: &[u8]) -> bool {
    static SEAM: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?-u)([^\\])"\s*""#));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"\\(?:\\|(?:x|u00|U000000)(?<hex>[[:xdigit:]]{2})|(?<octal>[0-7]{1,3}))")
    });
    let plain = ESCAPE.replace_all(text, unescaped);
    let joined = SEAM.replace_all(&plain, b"$1");
    is_volatile(text) || is_volatile(&joined) || may_read_files(&joined)
}

/// The byte that an escape gives by its number. Any other escape stays as it is.
fn unescaped(escape: &Captures) -> Vec<u8> {
    let byte = |group, radix| {
        let digits = str::from_utf8(escape.name(group)?.as_bytes()).ok()?;
        u8::from_str_radix(digits, radix).ok()
    };
    (byte("hex", 16).or(byte("octal", 8))).map_or_else(|| escape[0].to_vec(), |byte| vec![byte])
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
            r#".include "more.s""#,
        ] {
            assert!(is_volatile(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn look_alikes_are_not() {
        for text in [
            "options.include = 1;",
            "self.includes",
            "token.macro = 0;",
            "time(0)",
        ] {
            assert!(!is_volatile_when_joined(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn escapes_and_assembler_macros_hide_no_directive() {
        for text in [
            r#"asm("\x2eincbin \"data\"");"#,
            r#"asm(".\151nc" "bin \"data\"");"#,
            r#"asm(".irp how, incbin; .\\how \"data\"; .endr");"#,
            r#"asm(".macro\tembed how\n");"#,
        ] {
            assert!(is_volatile_when_joined(text.as_bytes()), "{text}");
        }
        for text in [
            r#"module asm "\2Eincbin \22data\22""#,
            r#"module asm ".include\09\22more.s\22""#,
            r#"call void asm ".MACRO\09embed how", ""()"#,
        ] {
            assert!(ir_may_read_files(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn ir_is_cached_unless_it_has_such_assembly() {
        for text in [
            r#"@help = constant [7 x i8] c".incbin""#,
            r#"module asm "nop""#,
        ] {
            assert!(!ir_may_read_files(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn neighbouring_strings_are_joined() {
        let text = b"asm(\".\" \"inc\"\n  \"bin \\\"data\\\"\");";
        assert!(has_pieces(text) && !is_volatile(text));
        assert!(is_volatile_when_joined(text));
    }
}
