//! Turns `x = place; …; place = y` into a move out of the place, when nothing between looks at it.
//!
//! Without this, `self.items = sorted(self.items)` would leave a second count in `self` during
//! the call, and the callee would have to copy.

use rustc_hash::FxHashMap;

use crate::operation::Operation;
use crate::program::{Argument, Block, Function, Local, LocalInfo, Mode, Place};
use crate::program::{Statement, Step, paths_overlap};
use crate::types::Types;

/// How many reads of one local are remembered, which keeps a long block linear.
const MAX_READS: usize = 16;

pub(super) fn take_overwritten_values(function: &mut Function, types: &Types) {
    for block in &mut function.blocks {
        let pairs = find_pairs(block, &function.locals, types);
        if pairs.is_empty() {
            continue;
        }
        for (read, store) in pairs {
            block.statements[read].operation = Operation::Take;
            block.statements[read].arguments[0].mode = Mode::Inout;
            block.statements[store].operation = Operation::Refill;
        }
        for statement in std::mem::take(&mut block.statements) {
            if statement.operation == Operation::Take {
                let arrays = statement.places(Mode::Inout).flat_map(Place::arrays);
                block.statements.extend(
                    arrays.map(|array| {
                        Statement::new(Operation::Unshare, vec![Argument::inout(array)])
                    }),
                );
            }
            block.statements.push(statement);
        }
    }
}

/// The index of each read that can be a move, with that of the store that fills its place again.
fn find_pairs(block: &Block, locals: &[LocalInfo], types: &Types) -> Vec<(usize, usize)> {
    let mut reads: FxHashMap<Local, Vec<(usize, &Place)>> = FxHashMap::default();
    let mut pairs = Vec::new();
    for (index, statement) in block.statements.iter().enumerate() {
        if statement.operation == Operation::Store
            && let Some(target) = statement.places(Mode::Inout).next()
            && let Some(candidates) = reads.get(&target.local)
            && let Some(&(read, _)) = candidates.iter().find(|(_, place)| *place == target)
        {
            pairs.push((read, index));
        }
        for place in statement.all_places() {
            if let Some(candidates) = reads.get_mut(&place.local) {
                candidates.retain(|(_, read)| !looks_at(statement, place, read));
            }
        }
        let Some(result) = statement.result else {
            continue;
        };
        reads.remove(&result);
        if statement.operation == Operation::Read
            && types[locals[result.index()].ty].counted
            && let Some(place) = statement.places(Mode::Lend).next()
        {
            let candidates = reads.entry(place.local).or_default();
            candidates.drain(..candidates.len().saturating_sub(MAX_READS));
            candidates.push((index, place));
        }
    }
    pairs
}

/// Whether `statement`, by using `place`, would notice that `emptied` has been moved out of.
fn looks_at(statement: &Statement, place: &Place, emptied: &Place) -> bool {
    let ignores_elements = matches!(
        statement.operation,
        Operation::CheckIndex | Operation::Length | Operation::Unshare
    );
    let is_outer = matches!(emptied.path.get(place.path.len()), Some(Step::Element(_)));
    paths_overlap(&place.path, &emptied.path) && !(ignores_elements && is_outer)
}
