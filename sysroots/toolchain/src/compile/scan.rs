//! Reads from a source's text what no compiler reports: which headers it only asks about.

use std::sync::LazyLock;

use memchr::{memchr, memmem, memrchr};
use regex::bytes::Regex;

/// The names in a text's `__has_include`s. Gives nothing if a macro may decide one of them.
///
/// The system's headers are taken at their word. In the project's `own` files, any mention that is
/// not plainly harmless counts, and so does a piece from which the word could be pasted together.
pub fn headers_asked_about(text: &[u8], own: bool) -> Option<Vec<String>> {
    const WORD: &[u8] = b"__has_include";
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"^\w*\s*\(\s*(?:<([^>\n]+)>|"([^"\n]+)")?"#));
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(\bdefined\s*\(?|#\s*(ifn?def|define)|^\s*(//|#\s*(endif|else)\b).*)\s*$")
    });
    static CONDITION: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*#\s*(el)?if\b"));
    static PIECE: LazyLock<Regex> = LazyLock::new(|| {
        let starts = (2..WORD.len()).map(|length| String::from_utf8_lossy(&WORD[..length]));
        regex(&format!(
            r"\b({}|_?has_include)\b",
            starts.collect::<Vec<_>>().join("|")
        ))
    });
    static SPLICE: LazyLock<Regex> = LazyLock::new(|| regex(r"\\[ \t\r]*\n"));

    let text = SPLICE.replace_all(text, b"");
    if own && PIECE.is_match(&text) {
        return None;
    }
    let mut names = Vec::new();
    for at in memmem::find_iter(&text, WORD) {
        let before = &text[memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)..at];
        let rest = &text[at..][..memchr(b'\n', &text[at..]).unwrap_or(text.len() - at)];
        let call = CALL.captures(rest);
        match call.as_ref().and_then(|call| call.get(1).or(call.get(2))) {
            Some(name) if !own || CONDITION.is_match(before) => {
                names.push(String::from_utf8(name.as_bytes().to_vec()).ok()?);
            }
            _ if HARMLESS.is_match(before) || (!own && call.is_none()) => {}
            _ => return None,
        }
    }
    Some(names)
}

/// Whether a system header may look for another beside itself: it names one in quotes, or by a
/// macro.
pub fn looks_beside_itself(text: &[u8]) -> bool {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"#[ \t]*(include|include_next|import|embed)\b\s*[^<\s]|has_include\w*\s*\(\s*""#)
    });
    QUOTED.is_match(text)
}

/// Whether a text may put its own path into the code, where an optimiser can take it apart.
pub fn names_own_path(text: &[u8]) -> bool {
    let words = [
        "__FILE__",
        "__BASE_FILE__",
        "__builtin_FILE",
        "source_location",
    ];
    words
        .iter()
        .any(|word| memmem::find(text, word.as_bytes()).is_some())
}

/// Whether assembly has a directive that reads a file, or one that could put such a name together.
pub fn assembly_may_read_files(text: &[u8]) -> bool {
    static DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)\.(incbin|include|irp|macro)"));
    DIRECTIVE.is_match(text)
}

fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_questions_are_read() {
        let asked = |text: &str| headers_asked_about(text.as_bytes(), true);
        let plain = "#if defined(__has_include) && __has_inc\\\nlude ( <a/b.h> )\n\
                     #elif __has_include_next(\"c.h\")\n#endif // __has_include\n";
        assert_eq!(asked(plain).unwrap(), ["a/b.h", "c.h"]);
        for hidden in [
            "#if __has_include(NAME)",
            "#define HAS __has_include",
            "#define HAS(x) __has_include(<x>)",
            "#if CAT(__has_, include)(<a.h>)",
        ] {
            assert_eq!(asked(hidden), None, "{hidden}");
        }
    }
}
