//! Data that is part of the executable.
//!
//! A static block has a count of zero, which no retain or release changes. So it is read-only,
//! and LLVM can fold a literal's length and contents, and call a known closure directly.

use inkwell::module::Linkage;
use inkwell::values::{ArrayValue, GlobalValue, PointerValue};
use trimaran_lower::{FunctionId, GlobalId, StaticArray, TypeId};

use crate::emitter::Emitter;
use crate::instructions::Value;
use crate::memory::{AliasClass, Held};

impl<'c> Emitter<'c> {
    pub fn static_array(&self, array: &StaticArray) -> PointerValue<'c> {
        let (length, elements) = match array {
            // C expects a NUL after the bytes. A static block is read-only, so the NUL cannot be
            // added at the call and is stored here.
            StaticArray::Bytes(bytes) => (bytes.len(), self.context.const_string(bytes, true)),
            StaticArray::Numbers(element, numbers) => {
                let ty = self.scalar_type(*element).expect("a number is a scalar");
                let numbers: Vec<Value> =
                    numbers.iter().map(|&bits| self.number(ty, bits)).collect();
                // SAFETY: every element is a constant of the type `ty`.
                (numbers.len(), unsafe {
                    ArrayValue::new_const_array(&ty, &numbers)
                })
            }
        };
        let length = self.i64(length as u64);
        self.static_block(&[self.i64(0), length, length, elements.into()])
    }

    pub fn static_closure(&mut self, function: FunctionId) -> PointerValue<'c> {
        if let Some(&closure) = self.static_closures.get(&function) {
            return closure;
        }
        let closure = self.static_block(&[self.i64(0), self.code_of(function)]);
        self.static_closures.insert(function, closure);
        closure
    }

    fn static_block(&self, parts: &[Value<'c>]) -> PointerValue<'c> {
        let block = self.variable("", self.context.const_struct(parts, true).into());
        block.set_constant(true);
        block.set_unnamed_addr(true);
        block.as_pointer_value()
    }

    fn variable(&self, name: &str, initial: Value<'c>) -> GlobalValue<'c> {
        let variable = self.module.add_global(initial.get_type(), None, name);
        variable.set_initializer(&initial);
        variable.set_linkage(Linkage::Private);
        variable.set_alignment(8);
        variable
    }

    /// Whether a constant has been computed, and its value.
    pub fn global(&self, id: GlobalId) -> (Held<'c>, Held<'c>) {
        const VALUE_OFFSET: u64 = 8;
        let ty = self.program.globals[id.index()];
        let name = format!("tri.constant.{}", id.index());
        let variable = self.module.get_global(&name).unwrap_or_else(|| {
            let size = VALUE_OFFSET + self.types[ty].size;
            self.variable(
                &name,
                self.context
                    .i8_type()
                    .array_type(size as u32)
                    .const_zero()
                    .into(),
            )
        });
        let start = variable.as_pointer_value();
        (
            Held::at(TypeId::BOOL, start.into(), AliasClass::Anything),
            Held::at(
                ty,
                self.offset(start.into(), VALUE_OFFSET),
                AliasClass::Anything,
            ),
        )
    }

    pub fn set_global(&mut self, id: GlobalId, value: Held<'c>) {
        let (is_set, slot) = self.global(id);
        self.copy(slot, value);
        let yes = self.context.bool_type().const_all_ones().into();
        self.copy(is_set, Held::register(TypeId::BOOL, yes));
    }
}
