//! Variables and their parts, to read and to change.

use trimaran_check::{self as typed, Callee, Expr, ExprKind};
use trimaran_syntax::Span;

use super::body::{Body, Reached, variable};
use crate::operation::{BinaryOp, Operation};
use crate::program::{Argument, Local, Operand, Place, Step};
use crate::types::TypeId;

impl Body<'_, '_> {
    /// Whether a local keeps the value that it starts with.
    pub fn is_fixed(&self, local: Local) -> bool {
        (self.variables.get(local.index())).is_none_or(|it| it.mode == typed::Mode::Immutable)
    }

    /// Where the value of `expr` can be read, until the next expression is evaluated.
    pub fn place(&mut self, expr: &Expr) -> Reached<Place> {
        match &expr.kind {
            ExprKind::Local(id) => Some(variable(*id).into()),
            ExprKind::Field(record, field) => {
                Some(self.place(record)?.then(Step::Field(*field as usize)))
            }
            ExprKind::Index(array, index) => {
                let array = if changes_nothing(index) {
                    self.place(array)?
                } else {
                    self.snapshot(array)?
                };
                let index = self.value(index)?;
                self.at(expr, |body| body.check_index(&array, &index));
                Some(array.element(index))
            }
            _ => self.snapshot(expr),
        }
    }

    /// A local that has the value of `expr`, and keeps it.
    pub fn snapshot(&mut self, expr: &Expr) -> Reached<Place> {
        let value = self.value(expr)?;
        Some(self.in_local(value))
    }

    pub fn in_local(&mut self, value: Operand) -> Place {
        match value {
            Operand::Place(place) => place,
            Operand::Constant(constant) => {
                let local = self.temporary(constant.ty);
                self.assign(local, constant);
                local.into()
            }
        }
    }

    pub fn check_index(&mut self, array: &Place, index: &Operand) {
        let (array, index) = (Argument::lend(array.clone()), Argument::lend(index.clone()));
        let site = self.site();
        self.run(Operation::CheckIndex, vec![array, index, site]);
    }

    /// Evaluates the indices of a place that will change.
    pub fn locate(&mut self, place: &typed::Place) -> Reached<Place> {
        let start = Place::from(variable(place.local));
        place
            .steps
            .iter()
            .try_fold(start, |place, step| match step {
                typed::Step::Field(field) => Some(place.then(Step::Field(*field as usize))),
                typed::Step::Index(index) => Some(place.element(self.value(index)?)),
            })
    }

    /// Checks the indices of a place, and unshares each array on the way to it.
    pub fn open_for_change(&mut self, place: &Place, span: Span) {
        let outer = self.span.replace(span);
        for array in place.arrays() {
            if let Step::Element(index) = &place.path[array.path.len()] {
                self.check_index(&array, index);
            }
            self.run(Operation::Unshare, vec![Argument::inout(array)]);
        }
        self.span = outer;
    }

    pub fn store(
        &mut self,
        target: &typed::Place,
        operator: Option<BinaryOp>,
        value: &Expr,
    ) -> Reached {
        let place = self.locate(target)?;
        let mut value = self.value(value)?;
        self.open_for_change(&place, target.span);
        if let Some(operator) = operator {
            value = self.binary(operator, place.clone().into(), value, self.type_of(&place));
        }
        let mode = self.variables[place.local.index()].mode;
        if place.path.is_empty() && mode != typed::Mode::Inout {
            self.assign(place.local, value);
        } else {
            self.run(
                Operation::Store,
                vec![Argument::inout(place), Argument::give(value)],
            );
        }
        Some(())
    }

    pub fn type_of_operand(&self, operand: &Operand) -> TypeId {
        match operand {
            Operand::Place(place) => self.type_of(place),
            Operand::Constant(constant) => constant.ty,
        }
    }

    pub fn type_of(&self, place: &Place) -> TypeId {
        let types = &self.instances.types;
        let root = self.type_of_local(place.local);
        place.path.iter().fold(root, |ty, step| match *step {
            Step::Field(field) => types.field(ty, 0, field).ty,
            Step::Payload { variant, field } => types.field(ty, variant, field).ty,
            Step::Element(_) => types.element(ty),
            Step::Captures(record) => record,
        })
    }
}

/// True only if evaluating `expr` assigns no variable.
fn changes_nothing(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Const(_) => true,
        ExprKind::Field(inner, _) | ExprKind::Unary(_, inner) | ExprKind::Cast(inner) => {
            changes_nothing(inner)
        }
        ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) => {
            changes_nothing(a) && changes_nothing(b)
        }
        ExprKind::Call(Callee::Function(_) | Callee::Intrinsic(..), arguments) => {
            arguments.iter().all(|argument| match argument {
                typed::Argument::Value(value) => changes_nothing(value),
                typed::Argument::Inout(_) => false,
            })
        }
        _ => false,
    }
}
