//! A `testcase` for each of the tests that programs report themselves, as far as there is room.

use std::collections::HashMap;

use junit_report::{Duration, TestCase, TestResult};
use trimaran_model::text::{clip, one_line};
use trimaran_model::wording::count;
use trimaran_model::{Cell, Status};

use super::{
    CASE_BYTES, MARKUP_BYTES, MESSAGE_BYTES, attribute_length, character_data, class_name,
    duration, gone_wrong, skipped,
};

const NAME_BYTES: usize = 500;
/// The markup of a test case without content, and a number to make its name unique.
const EMPTY_MARKUP_BYTES: usize = 64;
/// The line that counts a cell's tests that are not listed, with its markup.
const REMARK_BYTES: usize = 150;
const LEAST_TEXT_BYTES: usize = 200;

/// The test cases of each cell's tests, with each test's place in its cell.
pub struct OwnTests<'a>(HashMap<[&'a str; 4], Vec<(usize, TestCase)>>);

impl<'a> OwnTests<'a> {
    /// As many as fit in `room` bytes. Those that failed get the room first.
    pub fn of(cells: &'a [Cell], room: usize) -> OwnTests<'a> {
        let with_tests = || cells.iter().filter(|cell| !cell.detail.tests.is_empty());
        let mut room = room.saturating_sub(with_tests().count() * REMARK_BYTES);
        let all = cells.iter().flat_map(Cell::tests);
        let with_text = all.filter(|(test, _)| test.status.is_bad()).count();
        let text_room = (room / 2 / with_text.max(1)).clamp(LEAST_TEXT_BYTES, CASE_BYTES / 2);
        let mut chosen: HashMap<_, Vec<_>> = HashMap::new();
        for failed in [true, false] {
            for cell in with_tests() {
                let class_bytes = attribute_length(&class_name(cell));
                let tests = cell.tests().enumerate();
                for (place, (test, status)) in tests.filter(|(_, (_, it))| it.is_bad() == failed) {
                    let case = test_case(cell, test, status, text_room);
                    let Some(left) = room.checked_sub(class_bytes + size(&case)) else {
                        break;
                    };
                    room = left;
                    chosen
                        .entry(cell.identity())
                        .or_default()
                        .push((place, case));
                }
            }
        }
        OwnTests(chosen)
    }

    /// The cell's test cases, in the program's order. The cell's `own` one gives up their time, so
    /// that none is counted twice, and says how many tests are not listed.
    pub fn take(&mut self, cell: &'a Cell, own: &mut TestCase) -> Vec<TestCase> {
        let mut cases = self.0.remove(&cell.identity()).unwrap_or_default();
        cases.sort_by_key(|&(place, _)| place);
        let time: Duration = cases.iter().map(|(_, case)| case.time).sum();
        own.time = (own.time - time).max(Duration::ZERO);
        let tests = cell.detail.tests.len();
        if cases.len() < tests {
            let (unlisted, tests) = (tests - cases.len(), count(tests, "test"));
            let remark =
                format!("no room to list {unlisted} of its {tests}; see the JSON report\n");
            own.system_out
                .get_or_insert_default()
                .insert_str(0, &remark);
        }
        cases.into_iter().map(|(_, case)| case).collect()
    }
}

fn test_case(
    cell: &Cell,
    test: &trimaran_model::TestResult,
    status: Status,
    room: usize,
) -> TestCase {
    let name = clip(&one_line(&test.name), NAME_BYTES);
    let name = format!("{}::{name}", one_line(&cell.case));
    let mut case = TestCase::success(&name, duration(test.seconds));
    let first_line = test.message.trim_start().lines().next().unwrap_or_default();
    let message = clip(&one_line(first_line), MESSAGE_BYTES.min(room / 2));
    let type_ = status.to_string();
    let cause = || character_data(&test.message, room);
    match status {
        Status::Passed => {}
        Status::Skipped | Status::Xfailed => case.result = skipped(&type_, &message),
        Status::Flaky => {
            case.system_out = character_data(&format!("flaky\n{}", test.message), room)
        }
        Status::Failed | Status::Error => case.result = gone_wrong(status, type_, message, cause()),
    }
    case
}

/// No less than the test case takes in the file, apart from its class.
fn size(case: &TestCase) -> usize {
    let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    let content = match &case.result {
        TestResult::Failure { message, cause, .. }
        | TestResult::Error { message, cause, .. }
        | TestResult::SkippedWithCause { message, cause, .. } => {
            MARKUP_BYTES + attribute_length(message) + length(cause)
        }
        _ if case.system_out.is_some() => MARKUP_BYTES + length(&case.system_out),
        _ => EMPTY_MARKUP_BYTES,
    };
    attribute_length(&case.name) + content
}
