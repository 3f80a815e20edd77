//! The Test Anything Protocol, versions 12 to 14.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use trimaran_model::{Status, TestResult, count};

use super::{add_line, test};

static POINT: LazyLock<Regex> = LazyLock::new(|| {
    let directive = r"\s#\s*((?i:skip|todo))\S*\s*(.*)";
    let pattern = format!(r"^(not )?ok(?:\s+(\d+))?(?:\s+-)?(|\s.*?)(?:{directive})?$");
    Regex::new(&pattern).expect("the pattern is valid")
});

static PLAN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^1\.\.(\d+)\s*(?:#\s*(?i:skip\S*)?\s*(.*))?$").expect("the pattern is valid")
});

/// Indented lines are subtests or details, which the test point after or before them sums up.
pub fn read(text: &str, tests: &mut Vec<TestResult>) -> Result<(), String> {
    let mut plan = None;
    let mut numbers = HashSet::new();
    for line in text.lines() {
        if let Some(reason) = line.trim_start().strip_prefix("Bail out!") {
            return Err(format!("bails out: {}", reason.trim()));
        } else if let Some(point) = read_point(line, tests.len() + 1) {
            if !numbers.insert(point.0) {
                return Err(format!("has test {} twice", point.0));
            }
            tests.push(point.1);
        } else if let Some(found) = PLAN.captures(line) {
            let size: usize = found[1].parse().unwrap_or(usize::MAX);
            let reason = found.get(2).map(|reason| reason.as_str());
            if plan.replace((size, reason)).is_some() {
                return Err("has two plans".to_owned());
            }
        } else if let Some(last) = tests.last_mut().filter(|t| t.status == Status::Failed)
            && let Some(detail) = line.strip_prefix('#').or(line.strip_prefix("  "))
            && !matches!(detail.trim(), "---" | "...")
        {
            add_line(&mut last.message, detail.trim());
        }
    }
    match plan {
        None => Err("has no plan, such as `1..3`".to_owned()),
        Some((0, Some(reason))) if tests.is_empty() => {
            tests.push(test("all", Status::Skipped, reason));
            Ok(())
        }
        Some((size, _)) if size != tests.len() => Err(format!(
            "plans {} and has {}",
            count(size, "test"),
            tests.len()
        )),
        Some((size, _)) => match numbers.iter().find(|n| !(1..=size).contains(n)) {
            Some(number) => Err(format!("has a test {number}, which it does not plan")),
            None => Ok(()),
        },
    }
}

/// The number and the result of an `ok` or `not ok` line.
fn read_point(line: &str, next: usize) -> Option<(usize, TestResult)> {
    let found = POINT.captures(line)?;
    let group = |index| found.get(index).map_or("", |group| group.as_str());
    let (is_ok, number) = (group(1).is_empty(), group(2).parse().unwrap_or(next));
    let status = match (is_ok, group(4).to_lowercase().as_str()) {
        (true, "skip") => Status::Skipped,
        (true, _) => Status::Passed,
        (false, "todo") => Status::Xfailed,
        (false, _) => Status::Failed,
    };
    let mut name = group(3).trim().replace(r"\#", "#");
    if name.is_empty() {
        name = format!("test {number}");
    }
    Some((number, test(&name, status, group(5))))
}
