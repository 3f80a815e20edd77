//! The tests before a loop that stand in for the checks inside it.

use super::invariants::{Invariant, Invariants};
use crate::operation::{BinaryOp, Operation};
use crate::program::*;
use crate::types::TypeId;

/// Conditions in the order of their testing: each may rely on those before it.
#[derive(Default)]
pub(super) struct Guard(Vec<Condition>);

#[derive(PartialEq)]
enum Condition {
    Compare(Invariant, BinaryOp, Invariant),
    IsUnshared(Place),
}

impl Guard {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// If the statement is a check that can be made before the loop, makes it there.
    pub fn take_over(
        &mut self,
        statement: &Statement,
        block: BlockId,
        invariants: &Invariants,
    ) -> bool {
        let array = statement.all_places().next();
        let taken = match (&statement.operation, &statement.arguments[..]) {
            (Operation::Unshare, _) => array.and_then(|array| self.unshared(array, invariants)),
            (Operation::CheckIndex, [_, index, _]) => {
                array.and_then(|array| self.in_range(array, &index.operand, block, invariants))
            }
            _ => None,
        };
        taken.is_some()
    }

    fn unshared(&mut self, array: &Place, invariants: &Invariants) -> Option<()> {
        // Every array on the way must be unshared too. If an outer one were copied, the copy would
        // share the arrays inside it.
        let all: Vec<Place> = array.arrays().chain([array.clone()]).collect();
        let early = invariants.invariant_place(array)?;
        if !all.iter().all(|it| invariants.stays_unshared(it)) {
            return None;
        }
        self.can_read(&early);
        for array in early.arrays().chain([early.clone()]) {
            self.add(Condition::IsUnshared(array));
        }
        Some(())
    }

    fn in_range(
        &mut self,
        array: &Place,
        index: &Operand,
        block: BlockId,
        invariants: &Invariants,
    ) -> Option<()> {
        let length = Invariant::Length(invariants.invariant_place(array)?);
        if let Some(index) = invariants.early(index) {
            self.is_below(index, length);
            return Some(());
        }
        // The header's own statements run before it has tested the counter.
        let is_counter = block != invariants.header && invariants.is_tested(index);
        let counter = invariants.counter.as_ref().filter(|_| is_counter)?;
        let start = Invariant::Operand(counter.local.into());
        for rising in counter.steps.iter().cloned().chain([start]) {
            self.compare(rising, BinaryOp::Ge, zero());
        }
        self.compare(counter.limit.clone(), BinaryOp::Le, length);
        Some(())
    }

    fn is_below(&mut self, index: Invariant, length: Invariant) {
        self.compare(index.clone(), BinaryOp::Ge, zero());
        self.compare(index, BinaryOp::Lt, length);
    }

    fn compare(&mut self, a: Invariant, operator: BinaryOp, b: Invariant) {
        for value in [&a, &b] {
            if let Invariant::Length(place) | Invariant::Operand(Operand::Place(place)) = value {
                self.can_read(place);
            }
        }
        self.add(Condition::Compare(a, operator, b));
    }

    fn can_read(&mut self, place: &Place) {
        // Reading the innermost array's length tests the indices outside it in turn.
        if let Some(array) = place.arrays().last()
            && let Step::Element(index) = &place.path[array.path.len()]
        {
            self.is_below(
                Invariant::Operand((**index).clone()),
                Invariant::Length(array),
            );
        }
    }

    fn add(&mut self, condition: Condition) {
        if !self.0.contains(&condition) {
            self.0.push(condition);
        }
    }

    /// Adds a block for each condition, and gives the first.
    pub fn build(self, function: &mut Function, passed: BlockId, failed: BlockId) -> BlockId {
        self.0.into_iter().rev().fold(passed, |yes, condition| {
            let mut test = Test {
                function,
                statements: Vec::new(),
            };
            let condition = test.evaluate(condition);
            let statements = test.statements;
            let terminator = Terminator::Branch {
                condition,
                yes,
                no: failed,
            };
            function.blocks.push(Block {
                statements,
                terminator,
            });
            BlockId::new(function.blocks.len() - 1)
        })
    }
}

fn zero() -> Invariant {
    Invariant::Operand(Constant::i64(0).into())
}

/// The statements that test one condition.
struct Test<'a> {
    function: &'a mut Function,
    statements: Vec<Statement>,
}

impl Test<'_> {
    fn evaluate(&mut self, condition: Condition) -> Operand {
        match condition {
            Condition::IsUnshared(array) => {
                self.compute(Operation::IsUnshared, [array.into()], TypeId::BOOL)
            }
            Condition::Compare(a, operator, b) => {
                let no_site = Constant::i64(0).into();
                let operands = [self.value(a), self.value(b), no_site];
                self.compute(Operation::Binary(operator), operands, TypeId::BOOL)
            }
        }
    }

    fn value(&mut self, value: Invariant) -> Operand {
        match value {
            Invariant::Operand(operand) => operand,
            Invariant::Length(array) => {
                self.compute(Operation::Length, [array.into()], TypeId::I64)
            }
        }
    }

    fn compute<const N: usize>(
        &mut self,
        operation: Operation,
        operands: [Operand; N],
        ty: TypeId,
    ) -> Operand {
        let result = self.function.add_temporary(ty);
        let statement = Statement::new(operation, operands.map(Argument::lend).into());
        self.statements.push(statement.into_local(result));
        result.into()
    }
}
