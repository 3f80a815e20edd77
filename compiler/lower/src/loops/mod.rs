//! Gives an inner loop a second copy without its checks, for when they can all be made up front.
//!
//! In `for j in 0..n { rows[i][j] += x }`, each turn checks two indices and that two arrays are
//! unshared. LLVM cannot move these out, because a failed check copies the array or panics, and
//! so it cannot vectorise the loop either. Here a guard before the loop picks the unchecked copy
//! if no check could fail. Otherwise the loop runs as it was written.
//!
//! A small nest of loops is first copied as a whole, for when its arrays are unshared. Nothing in
//! that copy moves an array, so its outer loops need not read an array's header again and again.

mod guard;
mod invariants;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::operation::Operation;
use crate::program::{Block, BlockId, Function, Local, Statement};
use crate::types::Types;
use guard::Guard;
use invariants::Invariants;

/// Which loops get a second copy.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// One that holds other loops. Its copy lacks only the checks that arrays are unshared.
    Nest,
    /// One that holds no other.
    Inner,
}

impl Kind {
    /// A larger loop spends too little of its time in checks to be worth its size twice.
    fn max_statements(self) -> usize {
        match self {
            Kind::Nest => 120,
            Kind::Inner => 400,
        }
    }
}

/// `is_small` says of each function whether it is likely to be inlined.
pub(crate) fn hoist_checks(function: &mut Function, types: &Types, is_small: &[bool]) {
    for kind in [Kind::Nest, Kind::Inner] {
        copy_loops(function, types, is_small, kind);
    }
}

fn copy_loops(function: &mut Function, types: &Types, is_small: &[bool], kind: Kind) {
    let predecessors = function.predecessors();
    let assigned_once: Vec<bool> = function
        .assignment_counts()
        .iter()
        .map(|&it| it == 1)
        .collect();
    let mentions = function.mention_counts();
    let mut copied = FxHashSet::default();
    for header in (0..predecessors.len()).map(BlockId::new) {
        if copied.contains(&header) {
            continue;
        }
        let Some(blocks) = loop_at(function, &predecessors, header, kind) else {
            continue;
        };
        if blocks
            .iter()
            .any(|&id| makes_a_call(&function[id], is_small))
        {
            continue;
        }
        let invariants = Invariants::of(function, &blocks, &assigned_once, types);
        let mut guard = Guard::default();
        let mut is_hoisted = |statement: &Statement, id| {
            (kind == Kind::Inner || statement.operation == Operation::Unshare)
                && guard.take_over(statement, id, &invariants)
        };
        let copy = |&id: &BlockId| Block {
            statements: (function[id].statements.iter())
                .filter(|statement| !is_hoisted(statement, id))
                .cloned()
                .collect(),
            terminator: function[id].terminator.clone(),
        };
        let mut unchecked: Vec<Block> = blocks.iter().map(copy).collect();
        if guard.is_empty() {
            continue;
        }
        let own = own_locals(function, &blocks, &assigned_once, &mentions);
        rename_locals(function, &own, &mut unchecked);
        let fast = add_copy(function, &blocks, unchecked);
        let start = guard.build(function, fast, header);
        for entry in predecessors[header.index()]
            .iter()
            .filter(|&&it| it < header)
        {
            let terminator = &mut function.blocks[entry.index()].terminator;
            terminator.redirect(|next| if next == header { start } else { next });
        }
        copied.extend(blocks);
    }
    if !copied.is_empty() {
        function.sort_blocks();
    }
}

/// The blocks of the loop that starts at `header`, in order, if it is small and of this kind.
fn loop_at(
    function: &Function,
    predecessors: &[Vec<BlockId>],
    header: BlockId,
    kind: Kind,
) -> Option<Vec<BlockId>> {
    let ends = |start: BlockId| {
        predecessors[start.index()]
            .iter()
            .filter(move |&&it| it >= start)
    };
    let mut pending: Vec<BlockId> = ends(header).copied().collect();
    pending.first()?;
    let mut blocks = FxHashSet::from_iter([header]);
    let mut size = function[header].statements.len();
    while let Some(block) = pending.pop() {
        if blocks.insert(block) {
            size += 1 + function[block].statements.len();
            if size > kind.max_statements() {
                return None;
            }
            pending.extend(&predecessors[block.index()]);
        }
    }
    let mut blocks = Vec::from_iter(blocks);
    blocks.sort();
    let is_nest = blocks[1..].iter().any(|&it| ends(it).next().is_some());
    (is_nest == (kind == Kind::Nest)).then_some(blocks)
}

/// Whether a block has a call that is unlikely to be inlined, and so costs more than its checks.
fn makes_a_call(block: &Block, is_small: &[bool]) -> bool {
    block.statements.iter().any(|it| match it.operation {
        Operation::Call(callee) => !is_small[callee.index()],
        Operation::CallClosure | Operation::CallC(_) => true,
        _ => false,
    })
}

/// The locals that are assigned once, in a loop, and are mentioned nowhere else.
fn own_locals(
    function: &Function,
    blocks: &[BlockId],
    assigned_once: &[bool],
    mentions: &[usize],
) -> Vec<Local> {
    let mut inside: FxHashMap<Local, usize> = FxHashMap::default();
    for operand in blocks.iter().flat_map(|&id| function[id].operands()) {
        operand.for_each_local(&mut |local| *inside.entry(local).or_default() += 1);
    }
    let statements = blocks.iter().flat_map(|&id| &function[id].statements);
    (statements.filter_map(|it| it.result))
        .filter(|it| {
            assigned_once[it.index()] && inside.get(it).unwrap_or(&0) == &mentions[it.index()]
        })
        .collect()
}

/// Gives the copy of a loop new locals for these, so that each is still assigned once and needs no
/// place in memory.
fn rename_locals(function: &mut Function, locals: &[Local], copies: &mut [Block]) {
    let renamed: FxHashMap<Local, Local> = (locals.iter())
        .map(|&it| {
            function.locals.push(function.locals[it.index()].clone());
            (it, Local::new(function.locals.len() - 1))
        })
        .collect();
    let rename = |local: &mut Local| *local = *renamed.get(local).unwrap_or(local);
    for block in copies {
        for operand in block.operands_mut() {
            operand.for_each_place(&mut |place| rename(&mut place.local));
        }
        let results = block.statements.iter_mut().flat_map(|it| &mut it.result);
        results.for_each(rename);
    }
}

/// Adds `copies` of the blocks of a loop, and gives the new header.
fn add_copy(function: &mut Function, blocks: &[BlockId], copies: Vec<Block>) -> BlockId {
    let new_ids = (function.blocks.len()..).map(BlockId::new);
    let renamed: FxHashMap<BlockId, BlockId> = blocks.iter().copied().zip(new_ids).collect();
    for mut copy in copies {
        copy.terminator
            .redirect(|next| *renamed.get(&next).unwrap_or(&next));
        function.blocks.push(copy);
    }
    renamed[&blocks[0]]
}
