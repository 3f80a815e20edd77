//! A case with no expected output must print the same in all its cells. Where those ran in
//! different jobs, only the merge can tell.

use trimaran_model::{Cell, Oracle, Status};

use crate::Verdict;
use crate::agreement::{Vote, compare};

/// `cells` has those of one case together.
pub fn judge(cells: &mut [Cell]) {
    for case in cells.chunk_by_mut(|a, b| (&a.suite, &a.case) == (&b.suite, &b.case)) {
        judge_case(case);
    }
}

fn judge_case(cells: &mut [Cell]) {
    let names: Vec<String> = cells
        .iter()
        .map(|c| format!("{} {}", c.target, c.profile))
        .collect();
    let votes: Vec<_> = cells
        .iter()
        .zip(&names)
        .map(|(c, name)| vote(c, name))
        .collect();
    let outcomes = compare(&votes);
    let verdict = |(cell, outcome): (&Cell, Option<Result<_, _>>)| {
        Some(Verdict {
            oracle: Oracle::OtherCells,
            output_digest: cell.detail.output_digest.clone(),
            ..Verdict::of(outcome?.err(), cell.detail.xfail.as_ref(), true)
        })
    };
    let verdicts: Vec<Option<Verdict>> = cells.iter().zip(outcomes).map(verdict).collect();

    // A job that reached the same verdicts had the whole outputs, and so made the better diffs.
    let is_news = |(cell, verdict): (&Cell, &Option<Verdict>)| {
        verdict.as_ref().is_some_and(|verdict| {
            let reason = verdict.fault.as_ref().map(|fault| fault.reason);
            (verdict.status, reason) != (cell.status, cell.reason) && !stays_flaky(cell, verdict)
        })
    };
    let has_news = cells.iter().zip(&verdicts).any(is_news);
    for (cell, verdict) in cells.iter_mut().zip(verdicts) {
        match verdict {
            Some(verdict) if has_news && !stays_flaky(cell, &verdict) => {
                verdict.record(cell, usize::MAX / 2);
            }
            Some(verdict) => cell.detail.compared_with = verdict.oracle,
            None => {}
        }
    }
}

fn vote<'a>(cell: &'a Cell, name: &'a str) -> Option<Vote<'a>> {
    let has_verdict = !matches!(cell.status, Status::Error | Status::Skipped);
    let must_agree = matches!(
        cell.detail.compared_with,
        Oracle::OtherCells | Oracle::Nothing
    );
    Some(Vote {
        name,
        output: cell.detail.stdout.as_bytes().into(),
        digest: cell
            .detail
            .output_digest
            .clone()
            .filter(|_| has_verdict && must_agree)?,
        is_xfail: cell.detail.xfail.is_some(),
    })
}

fn stays_flaky(cell: &Cell, verdict: &Verdict) -> bool {
    cell.status == Status::Flaky && verdict.status == Status::Passed
}
