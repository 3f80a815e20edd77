//! Reads the reports in which programs tell of their own tests, one format to a file.

mod go;
mod junit;
mod libtest;
mod tap;
#[cfg(test)]
mod tests;
mod unity;

use trimaran_config::ResultsFormat;
use trimaran_model::{Status, TestResult};

use crate::COLOUR;

/// What a program said of its tests.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestReport {
    /// The tests, as far as the report goes.
    pub tests: Vec<TestResult>,
    /// Why it cannot be taken as whole. This completes a sentence about "its report".
    pub flaw: Option<String>,
}

impl TestReport {
    /// Reads a report. Lines that belong to no format are the program's own, and are passed over.
    pub fn parse(format: ResultsFormat, bytes: &[u8]) -> TestReport {
        let text = String::from_utf8_lossy(bytes);
        let text = COLOUR.replace_all(text.trim_start_matches('\u{feff}'), "");
        let mut tests = Vec::new();
        let read = match format {
            ResultsFormat::Tap => tap::read,
            ResultsFormat::Junit => junit::read,
            ResultsFormat::Unity => unity::read,
            ResultsFormat::Libtest => libtest::read,
            ResultsFormat::Go => go::read,
        };
        let mut flaw = read(&text, &mut tests).err();
        if tests.is_empty() && (flaw.is_none() || text.trim().is_empty()) {
            flaw = Some("names no test".to_owned());
        }
        TestReport { tests, flaw }
    }
}

fn test(name: &str, status: Status, message: &str) -> TestResult {
    TestResult {
        name: name.trim().to_owned(),
        status,
        message: message.trim().to_owned(),
        seconds: 0.0,
    }
}

fn add_line(message: &mut String, line: &str) {
    if !message.is_empty() {
        message.push('\n');
    }
    message.push_str(line);
}

fn failed(tests: &[TestResult]) -> usize {
    tests.iter().filter(|t| t.status == Status::Failed).count()
}
