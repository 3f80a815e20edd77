use trimaran_lower::Operation;

use crate::{count, lowered};

/// How many sharing tests are made before the loop, and how many index checks its two copies have.
fn checks(body: &str) -> (usize, usize) {
    let program = lowered(&format!(
        "fn f(inout rows: [[i64]], inout kept: [[i64]], i: i64, n: i64) {{ {body} }}
         fn main() {{ let (mut a, mut b) = ([], []); f(&a, &b, 0, 0); }}"
    ));
    (
        count(&program, |it| *it == Operation::IsUnshared),
        count(&program, |it| *it == Operation::CheckIndex),
    )
}

#[test]
fn a_counting_loop_is_checked_once() {
    assert_eq!(checks("for j in 0..n { rows[i][j] = 1; }"), (2, 2));
    assert_eq!(
        checks("let mut j = 0; while j < n { rows[i][j] = 1; j += i; }"),
        (2, 2)
    );
}

#[test]
fn an_index_that_was_not_tested_stays_checked() {
    assert_eq!(checks("for j in 0..n { rows[i][j + 1] = 1; }"), (2, 3));
    assert_eq!(
        checks("let mut j = 0; while j < n { j += 1; rows[i][j] = 1; }"),
        (2, 3)
    );
    assert_eq!(
        checks("let mut j = 0; while j < n { rows[i][j] = 1; j -= 1; }"),
        (2, 3)
    );
}

#[test]
fn an_array_that_the_loop_shares_or_shrinks_stays_checked() {
    assert_eq!(
        checks("for j in 0..n { rows[i][j] = 1; kept.push(rows[i]); }").0,
        1
    );
    assert_eq!(
        checks("for j in 0..n { rows[i][j] = 1; rows[i].truncate(1); }"),
        (1, 4)
    );
}

#[test]
fn a_loop_over_an_array_has_no_check_to_be_copied_for() {
    assert_eq!(checks("for row in rows { kept.push(row); }"), (0, 0));
}

#[test]
fn a_loop_that_makes_a_real_call_is_not_copied() {
    assert_eq!(
        checks("for j in 0..n { rows[i][j] = 1; println(j); }"),
        (0, 2)
    );
}

#[test]
fn a_nest_of_loops_is_tested_for_sharing_before_it_starts() {
    // Once before the nest, and once before the inner loop of the nest that runs if that fails.
    let nest = "for _ in 0..n { for j in 0..n { rows[j] = [j]; } }";
    assert_eq!(checks(nest).0, 2);
    let sharing = "for _ in 0..n { for j in 0..n { rows[j] = [j]; } kept = rows; }";
    assert_eq!(checks(sharing).0, 1);
}
