//! Finds this machine's paths in arguments and variables.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use memchr::memmem;

/// What separates the paths of a list.
const SEPARATORS: &[u8] = b":,;";

/// An absolute path in a word.
#[derive(Debug, PartialEq)]
pub struct Mention {
    /// The byte at which it starts.
    pub start: usize,
    pub path: PathBuf,
}

/// The paths in `word` that lie in one of `folders`, as in `--input=/project/a` or
/// `/project/a:/project/b`. They need not exist.
pub fn find(word: &OsStr, folders: &[PathBuf]) -> Vec<Mention> {
    let (word, mut mentions, mut start) = (word.as_bytes(), Vec::new(), 0);
    while start < word.len() {
        let is_inside_path = start > 0 && continues_path(word[start - 1]);
        let found = folders.iter().find_map(|it| path_at(&word[start..], it));
        match found.filter(|_| !is_inside_path) {
            Some(path) => {
                let length = path.as_os_str().len();
                mentions.push(Mention { start, path });
                start += length;
            }
            None => start += 1,
        }
    }
    mentions
}

fn continues_path(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) || !byte.is_ascii()
}

/// The path that `text` starts with, if that is in `folder`.
fn path_at(text: &[u8], folder: &Path) -> Option<PathBuf> {
    let rest = text.strip_prefix(folder.as_os_str().as_bytes())?;
    if rest
        .first()
        .is_some_and(|it| *it != b'/' && !SEPARATORS.contains(it))
    {
        return None;
    }
    // A file's name may hold a separator too.
    let whole = Path::new(OsStr::from_bytes(text));
    if whole.exists() {
        return Some(whole.to_owned());
    }
    let after = rest.iter().position(|byte| SEPARATORS.contains(byte));
    let length = text.len() - rest.len() + after.unwrap_or(rest.len());
    Some(OsStr::from_bytes(&text[..length]).into())
}

/// `word` with `prefix` at each of `starts`, which ascend.
pub fn with_prefix(
    word: &OsStr,
    starts: impl IntoIterator<Item = usize>,
    prefix: &Path,
) -> OsString {
    let (word, mut prefixed, mut copied) = (word.as_bytes(), Vec::new(), 0);
    for start in starts {
        prefixed.extend_from_slice(&word[copied..start]);
        prefixed.extend_from_slice(prefix.as_os_str().as_bytes());
        copied = start;
    }
    prefixed.extend_from_slice(&word[copied..]);
    OsString::from_vec(prefixed)
}

/// Undoes [`with_prefix`] in what a program has printed.
pub fn without_prefix(text: &[u8], prefix: &Path) -> Vec<u8> {
    let prefix = prefix.as_os_str().as_bytes();
    let (mut plain, mut copied) = (Vec::with_capacity(text.len()), 0);
    for start in memmem::find_iter(text, prefix) {
        plain.extend_from_slice(&text[copied..start]);
        copied = start + prefix.len();
    }
    plain.extend_from_slice(&text[copied..]);
    plain
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn paths_in(word: &str) -> Vec<String> {
        let mentions = find(word.as_ref(), &["/my, project".into()]);
        Vec::from_iter(mentions.iter().map(|it| it.path.display().to_string()))
    }

    #[test]
    fn paths_are_found_in_flags_and_lists() {
        assert_eq!(paths_in("/my, project"), ["/my, project"]);
        assert_eq!(paths_in("--in=/my, project/a b"), ["/my, project/a b"]);
        assert_eq!(
            paths_in("/usr/lib:/my, project/a:/my, project/b"),
            ["/my, project/a", "/my, project/b"]
        );
    }

    #[test]
    fn other_paths_are_left() {
        for word in ["/my, projects/a", "/home/my, project", "/etc/passwd", ""] {
            assert!(paths_in(word).is_empty(), "{word}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_program_that_prints_its_argument_prints_what_was_written(
            word in "(/p|/p/|[/:=, a-cé]){0,12}"
        ) {
            let prefix = Path::new("/tmp/x/files");
            let starts = find(word.as_ref(), &["/p".into()]).into_iter().map(|it| it.start);
            let sent = with_prefix(word.as_ref(), starts, prefix);
            prop_assert_eq!(without_prefix(sent.as_bytes(), prefix), word.as_bytes());
        }
    }
}
