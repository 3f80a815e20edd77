//! As in Rust, a guard that fails is tried again with the next alternative of an `|` that
//! matches. The later phases run a guard once, so each such alternative gets an arm of its own.

use crate::{Arm, Expr, Pattern};

/// Does so for the arms of which `is_due` holds. Nothing if that takes more than `budget`
/// expressions and patterns.
pub fn separate_alternatives(
    arms: Vec<Arm>,
    budget: &mut usize,
    is_due: impl Fn(&Arm) -> bool,
) -> Option<Vec<Arm>> {
    let mut separated = Vec::with_capacity(arms.len());
    let mut pending: Vec<_> = arms.into_iter().rev().collect();
    while let Some(mut arm) = pending.pop() {
        let choice = is_due(&arm)
            .then(|| first_choice(&mut arm.pattern))
            .flatten();
        let Some(Pattern::Or(alternatives)) =
            choice.map(|it| std::mem::replace(it, Pattern::Or(Vec::new())))
        else {
            separated.push(arm);
            continue;
        };
        let size = arm.guard.iter().map(size).sum::<usize>() + size(&arm.body) + arm.pattern.size();
        *budget = budget.checked_sub(size * alternatives.len())?;
        for alternative in alternatives.into_iter().rev() {
            let mut copy = arm.clone();
            *first_choice(&mut copy.pattern)? = alternative;
            pending.push(copy);
        }
    }
    Some(separated)
}

/// The leftmost `|` whose alternatives a guard could tell apart, or the gap that one has left.
fn first_choice(pattern: &mut Pattern) -> Option<&mut Pattern> {
    match pattern {
        Pattern::Or(alternatives) => alternatives
            .first_mut()
            .is_none_or(binds)
            .then_some(pattern),
        _ => parts(pattern).find_map(first_choice),
    }
}

fn binds(pattern: &mut Pattern) -> bool {
    matches!(pattern, Pattern::Bind(..)) || parts(pattern).any(binds)
}

pub fn parts(pattern: &mut Pattern) -> impl Iterator<Item = &mut Pattern> {
    let (first, last): (&mut [Pattern], &mut [Pattern]) = match pattern {
        Pattern::Bind(_, Some(inner)) => (std::slice::from_mut(inner), &mut []),
        Pattern::Construct { fields: parts, .. } | Pattern::Or(parts) => (parts, &mut []),
        Pattern::Array { first, last } => (first, last.as_deref_mut().unwrap_or_default()),
        _ => (&mut [], &mut []),
    };
    first.iter_mut().chain(last)
}

fn size(expr: &Expr) -> usize {
    let mut total = 1;
    expr.for_each_child(&mut |child| total += size(child));
    total
}
