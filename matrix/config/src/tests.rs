use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimaran_targets::TargetName;

use super::*;

/// Uses every key of the first format. It must always open.
const EVERYTHING: &str = include_str!("everything.toml");

fn parse(text: &str) -> Result<Config, Error> {
    Config::parse(FILE_NAME, text, Path::new("/"))
}

#[test]
fn every_key_is_read_however_the_file_is_saved() {
    let windows = format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n"));
    for text in [EVERYTHING, &windows] {
        let config = parse(text).unwrap();
        let names: Vec<String> = config
            .targets
            .unwrap()
            .iter()
            .map(|t| t.to_string())
            .collect();
        assert_eq!(names, ["x86_64", "aarch64-linux-gnu.2.17", "sve"]);
        assert_eq!(config.table.default_cc.unwrap(), ["zig", "cc"]);
        let layers = config.suites[0].layers_for("tests/upper_case/main.my");
        assert_eq!(layers[0].settings.stack, Some(64 << 20));
        assert_eq!(
            layers[1]
                .settings
                .xfail
                .as_ref()
                .map(|xfail| xfail.why.as_str()),
            Some("towupper differs")
        );
        assert_eq!(config.suites[0].layers_for("tests/other/main.my").len(), 2);
        let release = config.release.unwrap();
        assert_eq!(release.version.unwrap(), "1.2.0-rc.1");
        assert_eq!(release.smoke.tests()[0].stdout.as_deref(), Some("hello\n"));
    }
}

#[test]
fn the_most_particular_table_wins() {
    let table = parse(EVERYTHING).unwrap().table;
    let floor = "aarch64-linux-gnu.2.17".parse::<TargetName>().unwrap();
    let options = table.options(&floor.candidates()[0]);
    assert_eq!(options.cc.unwrap(), ["ccache", "clang"]);
    assert_eq!(options.timeout_factor, Some(2.0));
    let options = table.options(&table.choose("sve").unwrap().candidates()[0]);
    assert_eq!(options.features.unwrap(), ["+sve"]);
    assert_eq!(options.timeout_factor, Some(10.0));
}

#[test]
fn an_error_gives_the_line_and_a_suggestion() {
    let suite = "[[suite]]\ncases = [\"*.c\"]\n";
    for (text, line, suggestion) in [
        ("[target.x86_64-linux-gnu.2.17]".into(), 1, "needs quotes"),
        ("[matrix]\ncc =\u{a0}'cc'".into(), 2, "U+00A0"),
        ("[matirx]".into(), 1, "did you mean `matrix`?"),
        (
            "[matrix]\ntaregts = []".into(),
            2,
            "did you mean `targets`?",
        ),
        (
            "[matrix]\ntargets = \"x86_64\"".into(),
            2,
            "for example, `targets = [",
        ),
        ("[matrix]\ntargets = []".into(), 2, "is empty"),
        (
            "[matrix]\ntargets = [\n\"x86_64\",\n\"arm46\"]".into(),
            4,
            "unknown target",
        ),
        (
            "[matrix]\nprofiles = [\"relase\"]".into(),
            2,
            "did you mean `release`?",
        ),
        ("[target.fast]\ncpu = \"x\"".into(), 1, "needs `base`"),
        (
            "[target.arm64]\n[target.aarch64]".into(),
            2,
            "has a table already",
        ),
        ("[suite]\ncases = [\"*.c\"]".into(), 1, "double brackets"),
        ("\n[[suite]]\nname = \"a\"".into(), 2, "`cases` is missing"),
        (
            "[[suite]]\ncasse = [\"*.c\"]".into(),
            2,
            "did you mean `cases`?",
        ),
        (
            format!("{suite}timeout = \"1m\""),
            3,
            "for example, `timeout = 120`",
        ),
        (format!("{suite}timeout = nan"), 3, "in seconds"),
        (
            format!("{suite}args = [\"{{flie}}\"]"),
            3,
            "did you mean `{file}`?",
        ),
        (
            format!("{suite}args = [\"{{out}}\"]"),
            3,
            "unknown placeholder",
        ),
        (
            format!("{suite}frontend = {{ command = \"cc x\" }}"),
            3,
            "`command = [",
        ),
        (
            format!("{suite}normalize = [[\"(\", \"\"]]"),
            3,
            "unclosed group",
        ),
        (
            format!("{suite}xfail-on = [\"toolchain\"]"),
            3,
            "use one of",
        ),
        (
            format!("{suite}[[suite.override]]\ntargets = [\"*-mulls\"]"),
            4,
            "no known target",
        ),
        (format!("{suite}{suite}"), 3, "two suites"),
        (format!("a = {}", "[".repeat(100_000)), 1, "not valid TOML"),
    ] {
        let error = parse(&text).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("trimaran.toml:{line}:")),
            "{error}"
        );
        assert!(error.contains(suggestion), "{error}");
    }
}

#[test]
fn only_a_word_in_braces_is_a_placeholder() {
    let text = r#"[[suite]]
        cases = ["*.c"]
        args = ["{dir}/{stem}.in", "{root}/{file}", "${HOME} {\"a\": 1} {{dir}} *.{c,h}"]"#;
    let config = parse(text).unwrap();
    let values = Values::new(Path::new("/r"), Path::new("-t/a.c"));
    let args = config.suites[0].layer.settings.args.as_ref().unwrap();
    assert_eq!(args[0].expand(values), "./-t/a.in");
    assert_eq!(args[0].expand_absolute(values), "/r/-t/a.in");
    assert_eq!(args[1].expand_absolute(values), "/r/./-t/a.c");
    assert_eq!(args[2].expand(values), "${HOME} {\"a\": 1} {dir} *.{c,h}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_config_is_read_or_refused_with_a_place(
        at in 0..EVERYTHING.len(),
        cut in 0..12usize,
        insert in "[\\[\\]{}\"=.,é0-9a-z \n]{0,3}",
    ) {
        let end = (at + cut).min(EVERYTHING.len());
        if let Err(error) = parse(&[&EVERYTHING[..at], &insert, &EVERYTHING[end..]].concat()) {
            prop_assert!(error.to_string().starts_with("trimaran.toml:"));
        }
    }
}

#[test]
fn every_settings_example_is_valid() {
    for (key, example) in [Settings::RUN_KEYS, Settings::BUILD_KEYS].concat() {
        parse(&format!("[[suite]]\ncases = ['*.c']\n{key} = {example}")).unwrap();
    }
}

#[test]
fn a_later_layer_replaces_values_and_appends_to_lists() {
    let source = "//@ args = ['a']\n//@ stderr = 'a'\n//@ args = ['{stem}']\n//@ stderr = 'b'";
    let layers = layers_in("x.c", source.as_bytes(), &TargetTable::default()).unwrap();
    let values = Values::new(Path::new("/"), Path::new("x.c"));
    let cell = RunSettings::resolve(&layers.iter().collect::<Vec<_>>(), values);
    assert_eq!(cell.args, ["x"]);
    assert_eq!(cell.stderr, ["a", "b"]);
    assert_eq!(cell.timeout.as_secs(), 60);
}
