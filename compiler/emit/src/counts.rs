//! Retaining, releasing and destroying: small functions, one for each type that needs it.
//!
//! They are in the IR, so LLVM inlines those on hot paths, and a debug build stays small.
//!
//! Destroying a *deep* type recurses with a budget. When that runs out the runtime notes the
//! block, and the outermost release comes back to it, so a drop of any depth needs little stack.

use inkwell::IntPredicate;
use inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
use trimaran_lower::{Mode, Shape, TypeId, heap};

use crate::calls::code_pointer;
use crate::emitter::Emitter;
use crate::instructions::{Likelihood, Value};
use crate::memory::{AliasClass, Form, Held};

/// How many blocks deep a drop recurses.
const DROP_BUDGET: u64 = 100;

/// The release of a value that holds more counts than this is not inlined. Each count takes
/// several blocks, at every place where such a value dies.
const MAX_INLINED_COUNTS: usize = 2;

/// More than a helper's frame takes on any target.
const HELPER_FRAME_SIZE: u64 = 256;

/// A function that the compiler writes. A value is passed to one as to any function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Helper {
    /// `(value)`
    Retain(TypeId),
    /// `(array)`
    RetainElements(TypeId),
    /// `(value)`
    Release(TypeId),
    /// `(value, budget)`: releases a deep value that is part of one being destroyed.
    ReleasePart(TypeId),
    /// `(block)`: destroys a deep value, and then all that this put off.
    DestroyAll(TypeId),
    /// `(block, budget)`: releases what the block holds, and frees it.
    Destroy(TypeId),
    /// `(closure, budget)`: the same for a closure that captures this record.
    DestroyClosure(TypeId),
    /// `()`: gives a block of this size.
    Allocate(u64),
    /// `(block)`
    Free(u64),
}

impl<'c> Emitter<'c> {
    pub fn retain(&mut self, value: Held<'c>) {
        // Every array and every closure is retained as a string is.
        let ty = match self.types[value.ty].shape {
            Shape::Array(_) | Shape::Closure => TypeId::STRING,
            _ => value.ty,
        };
        self.call_if_counted(Helper::Retain(ty), value, None);
    }

    pub fn release(&mut self, value: Held<'c>) {
        self.release_part(value, None);
    }

    fn release_part(&mut self, value: Held<'c>, budget: Option<Value<'c>>) {
        match budget.filter(|_| self.types[value.ty].deep) {
            None => self.call_if_counted(Helper::Release(value.ty), value, None),
            budget => self.call_if_counted(Helper::ReleasePart(value.ty), value, budget),
        }
    }

    fn call_if_counted(&mut self, helper: Helper, value: Held<'c>, budget: Option<Value<'c>>) {
        if self.types[value.ty].counted {
            let arguments: Vec<Value> = self
                .pass(value, Mode::Lend)
                .into_iter()
                .chain(budget)
                .collect();
            let helper = self.helper(helper);
            self.call(helper, &arguments);
        }
    }

    pub fn is_unique(&mut self, block: Value<'c>) -> Value<'c> {
        let count = self.load(self.i64_type(), block, AliasClass::Count);
        self.compare(IntPredicate::EQ, count, self.i64(1))
    }

    /// Does something unless a block is static, which no cell is.
    pub fn unless_static(&mut self, ty: TypeId, block: Value<'c>, then: impl FnOnce(&mut Self)) {
        if let Shape::Enum(_) = self.types[ty].shape {
            return then(self);
        }
        let count = self.load(self.i64_type(), block, AliasClass::Count);
        self.when(
            self.compare(IntPredicate::NE, count, self.i64(0)),
            Likelihood::Likely,
            then,
        );
    }

    /// `direction` is `Add` or `Sub`.
    pub fn change_count(&mut self, ty: TypeId, block: Value<'c>, direction: Opcode) {
        self.unless_static(ty, block, |this| {
            let count = this.load(this.i64_type(), block, AliasClass::Count);
            this.store(
                block,
                this.apply(direction, count, this.i64(1)),
                AliasClass::Count,
            );
        });
    }

    /// Declares a helper, whose body is written once the program's own functions are.
    pub fn helper(&mut self, helper: Helper) -> FunctionValue<'c> {
        use Helper::*;
        if let Some(&function) = self.helpers.get(&helper) {
            return function;
        }
        let (pointer, budget) = (self.pointer_type(), self.i64_type());
        let of = |verb: &str, ty: TypeId| format!("{verb}.{}", self.types[ty].name);
        let (name, inputs, output) = match helper {
            Retain(ty) => (of("retain", ty), vec![pointer], None),
            RetainElements(ty) => (of("retain_elements", ty), vec![pointer], None),
            Release(ty) => (of("release", ty), vec![pointer], None),
            ReleasePart(ty) => (of("release_part", ty), vec![pointer, budget], None),
            DestroyAll(ty) => (of("destroy_all", ty), vec![pointer], None),
            Destroy(ty) => (of("destroy", ty), vec![pointer, budget], None),
            DestroyClosure(ty) => (of("destroy_closure", ty), vec![pointer, budget], None),
            Allocate(size) => (format!("allocate.{size}"), vec![], Some(pointer)),
            Free(size) => (format!("free.{size}"), vec![pointer], None),
        };
        let function = self.add_private_function(&name, self.function_type(inputs, output));
        let is_large = match helper {
            DestroyAll(_) | Destroy(_) => true,
            Release(ty) | ReleasePart(ty) => self.counts_in(ty) > MAX_INLINED_COUNTS,
            _ => false,
        };
        self.mark(
            function,
            &[if is_large { "noinline" } else { "inlinehint" }],
        );
        self.helpers.insert(helper, function);
        self.wanted_helpers.push(helper);
        function
    }

    /// How many counted pointers a value has in all of its variants together, or any number above
    /// [`MAX_INLINED_COUNTS`] if there are more.
    fn counts_in(&self, ty: TypeId) -> usize {
        let (mut pending, mut counts) = (vec![ty], 0);
        while counts <= MAX_INLINED_COUNTS
            && let Some(ty) = pending.pop()
        {
            match self.form(ty) {
                _ if !self.types[ty].counted => {}
                Form::Aggregate => pending.extend(self.types[ty].shape.parts()),
                _ => counts += 1,
            }
        }
        counts
    }

    pub fn define_helper(&mut self, helper: Helper) {
        use Helper::*;
        let function = self.helpers[&helper];
        self.total_frame_size += HELPER_FRAME_SIZE;
        self.builder
            .position_at_end(self.context.append_basic_block(function, ""));
        match (helper, function.get_params().as_slice()) {
            (Retain(ty), &[value]) => self.write_retain(ty, value),
            (RetainElements(ty), &[array]) => {
                let length = self.length(ty, array);
                self.each_counted_element(ty, array, self.i64(0), length, Self::retain);
            }
            (Release(ty), &[value]) => self.write_release(ty, value, None),
            (ReleasePart(ty), &[value, budget]) => self.write_release(ty, value, Some(budget)),
            (DestroyAll(ty), &[block]) => self.write_destroy_all(ty, block),
            (Destroy(ty), &[block, budget]) => self.write_destroy(ty, block, budget),
            (DestroyClosure(record), &[closure, budget]) => {
                self.release_part(self.captures(closure, record), Some(budget));
                self.free(closure, self.closure_size(record));
            }
            (Allocate(size), []) => {
                let block = self.write_allocate(size);
                return self.give_back(Some(block));
            }
            (Free(size), &[block]) => self.write_free(block, size),
            _ => unreachable!("{helper:?} was declared with other parameters"),
        }
        self.give_back(None);
    }

    fn write_retain(&mut self, ty: TypeId, value: Value<'c>) {
        if let Form::Aggregate = self.form(ty) {
            return self.each_field(Held::at(ty, value, AliasClass::Data), Self::retain);
        }
        self.if_block(ty, value, |this| this.change_count(ty, value, Opcode::Add));
    }

    fn write_release(&mut self, ty: TypeId, value: Value<'c>, budget: Option<Value<'c>>) {
        if let Form::Aggregate = self.form(ty) {
            let whole = Held::at(ty, value, AliasClass::Data);
            return self.each_field(whole, |this, field| this.release_part(field, budget));
        }
        self.if_block(ty, value, |this| {
            let is_last = this.is_unique(value);
            this.either(is_last, Likelihood::Unknown, |this, is_last| {
                if is_last {
                    this.destroy(ty, value, budget)
                } else {
                    this.change_count(ty, value, Opcode::Sub)
                }
                None
            });
        });
    }

    fn destroy(&mut self, ty: TypeId, block: Value<'c>, budget: Option<Value<'c>>) {
        let (helper, arguments) = match (&self.types[ty].shape, budget) {
            (&Shape::Array(element), _) if !self.types[element].counted => {
                return self.free_array(ty, block);
            }
            (_, Some(budget)) => (Helper::Destroy(ty), vec![block, budget]),
            (_, None) if self.types[ty].deep => (Helper::DestroyAll(ty), vec![block]),
            (_, None) => (Helper::Destroy(ty), vec![block, self.i64(DROP_BUDGET)]),
        };
        let helper = self.helper(helper);
        self.call(helper, &arguments);
    }

    fn free_array(&self, ty: TypeId, array: Value<'c>) {
        self.runtime("array_free", &[array, self.element_size(ty)], None);
    }

    fn write_destroy_all(&mut self, ty: TypeId, block: Value<'c>) {
        let budget = self.i64(DROP_BUDGET);
        self.destroy(ty, block, Some(budget));
        let put_off = self.runtime_variable("deferred_count", self.i64_type());
        let put_off = self.load(self.i64_type(), put_off, AliasClass::Anything);
        let any = self.compare(IntPredicate::NE, put_off, self.i64(0));
        self.when(any, Likelihood::Unlikely, |this| {
            this.runtime("destroy_deferred", &[budget], None);
        });
    }

    fn write_destroy(&mut self, ty: TypeId, block: Value<'c>, budget: Value<'c>) {
        if !self.types[ty].deep {
            return self.destroy_contents(ty, block, budget);
        }
        let is_spent = self.compare(IntPredicate::EQ, budget, self.i64(0));
        self.either(is_spent, Likelihood::Unlikely, |this, is_spent| {
            if is_spent {
                let destroy = code_pointer(this.helper(Helper::Destroy(ty)));
                return this.runtime("defer", &[block, destroy], None);
            }
            this.destroy_contents(ty, block, this.apply(Opcode::Sub, budget, this.i64(1)));
            None
        });
    }

    fn destroy_contents(&mut self, ty: TypeId, block: Value<'c>, budget: Value<'c>) {
        let release = |this: &mut Self, part| this.release_part(part, Some(budget));
        match &self.types[ty].shape {
            Shape::Array(_) => {
                let length = self.length(ty, block);
                self.each_counted_element(ty, block, self.i64(0), length, release);
                self.free_array(ty, block);
            }
            Shape::Enum(shape) => {
                let tag = self.tag_of_cell(shape, block);
                self.switch(tag, &shape.with_fields, |this, variant| {
                    this.each_field_of(Held::register(ty, block), variant, release);
                    this.free(
                        block,
                        shape.variants[variant].cell_size.expect("it has fields"),
                    );
                });
            }
            _ => {
                let destroy = self.offset(block, heap::CLOSURE_DESTROY);
                let destroy = self.load(self.pointer_type(), destroy, AliasClass::Data);
                self.call_pointer(destroy, &[block, budget], None);
            }
        }
    }

    /// Does something to a counted pointer, unless it is a variant without a cell.
    fn if_block(&mut self, ty: TypeId, value: Value<'c>, then: impl FnOnce(&mut Self)) {
        match &self.types[ty].shape {
            Shape::Enum(shape) if let Some(is_cell) = self.is_cell(shape, value) => {
                self.when(is_cell, Likelihood::Unknown, then);
            }
            _ => then(self),
        }
    }

    /// Visits the counted fields of a record, or of whichever variant an unboxed enum is.
    fn each_field(&mut self, whole: Held<'c>, visit: impl Fn(&mut Self, Held<'c>) + Copy) {
        let types = self.types;
        let Shape::Enum(shape) = &types[whole.ty].shape else {
            return self.each_field_of(whole, 0, visit);
        };
        let is_counted = |&variant: &usize| {
            shape.variants[variant]
                .fields
                .iter()
                .any(|it| types[it.ty].counted)
        };
        let variants: Vec<usize> = shape
            .with_fields
            .iter()
            .copied()
            .filter(is_counted)
            .collect();
        let tag = self.tag(whole);
        self.switch(tag, &variants, |this, variant| {
            this.each_field_of(whole, variant, visit)
        });
    }

    fn each_field_of(
        &mut self,
        whole: Held<'c>,
        variant: usize,
        visit: impl Fn(&mut Self, Held<'c>),
    ) {
        for (index, field) in self.types.fields(whole.ty, variant).iter().enumerate() {
            if self.types[field.ty].counted {
                let field = self.field(whole, variant, index);
                visit(self, field);
            }
        }
    }
}
