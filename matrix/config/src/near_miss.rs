//! Comments that were meant as settings, and are not written as one: `//@exit = 3`.
//!
//! Such a line would look like a check and be none. Prose and other tools' directives must stay
//! comments, so a near miss has to name a real key, and to go on as a setting would.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use toml::de::DeValue;

use crate::Settings;
use crate::comments::starts_a_comment;

/// A comment that starts with `@` and a key, however these are spaced, punctuated and cased.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    let mut keys: Vec<String> = keys().map(|(key, _)| key.replace('-', "[-_ ]?")).collect();
    keys.sort_by_key(|key| usize::MAX - key.len());
    let keys = keys.join("|");
    let pattern = format!(
        r#"(?x)
        (?<opener> //+!? | /\*+!? | ;+ | \#+ | ^\s*(?: --+ | %+ | \(\* | \{{- | <!-- | \*+ | / ))
        (?<gap> \s* ) @+ [\s:]*
        (?: [\[(] (?<targets> [^\])]* ) [\])] [\s:]* )?
        ["']? (?<key> (?i-xu:{keys}) ) ["']? (?<field> (?: \.[A-Za-z0-9_]+ )* )
        (?<separator> \s* [-=:＝：>(]+ \s* | \s+ | $ )
        (?<value> .*? ) \s* (?: \*/.* | \*\) | -\}} | --> )? \s* $"#
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A line that was meant as a setting.
pub(crate) struct NearMiss {
    /// Where its comment starts in the line.
    pub offset: usize,
    /// The key, in its right spelling.
    pub key: &'static str,
    /// The comment that was probably meant.
    pub mended: String,
}

/// Also finds a well-formed setting, if its key is a real one.
pub(crate) fn find(line: &str) -> Option<NearMiss> {
    if !may_open_a_comment(line) {
        return None;
    }
    let found = CANDIDATE.captures(line)?;
    let offset = found.get_match().start();
    let mark = found["opener"].chars().next()?;
    if !starts_a_comment(&line.as_bytes()[..offset], mark) || !goes_on_as_a_setting(&found) {
        return None;
    }
    let letters = |key: &str| key.replace(['-', '_', ' '], "").to_lowercase();
    let (key, example) = keys().find(|(key, _)| letters(key) == letters(&found["key"]))?;
    let marker = match mark {
        ';' => ";@",
        '#' => "#@",
        _ => "//@",
    };
    let targets = found.name("targets");
    let targets = targets.map_or(String::new(), |list| format!("[{}] ", list.as_str()));
    let value = match value_of(&found) {
        "" => example.to_owned(),
        value if is_toml(value) => value.to_owned(),
        text => format!("{text:?}"),
    };
    Some(NearMiss {
        offset,
        key,
        mended: format!("{marker} {targets}{key}{} = {value}", &found["field"]),
    })
}

/// Each with an example of its value.
fn keys() -> impl Iterator<Item = (&'static str, &'static str)> {
    Settings::RUN_KEYS
        .iter()
        .chain(Settings::BUILD_KEYS)
        .copied()
}

/// Most lines of LLVM IR hold an `@`. This spares them the regular expression.
fn may_open_a_comment(line: &str) -> bool {
    line.match_indices('@').any(|(at, _)| {
        let before = line[..at].trim_end();
        before.ends_with(['/', '*', '!', ';', '#', '-', '%'])
    })
}

fn goes_on_as_a_setting(found: &Captures) -> bool {
    let (separator, value) = (found["separator"].trim(), value_of(found));
    // Documentation tags, such as `// @args the arguments`, have a space before the `@`.
    let is_tight = found["gap"].is_empty();
    let is_documentation = found["opener"].trim() == "*" || found["opener"].starts_with("/**");
    if separator.contains(['=', '＝']) {
        // In LLVM IR, `; @stderr = external global ptr` is code that was commented out.
        let is_global = |word| ["global", "constant", "alias"].contains(&word);
        is_toml(value) || !value.split(' ').any(is_global)
    } else if separator.contains([':', '：']) {
        is_tight || is_value(value)
    } else if value.is_empty() {
        is_tight && separator.is_empty()
    } else {
        is_value(value) && (is_tight || (separator.is_empty() && !is_documentation))
    }
}

fn value_of<'a>(found: &Captures<'a>) -> &'a str {
    let value = found.name("value").map_or("", |value| value.as_str());
    if found["separator"].contains('(') {
        value.trim_end_matches([')', ';'])
    } else {
        value.trim_end_matches(';')
    }
}

/// TOML, or one word that would not end a sentence, such as `SIGABRT` or `out.txt`.
fn is_value(text: &str) -> bool {
    let word = text.trim_end_matches(['.', '!', '?', ',']);
    let is_prose = word.chars().all(char::is_lowercase)
        && !["nonzero", "trap", "driver", "builtin"].contains(&word);
    is_toml(text) || !(is_prose || text.contains(' '))
}

fn is_toml(text: &str) -> bool {
    let without_remark = text.split(" #").next().unwrap_or(text);
    DeValue::parse(text).is_ok() || DeValue::parse(without_remark.trim_end()).is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::{TargetTable, layers_in};

    fn error(line: &str) -> Option<String> {
        let read = layers_in("a.c", line.as_bytes(), &TargetTable::default());
        read.err().map(|error| error.to_string())
    }

    #[test]
    fn a_near_miss_is_refused_with_the_line_that_was_meant() {
        for (line, meant) in [
            ("//@stderr = \"boom\"", "//@ stderr = \"boom\""),
            ("// @ stderr = \"boom\"", "//@ stderr = \"boom\""),
            ("//@ stderr: it broke", "//@ stderr = \"it broke\""),
            ("//@ compile error = 'x'", "//@ compile-error = 'x'"),
            ("//@ Compile_Error: 'x'", "//@ compile-error = 'x'"),
            ("//@ exit 3\r\n", "//@ exit = 3"),
            ("//@ exit(3)", "//@ exit = 3"),
            ("//@ exit := 3", "//@ exit = 3"),
            ("//@ signal SIGABRT", "//@ signal = \"SIGABRT\""),
            ("//@[x86_64] exit = 3", "//@ [x86_64] exit = 3"),
            ("//@\u{a0}exit = 3", "//@ exit = 3"),
            ("int x; /*@ exit = 3 */ int y;", "//@ exit = 3"),
            ("///@ exit = 3", "//@ exit = 3"),
            (" * @ exit = 3", "//@ exit = 3"),
            ("--@ exit = 3", "//@ exit = 3"),
            (";;@ exit = 3", ";@ exit = 3"),
            ("# @env.MODE = 'a'", "#@ env.MODE = 'a'"),
            ("//@ xfail-on: ['link']", "//@ xfail-on = ['link']"),
            ("//@ build-only", "//@ build-only = true"),
        ] {
            let error = error(line).unwrap_or_else(|| panic!("{line} is let through"));
            assert!(error.starts_with("a.c:1:"), "{error}");
            assert!(error.contains(&format!("write `{meant}`")), "{error}");
        }
    }

    #[test]
    fn prose_and_the_directives_of_other_tools_stay_comments() {
        for line in [
            "//@ exit codes are listed below",
            "//@ skip this.",
            "//@ compile-flags: -O",
            "//@ exit-code: 3",
            "//@ run-pass",
            "/*@ requires n > 0; */",
            "// @args: the words of the command",
            "/** @timeout 5 */",
            " * @serial",
            "; @stderr = external global ptr",
            ";@stack = internal constant [4 x i8] zeroinitializer",
            "  %1 = load %FILE*, %FILE** @stderr",
            "  call void @exit(i32 3)",
            "; CHECK: @exit = 3",
            "cleanup(); @exit(3);",
            "// //@ exit = 3",
            "// mail me@exit = 3",
            "puts(\"//@exit = 3\");",
        ] {
            assert_eq!(error(line), None, "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_key_and_its_value_are_never_passed_over(
            opener in "(//|///|/\\*|;|;;|#|--)[ \t]?@[ \t\u{a0}]{0,2}",
            (key, example) in prop::sample::select(super::keys().collect::<Vec<_>>()),
            in_capitals: bool,
            separator in " ?[=:] ?| ",
        ) {
            let typed = if in_capitals { key.to_uppercase() } else { key.to_owned() };
            let line = format!("{opener}{typed}{separator}{example}");
            let read = layers_in("a.c", line.as_bytes(), &TargetTable::default());
            prop_assert!(read.map_or(true, |layers| layers.len() == 1), "{}", line);
        }
    }
}
