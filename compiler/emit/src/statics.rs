//! Data that is part of the executable.
//!
//! A static block has a count of zero, which no retain or release changes. So it is read-only,
//! and LLVM can fold a literal's length and contents, and call a known closure directly.

use inkwell::module::Linkage;
use inkwell::values::{ArrayValue, GlobalValue, PointerValue};
use trimaran_lower::{self as lower, FunctionId, GlobalId, Linked, StaticArray, TypeId};

use crate::emitter::{Emitter, link};
use crate::instructions::Value;
use crate::memory::{AliasClass, Held};

/// A global variable starts with a flag that says whether it is set. Its value is at this offset.
const VALUE_OFFSET: u64 = 8;

impl<'c> Emitter<'c> {
    pub fn static_array(&self, array: &Linked<StaticArray>) -> PointerValue<'c> {
        if array.is_imported() {
            let unknown = self.context.i8_type().array_type(0).const_zero();
            let block = self.variable(unknown.into(), &array.linkage);
            block.set_constant(true);
            return block.as_pointer_value();
        }
        let (length, elements) = match &array.item {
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
        self.static_block(
            &[self.i64(0), length, length, elements.into()],
            &array.linkage,
        )
    }

    pub fn static_closure(&mut self, function: FunctionId) -> PointerValue<'c> {
        if let Some(&closure) = self.static_closures.get(&function) {
            return closure;
        }
        let closure = self.static_block(
            &[self.i64(0), self.code_of(function)],
            &lower::Linkage::Private,
        );
        self.static_closures.insert(function, closure);
        closure
    }

    fn static_block(&self, parts: &[Value<'c>], linkage: &lower::Linkage) -> PointerValue<'c> {
        let block = self.variable(self.context.const_struct(parts, true).into(), linkage);
        block.set_constant(true);
        block.set_unnamed_addr(true);
        block.as_pointer_value()
    }

    /// Of the initial value of an imported variable, only the type is used.
    fn variable(&self, initial: Value<'c>, linkage: &lower::Linkage) -> GlobalValue<'c> {
        let variable = self.module.add_global(initial.get_type(), None, "");
        if !matches!(linkage, lower::Linkage::Imported(_)) {
            variable.set_initializer(&initial);
        }
        variable.set_linkage(Linkage::Private);
        variable.set_alignment(8);
        link(variable, linkage);
        variable
    }

    pub fn declare_global(&self, global: &Linked<TypeId>) -> PointerValue<'c> {
        let size = VALUE_OFFSET + self.types[global.item].size;
        let zeros = self.context.i8_type().array_type(size as u32).const_zero();
        self.variable(zeros.into(), &global.linkage)
            .as_pointer_value()
    }

    /// Whether a constant has been computed, and its value.
    pub fn global(&self, id: GlobalId) -> (Held<'c>, Held<'c>) {
        let (ty, start) = (
            self.piece.globals[id.index()].item,
            self.globals[id.index()],
        );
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
