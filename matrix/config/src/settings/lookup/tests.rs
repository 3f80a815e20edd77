use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Declared, Expected, Input, RunSettings, TargetTable, layers_in};

const SOURCE: &str = "tests/a/b~.c";

const JSON: &str =
    r#"{"a/b~.c": {"code": 3, "text": "a b", "list": ["a b", 1], "yes": true, "no": false}}"#;

/// The run of a case with these settings, one on each line, and this source. A lookup that finds
/// nothing is an error too.
fn run(settings: &str, source: impl AsRef<[u8]>) -> Result<RunSettings, String> {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    fs::create_dir_all(root.join("tests/a")).unwrap();
    fs::write(root.join(SOURCE), source).unwrap();
    fs::write(root.join("r.json"), JSON).unwrap();
    let comments = format!("//@ {}", settings.replace('\n', "\n//@ "));
    let layers = layers_in("settings", comments.as_bytes(), &TargetTable::default());
    let layers = layers.map_err(|error| error.to_string())?;
    let values = Values::new(root, Path::new(SOURCE));
    let cell = LookupReader::default().follow(&Vec::from_iter(&layers), values);
    let cell = cell.map_err(|error| error.to_string())?;
    let run = RunSettings::resolve(&cell.layers(), values);
    cell.unresolved.map_or(Ok(run), Err)
}

fn in_json(key: &str, field: &str) -> Result<RunSettings, String> {
    let lookup = format!("file = 'r.json', pointer = '/{{file}}/{field}', relative-to = 'tests'");
    run(&format!("{key} = {{ {lookup} }}"), "")
}

fn text(text: &str) -> Option<Expected<PathBuf>> {
    Some(Expected::Text(text.as_bytes().into()))
}

#[test]
fn each_match_is_a_line() {
    for (lookup, source, wanted) in [
        (
            "pattern = '# Output: ?(.*)'",
            "x # Output: a\n# Output:\n# Output:  b",
            "a\n\n b\n",
        ),
        ("pattern = '^> (.*)$'", "\u{feff}> é\r\n> b\r\n", "é\nb\n"),
        ("pattern = '^> (.*)$'", "> a\r> b\r", "a\nb\n"),
        ("pattern = '(?s)<\\n?(.*?)>'", "<\r\na\r\nb\r\n>", "a\nb\n"),
        ("pattern = '<(.*)>|=(.*)'", "=a\n<b>", "a\nb\n"),
        (
            "pattern = '(.)=(.)', replace = '${2}x$1$$'",
            "a=b",
            "bxa$\n",
        ),
        ("pattern = '> (.*)', default = ''", "nothing", ""),
    ] {
        let found = run(&format!("expected = {{ {lookup} }}"), source).unwrap();
        assert_eq!(found.expected_file, text(wanted), "{lookup}");
    }
}

#[test]
fn json_values_become_settings() {
    assert_eq!(
        in_json("exit", "code").unwrap().ending,
        Some(Declared::Exit(3))
    );
    assert_eq!(
        in_json("expected", "text").unwrap().expected_file,
        text("a b")
    );
    assert_eq!(
        in_json("expected", "list").unwrap().expected_file,
        text("a b\n1\n")
    );
    assert_eq!(
        in_json("stdin", "text").unwrap().stdin,
        Some(Input::Text("a b".into()))
    );
    assert_eq!(in_json("args", "text").unwrap().args, ["a", "b"]);
    assert_eq!(in_json("args", "list").unwrap().args, ["a b", "1"]);
    assert_eq!(in_json("stderr", "list").unwrap().stderr, ["a b", "1"]);
    assert_eq!(in_json("compile-error", "yes").unwrap().compile_error, [""]);
    assert!(in_json("compile-error", "no").unwrap().runs());
    assert!(!in_json("skip", "yes").unwrap().runs());
    assert!(in_json("skip", "no").unwrap().runs());
    assert_eq!(in_json("xfail", "text").unwrap().xfail.unwrap().why, "a b");
}

#[test]
fn arguments_are_split_as_by_a_shell_and_stay_text() {
    let found = run(
        "args = { pattern = 'ARGS:(.*)' }",
        "ARGS: 'a b' {file}\nARGS: c\\ d",
    );
    assert_eq!(found.unwrap().args, ["a b", "{file}", "c d"]);
}

#[test]
fn only_the_lookups_that_a_cell_needs_must_find_something() {
    let lookup = "exit = { pattern = 'exit (.*)' }";
    for later in [
        "exit = 1",
        "skip = 'why'",
        "build-only = true",
        "compile-error = { pattern = '(x)' }",
    ] {
        assert!(run(&format!("{lookup}\n{later}"), "x").is_ok(), "{later}");
    }
    let optional = run("exit = 1\nexit = { pattern = '(y)', optional = true }", "x");
    assert_eq!(optional.unwrap().ending, Some(Declared::Exit(1)));
    assert!(run(&format!("exit = 1\n{lookup}"), "x").is_err());
}

#[test]
fn what_is_wrong_names_its_place() {
    for (setting, wanted) in [
        (
            "exit = { patern = '(a)' }",
            "settings:1:14: unknown key `patern`",
        ),
        (
            "exit = { pattern = '(a' }",
            "settings:1:24: regex parse error",
        ),
        (
            "exit = { pattern = 'a' }",
            "settings:1:24: `pattern` needs a group",
        ),
        (
            "exit = { pattern = '(a)', replace = '$1x' }",
            "names the group `1x`",
        ),
        (
            "exit = { optional = true }",
            "needs a `pattern` or a `file`",
        ),
        (
            "exit = { file = 'r.json', pointer = 'a' }",
            "starts with `/`",
        ),
        (
            "exit = { file = 'x', default = 256 }",
            "settings:1:36: `exit` is a number",
        ),
        (
            "exit = { pattern = 'b (.*)' }",
            "b~.c:2:1: `exit` is a number",
        ),
        (
            "exit = { pattern = '([0-9])' }",
            "b~.c:3:1: `exit` has one value",
        ),
        (
            "exit = { pointer = '/a' }",
            "b~.c:1:1: this is not valid JSON",
        ),
        (
            "exit = { file = 'r.json', pointer = '/{stem}' }",
            "r.json has no `/b~0`",
        ),
        ("exit = { file = 'tests' }", "not a regular file"),
        (
            "args = { pattern = 'b (.*)' }",
            "b~.c:2:1: `args` is split as by a shell",
        ),
        ("stderr = { pattern = 'a()' }", "finds nothing: the text in"),
    ] {
        let error = run(setting, "a 1\nb 'x\nc 2").unwrap_err();
        assert!(error.contains(wanted), "{error}");
    }
    let error = in_json("exit", "yes").unwrap_err();
    assert!(
        error.contains("r.json has true at `/a~1b~0.c/yes`"),
        "{error}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_line_keeps_its_bytes_whatever_its_line_end(
        lines in prop::collection::vec(prop::collection::vec(14..=255u8, 0..6), 1..4),
        end in "\r?\n",
    ) {
        let source = lines.iter().flat_map(|line| [b"> ", &line[..], end.as_bytes()].concat());
        let found = run("expected = { pattern = '^> (.*)' }", Vec::from_iter(source)).unwrap();
        let wanted = [lines.join(&b'\n'), vec![b'\n']].concat();
        prop_assert_eq!(found.expected_file, Some(Expected::Text(wanted.into())));
    }
}
