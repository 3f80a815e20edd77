//! The tests of a Meson project.
//!
//! Meson's introspection leaves out `should_fail`, the default test setup, and how a test's
//! variables combine with the caller's. So Meson also *rehearses* the tests: it runs each behind a
//! wrapper that passes at once, and its log then tells all three.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;
use trimaran_config::ResultsFormat;

use super::timeouts;
use crate::systems::read_json;
use crate::test::timeout_of;
use crate::{Error, Order, Passing, Site, Step, Test};

/// Passes under every protocol.
const WRAPPER: &str = "/bin/sh -c 'echo 1..1; echo ok 1' sh";

const LOG_NAME: &str = "rehearsal";

/// The exit codes of the GNU convention, which Meson follows.
const SKIP_CODE: u8 = 77;
const ERROR_CODE: u8 = 99;

/// TAP allows this, but Meson takes it for a failure.
static TODO_THAT_PASSED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^ok\b[^#\n]*#\s*(?i:todo)\b").expect("the pattern is valid"));

#[derive(Deserialize)]
struct Listed {
    name: String,
    cmd: Vec<String>,
    env: BTreeMap<String, String>,
    workdir: Option<PathBuf>,
    timeout: Option<f64>,
    /// Each is `project` or `project:suite`.
    suite: Vec<String>,
    is_parallel: bool,
    priority: i64,
    protocol: String,
}

#[derive(Deserialize)]
struct Rehearsed {
    name: String,
    result: String,
    command: Option<Vec<String>>,
    env: BTreeMap<String, String>,
}

pub fn list(site: &Site) -> Result<Vec<Test>, Error> {
    let listed: Vec<Listed> = read_json(&site.build.join("meson-info/intro-tests.json"))?;
    if listed.is_empty() {
        return Ok(Vec::new());
    }
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for test in &listed {
        *uses.entry(&test.name).or_default() += 1;
    }
    let mut rehearsals = rehearse(site)?.into_iter().peekable();
    let multiplier = timeouts::multiplier(site)?;
    let mut tests = Vec::new();
    for listed in &listed {
        let mut test = describe(listed, site, multiplier);
        if let Some(suite) = listed.suite.first().filter(|_| uses[&*listed.name] > 1) {
            test.name = format!("{suite} / {}", listed.name);
        }
        match rehearsals.next_if(|rehearsed| rehearsed.is_of(listed)) {
            Some(rehearsed) => rehearsed.complete(&mut test, listed, site),
            None => test.disabled = Some("the default test setup leaves it out".into()),
        }
        tests.push(test);
    }
    match rehearsals.next() {
        None => Ok(tests),
        Some(Rehearsed { name, .. }) => {
            let cause = format!("`{name}` is not where its introspection has it");
            Err(Error::unreadable("Meson's log of its tests", cause))
        }
    }
}

fn describe(listed: &Listed, site: &Site, multiplier: f64) -> Test {
    let mut test = Test {
        name: listed.name.clone(),
        command: listed.cmd.clone(),
        dir: listed.workdir.clone().unwrap_or(site.build.to_owned()),
        timeout: Some(timeout_of(
            listed.timeout.unwrap_or(0.0).max(0.0) * multiplier,
        )),
        order: Order {
            serial: !listed.is_parallel,
            priority: listed.priority,
            ..Order::default()
        },
        ..Test::default()
    };
    match listed.protocol.as_str() {
        "exitcode" | "gtest" => {
            test.passing = Passing {
                skip_code: Some(SKIP_CODE),
                error_code: Some(ERROR_CODE),
                ..Passing::default()
            }
        }
        "tap" => {
            test.passing.results = Some(ResultsFormat::Tap);
            test.passing.fail_patterns.push(TODO_THAT_PASSED.clone());
        }
        "rust" => test.passing.results = Some(ResultsFormat::Libtest),
        other => test.refused = Some(format!("its protocol `{other}` is not supported")),
    }
    test
}

/// With one process at a time, the log has the tests in the order of the introspection.
fn rehearse(site: &Site) -> Result<Vec<Rehearsed>, Error> {
    let command = site.command("meson").dir(site.build);
    let command = command.args(["test", "--no-rebuild", "--num-processes", "1"]);
    let ran = site.run(
        Step::List,
        command.args(["--logbase", LOG_NAME, "--wrapper", WRAPPER]),
    );

    // The logs hold the caller's variables, which must not stay in a cache.
    let folder = site.build.join("meson-logs");
    let mut log = None;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(LOG_NAME) {
            if entry.path().extension().is_some_and(|it| it == "json") {
                log = fs::read(entry.path()).ok();
            }
            fs::remove_file(entry.path()).map_err(|error| Error::file(&entry.path(), error))?;
        }
    }
    let log = log.unwrap_or_default();
    // Meson fails whenever a test that should fail has passed.
    if log.is_empty() || !matches!(ran, Err(Error::Failed { .. })) {
        ran?;
    }
    let lines = serde_json::Deserializer::from_slice(&log).into_iter();
    let lines: Result<_, _> = lines.collect();
    lines.map_err(|error| Error::unreadable("Meson's log of its tests", error))
}

impl Rehearsed {
    /// The log puts a test's suites before its name, and wrappers before its command.
    fn is_of(&self, listed: &Listed) -> bool {
        let has_command = |words: &Vec<String>| {
            words
                .windows(listed.cmd.len().max(1))
                .any(|it| it == listed.cmd)
        };
        self.name.ends_with(&listed.name) && self.command.as_ref().is_none_or(has_command)
    }

    fn complete(self, test: &mut Test, listed: &Listed, site: &Site) {
        match self.result.as_str() {
            "UNEXPECTEDPASS" => {
                test.passing.expected_failure = true;
                test.passing.must_end_well = listed.protocol == "tap";
            }
            "OK" | "SKIP" => {}
            other => test.refused = Some(format!("Meson's rehearsal of it ended as {other}")),
        }
        let is_own = |(name, value): &(String, String)| {
            listed.env.contains_key(name) || site.variable(name).as_ref() != Some(value)
        };
        test.env = self.env.into_iter().filter(is_own).collect();
    }
}
