//! Walking and changing a function's graph of blocks.

use std::ops::Index;

use crate::operation::Operation;
use crate::program::{
    Block, BlockId, Function, Local, LocalInfo, Mode, Operand, Statement, Terminator,
};
use crate::types::TypeId;

impl BlockId {
    /// Nothing jumps to it.
    pub const ENTRY: Self = Self::new(0);
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl Function {
    /// The blocks in order, each with its id.
    pub fn numbered_blocks(&self) -> impl Iterator<Item = (BlockId, &Block)> {
        (0..).map(BlockId::new).zip(&self.blocks)
    }

    /// The statements of all blocks.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// How many statements and terminators it has.
    pub(crate) fn size(&self) -> usize {
        self.blocks.iter().map(|it| 1 + it.statements.len()).sum()
    }

    pub(crate) fn statements_mut(&mut self) -> impl Iterator<Item = &mut Statement> {
        (self.blocks.iter_mut()).flat_map(|block| &mut block.statements)
    }

    pub(crate) fn add_temporary(&mut self, ty: TypeId) -> Local {
        self.locals.push(LocalInfo::temporary(ty));
        Local::new(self.locals.len() - 1)
    }

    /// How many statements assign each local. One that changes it in place counts as two.
    pub fn assignment_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.locals.len()];
        for statement in self.statements() {
            if let Some(result) = statement.result {
                counts[result.index()] += 1;
            }
            for place in statement.places(Mode::Inout) {
                counts[place.local.index()] += 2;
            }
        }
        counts
    }

    /// How many times an operand mentions each local.
    pub(crate) fn mention_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.locals.len()];
        for operand in self.blocks.iter().flat_map(Block::operands) {
            operand.for_each_local(&mut |local| counts[local.index()] += 1);
        }
        counts
    }

    pub(crate) fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (id, block) in self.numbered_blocks() {
            for next in block.terminator.successors() {
                predecessors[next.index()].push(id);
            }
        }
        predecessors
    }

    /// Runs `statements` on the way from one block to another. Call `sort_blocks` afterwards.
    pub(crate) fn insert_on_edge(
        &mut self,
        from: BlockId,
        to: BlockId,
        statements: Vec<Statement>,
    ) {
        if statements.is_empty() {
            return;
        }
        let detour = BlockId::new(self.blocks.len());
        let block = &mut self.blocks[from.index()];
        if let Terminator::Goto(_) = block.terminator {
            return block.statements.extend(statements);
        }
        (block.terminator).redirect(|next| if next == to { detour } else { next });
        self.blocks.push(Block {
            statements,
            terminator: Terminator::Goto(to),
        });
    }

    /// Sends each jump past the blocks that only jump on.
    pub(crate) fn skip_empty_blocks(&mut self) {
        let mut destination: Vec<BlockId> = (0..self.blocks.len()).map(BlockId::new).collect();
        for (index, block) in self.blocks.iter().enumerate().rev() {
            if let (Terminator::Goto(next), []) = (&block.terminator, &block.statements[..]) {
                destination[index] = destination[next.index()];
            }
        }
        for block in &mut self.blocks {
            block.terminator.redirect(|next| destination[next.index()]);
            if let Terminator::Branch { yes, no, .. } = block.terminator
                && yes == no
            {
                block.terminator = Terminator::Goto(yes);
            }
        }
        self.sort_blocks();
    }

    /// Puts the blocks in reverse postorder, and drops those that cannot be reached.
    pub(crate) fn sort_blocks(&mut self) {
        let mut seen = vec![false; self.blocks.len()];
        let mut order = Vec::new();
        let mut path = vec![BlockId::ENTRY];
        while let Some(&block) = path.last() {
            // Going into the last successor first leaves the blocks in the order of the source.
            let unseen = self[block]
                .terminator
                .successors()
                .filter(|it| !seen[it.index()]);
            match unseen.last() {
                Some(next) => {
                    seen[next.index()] = true;
                    path.push(next);
                }
                None => order.extend(path.pop()),
            }
        }
        order.reverse();

        let mut renamed = vec![BlockId::ENTRY; self.blocks.len()];
        for (position, old) in order.iter().enumerate() {
            renamed[old.index()] = BlockId::new(position);
        }
        let take = |old: BlockId| {
            let mut block = std::mem::take(&mut self.blocks[old.index()]);
            block.terminator.redirect(|next| renamed[next.index()]);
            block
        };
        self.blocks = order.into_iter().map(take).collect();
    }
}

impl Block {
    pub(crate) fn operands(&self) -> impl Iterator<Item = &Operand> {
        let condition = match &self.terminator {
            Terminator::Branch { condition, .. } => Some(condition),
            _ => None,
        };
        let arguments = self.statements.iter().flat_map(|it| &it.arguments);
        arguments.map(|it| &it.operand).chain(condition)
    }

    pub(crate) fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let condition = match &mut self.terminator {
            Terminator::Branch { condition, .. } => Some(condition),
            _ => None,
        };
        let arguments = self.statements.iter_mut().flat_map(|it| &mut it.arguments);
        arguments.map(|it| &mut it.operand).chain(condition)
    }

    pub(crate) fn panics(&self) -> bool {
        (self.statements.last()).is_some_and(|last| last.operation == Operation::Panic)
    }
}

impl Terminator {
    pub(crate) fn successors(&self) -> impl Iterator<Item = BlockId> + use<> {
        let targets = match *self {
            Terminator::Goto(next) => [Some(next), None],
            Terminator::Branch { yes, no, .. } => [Some(yes), Some(no)],
            Terminator::Return | Terminator::Unreachable => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub(crate) fn redirect(&mut self, rename: impl Fn(BlockId) -> BlockId) {
        match self {
            Terminator::Goto(next) => *next = rename(*next),
            Terminator::Branch { yes, no, .. } => (*yes, *no) = (rename(*yes), rename(*no)),
            Terminator::Return | Terminator::Unreachable => {}
        }
    }
}
