//! The exit code that follows from a run's results.

use trimaran_model::Status::*;
use trimaran_model::{Cell, Detail, Results, Selection, Shard, Status};

fn with(statuses: &[Status]) -> Results {
    let cell = |(number, &status)| Cell {
        suite: "exec".into(),
        case: format!("{number}.c"),
        target: "x86_64-linux-musl".into(),
        profile: "release".into(),
        status,
        reason: None,
        build_cached: false,
        detail: Detail::default(),
    };
    Results {
        cells: statuses.iter().enumerate().map(cell).collect(),
        ..Results::default()
    }
}

#[test]
fn the_statuses_decide_the_exit_code() {
    let table: [(&[Status], u8); 8] = [
        (&[Passed, Skipped], 0),
        (&[Flaky], 0),
        (&[Xfailed], 0),
        (&[Passed, Failed], 1),
        (&[Failed, Error], 2),
        (&[Passed, Error], 2),
        (&[Skipped], 2),
        (&[], 2),
    ];
    for (statuses, code) in table {
        assert_eq!(with(statuses).verdict().exit_code(), code, "{statuses:?}");
    }
}

#[test]
fn an_interruption_or_an_error_outweighs_green_cells() {
    let mut results = with(&[Passed]);
    results.error = Some("no driver".into());
    assert_eq!(results.verdict().exit_code(), 2);
    results.interrupted = true;
    assert_eq!(results.verdict().exit_code(), 130);
}

#[test]
fn no_cells_is_green_only_where_no_case_was_due() {
    let code = |cases, shard, last_failed| {
        let selection = Selection {
            cases,
            shard,
            last_failed,
            ..Selection::default()
        };
        Results {
            selection,
            ..with(&[])
        }
        .verdict()
        .exit_code()
    };
    let third = Some(Shard { index: 3, count: 4 });
    assert_eq!(code(2, third, false), 0);
    assert_eq!(code(3, third, false), 2);
    assert_eq!(code(0, third, false), 2);
    assert_eq!(code(0, None, true), 0);
    assert_eq!(code(1, None, true), 2);
}
