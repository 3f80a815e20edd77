//! Calls of Tri, of the user's C and of the runtime.

use inkwell::attributes::AttributeLoc;
use inkwell::values::FunctionValue;
use trimaran_lower::{Extern, FunctionId, Mode, Operation, Shape, Statement, TypeId, heap};

use crate::emitter::Emitter;
use crate::instructions::{Value, result_of};
use crate::memory::{AliasClass, Form, Held};

/// Asks `retarget` to extend narrow integers as the target's C ABI does.
const C_ABI: &str = "trimaran-c-abi";

impl<'c> Emitter<'c> {
    pub fn call_operation(
        &mut self,
        statement: &Statement,
        arguments: &[Held<'c>],
        target: Held<'c>,
    ) -> Option<Value<'c>> {
        if let Operation::CallC(id) = statement.operation {
            return self.call_c(&self.piece.externs[id.index()], arguments);
        }
        let mut passed = Vec::new();
        if let Form::Aggregate = self.form(target.ty) {
            passed.push(target.address(self));
        }
        for (&held, argument) in arguments.iter().zip(&statement.arguments) {
            passed.extend(self.pass(held, argument.mode));
        }
        let output = self.scalar_type(target.ty);
        match &statement.operation {
            Operation::Call(id) => self.call(self.functions[id.index()], &passed),
            Operation::CallRuntime(name) => self.runtime(name, &passed, output),
            Operation::Panic => self.runtime("panic", &passed, None),
            _ => {
                let closure = self.scalar(arguments[0]);
                let code = self.offset(closure, heap::CLOSURE_CODE);
                let code = self.load(self.pointer_type(), code, AliasClass::Data);
                result_of(self.call_pointer(code, &passed, output))
            }
        }
    }

    /// What a function is handed for one argument.
    pub fn pass(&mut self, held: Held<'c>, mode: Mode) -> Option<Value<'c>> {
        match (self.form(held.ty), mode) {
            (Form::Nothing, _) => None,
            (Form::Aggregate, _) | (_, Mode::Inout) => Some(held.address(self)),
            (Form::Scalar(_), _) => Some(self.scalar(held)),
        }
    }

    pub fn code_of(&self, function: FunctionId) -> Value<'c> {
        code_pointer(self.functions[function.index()])
    }

    fn call_c(&mut self, external: &Extern, arguments: &[Held<'c>]) -> Option<Value<'c>> {
        self.runtime("before_c", &[], None);
        let passed: Vec<Value> = arguments.iter().map(|&held| self.pass_to_c(held)).collect();
        let output = self.scalar_type(external.output);
        let function = self.import(&external.name, &passed, output);
        let call = self.call_pointer(code_pointer(function), &passed, output);

        let abi = self.context.create_string_attribute(C_ABI, "");
        // Without `nobuiltin`, LLVM would compute a call of `sin` with the host's library.
        let mut attributes = vec![
            (AttributeLoc::Function, abi),
            (AttributeLoc::Function, self.attribute("nobuiltin", 0)),
        ];
        let inputs = (0..).map(AttributeLoc::Param).zip(&external.inputs);
        for (position, &ty) in inputs.chain([(AttributeLoc::Return, &external.output)]) {
            attributes.extend(
                self.extension(ty)
                    .map(|name| (position, self.attribute(name, 0))),
            );
        }
        for (position, attribute) in attributes {
            function.add_attribute(position, attribute);
            call.add_attribute(position, attribute);
        }
        result_of(call)
    }

    fn pass_to_c(&mut self, held: Held<'c>) -> Value<'c> {
        let value = self.scalar(held);
        let Shape::Array(_) = self.types[held.ty].shape else {
            return value;
        };
        // C expects a NUL after the bytes. Every array of bytes has room for one past its length,
        // and writing there is safe even if the array is shared, since no holder reads it.
        self.unless_static(held.ty, value, |this| {
            let length = this.length(held.ty, value);
            let end = this.element(held.ty, value, length).address(this);
            this.store(
                end,
                this.context.i8_type().const_zero().into(),
                AliasClass::Data,
            );
        });
        self.offset(value, heap::ARRAY_ELEMENTS)
    }

    fn extension(&self, ty: TypeId) -> Option<&'static str> {
        match self.types[ty].shape {
            Shape::Int(int) if int.bits() == 64 => None,
            Shape::Int(int) if int.is_signed() => Some("signext"),
            Shape::Int(_) | Shape::Bool => Some("zeroext"),
            _ => None,
        }
    }
}

pub(crate) fn code_pointer(function: FunctionValue<'_>) -> Value<'_> {
    function.as_global_value().as_pointer_value().into()
}
