//! Which locals will still be read.

use rustc_hash::FxHashSet;

use crate::program::{BlockId, Function, Local};

/// The liveness of a chosen set of a function's locals.
pub(super) struct Liveness {
    /// Sorted.
    on_entry: Vec<Vec<Local>>,
    /// Sorted.
    on_exit: Vec<Vec<Local>>,
    /// For each statement of each block, the locals that it is the last to mention.
    last_mentions: Vec<Vec<Vec<Local>>>,
}

impl Liveness {
    /// Walks back from each use, so the cost is the total length of the live ranges, not the
    /// number of locals times the number of blocks.
    pub fn of(function: &Function, tracked: impl Fn(Local) -> bool) -> Self {
        let blocks = function.blocks.len();
        let mut liveness = Self {
            on_entry: vec![Vec::new(); blocks],
            on_exit: vec![Vec::new(); blocks],
            last_mentions: Vec::new(),
        };
        let mut defined = FxHashSet::default();
        let mut uses = vec![Vec::new(); function.locals.len()];
        for (id, block) in function.numbered_blocks() {
            for statement in &block.statements {
                for local in statement.roots().filter(|&local| tracked(local)) {
                    if !defined.contains(&(id, local)) {
                        uses[local.index()].push(id);
                    }
                }
                let result = statement.result.filter(|&local| tracked(local));
                defined.extend(result.map(|local| (id, local)));
            }
        }

        let predecessors = function.predecessors();
        for (index, mut pending) in uses.into_iter().enumerate() {
            let local = Local::new(index);
            while let Some(block) = pending.pop() {
                if !push_new(&mut liveness.on_entry[block.index()], local) {
                    continue;
                }
                for &previous in &predecessors[block.index()] {
                    let is_new = push_new(&mut liveness.on_exit[previous.index()], local);
                    if is_new && !defined.contains(&(previous, local)) {
                        pending.push(previous);
                    }
                }
            }
        }
        liveness.find_last_mentions(function, tracked);
        liveness
    }

    fn find_last_mentions(&mut self, function: &Function, tracked: impl Fn(Local) -> bool) {
        for (id, block) in function.numbered_blocks() {
            let on_exit = &self.on_exit[id.index()];
            let mut live: FxHashSet<Local> = on_exit.iter().copied().collect();
            let mut mentions = vec![Vec::new(); block.statements.len()];
            for (statement, last) in block.statements.iter().zip(&mut mentions).rev() {
                let result = statement.result.filter(|&local| tracked(local));
                last.extend(result.filter(|local| !live.remove(local)));
                last.extend(
                    statement
                        .roots()
                        .filter(|&local| tracked(local) && live.insert(local)),
                );
            }
            self.last_mentions.push(mentions);
        }
    }

    pub fn is_live_on_entry(&self, block: BlockId, local: Local) -> bool {
        self.on_entry[block.index()].binary_search(&local).is_ok()
    }

    pub fn dead_after(&self, block: BlockId, statement: usize) -> &[Local] {
        &self.last_mentions[block.index()][statement]
    }

    /// The locals that only another successor of `from` needs.
    pub fn dead_on_edge(&self, from: BlockId, to: BlockId) -> Vec<Local> {
        let leaving = self.on_exit[from.index()].iter().copied();
        leaving
            .filter(|&local| !self.is_live_on_entry(to, local))
            .collect()
    }
}

/// Locals are visited in order, so one that is already in a list is its last.
fn push_new(locals: &mut Vec<Local>, local: Local) -> bool {
    let is_new = locals.last() != Some(&local);
    if is_new {
        locals.push(local);
    }
    is_new
}
