//! Names the encoding that a byte-order mark announces.

use std::fmt;

/// An encoding of Unicode, in either byte order. It prints as its usual name, such as `UTF-16`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// What Trimaran reads.
    Utf8,
    /// What Windows PowerShell's `>` writes.
    Utf16,
    /// Four bytes for each character.
    Utf32,
}

impl Encoding {
    /// The encoding whose byte-order mark `bytes` start with, if they start with one.
    pub fn of_mark(bytes: &[u8]) -> Option<Encoding> {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] => Some(Encoding::Utf8),
            // UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some(Encoding::Utf32),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(Encoding::Utf16),
            _ => None,
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Encoding::Utf8 => "UTF-8",
            Encoding::Utf16 => "UTF-16",
            Encoding::Utf32 => "UTF-32",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_is_named_in_both_byte_orders() {
        let name = |bytes: &[u8]| Encoding::of_mark(bytes).map(|encoding| encoding.to_string());
        assert_eq!(name("\u{feff}a".as_bytes()).unwrap(), "UTF-8");
        assert_eq!(name(b"\xff\xfea\0").unwrap(), "UTF-16");
        assert_eq!(name(b"\xfe\xff\0a").unwrap(), "UTF-16");
        assert_eq!(name(b"\xff\xfe\0\0a\0\0\0").unwrap(), "UTF-32");
        assert_eq!(name(b"\0\0\xfe\xff").unwrap(), "UTF-32");
        assert_eq!([name(b""), name(b"\xff"), name(b"abc")], [None, None, None]);
    }
}
