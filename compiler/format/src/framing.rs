//! What the parser does not see of a file, and formatting keeps: its mark and its line ends.

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy)]
pub struct Framing {
    mark: &'static str,
    line_end: &'static str,
}

impl Framing {
    /// A file that mixes line ends gets those of its first line.
    pub fn of(text: &str) -> Framing {
        let line_end = match text.find('\n') {
            // In `\r\r\n`, the first CR may be a part of a string. Before a bare LF it would not be.
            Some(at) if text[..at].ends_with('\r') || text.contains("\r\r\n") => "\r\n",
            None if text.contains('\r') => "\r",
            _ => "\n",
        };
        let has_mark = text.starts_with(BYTE_ORDER_MARK);
        Framing {
            mark: if has_mark { BYTE_ORDER_MARK } else { "" },
            line_end,
        }
    }

    /// `text` has no mark, and its lines end in LF.
    pub fn apply(self, mut text: String) -> String {
        if self.line_end != "\n" {
            text = text.replace('\n', self.line_end);
        }
        text.insert_str(0, self.mark);
        text
    }
}
