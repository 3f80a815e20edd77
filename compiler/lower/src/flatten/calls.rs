//! Calls of Tri, of the user's C and of the runtime.

use super::Flattener;
use super::memory::{Form, Held};
use crate::flat::{AliasClass, Author, Scalar, Value};
use crate::{Extern, Mode, Operation, Statement, heap};

impl Flattener<'_> {
    pub fn call_operation(
        &mut self,
        statement: &Statement,
        arguments: &[Held],
        target: Held,
    ) -> Option<Value> {
        if let Operation::CallC(id) = statement.operation {
            return self.call_c(&self.piece.externs[id.index()], arguments);
        }
        let mut passed = Vec::new();
        if let Form::Aggregate = self.form(target.ty) {
            passed.push(target.address());
        }
        for (&held, argument) in arguments.iter().zip(&statement.arguments) {
            passed.extend(self.pass(held, argument.mode));
        }
        let output = self.scalar_type(target.ty);
        let callee = match &statement.operation {
            Operation::CallRuntime(name) => return self.runtime(name, &passed, output),
            Operation::Panic => return self.runtime("panic", &passed, None),
            Operation::Call(id) => Value::Function(id.index()),
            _ => {
                let closure = self.scalar(arguments[0]);
                self.load(Scalar::Code, closure, heap::CLOSURE_CODE, AliasClass::Data)
            }
        };
        self.note_call();
        self.call(callee, &passed, output)
    }

    /// What a function is handed for one argument.
    pub fn pass(&mut self, held: Held, mode: Mode) -> Option<Value> {
        match (self.form(held.ty), mode) {
            (Form::Nothing, _) => None,
            (Form::Aggregate, _) | (_, Mode::Inout) => Some(held.address()),
            (Form::Scalar(_), _) => Some(self.scalar(held)),
        }
    }

    fn call_c(&mut self, external: &Extern, arguments: &[Held]) -> Option<Value> {
        self.runtime("before_c", &[], None);
        let passed: Vec<Value> = arguments.iter().map(|&held| self.pass_to_c(held)).collect();
        let output = self.scalar_type(external.output);
        let function = self.import(&external.name, Author::User, &passed, output);
        self.call(function, &passed, output)
    }

    fn pass_to_c(&mut self, held: Held) -> Value {
        let value = self.scalar(held);
        if self.is_array(held.ty) {
            return self.runtime_block("bytes_with_nul", &[value]);
        }
        value
    }
}
