//! Builds a new cell in the memory of one that has just been taken apart, as Perceus does.
//!
//! An `Open` whose cell is wanted gets a result: a *spare*, which is the cell's memory, or null if
//! the cell was shared. A spare is freed on each path that builds nothing in it.

use super::liveness::Liveness;
use crate::operation::Operation;
use crate::program::{Argument, Function, Local, Statement};
use crate::types::{Shape, TypeId, Types};

/// How many dead cells are remembered at once. Patterns are rarely deeper.
const MAX_SPARES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
struct Spare {
    size: u64,
    block: usize,
    statement: usize,
}

pub(super) fn reuse_cells(function: &mut Function, types: &Types) {
    let first_spare = function.locals.len();
    let sizes = pair_cells(function, types);
    if sizes.is_empty() {
        return;
    }
    let liveness = Liveness::of(function, |local| local.index() >= first_spare);
    let edges: Vec<_> = (function.numbered_blocks())
        .flat_map(|(id, block)| block.terminator.successors().map(move |next| (id, next)))
        .collect();
    for (from, to) in edges {
        let free = |spare: Local| {
            let size = sizes[spare.index() - first_spare];
            Statement::new(Operation::FreeSpare { size }, vec![Argument::give(spare)])
        };
        let frees = liveness.dead_on_edge(from, to).into_iter().map(free);
        function.insert_on_edge(from, to, frees.collect());
    }
    function.sort_blocks();
}

/// Returns the size of each spare, in the order of their new locals.
fn pair_cells(function: &mut Function, types: &Types) -> Vec<u64> {
    let predecessors = function.predecessors();
    let mut on_exit: Vec<Vec<Spare>> = Vec::new();
    let mut sizes = Vec::new();
    for (block, previous) in predecessors.iter().enumerate() {
        // The end of a loop has not been visited yet, so no spare enters one.
        let left_by = |block: usize| on_exit.get(block).map_or(&[][..], Vec::as_slice);
        let mut spares = (previous.first()).map_or(Vec::new(), |id| left_by(id.index()).to_vec());
        spares.retain(|spare| {
            previous
                .iter()
                .all(|id| left_by(id.index()).contains(spare))
        });

        for index in 0..function.blocks[block].statements.len() {
            let statement = &function.blocks[block].statements[index];
            let size_of = |local: Option<Local>, variant| {
                cell_size(types, function.locals[local?.index()].ty, variant)
            };
            match statement.operation {
                Operation::Open { variant, .. } => {
                    spares.extend(
                        size_of(statement.roots().next(), variant).map(|size| Spare {
                            size,
                            block,
                            statement: index,
                        }),
                    );
                    spares.drain(..spares.len().saturating_sub(MAX_SPARES));
                }
                Operation::Variant(variant) => {
                    let size = size_of(statement.result, variant);
                    let found = spares.iter().rposition(|spare| Some(spare.size) == size);
                    if let Some(position) = found {
                        let spare = local_for(function, spares.remove(position), &mut sizes);
                        let statement = &mut function.blocks[block].statements[index];
                        statement.operation = Operation::VariantInSpare(variant);
                        statement.arguments.push(Argument::give(spare));
                    }
                }
                _ => {}
            }
        }
        on_exit.push(spares);
    }
    sizes
}

fn local_for(function: &mut Function, spare: Spare, sizes: &mut Vec<u64>) -> Local {
    if let Some(local) = function.blocks[spare.block].statements[spare.statement].result {
        return local;
    }
    let local = function.add_temporary(TypeId::POINTER);
    function.blocks[spare.block].statements[spare.statement].result = Some(local);
    sizes.push(spare.size);
    local
}

fn cell_size(types: &Types, ty: TypeId, variant: usize) -> Option<u64> {
    match &types[ty].shape {
        Shape::Enum(shape) => shape.variants[variant].cell_size,
        _ => None,
    }
}
