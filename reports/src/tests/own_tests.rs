//! The tests that programs report themselves, in each report.

use roxmltree::Document;
use serde_json::json;
use trimaran_model::Status::{Failed, Flaky, Passed, Skipped};

use super::console::plain;
use super::html::browse;
use super::junit::{distinct_names, named, xml};
use super::*;

fn fail(cell: &mut Cell, message: &str) {
    cell.status = Failed;
    cell.reason = Some(Reason::Output);
    cell.detail.phase = Some(Phase::Compare);
    cell.detail.message = message.into();
    cell.detail.reproduce = "trimaran matrix".into();
}

/// One case, of whose three tests one fails on aarch64.
fn small_run() -> Results {
    run(1, &[X86, ARM], &["release"], |_, cell| {
        cell.detail.timings.run = 1.0;
        cell.detail.tests = vec![
            own_test("adds", Passed, ""),
            own_test("signs", Passed, ""),
            own_test("adds", Skipped, "no FPU"),
        ];
        cell.detail.tests[0].seconds = 0.25;
        if cell.target == ARM {
            fail(cell, "1 of 3 tests failed");
            cell.detail.tests[1] = own_test("signs", Failed, "wanted -1\ngot 255\n");
        }
    })
}

/// Each test case's name and time, and the tag of its verdict.
fn test_cases(results: &Results) -> Vec<String> {
    let xml = xml(results);
    let document = Document::parse(&xml).unwrap();
    let cases = named(&document, "testcase").into_iter().map(|case| {
        let [name, time] = ["name", "time"].map(|key| case.attribute(key).unwrap());
        let verdict = case.first_child().map_or("-", |it| it.tag_name().name());
        format!("{name} {time} {verdict}")
    });
    cases.collect()
}

#[test]
fn a_failed_test_is_told_and_counted_in_every_report() {
    let results = small_run();
    let html = rendered(crate::html::write, &results);
    for report in [
        plain(&results),
        crate::github::summary(&results, 1 << 20),
        html,
    ] {
        let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains("FAIL signs wanted -1 got 255"), "{report}");
        assert!(words.contains("6 tests in 2 cells: 3 passed, 1 failed, 2 skipped"));
    }
    let wanted = [
        "t/00000.c 0.75 -",
        "t/00000.c::adds 0.25 -",
        "t/00000.c::signs 0 -",
        "t/00000.c::adds (2) 0 skipped",
        "t/00000.c 0.75 failure",
        "t/00000.c::adds 0.25 -",
        "t/00000.c::signs 0 failure",
        "t/00000.c::adds (2) 0 skipped",
    ];
    assert_eq!(test_cases(&results), wanted);
}

#[test]
fn junit_is_red_exactly_when_the_cell_is() {
    let failures = |results: &Results| xml(results).matches("<failure ").count();
    let mut results = small_run();
    results.cells[1].status = Flaky;
    assert_eq!(failures(&results), 0);
    assert!(plain(&results).contains("3 passed, 1 flaky, 2 skipped"));
    fail(&mut results.cells[0], "it crashed after its last test");
    assert_eq!(failures(&results), 1);
}

#[test]
fn cells_in_which_different_tests_fail_are_told_apart() {
    let mut results = small_run();
    fail(&mut results.cells[0], "1 of 3 tests failed");
    results.cells[0].detail.tests[0].status = Failed;
    let console = plain(&results);
    assert!(console.contains("FAIL adds") && console.contains("FAIL signs"));
}

/// Two cells of 100,000 tests, of which the last 30 fail in the second, and one more case.
fn large_run(name: impl Fn(usize) -> String) -> Results {
    run(2, &[X86, ARM], &["release"], |case, cell| {
        cell.case = ["slow/all.c", "quick.c"][case].into();
        if case == 0 {
            let tests = (0..100_000).map(|number| own_test(&name(number), Passed, ""));
            cell.detail.tests = tests.collect();
        }
        if case == 0 && cell.target == ARM {
            fail(cell, "30 failed");
            for test in &mut cell.detail.tests[99_970..] {
                test.status = Failed;
            }
        }
    })
}

#[test]
fn a_flood_of_tests_keeps_its_failures_within_the_limits() {
    let results = large_run(|_| "one long name for all of them ".repeat(3));
    let console = plain(&results);
    assert!(
        console.lines().count() < 30 && console.contains("and 20 more"),
        "{console}"
    );
    let xml = xml(&results);
    assert!(
        (20_000_000..25_000_000).contains(&xml.len()),
        "{}",
        xml.len()
    );
    let document = Document::parse(&xml).unwrap();
    let listed = named(&document, "testcase").len();
    assert_eq!(distinct_names(&document), listed);
    assert_eq!(named(&document, "failure").len(), 1 + 30);
    let unlisted = 200_000 + results.cells.len() - listed;
    assert!(xml.contains(&format!("no room to list {unlisted} of its 100000 tests")));
}

#[test]
fn the_page_groups_cases_and_puts_failed_tests_first() {
    let wanted = json!({
        "cases": ["slow/", "all.c ok FAIL", "quick.c ok ok"],
        "firstTests": ["slow/all.c", "test 99970 ok FAIL", "test 99971 ok FAIL", "test 99972 ok FAIL"],
        "rest": "The JSON report has 95000 more.",
        "filteredCases": ["slow/", "all.c ok FAIL"],
        "filteredTests": ["slow/all.c", "test 99999 ok FAIL"],
    });
    let results = large_run(|number| format!("test {number}"));
    assert_eq!(browse(&results, "ownTests"), wanted);
}
