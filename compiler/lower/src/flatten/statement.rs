//! Sends each statement to the code that knows its operation.

use super::Flattener;
use super::memory::{Form, Held};
use crate::flat::Value;
use crate::{Operation, Statement, TypeId};

impl Flattener<'_> {
    pub fn statement(&mut self, statement: &Statement) {
        let arguments = statement.arguments.iter();
        let arguments: Vec<Held> = arguments.map(|it| self.operand(&it.operand)).collect();
        let target = match statement.result {
            Some(local) => self.frame.locals[local.index()],
            None => Held::nowhere(TypeId::UNIT),
        };
        if let Some(value) = self.operation(statement, &arguments, target)
            && let Some(local) = statement.result
        {
            self.assign(local, Held::register(target.ty, value));
        }
    }

    /// Gives a scalar result, or writes an aggregate one into `target`.
    fn operation(
        &mut self,
        statement: &Statement,
        arguments: &[Held],
        target: Held,
    ) -> Option<Value> {
        use Operation::*;
        match (&statement.operation, arguments) {
            (Read | Take, &[value]) => return self.read(value, target),
            (Store, &[place, value]) => {
                self.release(place);
                self.copy(place, value);
            }
            (Refill, &[place, value]) => self.copy(place, value),
            (SetResult, &[value]) => {
                let result = self.frame.result?;
                let scalar = self.read(value, result)?;
                self.frame.result = Some(Held::register(result.ty, scalar));
            }

            (Retain, &[value]) => self.retain(value),
            (Release, &[value]) => self.release(value),
            (Open { variant, kept }, &[cell]) => {
                return self.open_cell(cell, *variant, kept, statement.result.is_some());
            }
            (&FreeSpare { size }, &[spare]) => self.free_spare(spare, size),

            (Record, fields) => self.fill(target, 0, fields),
            (&Variant(variant), fields) => return self.variant(target, variant, fields, None),
            (&VariantInSpare(variant), [fields @ .., spare]) => {
                return self.variant(target, variant, fields, Some(*spare));
            }
            (Tag, &[value]) => return Some(self.tag(value)),
            (&Closure(function), &[captures]) => return Some(self.closure(function, captures)),

            (&IsGlobalSet(id), []) => {
                let (is_set, _) = self.global(id);
                return self.read(is_set, target);
            }
            (&SetGlobal(id), &[value]) => self.set_global(id, value),
            (&Global(id), []) => {
                let (_, value) = self.global(id);
                return self.read(value, target);
            }

            (&Binary(operator), &[a, b, site]) => return Some(self.binary(operator, a, b, site)),
            (Cast, &[value]) => return Some(self.cast(value, target.ty)),
            (&Primitive(primitive), operands) => return Some(self.primitive(primitive, operands)),

            (Call(_) | CallClosure | CallC(_) | CallRuntime(_) | Panic, _) => {
                return self.call_operation(statement, arguments, target);
            }
            (operation, _) => return self.array_operation(operation, arguments, target.ty),
        }
        None
    }

    fn read(&mut self, value: Held, target: Held) -> Option<Value> {
        if let Form::Scalar(_) = self.form(target.ty) {
            return Some(self.scalar(value));
        }
        self.copy(target, value);
        None
    }
}
