//! What every report says beside the verdict.

use super::*;
use crate::{console, github, html, junit};

#[test]
fn every_report_marks_what_was_only_built_or_left_out() {
    let mut results = run(1, &THREE, &["release"], |_, cell| {
        cell.detail.build_only = cell.target == ARM;
    });
    results.left_out.push("2 cases of another suite".into());
    for report in [
        console::render(&results, false),
        github::summary(&results, 1 << 20),
        rendered(html::write, &results),
        rendered(junit::write, &results),
    ] {
        assert!(report.contains("built, but not run"), "{report}");
        assert!(
            report.contains("left out: 2 cases of another suite"),
            "{report}"
        );
    }
    assert_eq!(
        rendered(junit::write, &results)
            .matches("<skipped ")
            .count(),
        1
    );
}

#[test]
fn warnings_are_counted_once_and_shown_on_request_or_with_a_failure() {
    let results = run(2, &THREE, &["release"], |number, cell| {
        cell.detail
            .warnings
            .push(format!("warning: unused v{number}\n"));
        if number == 1 {
            misprint(cell, b"1\n", b"2\n");
        }
    });
    let times = |report: &str| ["unused v0", "unused v1"].map(|text| report.matches(text).count());
    let brief = console::render(&results, false);
    assert!(brief.contains("2 warnings from the build"));
    assert_eq!(times(&brief), [0, 1]);
    assert_eq!(times(&console::render(&results, true)), [1, 2]);
    assert_eq!(times(&rendered(html::write, &results)), [1, 2]);
}
