//! A case with no expected output must print the same in all its cells. Where those ran in
//! different jobs, only the merge can tell.

use indexmap::IndexMap;
use trimaran_model::{Cell, Difference, Oracle, Phase, Reason, Status};

/// `cells` has those of one case together.
pub fn judge(cells: &mut [Cell]) {
    for case in
        cells.chunk_by_mut(|one, other| (&one.suite, &one.case) == (&other.suite, &other.case))
    {
        let mut voters: Vec<&mut Cell> = case.iter_mut().filter(|cell| votes(cell)).collect();
        if voters.len() > 1 {
            judge_case(&mut voters);
        }
    }
}

fn votes(cell: &Cell) -> bool {
    let ended_well = matches!(cell.status, Status::Passed | Status::Flaky) || cell.diverged();
    let unchecked = matches!(
        cell.detail.compared_with,
        Oracle::OtherCells | Oracle::Nothing
    );
    ended_well && unchecked && cell.detail.output_digest.is_some()
}

fn judge_case(cells: &mut [&mut Cell]) {
    let mut camps: IndexMap<Option<String>, Vec<usize>> = IndexMap::new();
    for (index, cell) in cells.iter_mut().enumerate() {
        cell.detail.compared_with = Oracle::OtherCells;
        camps
            .entry(cell.detail.output_digest.clone())
            .or_default()
            .push(index);
    }
    // A job that judged every cell had the whole outputs, and so made the better diffs.
    if camps.len() == 1 || cells.iter().all(|cell| cell.diverged()) {
        return;
    }
    camps.sort_by_key(|_, camp| usize::MAX - camp.len());
    let majority = cells[camps[0][0]].clone();
    for cell in cells {
        let (wanted, got) = (
            majority.detail.stdout.as_bytes(),
            cell.detail.stdout.as_bytes(),
        );
        cell.detail.diff = Difference::between(wanted, got, &majority.target, &cell.target).diff;
        if cell.detail.diff.is_empty() && cell.detail.output_digest != majority.detail.output_digest
        {
            let note = "the outputs differ in a part that the results files do not keep";
            cell.detail.notes.push(note.to_owned());
        }
        cell.status = Status::Failed;
        cell.reason = Some(Reason::Diverged);
        cell.detail.phase = Some(Phase::Compare);
        cell.detail.message = "nothing is expected, and the jobs' outputs differ".to_owned();
    }
}
