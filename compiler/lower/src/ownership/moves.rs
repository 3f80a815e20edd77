//! Turns `x = place; …; place = y` into a move out of the place, when nothing between looks at it.
//!
//! Without this, `self.items = sorted(self.items)` would leave a second count in `self` during
//! the call, and the callee would have to copy.

use rustc_hash::FxHashMap;

use crate::operation::Operation;
use crate::program::{Argument, BlockId, Function, Local, Mode, Place};
use crate::program::{Statement, Step, paths_overlap};
use crate::types::Types;

// These limits keep the time of the search linear in the length of a function.
const MAX_READS_OF_A_LOCAL: usize = 16;
pub(super) const MAX_BLOCKS_BETWEEN: usize = 64;

/// A statement, by its block and its index there.
pub(super) type Position = (BlockId, usize);

pub(super) fn take_overwritten_values(function: &mut Function, types: &Types) {
    let mut pairs = find_pairs(function, types);
    for &(_, (block, store)) in &pairs {
        function.blocks[block.index()].statements[store].operation = Operation::Refill;
    }
    // Work from the last position to the first, because an insertion shifts the statements after
    // it.
    pairs.sort();
    for &((block, read), _) in pairs.iter().rev() {
        let statements = &mut function.blocks[block.index()].statements;
        statements[read].operation = Operation::Take;
        statements[read].arguments[0].mode = Mode::Inout;
        let arrays = statements[read].all_places().flat_map(Place::arrays);
        let unshare = |array| Statement::new(Operation::Unshare, vec![Argument::inout(array)]);
        let unshares: Vec<Statement> = arrays.map(unshare).collect();
        statements.splice(read..read, unshares);
    }
}

/// Each read that can be a move, with the store that fills its place again.
fn find_pairs(function: &Function, types: &Types) -> Vec<(Position, Position)> {
    let predecessors = function.predecessors();
    let statements = function.numbered_blocks().flat_map(|(id, block)| {
        let numbered = block.statements.iter().enumerate();
        numbered.map(move |(index, statement)| ((id, index), statement))
    });
    let mut reads: FxHashMap<Local, Vec<(Position, &Place)>> = FxHashMap::default();
    let mut pairs = Vec::new();
    for (position, statement) in statements {
        if statement.operation == Operation::Store
            && let Some(target) = statement.places(Mode::Inout).next()
            && let Some(candidates) = reads.get(&target.local)
            && let Some(&(read, _)) = candidates.iter().find(|(_, place)| *place == target)
            && run_together(function, &predecessors, read.0, position.0)
        {
            pairs.push((read, position));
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
            && types[function.locals[result.index()].ty].counted
            && let Some(place) = statement.places(Mode::Lend).next()
        {
            let candidates = reads.entry(place.local).or_default();
            candidates.drain(..candidates.len().saturating_sub(MAX_READS_OF_A_LOCAL));
            candidates.push((position, place));
        }
    }
    pairs
}

/// Whether every path from `first` comes to `last` and every path to `last` comes from `first`,
/// with no loop, through only the blocks that are numbered between them.
pub(super) fn run_together(
    function: &Function,
    predecessors: &[Vec<BlockId>],
    first: BlockId,
    last: BlockId,
) -> bool {
    let between = first.index()..last.index();
    between.len() <= MAX_BLOCKS_BETWEEN
        && between.into_iter().all(|index| {
            let block = BlockId::new(index);
            let mut next = function[block].terminator.successors().peekable();
            let goes_on = next.peek().is_some() && next.all(|it| block < it && it <= last);
            goes_on
                && predecessors[index + 1]
                    .iter()
                    .all(|&it| first <= it && it <= block)
        })
}

/// Whether `statement`, by using `place`, would notice that `emptied` has been moved out of.
pub(super) fn looks_at(statement: &Statement, place: &Place, emptied: &Place) -> bool {
    let ignores_elements = matches!(
        statement.operation,
        Operation::CheckIndex | Operation::Length | Operation::Unshare
    );
    let is_outer = matches!(emptied.path.get(place.path.len()), Some(Step::Element(_)));
    paths_overlap(&place.path, &emptied.path) && !(ignores_elements && is_outer)
}
