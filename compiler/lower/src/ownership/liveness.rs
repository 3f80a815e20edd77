//! Which locals will still be read.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::program::{Block, BlockId, Function, Local};

/// The liveness of a chosen set of a function's locals.
pub(crate) struct Liveness {
    on_entry: Vec<LocalSet>,
    on_exit: Vec<LocalSet>,
    /// For each statement of each block, the locals that it is the last to mention.
    last_mentions: Vec<Vec<Vec<Local>>>,
}

impl Liveness {
    /// Walks back from the uses of 64 locals at a time. So the cost follows the length of the live
    /// ranges, and not the number of locals times the number of blocks.
    pub fn of(function: &Function, tracked: impl Fn(Local) -> bool) -> Self {
        let mut groups = vec![Group::default(); function.locals.len().div_ceil(64)];
        for (id, block) in function.numbered_blocks() {
            for statement in &block.statements {
                for (group, bit) in statement.roots().filter(|&it| tracked(it)).map(position) {
                    let group = &mut groups[group];
                    let unassigned = bit & !group.assigned_in(id);
                    *group.needed.entry(id).or_default() |= unassigned;
                }
                if let Some((group, bit)) = statement.result.filter(|&it| tracked(it)).map(position)
                {
                    *groups[group].assigned.entry(id).or_default() |= bit;
                }
            }
        }

        let mut on_entry = vec![LocalSet::default(); function.blocks.len()];
        let mut on_exit = on_entry.clone();
        let predecessors = function.predecessors();
        for (number, mut group) in groups.into_iter().enumerate() {
            while let Some((block, bits)) = group.needed.pop_last() {
                let entering = on_entry[block.index()].add(number, bits);
                for &previous in &predecessors[block.index()] {
                    let leaving = on_exit[previous.index()].add(number, entering);
                    let passing = leaving & !group.assigned_in(previous);
                    if passing != 0 {
                        *group.needed.entry(previous).or_default() |= passing;
                    }
                }
            }
        }

        let blocks = function.blocks.iter().zip(&on_exit);
        let last_mentions = blocks
            .map(|(block, live)| last_mentions(block, live, &tracked))
            .collect();
        Self {
            on_entry,
            on_exit,
            last_mentions,
        }
    }

    pub fn is_live_on_entry(&self, block: BlockId, local: Local) -> bool {
        self.on_entry[block.index()].contains(local)
    }

    pub fn dead_after(&self, block: BlockId, statement: usize) -> &[Local] {
        &self.last_mentions[block.index()][statement]
    }

    /// The locals that only another successor of `from` needs.
    pub fn dead_on_edge(&self, from: BlockId, to: BlockId) -> Vec<Local> {
        self.on_exit[from.index()].without(&self.on_entry[to.index()])
    }
}

fn last_mentions(
    block: &Block,
    on_exit: &LocalSet,
    tracked: impl Fn(Local) -> bool,
) -> Vec<Vec<Local>> {
    let mut changes = FxHashMap::default();
    let mut was_dead = |local, is_live| {
        tracked(local)
            && !changes
                .insert(local, is_live)
                .unwrap_or_else(|| on_exit.contains(local))
    };
    let mut mentions = vec![Vec::new(); block.statements.len()];
    for (statement, last) in block.statements.iter().zip(&mut mentions).rev() {
        last.extend(statement.result.filter(|&local| was_dead(local, false)));
        last.extend(statement.roots().filter(|&local| was_dead(local, true)));
    }
    mentions
}

/// What the blocks do with 64 neighbouring locals, which have a bit each.
#[derive(Clone, Default)]
struct Group {
    /// Found to be live on entry, and yet to be followed back.
    needed: BTreeMap<BlockId, u64>,
    assigned: FxHashMap<BlockId, u64>,
}

impl Group {
    fn assigned_in(&self, block: BlockId) -> u64 {
        self.assigned.get(&block).copied().unwrap_or(0)
    }
}

/// The number of a local's group, and its bit.
fn position(local: Local) -> (usize, u64) {
    (local.index() / 64, 1 << (local.index() % 64))
}

/// The bits of each group that has any, in the order of the groups.
#[derive(Clone, Default)]
struct LocalSet(Vec<(usize, u64)>);

impl LocalSet {
    /// Adds to the last group or a later one, and gives the bits that are new.
    fn add(&mut self, group: usize, bits: u64) -> u64 {
        match self.0.last_mut() {
            Some((last, known)) if *last == group => {
                bits & !std::mem::replace(known, *known | bits)
            }
            _ => {
                if bits != 0 {
                    self.0.push((group, bits));
                }
                bits
            }
        }
    }

    fn bits(&self, group: usize) -> u64 {
        let found = self.0.binary_search_by_key(&group, |&(group, _)| group);
        found.map_or(0, |index| self.0[index].1)
    }

    fn contains(&self, local: Local) -> bool {
        let (group, bit) = position(local);
        self.bits(group) & bit != 0
    }

    fn without(&self, other: &Self) -> Vec<Local> {
        let mut locals = Vec::new();
        for &(group, bits) in &self.0 {
            let mut left = bits & !other.bits(group);
            while left != 0 {
                locals.push(Local::new(64 * group + left.trailing_zeros() as usize));
                left &= left - 1;
            }
        }
        locals
    }
}
