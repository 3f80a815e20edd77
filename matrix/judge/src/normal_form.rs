//! The form in which outputs are compared.

use std::borrow::Cow;

use trimaran_config::Replacement;

/// What is changed in an output before it is compared.
#[derive(Debug, Clone, Default)]
pub struct NormalForm {
    /// The target's C library writes CRLF for each LF.
    pub crlf_is_lf: bool,
    /// The case's `normalize`.
    pub replacements: Vec<Replacement>,
}

impl NormalForm {
    /// The bytes in this form.
    pub fn of<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let mut text = Cow::Borrowed(bytes);
        if self.crlf_is_lf {
            let kept = (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            text = kept.map(|at| bytes[at]).collect();
        }
        for rule in &self.replacements {
            if let Cow::Owned(changed) = rule.pattern.replace_all(&text, rule.replace.as_bytes()) {
                text = Cow::Owned(changed);
            }
        }
        text
    }
}
