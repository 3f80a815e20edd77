//! What stays the same while a loop runs, and which local counts its turns.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::operation::{BinaryOp, Operation, Primitive};
use crate::program::*;
use crate::types::{TypeId, Types};

/// A value that can be had before the loop starts.
#[derive(Clone, PartialEq)]
pub(super) enum Invariant {
    Operand(Operand),
    Length(Place),
}

/// An `i64` that never goes down, and ends the loop at its header once it reaches `limit`.
pub(super) struct Counter {
    pub local: Local,
    pub limit: Invariant,
    /// What is added to it. It goes up only if none of these is negative.
    pub steps: Vec<Invariant>,
    /// The locals that hold what it was when the header tested it.
    tested: FxHashSet<Local>,
}

pub(super) struct Invariants<'a> {
    function: &'a Function,
    types: &'a Types,
    pub header: BlockId,
    statements: Vec<&'a Statement>,
    /// The statements of the loop that assign each local.
    assignments: FxHashMap<Local, Vec<&'a Statement>>,
    /// For each local of the function, whether it keeps the value that one statement gives it.
    assigned_once: &'a [bool],
    /// It means nothing for a loop that holds others.
    pub counter: Option<Counter>,
}

impl<'a> Invariants<'a> {
    pub fn of(
        function: &'a Function,
        blocks: &[BlockId],
        assigned_once: &'a [bool],
        types: &'a Types,
    ) -> Self {
        let statements: Vec<_> = blocks
            .iter()
            .flat_map(|&id| &function[id].statements)
            .collect();
        let mut assignments: FxHashMap<Local, Vec<_>> = FxHashMap::default();
        for &statement in &statements {
            if let Some(result) = statement.result {
                assignments.entry(result).or_default().push(statement);
            }
        }
        let mut invariants = Self {
            function,
            types,
            header: blocks[0],
            statements,
            assignments,
            assigned_once,
            counter: None,
        };
        invariants.counter = invariants.find_counter(blocks);
        invariants
    }

    /// The statement of the loop that gives a local the only value it ever has.
    fn definition(&self, local: Local) -> Option<&'a Statement> {
        let first = self.assignments.get(&local)?[0];
        self.assigned_once[local.index()].then_some(first)
    }

    fn definition_of(&self, operand: &Operand) -> Option<(&'a Operation, &'a [Argument])> {
        let statement = self.definition(whole_local(operand)?)?;
        Some((&statement.operation, &statement.arguments))
    }

    pub fn early(&self, operand: &Operand) -> Option<Invariant> {
        match self.definition_of(operand) {
            Some((Operation::Length, [array])) => self
                .invariant_place(array.operand.place()?)
                .map(Invariant::Length),
            Some((Operation::Read, [source])) => self.early(&source.operand),
            _ => Some(Invariant::Operand(match operand {
                Operand::Place(place) => self.invariant_place(place)?.into(),
                Operand::Constant(_) => operand.clone(),
            })),
        }
    }

    /// The same place in terms of what there is before the loop, if it is always the same number
    /// or an array of the same length.
    pub fn invariant_place(&self, place: &Place) -> Option<Place> {
        let mut early = match self.definition_of(&place.local.into()) {
            Some((Operation::Read, [source])) => self.invariant_place(source.operand.place()?)?,
            _ if self.assignments.contains_key(&place.local) => return None,
            _ => place.local.into(),
        };
        for step in &place.path {
            early = match step {
                Step::Field(_) => early.then(step.clone()),
                Step::Element(index) => match self.early(index)? {
                    Invariant::Operand(index) => early.element(index),
                    Invariant::Length(_) => return None,
                },
                Step::Payload { .. } | Step::Captures(_) => return None,
            };
        }
        (!self.is_replaced(place) && !self.is_replaced(&early)).then_some(early)
    }

    fn is_replaced(&self, place: &Place) -> bool {
        let changes = self
            .statements
            .iter()
            .filter(|it| it.operation != Operation::Unshare);
        changes
            .flat_map(|it| it.places(Mode::Inout))
            .any(|changed| holds(changed, place))
    }

    /// Whether an array that is unshared when the loop starts stays so.
    pub fn stays_unshared(&self, array: &Place) -> bool {
        let is_counted = |local: Local| self.types[self.function.locals[local.index()].ty].counted;
        let only_looks = |statement: &Statement| {
            statement.operation != Operation::Retain
                && statement.arguments.iter().all(|it| it.mode == Mode::Lend)
                && !statement.result.is_some_and(is_counted)
        };
        let mut copies = Vec::new();
        for statement in self
            .statements
            .iter()
            .filter(|it| it.operation != Operation::Unshare)
        {
            if statement.all_places().any(|place| holds(place, array)) && !only_looks(statement) {
                match (&statement.operation, statement.result) {
                    (Operation::Read, Some(copy)) => copies.push(copy),
                    _ => return false,
                }
            }
        }
        let uses_copy = |statement: &&&Statement| statement.roots().any(|it| copies.contains(&it));
        self.statements
            .iter()
            .filter(uses_copy)
            .all(|it| only_looks(it))
    }

    /// Whether an index is the counter as the header saw it in this turn.
    pub fn is_tested(&self, index: &Operand) -> bool {
        let tested = self.counter.as_ref().map(|counter| &counter.tested);
        tested
            .zip(whole_local(index))
            .is_some_and(|(tested, local)| tested.contains(&local))
    }

    fn find_counter(&self, blocks: &[BlockId]) -> Option<Counter> {
        let Terminator::Branch { condition, no, .. } = &self.function[self.header].terminator
        else {
            return None;
        };
        let (Operation::Binary(BinaryOp::Lt), [seen, limit, _]) = self.definition_of(condition)?
        else {
            return None;
        };
        let local = self.original(&seen.operand)?;
        let is_passed_inout = self.is_replaced(&local.into());
        if blocks.contains(no)
            || self.function.locals[local.index()].ty != TypeId::I64
            || is_passed_inout
        {
            return None;
        }

        // The blocks are in order and hold no loop, so what comes before the first assignment in
        // that order cannot run after one in the same turn.
        let mut tested = FxHashSet::default();
        let mut is_stepped = false;
        for statement in &self.statements {
            let Some(result) = statement.result else {
                continue;
            };
            is_stepped |= result == local;
            if let (Operation::Read, [source]) = (&statement.operation, &statement.arguments[..])
                && let Some(source) = whole_local(&source.operand)
                && self.assigned_once[result.index()]
                && (tested.contains(&source) || (source == local && !is_stepped))
            {
                tested.insert(result);
            }
        }
        let step = |assignment: &&Statement| self.step(assignment, local, &tested);
        let steps = self
            .assignments
            .get(&local)?
            .iter()
            .map(step)
            .collect::<Option<_>>()?;
        let limit = self.early(&limit.operand)?;
        tested
            .contains(&whole_local(&seen.operand)?)
            .then_some(Counter {
                local,
                limit,
                steps,
                tested,
            })
    }

    /// What an assignment adds to an earlier value of the counter, without wrapping.
    fn step(
        &self,
        assignment: &Statement,
        counter: Local,
        tested: &FxHashSet<Local>,
    ) -> Option<Invariant> {
        let (Operation::Read, [sum]) = (&assignment.operation, &assignment.arguments[..]) else {
            return None;
        };
        let (operation, [from, step, ..]) = self.definition_of(&sum.operand)? else {
            return None;
        };
        let cannot_wrap = match operation {
            Operation::Binary(BinaryOp::Add) => true,
            // The counter has been tested to be below its limit, so adding one cannot wrap.
            Operation::Primitive(Primitive::Wrapping(BinaryOp::Add)) => {
                step.operand == Constant::i64(1).into()
                    && tested.contains(&whole_local(&from.operand)?)
            }
            _ => false,
        };
        (cannot_wrap && self.original(&from.operand)? == counter)
            .then(|| self.early(&step.operand))?
    }

    /// The local that an operand is, or is a copy of.
    fn original(&self, operand: &Operand) -> Option<Local> {
        match self.definition_of(operand) {
            Some((Operation::Read, [source])) => self.original(&source.operand),
            _ => whole_local(operand),
        }
    }
}

fn whole_local(operand: &Operand) -> Option<Local> {
    operand
        .place()
        .filter(|place| place.path.is_empty())
        .map(|place| place.local)
}

/// Whether `outer` may be `inner`, or have it as a part.
fn holds(outer: &Place, inner: &Place) -> bool {
    outer.local == inner.local
        && outer.path.len() <= inner.path.len()
        && paths_overlap(&outer.path, &inner.path)
}
