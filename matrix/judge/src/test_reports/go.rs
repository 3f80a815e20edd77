//! The output of a Go test program under `-test.v`, or that of `go test -json`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use trimaran_model::{Status, TestResult};

use super::{add_line, failed, test};

/// A test that leaves its line unfinished puts text before these.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"=== (?:RUN|CONT|NAME) +(\S+)$|--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)s\)$";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn read(text: &str, tests: &mut Vec<TestResult>) -> Result<(), String> {
    let text = without_json(text);
    // What each test that has started and not ended has logged.
    let mut running: IndexMap<&str, String> = IndexMap::new();
    let (mut current, mut ending) = (None, None);
    for line in text.lines().map(|line| line.trim_start_matches('\x16')) {
        let Some(found) = FRAME.captures(line) else {
            if matches!(line, "PASS" | "FAIL") {
                ending = ending.filter(|&earlier| earlier == "FAIL").or(Some(line));
            } else if let Some(log) = current.and_then(|name| running.get_mut(name)) {
                add_line(log, line.trim());
            }
            continue;
        };
        let group = |index| found.get(index).map_or("", |group| group.as_str());
        let status = match group(2) {
            "PASS" => Status::Passed,
            "FAIL" => Status::Failed,
            "SKIP" => Status::Skipped,
            _ => {
                current = Some(group(1));
                running.entry(group(1)).or_default();
                continue;
            }
        };
        let log = running.swap_remove(group(3));
        let log = log.filter(|_| status != Status::Passed).unwrap_or_default();
        tests.push(TestResult {
            seconds: group(4).parse().unwrap_or(0.0),
            ..test(group(3), status, &log)
        });
    }
    match (running.last(), ending) {
        (Some((name, _)), _) => Err(format!("ends while {name} is running")),
        (None, None) => Err("ends without `PASS` or `FAIL`".to_owned()),
        (None, Some("FAIL")) if failed(tests) == 0 => Err("ends in `FAIL`".to_owned()),
        (None, Some(_)) if tests.is_empty() => Err("names no test; it needs `-test.v`".to_owned()),
        (None, Some(_)) => Ok(()),
    }
}

/// The events of `go test -json` carry the very text that they were made from.
fn without_json(text: &str) -> String {
    let plain = |line: &str| {
        let event: serde_json::Value = serde_json::from_str(line).ok()?;
        event.get("Action")?;
        Some(event["Output"].as_str().unwrap_or_default().to_owned())
    };
    let lines = text.split_inclusive('\n');
    lines
        .map(|line| plain(line).unwrap_or_else(|| line.to_owned()))
        .collect()
}
