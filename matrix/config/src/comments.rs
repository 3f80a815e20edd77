//! Settings in a source's comments: `//@ exit = 3`, or `;@ [riscv64*] xfail = "why"`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use trimaran_files::Encoding;

use super::{Document, Layer, Settings, TargetPatterns};
use crate::{Error, ErrorKind, Place, Placed, TargetTable, near_miss};

static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*"#;
    let pattern = format!(r"(?-u)(?://|;|#)@[ \t]+((?:\[|{key}(?:\.[ \t]*{key})*=).*)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// One layer for each setting in `source`, which need not be UTF-8 outside them.
///
/// A setting that would be missed, for its spelling or for the file's encoding, is an error.
pub fn layers_in(name: &str, source: &[u8], table: &TargetTable) -> Result<Vec<Layer>, Error> {
    if let Some(encoding) = wide_encoding(source) {
        return match first_setting(name, source) {
            Some(place) => Err(place
                .error(ErrorKind::WrongEncoding { encoding })
                .help("save the file as UTF-8")),
            None => Ok(Vec::new()),
        };
    }
    let mut layers = Vec::new();
    for (number, line) in lines_with_an_at_sign(source) {
        if let Some(offset) = setting_in(&line) {
            layers.push(read_layer(name, &line, number, offset, table)?);
        } else if let Some(miss) = near_miss::find(&line) {
            let place = Document::within(name, &line, number, miss.offset).place(0..0);
            let kind = ErrorKind::NearMiss { key: miss.key };
            return Err(place.error(kind).help(format!(
                "write `{}`, or give it in trimaran.toml. If it is only a comment, take its `@` away\n\
                 help: if such lines are another tool's, write `comments = false` in the suite",
                miss.mended
            )));
        }
    }
    Ok(layers)
}

/// Where `source` first gives one of the known settings, or nearly does, in whatever encoding.
pub fn first_setting(name: &str, source: &[u8]) -> Option<Place> {
    let mut source = Cow::from(source);
    if wide_encoding(&source).is_some() {
        // Markers and keys are ASCII, which these encodings only pad with zeros.
        source.to_mut().retain(|byte| (1..0x80).contains(byte));
    }
    lines_with_an_at_sign(&source).find_map(|(number, line)| {
        let offset = near_miss::find(&line)?.offset;
        Some(Document::within(name, &line, number, offset).place(0..0))
    })
}

fn wide_encoding(source: &[u8]) -> Option<Encoding> {
    Encoding::of_mark(source).filter(|encoding| *encoding != Encoding::Utf8)
}

/// Each with its number, and without its line end.
fn lines_with_an_at_sign(source: &[u8]) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let source = source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source);
    // Most sources have none, and need not be split.
    let source = if source.contains(&b'@') { source } else { &[] };
    let line_end = if source.contains(&b'\n') {
        b'\n'
    } else {
        b'\r'
    };
    (1..)
        .zip(source.split(move |&byte| byte == line_end))
        .filter(|(_, line)| line.contains(&b'@'))
        .map(|(number, line)| (number, String::from_utf8_lossy(line.trim_ascii_end())))
}

/// Where the setting starts, after its marker, if the line has one.
fn setting_in(line: &str) -> Option<usize> {
    let found = SETTING.captures(line.as_bytes())?;
    let (before, comment) = line.as_bytes().split_at(found.get_match().start());
    let setting = found.get(1)?;
    starts_a_comment(before, char::from(comment[0])).then_some(setting.start())
}

/// Whether a marker that starts with `mark` and follows this text is outside strings and other
/// comments.
pub(crate) fn starts_a_comment(before: &[u8], mark: char) -> bool {
    let code = String::from_utf8_lossy(before);
    let code = code
        .replace("\\\\", "")
        .replace("\\\"", "")
        .replace("'\"'", "");
    let pieces: Vec<&str> = code.split('"').collect();
    let outside_strings: String = pieces.iter().copied().step_by(2).collect();
    let in_comment = match mark {
        '/' => {
            outside_strings.contains("//")
                || outside_strings.ends_with('/')
                || outside_strings.rfind("/*") > outside_strings.rfind("*/")
                || code.trim_start().starts_with("* ")
        }
        _ => outside_strings.contains(mark) || outside_strings.contains("//"),
    };
    pieces.len() % 2 == 1 && !in_comment
}

fn read_layer(
    name: &str,
    line: &str,
    number: usize,
    mut offset: usize,
    table: &TargetTable,
) -> Result<Layer, Error> {
    let place = Document::within(name, line, number, offset).place(0..0);
    let mut targets = None;
    if let Some(rest) = line[offset..].strip_prefix('[') {
        let parts = rest
            .split_once(']')
            .filter(|(_, setting)| setting.contains('='));
        let (patterns, setting) = parts.ok_or_else(|| {
            let error = place.error("this is not a setting for some targets");
            error.help("for example, `[riscv64*, *-gnu] xfail = \"the reason\"`")
        })?;
        let placed = |pattern: &str| Placed {
            value: pattern.to_owned(),
            place: place.clone(),
        };
        targets = Some(TargetPatterns::parse(
            patterns.split(',').map(placed).collect(),
            table,
        )?);
        offset = line.len() - setting.len();
    }
    let document = Document::within(name, line, number, offset);
    let keys = [Settings::RUN_KEYS, Settings::BUILD_KEYS];
    Ok(Layer {
        targets,
        profiles: None,
        is_comment: true,
        settings: Settings::read(&document.table(&keys)?)?,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Declared;

    fn read(source: &str) -> Result<Vec<Layer>, Error> {
        layers_in("a.c", source.as_bytes(), &TargetTable::default())
    }

    #[test]
    fn a_setting_is_found_however_the_file_is_saved() {
        for source in [
            "//@ exit = 3",
            "//@ \"exit\" = 3",
            "\u{feff};@ exit=3\r\n",
            "x\n\t#@  exit = 3 # why\n",
            "puts(\"a \\\" // b\"); //@ exit = 3",
            "//@ [arm64, *-gnu] exit = 3",
            "*p = '\"'; /* a */ }//@ exit = 3",
            "#include <stdio.h> //@ exit = 3",
            "// a file of an old Mac\r//@ exit = 3\rint x;",
        ] {
            let layers = read(source).unwrap();
            assert_eq!(
                layers[0].settings.ending,
                Some(Declared::Exit(3)),
                "{source}"
            );
        }
    }

    #[test]
    fn other_comments_are_only_comments() {
        for source in [
            "//@{",
            ";@str = constant",
            "//@ see the note",
            "// write //@ exit = 3",
            " * as in //@ exit = 3",
            "; as in ;@ exit = 3",
            "puts(\" //@ exit = 3\");",
        ] {
            assert!(read(source).unwrap().is_empty(), "{source}");
        }
    }

    #[test]
    fn a_bad_setting_is_placed_and_gets_a_suggestion() {
        for (source, wanted) in [
            ("\n//@ exti = 3", "a.c:2:5: unknown key `exti`"),
            ("//@ exti = 3", "did you mean `exit`?"),
            ("//@ [risc64*] exit = 3", "did you mean `riscv64*`?"),
            ("//@ [riscv64*]", "not a setting"),
            ("//@ evn.MODE = 'a'", "did you mean `env`?"),
            ("//@ exit = 256", "from 0 to 255"),
            ("//@ signal = \"SIGABORT\"", "did you mean `SIGABRT`?"),
            ("//@ skip = why", "not valid TOML"),
        ] {
            let error = read(source).unwrap_err().to_string();
            assert!(error.contains(wanted), "{error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_line_is_read_or_refused_with_its_place(
            before in prop::collection::vec(14..=255u8, 0..4),
            setting in "(\\[[a-z*{,é]{0,5}\\]? ?)?(exit|args|env|stack|timeout|normalize) ?=[^\n]{0,12}",
        ) {
            let source = [&before[..], b" //@ ", setting.as_bytes()].concat();
            if let Err(error) = layers_in("a.c", &source, &TargetTable::default()) {
                prop_assert!(error.to_string().starts_with("a.c:1:"));
            }
        }
    }
}
