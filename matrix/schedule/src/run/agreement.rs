//! Where nothing says what a case must print, its cells must print the same.

use trimaran_model::{Difference, Oracle, Phase, Reason};

use super::trial::{Fault, Trial};

/// Whether a judged cell's output must also agree with that of cells in other runs.
pub fn has_a_say(trial: &Trial) -> bool {
    matches!(trial.oracle, Oracle::OtherCells | Oracle::Nothing)
        && trial.setup.xfail.is_none()
        && trial
            .fault
            .iter()
            .all(|fault| fault.reason == Reason::Diverged)
}

pub fn compare_cells(trials: &mut [Trial]) {
    let takes_part = |trial: &Trial| trial.oracle == Oracle::Nothing && trial.fault.is_none();
    let (foreseen, members): (Vec<usize>, Vec<usize>) = (0..trials.len())
        .filter(|&index| takes_part(&trials[index]))
        .partition(|&index| trials[index].setup.xfail.is_some());
    let Some(&first) = members.first() else {
        return;
    };
    if members.len() + foreseen.len() == 1 {
        return;
    }

    let outputs: Vec<_> = trials.iter().map(Trial::output).collect();
    let agreeing = |index: usize| {
        members
            .iter()
            .filter(|&&m| outputs[m] == outputs[index])
            .count()
    };
    let usual = members
        .iter()
        .rev()
        .copied()
        .max_by_key(|&m| agreeing(m))
        .unwrap_or(first);
    let diverged = agreeing(usual) < members.len();
    let name = |index: usize| format!("{} {}", trials[index].tools.target(), trials[index].profile);
    let difference = |index: usize, name_there: &str| {
        let is_odd = outputs[index] != outputs[usual];
        is_odd.then(|| {
            Difference::between(&outputs[usual], &outputs[index], &name(usual), name_there)
        })
    };

    let mut faults = Vec::new();
    for &index in &members {
        let message = "the cells do not print the same, and no expected file says which is right";
        faults.push((
            index,
            diverged.then(|| Fault {
                diff: difference(index, &name(index))
                    .map(|d| d.diff)
                    .unwrap_or_default(),
                ..Fault::new(Reason::Diverged, Phase::Compare, message)
            }),
        ));
    }
    // A cell that is expected to fail has no say. Differing from the others is its wrong output.
    for &index in &foreseen {
        let differs =
            |d| Fault::differs(Reason::Output, "stdout is not the other cells' output", d);
        faults.push((index, difference(index, "stdout").map(differs)));
    }
    for (index, fault) in faults {
        trials[index].fault = fault;
        if members.len() > 1 || !members.contains(&index) {
            trials[index].oracle = Oracle::OtherCells;
        }
    }
}
