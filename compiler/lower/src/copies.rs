//! Removes copies of records and enums between locals, once the counts are in place.
//!
//! `?`, patterns and the joins of branches each copy a value into a temporary. LLVM would remove
//! most of these copies too, but only after it has taken every one apart into its fields.

use crate::operation::Operation;
use crate::program::{Function, Local, Mode, Place, Statement, Step, Terminator};
use crate::types::{Shape, TypeId, Types};

/// How many statements are searched for the uses of a copy whose source may change.
const MAX_DISTANCE: usize = 32;

pub(crate) fn remove_copies(function: &mut Function, types: &Types) {
    let mut assignments = function.assignment_counts();
    for parameter in &function.parameters {
        assignments[parameter.local.index()] += 1;
    }
    let mentions = function.mention_counts();
    let locals = &function.locals;
    let is_temporary = |local: Local| {
        let info = &locals[local.index()];
        assignments[local.index()] == 1 && info.position.is_none() && is_in_place(types, info.ty)
    };

    // A local that is assigned once is assigned before its uses in the order of the blocks.
    let mut originals: Vec<Option<Place>> = vec![None; locals.len()];
    for block in &mut function.blocks {
        let mut kept: Vec<Statement> = Vec::with_capacity(block.statements.len());
        let mut rest = std::mem::take(&mut block.statements).into_iter();
        while let Some(mut statement) = rest.next() {
            let is_redirected = statement.roots().any(|it| originals[it.index()].is_some());
            for argument in &mut statement.arguments {
                argument
                    .operand
                    .for_each_place(&mut |it| redirect(it, &originals));
            }
            let Some((source, copy)) = as_copy(&statement) else {
                kept.push(statement);
                continue;
            };
            let root = source.local;
            // The statement that makes a value can write it straight to its only copy.
            if let Some(maker) = kept.last_mut()
                && maker.result == Some(root)
                && source.path.is_empty()
                && !is_redirected
                && is_temporary(root)
                && mentions[root.index()] == 1
                && maker.roots().all(|it| it != copy)
            {
                maker.result = Some(copy);
            } else if is_temporary(copy)
                && stays_in_place(types, locals[root.index()].ty, &source.path)
                && (assignments[root.index()] == 1
                    || is_used_up(copy, mentions[copy.index()], root, rest.as_slice()))
            {
                originals[copy.index()] = Some(source.clone());
            } else {
                kept.push(statement);
            }
        }
        block.statements = kept;
        if let Terminator::Branch { condition, .. } = &mut block.terminator {
            condition.for_each_place(&mut |it| redirect(it, &originals));
        }
    }
}

/// The source and the result of a statement that only copies.
fn as_copy(statement: &Statement) -> Option<(&Place, Local)> {
    let (Operation::Read, [source]) = (&statement.operation, &statement.arguments[..]) else {
        return None;
    };
    source.operand.place().zip(statement.result)
}

/// Makes a place in a copy that is gone the same place in its original.
fn redirect(place: &mut Place, originals: &[Option<Place>]) {
    if let Some(original) = &originals[place.local.index()] {
        place.local = original.local;
        place.path.splice(..0, original.path.iter().cloned());
    }
}

/// Whether the values of a type hold their fields themselves, and not in a block.
fn is_in_place(types: &Types, ty: TypeId) -> bool {
    match &types[ty].shape {
        Shape::Record(_) => true,
        Shape::Enum(shape) => !shape.boxed && !shape.is_plain(),
        _ => false,
    }
}

/// Whether a path from a value of type `ty` follows no pointer. A block may be freed or changed
/// through another value.
fn stays_in_place(types: &Types, ty: TypeId, path: &[Step]) -> bool {
    let end = path.iter().try_fold(ty, |ty, step| match *step {
        Step::Field(field) => Some(types.field(ty, 0, field).ty),
        Step::Payload { variant, field } if is_in_place(types, ty) => {
            Some(types.field(ty, variant, field).ty)
        }
        _ => None,
    });
    end.is_some()
}

/// Whether all `uses` of `copy` are among the next statements, before one that changes `source`.
fn is_used_up(copy: Local, mut uses: usize, source: Local, next: &[Statement]) -> bool {
    for statement in next.iter().take(MAX_DISTANCE) {
        let mut changed = statement
            .places(Mode::Inout)
            .map(|it| it.local)
            .chain(statement.result);
        if uses == 0 || changed.any(|it| it == source) {
            break;
        }
        uses -= statement.roots().filter(|&it| it == copy).count();
    }
    uses == 0
}
