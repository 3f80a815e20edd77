//! Reads a record's other fields early, at the point where one of them is about to be given away.
//!
//! In `S { items: longer(s.items), ..s }`, the later reads would keep `s` alive during the call,
//! with a second count of `items`, and the callee would have to copy. Once they come first, `s`
//! can die or be emptied before the call.

use rustc_hash::FxHashMap;

use super::moves::{MAX_BLOCKS_BETWEEN, Position};
use crate::operation::Operation;
use crate::program::{Argument, BlockId, Function, Local, LocalInfo, Mode, Operand, Place};
use crate::program::{Statement, Step};
use crate::types::Types;

/// A read of a field that will be given away, from a local that has not changed since.
struct Anchor {
    position: Position,
    /// The copies that are made there, by the fields that lead to each.
    copies: FxHashMap<Vec<usize>, Local>,
}

pub(super) fn read_fields_ahead(function: &mut Function, types: &Types) {
    let predecessors = function.predecessors();
    let is_wanted = wanted_locals(function);
    let mut anchors: FxHashMap<Local, Anchor> = FxHashMap::default();
    let mut reads: FxHashMap<Position, Vec<Statement>> = FxHashMap::default();
    let Function { blocks, locals, .. } = function;

    for (id, block) in (0..).map(BlockId::new).zip(blocks.iter_mut()) {
        for (index, statement) in block.statements.iter_mut().enumerate() {
            let changed = statement.places(Mode::Inout).map(|place| place.local);
            for local in changed.chain(statement.result) {
                anchors.remove(&local);
            }
            for argument in &mut statement.arguments {
                let Operand::Place(place) = &mut argument.operand else {
                    continue;
                };
                match anchors.get_mut(&place.local) {
                    Some(anchor) if comes_through(&predecessors, anchor.position.0, id) => {
                        let read = anchor.redirect(place, locals, types);
                        reads.entry(anchor.position).or_default().extend(read);
                    }
                    _ => _ = anchors.remove(&place.local),
                }
            }
            if let Some((source, copy)) = field_read(statement)
                && !source.path.is_empty()
                && is_wanted[copy.index()]
                && types[locals[copy.index()].ty].counted
            {
                let (position, copies) = ((id, index), FxHashMap::default());
                (anchors.entry(source.local)).or_insert(Anchor { position, copies });
            }
        }
    }

    for (id, block) in (0..).map(BlockId::new).zip(blocks) {
        for (index, statement) in (0..).zip(std::mem::take(&mut block.statements)) {
            (block.statements).extend(reads.remove(&(id, index)).unwrap_or_default());
            block.statements.push(statement);
        }
    }
}

impl Anchor {
    /// Makes `place` start at a copy of the field that it is in. Gives the read of a new copy.
    fn redirect(
        &mut self,
        place: &mut Place,
        locals: &mut Vec<LocalInfo>,
        types: &Types,
    ) -> Option<Statement> {
        let fields = leading_fields(place);
        if fields.is_empty() {
            return None;
        }
        let field = Place {
            local: place.local,
            path: place.path.drain(..fields.len()).collect(),
        };
        let mut read = None;
        place.local = *self.copies.entry(fields).or_insert_with_key(|fields| {
            let whole = locals[field.local.index()].ty;
            let ty = (fields.iter()).fold(whole, |ty, &field| types.field(ty, 0, field).ty);
            let copy = Local::new(locals.len());
            locals.push(LocalInfo::temporary(ty));
            let arguments = vec![Argument::lend(field)];
            read = Some(Statement::new(Operation::Read, arguments).into_local(copy));
            copy
        });
        read
    }
}

/// For each local, whether it or a copy of a field of it is given away or changed.
fn wanted_locals(function: &Function) -> Vec<bool> {
    let mut is_wanted = vec![false; function.locals.len()];
    let blocks = function.blocks.iter().rev();
    for statement in blocks.flat_map(|block| block.statements.iter().rev()) {
        let kept = (statement.places(Mode::Give)).chain(statement.places(Mode::Inout));
        kept.for_each(|place| is_wanted[place.local.index()] = true);
        if let Some((source, copy)) = field_read(statement) {
            is_wanted[source.local.index()] |= is_wanted[copy.index()];
        }
    }
    is_wanted
}

/// The source and the result of a read that goes through nothing but fields.
fn field_read(statement: &Statement) -> Option<(&Place, Local)> {
    let source = statement.places(Mode::Lend).next()?;
    let is_field = |step: &Step| matches!(step, Step::Field(_));
    (statement.operation == Operation::Read && source.path.iter().all(is_field))
        .then_some((source, statement.result?))
}

fn leading_fields(place: &Place) -> Vec<usize> {
    let field = |step: &Step| match step {
        Step::Field(field) => Some(*field),
        _ => None,
    };
    place.path.iter().map_while(field).collect()
}

/// Whether every path to `last` comes from `first`, through only the blocks numbered between them.
fn comes_through(predecessors: &[Vec<BlockId>], first: BlockId, last: BlockId) -> bool {
    let entered = &predecessors[first.index() + 1..=last.index()];
    entered.len() <= MAX_BLOCKS_BETWEEN
        && (entered.iter().flatten()).all(|from| (first..last).contains(from))
}
