//! The extent and the value of numbers and quoted text.

use std::ops::Range;

use crate::ast::Literal;

pub const INT_SUFFIXES: [&str; 8] = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];

/// The length of the number that `text` starts with, its suffix included.
pub fn number_length(text: &str, may_be_float: bool) -> usize {
    let bytes = text.as_bytes();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let word_end = |from: usize| from + bytes[from..].iter().take_while(|it| is_word(it)).count();
    let mut end = word_end(0);
    if !may_be_float || radix(text).0 != 10 {
        return end;
    }
    match &bytes[end..] {
        [b'.', b'0'..=b'9', ..] => end = word_end(end + 1),
        [b'.', next, ..] if *next == b'.' || is_word(next) || !next.is_ascii() => return end,
        [b'.', ..] => return end + 1,
        _ => {}
    }
    match bytes[end - 1..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => word_end(end + 1),
        _ => end,
    }
}

pub fn number(text: &str) -> Result<Literal, String> {
    let (radix, body) = radix(text);
    let suffix = INT_SUFFIXES.into_iter().find(|it| body.ends_with(it));
    let digits = body[..body.len() - suffix.map_or(0, str::len)].replace('_', "");
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        return match u64::from_str_radix(&digits, radix) {
            Ok(value) => Ok(Literal::Int(value, suffix)),
            Err(_) => Err("this number does not fit in 64 bits".to_owned()),
        };
    }
    match digits.strip_suffix("f64").unwrap_or(&digits).parse::<f64>() {
        Ok(value) if value.is_infinite() => Err("this number does not fit in `f64`".to_owned()),
        Ok(value) if radix == 10 && suffix.is_none() => Ok(Literal::Float(value)),
        _ => Err(format!(
            "`{text}` is not a number; the suffixes are `i8` to `i64`, `u8` to `u64` and `f64`"
        )),
    }
}

fn radix(text: &str) -> (u32, &str) {
    match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'o', ..] => (8, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        _ => (10, text),
    }
}

/// The offset of the first `quote` that no backslash escapes.
pub fn closing_quote(text: &str, quote: u8) -> Option<usize> {
    let mut escaped = false;
    text.bytes().position(|byte| {
        let closes = byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoted {
    /// Doubles its braces.
    String,
    Char,
    /// Holds only ASCII, but may escape any byte. Each `char` of the result is one byte.
    Bytes,
}

/// The text that `source` spells, or the part of it that is wrong and why.
pub fn unescape(source: &str, kind: Quoted) -> Result<String, (Range<usize>, &'static str)> {
    let mut text = String::with_capacity(source.len());
    let mut rest = source.chars();
    loop {
        let start = source.len() - rest.as_str().len();
        let decoded = match rest.next() {
            None => return Ok(text),
            Some('\\') if rest.as_str().starts_with('\n') => {
                rest = rest.as_str().trim_ascii_start().chars();
                continue;
            }
            Some('\\') => escape(&mut rest, kind),
            Some('{' | '}') if kind == Quoted::String => rest.next().ok_or("write braces twice"),
            Some(other) if kind == Quoted::Bytes && !other.is_ascii() => {
                Err("bytes hold only ASCII characters and escapes such as `\\xe9`")
            }
            Some(other) => Ok(other),
        };
        let end = source.len() - rest.as_str().len();
        text.push(decoded.map_err(|why| (start..end, why))?);
    }
}

fn escape(rest: &mut std::str::Chars, kind: Quoted) -> Result<char, &'static str> {
    match rest.next() {
        Some('n') => Ok('\n'),
        Some('r') => Ok('\r'),
        Some('t') => Ok('\t'),
        Some('0') => Ok('\0'),
        Some(same @ ('\\' | '\'' | '"')) => Ok(same),
        Some('x') => {
            let digits = rest.take(2).filter_map(|digit| digit.to_digit(16));
            let [high, low] = digits.collect::<Vec<_>>()[..] else {
                return Err("`\\x` takes two hexadecimal digits");
            };
            char::from_u32(high * 16 + low)
                .filter(|byte| byte.is_ascii() || kind == Quoted::Bytes)
                .ok_or("`\\x` goes up to `7f` in text; write `\\u{…}` for other characters")
        }
        Some('u') if kind != Quoted::Bytes => {
            let wrong = "`\\u{…}` takes the hexadecimal number of a Unicode character";
            let braced = rest.as_str().strip_prefix('{');
            let (digits, after) = braced.and_then(|it| it.split_once('}')).ok_or(wrong)?;
            *rest = after.chars();
            let code = u32::from_str_radix(digits, 16).ok();
            code.and_then(char::from_u32).ok_or(wrong)
        }
        Some('{' | '}') => Err("a brace in a string is written twice, with no backslash"),
        _ => Err("unknown escape; write `\\\\` for a backslash, or use a raw string"),
    }
}
