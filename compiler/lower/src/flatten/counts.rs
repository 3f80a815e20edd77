//! Retaining, releasing and destroying.
//!
//! Destroying a *deep* type recurses with a budget. When that runs out the runtime notes the
//! block, and the outermost release comes back to it, so a drop of any depth needs little stack.

use super::Flattener;
use super::helpers::Helper;
use super::memory::{Form, Held};
use crate::flat::{AliasClass, Likelihood, Scalar, Value};
use crate::{BinaryOp, Mode, Shape, TypeId, heap};

/// How many blocks deep a drop recurses.
const DROP_BUDGET: Value = Value::i64(100);

impl Flattener<'_> {
    pub fn retain(&mut self, value: Held) {
        // Every array and every closure is retained as a string is.
        let ty = match self.types[value.ty].shape {
            Shape::Array(_) | Shape::Closure => TypeId::STRING,
            _ => value.ty,
        };
        self.call_if_counted(Helper::Retain(ty), value, None);
    }

    pub fn release(&mut self, value: Held) {
        self.release_part(value, None);
    }

    fn release_part(&mut self, value: Held, budget: Option<Value>) {
        match budget.filter(|_| self.types[value.ty].deep) {
            None => self.call_if_counted(Helper::Release(value.ty), value, None),
            budget => self.call_if_counted(Helper::ReleasePart(value.ty), value, budget),
        }
    }

    fn call_if_counted(&mut self, helper: Helper, value: Held, budget: Option<Value>) {
        if self.types[value.ty].counted {
            let passed = self.pass(value, Mode::Lend);
            let arguments: Vec<Value> = passed.into_iter().chain(budget).collect();
            let helper = self.helper(helper);
            self.call(helper, &arguments, None);
        }
    }

    pub fn count(&mut self, block: Value) -> Value {
        self.load(Scalar::I64, block, 0, AliasClass::Count)
    }

    pub fn is_unique(&mut self, block: Value) -> Value {
        let count = self.count(block);
        self.compare(count, BinaryOp::Eq, Value::i64(1))
    }

    /// `direction` is `Add` or `Sub`.
    pub fn change_count(&mut self, block: Value, count: Value, direction: BinaryOp) {
        let count = self.apply(direction, count, Value::i64(1));
        self.store(block, 0, count, AliasClass::Count);
    }

    /// An array or a closure that is part of the executable has a count of zero. No cell does.
    fn unless_static(&mut self, count: Value, then: impl FnOnce(&mut Self)) {
        let is_on_heap = self.compare(count, BinaryOp::Ne, Value::i64(0));
        self.when(is_on_heap, Likelihood::Likely, then);
    }

    pub fn write_retain(&mut self, ty: TypeId, value: Value) {
        if let Form::Aggregate = self.form(ty) {
            return self.each_field(Held::at(ty, value, AliasClass::Data), Self::retain);
        }
        self.if_block(ty, value, |this| {
            let count = this.count(value);
            let raise = |this: &mut Self| this.change_count(value, count, BinaryOp::Add);
            match this.types[ty].shape {
                Shape::Enum(_) => raise(this),
                _ => this.unless_static(count, raise),
            }
        });
    }

    pub fn write_release(&mut self, ty: TypeId, value: Value, budget: Option<Value>) {
        if let Form::Aggregate = self.form(ty) {
            let whole = Held::at(ty, value, AliasClass::Data);
            return self.each_field(whole, |this, field| this.release_part(field, budget));
        }
        self.if_block(ty, value, |this| {
            let count = this.count(value);
            let lower = |this: &mut Self| this.change_count(value, count, BinaryOp::Sub);
            let destroy = |this: &mut Self| this.destroy(ty, value, budget);
            if let Shape::Enum(_) = this.types[ty].shape {
                let is_last = this.compare(count, BinaryOp::Eq, Value::i64(1));
                return this.either(is_last, Likelihood::Unknown, destroy, lower);
            }
            // A slice and an array that has slices have negative counts. They go the way of a
            // dead block, and are told apart there.
            let is_shared = this.compare(count, BinaryOp::Gt, Value::i64(1));
            this.either(is_shared, Likelihood::Unknown, lower, |this| {
                this.unless_static(count, destroy)
            });
        });
    }

    pub fn write_recount(
        &mut self,
        ty: TypeId,
        array: Value,
        from: Value,
        to: Value,
        change: Value,
    ) {
        let is_retain = self.compare(change, BinaryOp::Gt, Value::i64(0));
        self.either(
            is_retain,
            Likelihood::Unknown,
            |this| this.each_counted_element(ty, array, from, to, Self::retain),
            |this| this.each_counted_element(ty, array, from, to, Self::release),
        );
    }

    fn destroy(&mut self, ty: TypeId, block: Value, budget: Option<Value>) {
        let (helper, arguments) = match (&self.types[ty].shape, budget) {
            (&Shape::Array(element), _) if !self.types[element].counted => {
                return self.free_array(ty, block);
            }
            (_, Some(budget)) => (Helper::Destroy(ty), vec![block, budget]),
            (_, None) if self.types[ty].deep => (Helper::DestroyAll(ty), vec![block]),
            (_, None) => (Helper::Destroy(ty), vec![block, DROP_BUDGET]),
        };
        let helper = self.helper(helper);
        self.call(helper, &arguments, None);
    }

    fn free_array(&mut self, ty: TypeId, array: Value) {
        self.runtime("array_free", &[array, self.element_size(ty)], None);
    }

    pub fn write_destroy_all(&mut self, ty: TypeId, block: Value) {
        self.destroy(ty, block, Some(DROP_BUDGET));
        let put_off = self.per_thread_variable("deferred_count", 8);
        let put_off = self.load(Scalar::I64, put_off, 0, AliasClass::Anything);
        let any = self.compare(put_off, BinaryOp::Ne, Value::i64(0));
        self.when(any, Likelihood::Unlikely, |this| {
            this.runtime("destroy_deferred", &[DROP_BUDGET], None);
        });
    }

    pub fn write_destroy(&mut self, ty: TypeId, block: Value, budget: Value) {
        if !self.types[ty].deep {
            return self.destroy_contents(ty, block, budget);
        }
        let put_off = |this: &mut Self| {
            let destroy = this.helper(Helper::Destroy(ty));
            this.runtime("defer", &[block, destroy], None);
        };
        let is_spent = self.compare(budget, BinaryOp::Eq, Value::i64(0));
        self.either(is_spent, Likelihood::Unlikely, put_off, |this| {
            let left = this.apply(BinaryOp::Sub, budget, Value::i64(1));
            this.destroy_contents(ty, block, left);
        });
    }

    pub fn write_destroy_closure(&mut self, record: TypeId, closure: Value, budget: Value) {
        let captures = self.captures(closure, record);
        self.release_part(captures, Some(budget));
        self.free(closure, self.closure_size(record));
    }

    fn destroy_contents(&mut self, ty: TypeId, block: Value, budget: Value) {
        let release = |this: &mut Self, part| this.release_part(part, Some(budget));
        match &self.types[ty].shape {
            Shape::Array(_) => {
                let is_dead = self.is_unique(block);
                let dead = self.keep_or(block, is_dead, Likelihood::Likely, |this| {
                    let arguments = [block, this.element_size(ty), this.recount(ty)];
                    this.runtime_block("release_linked", &arguments)
                });
                let is_there = self.compare(dead, BinaryOp::Ne, Value::NULL);
                self.when(is_there, Likelihood::Likely, |this| {
                    let length = this.length(ty, dead);
                    this.each_counted_element(ty, dead, Value::i64(0), length, release);
                    this.free_array(ty, dead);
                });
            }
            Shape::Enum(shape) => {
                let tag = self.tag_of_cell(shape, block);
                self.switch(tag, &shape.with_fields, |this, variant| {
                    this.each_field_of(Held::register(ty, block), variant, release);
                    let size = shape.variants[variant].cell_size;
                    this.free(block, size.expect("it has fields"));
                });
            }
            _ => {
                let destroy =
                    self.load(Scalar::Code, block, heap::CLOSURE_DESTROY, AliasClass::Data);
                self.call(destroy, &[block, budget], None);
            }
        }
    }

    /// Does something to a counted pointer, unless it is a variant without a cell.
    fn if_block(&mut self, ty: TypeId, value: Value, then: impl FnOnce(&mut Self)) {
        match &self.types[ty].shape {
            Shape::Enum(shape) if let Some(is_cell) = self.is_cell(shape, value) => {
                self.when(is_cell, Likelihood::Unknown, then);
            }
            _ => then(self),
        }
    }

    /// Visits the counted fields of a record, or of whichever variant an unboxed enum is.
    fn each_field(&mut self, whole: Held, visit: impl Fn(&mut Self, Held) + Copy) {
        let types = self.types;
        let Shape::Enum(shape) = &types[whole.ty].shape else {
            return self.each_field_of(whole, 0, visit);
        };
        let mut variants = shape.with_fields.clone();
        variants.retain(|&it| {
            shape.variants[it]
                .fields
                .iter()
                .any(|it| types[it.ty].counted)
        });
        let tag = self.tag(whole);
        self.switch(tag, &variants, |this, variant| {
            this.each_field_of(whole, variant, visit)
        });
    }

    fn each_field_of(&mut self, whole: Held, variant: usize, visit: impl Fn(&mut Self, Held)) {
        for (index, field) in self.types.fields(whole.ty, variant).iter().enumerate() {
            if self.types[field.ty].counted {
                let field = self.field(whole, variant, index);
                visit(self, field);
            }
        }
    }
}
