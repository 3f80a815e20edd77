//! CMake's regular expressions.
//!
//! They work on the bytes of the whole output: `.` matches a newline, and `^` and `$` only its two
//! ends. Braces are plain text, a backslash makes any character plain, and in brackets it is plain
//! itself.

use regex::bytes::{Regex, RegexBuilder};

/// Each pattern as the `regex` crate has it.
pub fn all(patterns: &[String]) -> Result<Vec<Regex>, String> {
    let compile = |pattern: &String| {
        let mut builder = RegexBuilder::new(&translate(pattern.as_bytes()));
        let compiled = builder.unicode(false).dot_matches_new_line(true).build();
        compiled.map_err(|_| format!("has `{pattern}`, which is no regular expression"))
    };
    patterns.iter().map(compile).collect()
}

fn translate(pattern: &[u8]) -> String {
    let mut text = String::new();
    let mut bytes = pattern.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => text += &bytes.next().map_or("\\".into(), plain),
            b'^' | b'$' | b'.' | b'*' | b'+' | b'?' | b'|' | b'(' | b')' => text.push(byte.into()),
            b'[' => {
                text.push('[');
                text.extend(bytes.next_if_eq(&b'^').map(char::from));
                // The first character is a member, whatever it is.
                text.extend(bytes.next().map(plain));
                while let Some(member) = bytes.next_if(|&member| member != b']') {
                    if member == b'-' && bytes.peek() != Some(&b']') {
                        text.push('-');
                    } else {
                        text += &plain(member);
                    }
                }
                text.extend(bytes.next().map(char::from));
            }
            _ => text += &plain(byte),
        }
    }
    text
}

fn plain(byte: u8) -> String {
    match byte {
        b' '..=b'~' => regex::escape(&char::from(byte).to_string()),
        _ => format!("\\x{byte:02x}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_matches_what_it_does_in_cmake() {
        for (pattern, text, matches) in [
            ("a.*b", "a\nb", true),
            ("^b", "a\nb", false),
            ("a$", "a\n", false),
            ("a{2}", "aa", false),
            ("a{2}", "a{2}", true),
            (r"\d", "1", false),
            (r"\[  SKIPPED \]", "[  SKIPPED ] x", true),
            (r"[\]", r"\", true),
            ("[]a]", "]", true),
            ("[^a-z]Error", "an Error", true),
            ("[^a-z]Error", "noError", false),
            ("[a-]", "-", true),
            ("(é|ü)+!", "éü!", true),
        ] {
            let compiled = super::all(&[pattern.to_owned()]).unwrap();
            assert_eq!(
                compiled[0].is_match(text.as_bytes()),
                matches,
                "{pattern} on {text:?}"
            );
        }
        assert!(super::all(&["[a".to_owned()]).is_err());
    }
}
