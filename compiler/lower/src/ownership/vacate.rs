//! Empties a place that was copied, whole or in part, once it is sure to be overwritten unseen.
//!
//! In `match self { List(mut items) => { items.push(x); self = List(items); } _ => {} }`, the read
//! of `self` cannot be a move, since the other arm keeps it. Letting go of it at the start of the
//! first arm leaves `items` with the only count, so the push copies nothing.

use rustc_hash::FxHashMap;

use super::moves::{MAX_BLOCKS_BETWEEN, Position, looks_at, run_together};
use crate::operation::Operation;
use crate::program::{
    Argument, BlockId, Function, Local, LocalInfo, Mode, Operand, Place, Statement,
};
use crate::types::{TypeId, Types};

// These limits keep the time of the search linear in the length of a function.
const MAX_PLACES_IN_A_LOCAL: usize = 16;
const MAX_STATEMENTS_BETWEEN: usize = 256;

struct DeadPlace {
    place: Place,
    ty: TypeId,
    from: Position,
    store: Position,
}

pub(super) fn vacate_overwritten_places(function: &mut Function, types: &Types) {
    let mut dead_places = find_dead_places(function, types);
    for (block, store) in dead_places.iter().map(|it| it.store) {
        function.blocks[block.index()].statements[store].operation = Operation::Refill;
    }
    // Work from the last position to the first, because an insertion shifts the statements after
    // it.
    dead_places.sort_by_key(|it| it.from);
    for dead in dead_places.into_iter().rev() {
        // Nothing reads the old value, so counting releases it at once.
        let old = Local::new(function.locals.len());
        function.locals.push(LocalInfo::temporary(dead.ty));
        let take = Statement::new(Operation::Take, vec![Argument::inout(dead.place)]);
        let (block, index) = dead.from;
        (function.blocks[block.index()].statements).insert(index, take.into_local(old));
    }
}

fn find_dead_places(function: &Function, types: &Types) -> Vec<DeadPlace> {
    let predecessors = function.predecessors();
    let mut copied: FxHashMap<Local, Vec<&Place>> = FxHashMap::default();
    let mut dead_places = Vec::new();
    for (id, block) in function.numbered_blocks() {
        for (index, statement) in block.statements.iter().enumerate() {
            let store = (id, index);
            if statement.operation == Operation::Store
                && let Some(target) = statement.places(Mode::Inout).next()
                && let Some(places) = copied.get(&target.local)
                && places
                    .iter()
                    .any(|place| place.path.starts_with(&target.path))
                && let from = unseen_since(function, &predecessors, target, store)
                && from != store
            {
                let place = target.clone();
                let ty = match &statement.arguments[1].operand {
                    Operand::Place(value) => function.locals[value.local.index()].ty,
                    Operand::Constant(value) => value.ty,
                };
                dead_places.push(DeadPlace {
                    place,
                    ty,
                    from,
                    store,
                });
            }
            // An element is left alone: its index is checked only at the store.
            if statement.operation == Operation::Read
                && let Some(ty) = statement.result.map(|it| function.locals[it.index()].ty)
                && types[ty].counted
                && let Some(place) = statement.places(Mode::Lend).next()
                && place.arrays().next().is_none()
            {
                let places = copied.entry(place.local).or_default();
                if !places.contains(&place) {
                    places.drain(..places.len().saturating_sub(MAX_PLACES_IN_A_LOCAL));
                    places.push(place);
                }
            }
        }
    }
    dead_places
}

/// The earliest position that always leads to `store` with no look at `target` on the way.
fn unseen_since(
    function: &Function,
    predecessors: &[Vec<BlockId>],
    target: &Place,
    store: Position,
) -> Position {
    let notices = |statement: &Statement| {
        statement.result == Some(target.local)
            || (statement.all_places())
                .any(|place| place.local == target.local && looks_at(statement, place, target))
    };
    let (mut earliest, mut budget) = (store, MAX_STATEMENTS_BETWEEN);
    let blocks = (0..=store.0.index()).rev().take(MAX_BLOCKS_BETWEEN);
    for block in blocks.map(BlockId::new) {
        let statements = &function[block].statements;
        let end = if block == store.0 {
            store.1
        } else {
            statements.len()
        };
        let before = statements[..end].iter().rev().take(budget);
        let unseen = before.take_while(|it| !notices(it)).count();
        if run_together(function, predecessors, block, store.0) {
            earliest = (block, end - unseen);
        }
        if unseen < end {
            break;
        }
        budget -= unseen;
    }
    earliest
}
