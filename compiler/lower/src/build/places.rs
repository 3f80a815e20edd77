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
            ExprKind::Payload(whole, variant, field) => {
                Some(self.place(whole)?.then(payload(*variant, *field)))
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
                typed::Step::Payload(variant, field) => Some(place.then(payload(*variant, *field))),
                typed::Step::Index(index) => Some(place.element(self.value(index)?)),
            })
    }

    /// Checks the indices of a place, and unshares each array and boxed enum on the way to it.
    pub fn open_for_change(&mut self, place: &Place, span: Span) {
        let outer = self.span.replace(span);
        for (depth, step) in place.path.iter().enumerate() {
            let whole = || Place {
                local: place.local,
                path: place.path[..depth].to_vec(),
            };
            match step {
                Step::Element(index) => {
                    self.check_index(&whole(), index);
                    self.run(Operation::Unshare, vec![Argument::inout(whole())]);
                }
                Step::Payload { variant, .. } => self.unshare_enum(whole(), *variant),
                Step::Field(_) | Step::Captures(_) => {}
            }
        }
        self.span = outer;
    }

    /// Builds a boxed enum anew from its fields. If nothing shares it, that reuses its cell.
    fn unshare_enum(&mut self, place: Place, variant: usize) {
        let ty = self.type_of(&place);
        if !self.instances.holds_itself(ty) {
            return;
        }
        let old = self.move_out(place.clone());
        let old = self.in_local(old);
        let fields = (0..self.instances.types.fields(ty, variant).len()).map(|field| {
            let field = old.clone().then(Step::Payload { variant, field });
            let ty = self.type_of(&field);
            Argument::give(self.compute(Operation::Read, vec![Argument::lend(field)], ty))
        });
        let fields = fields.collect();
        let new = self.compute(Operation::Variant(variant), fields, ty);
        self.move_in(place, new);
    }

    /// Leaves the place without a value until [`move_in`](Self::move_in).
    pub fn move_out(&mut self, place: Place) -> Operand {
        let ty = self.type_of(&place);
        self.compute(Operation::Take, vec![Argument::inout(place)], ty)
    }

    pub fn move_in(&mut self, place: Place, value: Operand) {
        self.run(
            Operation::Refill,
            vec![Argument::inout(place), Argument::give(value)],
        );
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
        let is_capture = self
            .changed_captures
            .iter()
            .any(|(it, _)| *it == place.local);
        if place.path.is_empty() && (mode != typed::Mode::Inout || is_capture) {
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

fn payload(variant: u32, field: u32) -> Step {
    Step::Payload {
        variant: variant as usize,
        field: field as usize,
    }
}

/// True only if evaluating `expr` assigns no variable.
fn changes_nothing(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Const(_) => true,
        ExprKind::Field(inner, _)
        | ExprKind::Payload(inner, ..)
        | ExprKind::Unary(_, inner)
        | ExprKind::Cast(inner) => changes_nothing(inner),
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
