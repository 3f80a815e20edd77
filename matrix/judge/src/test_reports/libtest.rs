//! The output of Rust's test harness.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use trimaran_model::{Status, TestResult};

use super::{add_line, failed, test};

static START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^test (.+?)(?: - should panic)? +\.\.\. (.*)").expect("the pattern is valid")
});

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn read(text: &str, tests: &mut Vec<TestResult>) -> Result<(), String> {
    // Where in `tests` the current run starts. A program may have several.
    let mut run = None;
    let mut has_summary = false;
    // Without capture, what a test prints comes between its name and its result.
    let mut running = None;
    let mut outputs: HashMap<&str, String> = HashMap::new();
    let mut quoted = None;
    for line in text.lines() {
        if let Some(found) = SUMMARY.captures(line) {
            let [passed, failures, ignored, measured] =
                [1, 2, 3, 4].map(|index| found[index].parse::<u32>().unwrap_or(0) as usize);
            let start = run.take().unwrap_or(tests.len());
            let named = &mut tests[start..];
            for test in named.iter_mut().filter(|t| t.status == Status::Failed) {
                let output = outputs.remove(test.name.as_str()).unwrap_or_default();
                test.message = output.trim().to_owned();
            }
            if named.len() != passed + failures + ignored + measured || failed(named) != failures {
                return Err("counts other tests than it names".to_owned());
            }
            (has_summary, quoted, running) = (true, None, None);
        } else if let Some(name) = line.strip_prefix("---- ") {
            quoted = name.strip_suffix(" stdout ----");
        } else if line == "failures:" {
            quoted = None;
        } else if let Some(name) = quoted {
            add_line(outputs.entry(name).or_default(), line);
        } else if line.starts_with("running ") && run.is_none() {
            run = Some(tests.len());
        } else {
            let mut rest = line;
            if let Some(found) = START.captures(line) {
                let (_, [name, result]) = found.extract();
                (running, rest) = (Some(name), result);
            }
            if let Some((name, (status, message))) = running.zip(result(rest)) {
                tests.push(test(name, status, message));
                running = None;
            }
        }
    }
    if run.is_some() || !has_summary {
        return Err("ends without its `test result:` line".to_owned());
    }
    Ok(())
}

fn result(text: &str) -> Option<(Status, &str)> {
    let (word, rest) = text.split_once([' ', ',']).unwrap_or((text, ""));
    match word {
        "ok" | "bench:" => Some((Status::Passed, "")),
        "FAILED" => Some((Status::Failed, "")),
        "ignored" => Some((Status::Skipped, rest)),
        _ => None,
    }
}
