//! The names and versions that a config or a manifest gives to what is released.

use crate::Error;

/// With a target's name, a name and a version must fit in the 255 bytes of a file's name.
const LONGEST_LABEL: usize = 80;

/// A release's name and version become part of the names of files, on every system.
pub fn check_label(what: &str, label: &str) -> Result<(), Error> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_plain = label.chars().all(|c| is_word(c) || "-.+~".contains(c));
    if is_plain && label.starts_with(is_word) && label.len() <= LONGEST_LABEL {
        return Ok(());
    }
    Err(Error::new(format!(
        "{label:?} cannot be a release's {what}, which is part of file names: use up to \
         {LONGEST_LABEL} letters, digits and `_-.+~`, and start with a letter or digit"
    )))
}
