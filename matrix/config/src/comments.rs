//! Settings in a source's comments: `//@ exit = 3`, or `;@ [riscv64*] xfail = "why"`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Document, Layer, Settings, TargetPatterns};
use crate::{Error, Placed, TargetTable};

static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*"#;
    let pattern = format!(r"(?-u)(?://|;|#)@[ \t]+((?:\[|{key}(?:\.[ \t]*{key})*=).*)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Some text that may quote lines of a source, without the settings in them.
pub fn without_settings(text: &str) -> String {
    String::from_utf8_lossy(&SETTING.replace_all(text.as_bytes(), b"")).into_owned()
}

/// One layer for each setting in `source`, which need not be UTF-8 outside them.
pub fn layers_in(name: &str, source: &[u8], table: &TargetTable) -> Result<Vec<Layer>, Error> {
    let source = source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source);
    if !source.contains(&b'@') {
        return Ok(Vec::new());
    }
    let line_end = if source.contains(&b'\n') {
        b'\n'
    } else {
        b'\r'
    };
    let mut layers = Vec::new();
    for (index, line) in source.split(|&byte| byte == line_end).enumerate() {
        let found = line
            .contains(&b'@')
            .then(|| SETTING.captures(line))
            .flatten();
        let Some(found) = found else { continue };
        let (before, setting) = line.split_at(found.get_match().start());
        if !starts_a_comment(before, char::from(setting[0])) {
            continue;
        }
        let start = found.get(1).expect("the group always takes part").start();
        let offset = String::from_utf8_lossy(&line[..start]).len();
        let line = String::from_utf8_lossy(line.trim_ascii_end());
        layers.push(read_layer(name, &line, index + 1, offset, table)?);
    }
    Ok(layers)
}

/// Whether a marker that starts with `mark` and follows this text is outside strings and other
/// comments.
fn starts_a_comment(before: &[u8], mark: char) -> bool {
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
            "///@ exit = 3",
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
