//! Where nothing says what a case must print, its cells must print the same.
//!
//! One run and a merge of several both decide that here, so they cannot disagree.

use std::borrow::Cow;

use trimaran_model::{Difference, Phase, Reason};

use crate::Fault;

/// What one cell printed.
pub struct Vote<'a> {
    /// What a diff calls the cell.
    pub name: &'a str,
    /// Its output, or in a merge the excerpt that the results kept.
    pub output: Cow<'a, [u8]>,
    /// The digest of its whole output.
    pub digest: String,
    /// A cell that is expected to fail has no say. Differing from the others is its wrong output.
    pub is_xfail: bool,
}

impl<'a> Vote<'a> {
    /// The vote of a cell whose whole output is at hand.
    pub fn new(name: &'a str, output: Cow<'a, [u8]>, is_xfail: bool) -> Vote<'a> {
        Vote {
            name,
            digest: blake3::hash(&output).to_string(),
            output,
            is_xfail,
        }
    }
}

/// For each cell, how its comparison with the others came out, if it had one.
pub fn compare(votes: &[Option<Vote>]) -> Vec<Option<Result<(), Fault>>> {
    let voters: Vec<&Vote> = votes.iter().flatten().filter(|v| !v.is_xfail).collect();
    let support = |vote: &Vote| voters.iter().filter(|v| v.digest == vote.digest).count();
    // Of outputs that are equally common, the first counts as the usual one.
    let usual = voters.iter().rev().max_by_key(|vote| support(vote));
    let outcome = |vote: &Vote| {
        let usual = usual.filter(|_| vote.is_xfail || voters.len() > 1)?;
        let difference = |name| Difference::between(&usual.output, &vote.output, usual.name, name);
        let mut fault = if vote.is_xfail && vote.digest != usual.digest {
            Fault::differs(
                "stdout is not the other cells' output",
                difference("stdout"),
            )
        } else if !vote.is_xfail && support(usual) < voters.len() {
            let message =
                "the cells do not print the same, and no expected file says which is right";
            Fault {
                diff: difference(vote.name).diff,
                ..Fault::new(Reason::Diverged, Phase::Compare, message)
            }
        } else {
            return Some(Ok(()));
        };
        if fault.diff.is_empty() && vote.digest != usual.digest {
            fault = fault.with_note("the outputs differ in a part that the results do not keep");
        }
        Some(Err(fault))
    };
    votes.iter().map(|v| v.as_ref().and_then(outcome)).collect()
}
