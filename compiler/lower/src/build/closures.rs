//! Closures, and the cells through which they change what they capture.
//!
//! A cell is an array with room for one element, whose length stays 0. So it never releases what it
//! holds, and its element is read and written without unsharing it, by the caller and the closure.

use trimaran_check::{self as typed, Expr, ExprKind, Instance};

use super::body::{Body, Reached, variable};
use super::instances::Role;
use crate::operation::Operation;
use crate::program::{Argument, Constant, ConstantValue, Local, Mode, Operand, Place, Step};
use crate::types::TypeId;

impl Body<'_, '_> {
    pub fn closure(
        &mut self,
        function: &Instance,
        captures: &[Expr],
        ty: TypeId,
    ) -> Reached<Operand> {
        let instance = self
            .instances
            .checked
            .resolve(function, self.type_arguments);
        let record = self.instances.captures(&instance);
        let function = self.instances.function(instance, Role::Closure);
        if captures.is_empty() {
            let value = ConstantValue::Closure(function);
            return Some(Constant { ty, value }.into());
        }
        // Reading a capture changes nothing, so a variable need not be copied before the next.
        let captures = captures.iter().map(|capture| match capture.kind {
            ExprKind::Local(id) => Some(Argument::give(variable(id))),
            _ => self.value(capture).map(Argument::give),
        });
        let captures = captures.collect::<Reached<_>>()?;
        let record = self.compute(Operation::Record, captures, record);
        Some(self.compute(
            Operation::Closure(function),
            vec![Argument::give(record)],
            ty,
        ))
    }

    pub fn receive_captures(&mut self, closure: &Instance, captures: &[typed::LocalId]) {
        let ty = self.instances.closure_type();
        let record = Step::Captures(self.instances.captures(closure));
        let record = Place::from(self.parameter(ty, Mode::Lend)).then(record);
        for (index, &id) in captures.iter().enumerate() {
            let (local, field) = (variable(id), record.clone().then(Step::Field(index)));
            if self.is_fixed(local) {
                self.assign(local, field);
                continue;
            }
            let cell = self.temporary(self.type_of(&field));
            self.assign(cell, field);
            let value = self.move_out(content(cell));
            self.initialise(local, value);
            self.changed_captures.push((local, cell));
        }
    }

    /// Puts what a closure has changed back into its cells, as it returns.
    pub fn return_captures(&mut self) {
        for (local, cell) in self.changed_captures.clone() {
            self.move_in(content(cell), local.into());
        }
    }

    pub fn lend(
        &mut self,
        lent: &typed::Place,
        cell: typed::LocalId,
        call: &Expr,
    ) -> Reached<Operand> {
        let (place, cell) = (self.locate(lent)?, variable(cell));
        self.open_for_change(&place, lent.span);
        let room = vec![Argument::lend(Constant::i64(1))];
        let empty = self.compute(Operation::NewArray, room, self.type_of_local(cell));
        self.initialise(cell, empty);
        let value = self.move_out(place.clone());
        self.move_in(content(cell), value);
        let result = self.value(call)?;
        let value = self.move_out(content(cell));
        self.move_in(place, value);
        Some(result)
    }
}

fn content(cell: Local) -> Place {
    Place::from(cell).element(Constant::i64(0))
}
