//! JUnit XML, in the plain form that GitLab, Jenkins and GitHub's reporters all accept.

mod own_tests;

use std::collections::HashMap;
use std::io::{self, Write};

use indexmap::IndexMap;
use junit_report::{Duration, Report, TestCase, TestResult, TestSuite};
use trimaran_model::text::{clip, excerpt, one_line, visible};
use trimaran_model::{Cell, Results, Status, UNCHANGED};

use crate::failure::{failures_of, tell_failed_tests};
use crate::grid::Grid;
use own_tests::OwnTests;

/// How every JUnit report starts.
pub(crate) const SIGNATURE: &str = r#"<?xml version="1.0" encoding="utf-8"?><testsuites"#;

/// The text of one test case, which leaves room for its names within 64 KB.
const CASE_BYTES: usize = 56_000;
/// GitLab drops a file of 30 MB.
const FILE_BYTES: usize = 25_000_000;
/// The tags and attribute names of one test case, and the mark of one that did not run.
const MARKUP_BYTES: usize = 230;
const MESSAGE_BYTES: usize = 400;
/// A cell's own test case names this many of its failed tests.
const NAMED_TESTS: usize = 20;

pub(crate) fn write(results: &Results, sink: &mut dyn Write) -> io::Result<()> {
    let grid = Grid::of(results);
    let (room, room_for_tests) = share_room(&results.cells);
    let mut own_tests = OwnTests::of(&results.cells, room_for_tests);
    let mut suites: IndexMap<String, TestSuite> = IndexMap::new();
    let mut names = Names::default();
    for row in &grid.rows {
        let failures = failures_of(&grid, row);
        for &cell in &row.cells {
            let failure = failures
                .iter()
                .find(|failure| failure.cells.contains(&cell));
            let mut case = test_case(cell, failure.map(|failure| &*failure.label), room);
            let tests = own_tests.take(cell, &mut case);
            let class = class_name(cell);
            let suite = suites
                .entry(class.clone())
                .or_insert_with_key(|class| suite(class));
            for mut case in [case].into_iter().chain(tests) {
                case.name = names.unique(&class, case.name);
                case.set_classname(&class);
                suite.add_testcase(case);
            }
        }
    }

    let mut report = Report::new();
    // A cell in error already turns the report red and says why, so the run needs no case of its own.
    let shown = !results.interrupted
        && results.error.is_none()
        && results
            .cells
            .iter()
            .any(|cell| cell.status == Status::Error);
    let mut run = suite("trimaran");
    if let Some(doubt) = results.doubt().filter(|_| !shown) {
        let mut case = TestCase::success("the run is complete", Duration::ZERO);
        case.set_classname("trimaran");
        case.result = TestResult::Error {
            type_: results.verdict().word().to_owned(),
            message: clip(&one_line(&doubt), MESSAGE_BYTES),
            cause: character_data(&doubt, CASE_BYTES),
        };
        run.add_testcase(case);
    }
    // These are no test cases: CI adds up the jobs' files, and another job may have run them.
    let left_out = results
        .left_out
        .iter()
        .map(|what| format!("left out: {what}\n"));
    run.system_out = character_data(&left_out.collect::<String>(), CASE_BYTES);
    if !run.testcases.is_empty() || run.system_out.is_some() {
        report.add_testsuite(run);
    }
    report.add_testsuites(suites.into_values().map(with_short_time));
    report.write_xml(&mut *sink).map_err(io::Error::other)?;
    writeln!(sink)
}

/// The names that are taken in each class, with how often each was asked for.
#[derive(Default)]
struct Names(HashMap<(String, String), usize>);

impl Names {
    /// A program may give two tests one name, and escaping can make two names equal. GitLab would
    /// keep only one of them, so the later ones get a number.
    fn unique(&mut self, class: &str, mut name: String) -> String {
        loop {
            let uses = self.0.entry((class.to_owned(), name.clone())).or_default();
            *uses += 1;
            if *uses == 1 {
                return name;
            }
            name = format!("{name} ({uses})");
        }
    }
}

fn class_name(cell: &Cell) -> String {
    one_line(&format!("{}.{}.{}", cell.suite, cell.target, cell.profile))
}

fn duration(seconds: f64) -> Duration {
    Duration::milliseconds(((seconds * 1000.0).round() as u32).into())
}

fn suite(name: &str) -> TestSuite {
    let mut suite = TestSuite::new(name);
    suite.timestamp = suite.timestamp.truncate_to_second();
    suite.package = "trimaran".to_owned();
    suite
}

/// Jenkins's schema allows a suite's time three decimals; `junit-report` prints it as a sum of
/// floats, such as 1.1179999999999999. A millisecond more or two gives one that prints short.
fn with_short_time(mut suite: TestSuite) -> TestSuite {
    let decimals = |time: Duration| {
        time.as_seconds_f64()
            .to_string()
            .split('.')
            .nth(1)
            .map_or(0, str::len)
    };
    let mut total = suite.time();
    while let Some(last) = suite.testcases.last_mut().filter(|_| decimals(total) > 3) {
        last.time += Duration::MILLISECOND;
        total += Duration::MILLISECOND;
    }
    suite
}

fn test_case(cell: &Cell, label: Option<&str>, room: usize) -> TestCase {
    let detail = &cell.detail;
    let mut case = TestCase::success(&one_line(&cell.case), duration(detail.timings.total()));
    let problem = match label {
        Some(label) => format!("{} [{label}]", cell.problem()),
        None => cell.problem(),
    };
    // As an attribute, a character can take six bytes.
    let message = clip(&one_line(&problem), MESSAGE_BYTES.min(room / 8).max(40));
    let room = room.saturating_sub(attribute_length(&message));
    let type_ = cell
        .reason
        .map_or(cell.status.to_string(), |reason| reason.to_string());
    let cause = || character_data(&details(cell, &problem), room / 2);
    match cell.status {
        Status::Passed => {
            if detail.build_only {
                case.result = skipped("build-only", "built, but not run");
            } else if detail.unchanged {
                case.result = skipped("unchanged", UNCHANGED);
            }
            return case;
        }
        Status::Skipped | Status::Xfailed => {
            case.result = skipped(&cell.status.to_string(), &message);
            return case;
        }
        Status::Flaky => {
            let remark = format!(
                "flaky: passed at attempt {}\n{}",
                detail.attempts,
                details(cell, &problem)
            );
            case.system_out = character_data(&remark, room);
            return case;
        }
        Status::Failed | Status::Error => {
            case.result = gone_wrong(cell.status, type_, message, cause())
        }
    }
    case.system_out = character_data(&detail.stdout, room / 4);
    case.system_err = character_data(&detail.stderr, room / 4);
    case
}

fn gone_wrong(status: Status, type_: String, message: String, cause: Option<String>) -> TestResult {
    if status == Status::Error {
        TestResult::Error {
            type_,
            message,
            cause,
        }
    } else {
        TestResult::Failure {
            type_,
            message,
            cause,
        }
    }
}

fn skipped(kind: &str, message: &str) -> TestResult {
    TestResult::SkippedWithCause {
        type_: kind.to_owned(),
        message: message.to_owned(),
        cause: None,
    }
}

/// What a reader needs, with the lines that must survive shortening at its head and tail.
fn details(cell: &Cell, problem: &str) -> String {
    let detail = &cell.detail;
    let mut parts = vec![
        problem.to_owned(),
        tell_failed_tests(cell, NAMED_TESTS, MESSAGE_BYTES),
        detail.diff.clone(),
        detail.log.clone(),
    ];
    parts.extend(detail.warnings.iter().cloned());
    parts.extend(detail.notes.iter().map(|note| format!("note: {note}")));
    parts.extend(
        detail
            .artifacts
            .iter()
            .map(|folder| format!("artifacts: {folder}")),
    );
    if !detail.reproduce.is_empty() {
        parts.push(format!("reproduce:\n{}", detail.reproduce));
    }
    parts.retain(|part| !part.is_empty());
    parts
        .iter()
        .map(|part| part.trim_end_matches('\n'))
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// Text for a CDATA section, into which `junit-report` puts it unchecked.
fn character_data(text: &str, room: usize) -> Option<String> {
    // Jenkins and GitLab attach the file that an `[[ATTACHMENT|path]]` in the output names.
    let legal = visible(text)
        .replace("]]>", r"]]\x3e")
        .replace("[[ATTACHMENT|", r"[[ATTACHMENT\x7c");
    Some(excerpt(legal.as_bytes(), room)).filter(|text| !text.is_empty())
}

fn attribute_length(text: &str) -> usize {
    text.len() + text.matches(['<', '>', '&', '"', '\'']).count() * "quot;".len()
}

/// Shares what is left of the file, after the names, among the cells that have something to say.
/// Gives the room for each of them, and that for all the programs' own tests.
fn share_room(cells: &[Cell]) -> (usize, usize) {
    let fixed = |cell: &Cell| {
        let names = cell.identity();
        MARKUP_BYTES + names.map(attribute_length).iter().sum::<usize>()
    };
    let left = FILE_BYTES.saturating_sub(cells.iter().map(fixed).sum());
    let with_text = cells
        .iter()
        .filter(|cell| cell.status != Status::Passed)
        .count();
    let has_tests = cells.iter().any(|cell| !cell.detail.tests.is_empty());
    let for_cells = if has_tests { left / 4 } else { left };
    let room = CASE_BYTES.min(for_cells / with_text.max(1));
    (room, left - room * with_text)
}
