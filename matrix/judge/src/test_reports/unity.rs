//! The output of Unity, the test framework for C.

use std::sync::LazyLock;

use regex::Regex;
use trimaran_model::{Status, TestResult};

use super::{failed, test};

/// `file.c:12:name:FAIL: why`, or `TEST(group, name) PASS` from a verbose fixture.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r":\d+:(.*?):(PASS|FAIL|IGNORE)\b:?(.*)|(TEST\(.*?\)).* (PASS)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\d+) Tests (\d+) Failures (\d+) Ignored").expect("the pattern is valid")
});

pub fn read(text: &str, tests: &mut Vec<TestResult>) -> Result<(), String> {
    // A program may have several runs of tests, each with its summary.
    let mut summed_up = None;
    for line in text.lines() {
        if let Some(found) = RESULT.captures(line) {
            let group = |index| found.get(index).map_or("", |group| group.as_str());
            let status = match group(2) {
                "FAIL" => Status::Failed,
                "IGNORE" => Status::Skipped,
                _ => Status::Passed,
            };
            // A verbose fixture names the test before the place, and not after it.
            let before = line.find("TEST(").zip(line.find(')'));
            let before = before.and_then(|(start, end)| line.get(start..=end));
            let name = Some(group(1)).filter(|name| !name.is_empty()).or(before);
            tests.push(test(name.unwrap_or("test"), status, group(3)));
        } else if let Some(found) = SUMMARY.captures(line) {
            let [all, failures] = [1, 2].map(|index| found[index].parse().unwrap_or(usize::MAX));
            let named = &tests[summed_up.unwrap_or(0)..];
            if failed(named) < failures {
                return Err(format!("counts {failures} failed, and names fewer"));
            }
            // A fixture that is not verbose prints only a dot for a test that passes.
            if let Some(unnamed @ 1..) = all.checked_sub(named.len()) {
                tests.push(test(&format!("{unnamed} more"), Status::Passed, ""));
            }
            summed_up = Some(tests.len());
        }
    }
    if summed_up != Some(tests.len()) {
        return Err("ends without its summary, such as `3 Tests 0 Failures 0 Ignored`".to_owned());
    }
    Ok(())
}
