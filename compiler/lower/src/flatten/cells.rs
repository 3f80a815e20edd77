//! Building and taking apart records, enums and closures.

use super::Flattener;
use super::helpers::Helper;
use super::memory::{Held, Storage};
use crate::flat::{AliasClass, Likelihood, Scalar, Value};
use crate::{BinaryOp, Enum, FunctionId, Shape, TypeId, heap};

impl<'p> Flattener<'p> {
    pub fn fill(&mut self, target: Held, variant: usize, fields: &[Held]) {
        for (index, &value) in fields.iter().enumerate() {
            let field = self.field(target, variant, index);
            self.copy(field, value);
        }
    }

    /// Gives an enum that is a scalar, or writes one that is not into `target`.
    pub fn variant(
        &mut self,
        target: Held,
        variant: usize,
        fields: &[Held],
        spare: Option<Held>,
    ) -> Option<Value> {
        let shape = self.enum_shape(target.ty);
        let tag = Value::Bits(Scalar::Int(shape.tag_type()), variant as u64);
        if shape.is_plain() {
            return Some(tag);
        }
        if !shape.boxed {
            self.store(target.address(), 0, tag, AliasClass::Anything);
            self.fill(target, variant, fields);
            return None;
        }
        let Some(size) = shape.variants[variant].cell_size else {
            return Some(without_cell(variant));
        };
        let cell = match spare.map(|spare| self.scalar(spare)) {
            None => self.allocate(size),
            Some(spare) => {
                let is_there = self.compare(spare, BinaryOp::Ne, Value::NULL);
                self.keep_or(spare, is_there, Likelihood::Likely, |this| {
                    this.allocate(size)
                })
            }
        };
        if shape.cells_are_tagged() {
            self.store(cell, heap::CELL_TAG, tag, AliasClass::Data);
        }
        self.fill(Held::register(target.ty, cell), variant, fields);
        Some(cell)
    }

    /// Whether a boxed enum points to a cell. Nothing if it always does.
    pub fn is_cell(&mut self, shape: &Enum, value: Value) -> Option<Value> {
        let last = shape.last_without_fields?;
        Some(self.compare(value, BinaryOp::Gt, without_cell(last)))
    }

    /// The index of a value's variant, as an `i64`.
    pub fn tag(&mut self, held: Held) -> Value {
        let Shape::Enum(shape) = &self.types[held.ty].shape else {
            return Value::i64(0);
        };
        if let (false, Storage::Memory(address, class)) = (shape.boxed, held.storage) {
            return self.load_tag(shape, address, 0, class);
        }
        let value = self.scalar(held);
        if !shape.boxed {
            return self.convert(value, Scalar::I64);
        }
        let Some(is_cell) = self.is_cell(shape, value) else {
            return self.tag_of_cell(shape, value);
        };
        let own = self.convert(value, Scalar::I64);
        if !shape.cells_are_tagged() {
            let of_cell = self.tag_of_cell(shape, value);
            return self.select(is_cell, of_cell, own);
        }
        let of_cell = |this: &mut Self| Some(this.tag_of_cell(shape, value));
        self.choose(is_cell, Likelihood::Unknown, of_cell, |_| Some(own))
            .expect("both arms have a value")
    }

    pub fn tag_of_cell(&mut self, shape: &Enum, cell: Value) -> Value {
        match shape.with_fields[..] {
            [only] => Value::i64(only as u64),
            _ => self.load_tag(shape, cell, heap::CELL_TAG, AliasClass::Data),
        }
    }

    fn load_tag(&mut self, shape: &Enum, base: Value, offset: u64, class: AliasClass) -> Value {
        let tag = self.load(Scalar::Int(shape.tag_type()), base, offset, class);
        self.convert(tag, Scalar::I64)
    }

    /// Releases a cell but not the `kept` fields, and gives its memory if that is wanted.
    pub fn open_cell(
        &mut self,
        cell: Held,
        variant: usize,
        kept: &[usize],
        wants_spare: bool,
    ) -> Option<Value> {
        let layout = &self.enum_shape(cell.ty).variants[variant];
        let block = self.scalar(cell);
        let cell = Held::register(cell.ty, block);
        let if_unique = |this: &mut Self| {
            for index in (0..layout.fields.len()).filter(|it| !kept.contains(it)) {
                let field = this.field(cell, variant, index);
                this.release(field);
            }
            if !wants_spare {
                this.free(block, layout.cell_size?);
            }
            wants_spare.then_some(block)
        };
        let if_shared = |this: &mut Self| {
            for index in (0..layout.fields.len()).filter(|it| kept.contains(it)) {
                let field = this.field(cell, variant, index);
                this.retain(field);
            }
            let count = this.count(block);
            this.change_count(block, count, BinaryOp::Sub);
            wants_spare.then_some(Value::NULL)
        };
        let is_unique = self.is_unique(block);
        self.choose(is_unique, Likelihood::Unknown, if_unique, if_shared)
    }

    pub fn free_spare(&mut self, spare: Held, size: u64) {
        let spare = self.scalar(spare);
        let is_there = self.compare(spare, BinaryOp::Ne, Value::NULL);
        self.when(is_there, Likelihood::Unknown, |this| this.free(spare, size));
    }

    pub fn closure(&mut self, function: FunctionId, captures: Held) -> Value {
        let closure = self.allocate(self.closure_size(captures.ty));
        let code = Value::Function(function.index());
        let destroy = self.helper(Helper::DestroyClosure(captures.ty));
        self.store(closure, heap::CLOSURE_CODE, code, AliasClass::Data);
        self.store(closure, heap::CLOSURE_DESTROY, destroy, AliasClass::Data);
        let record = self.captures(closure, captures.ty);
        self.copy(record, captures);
        closure
    }

    pub fn captures(&mut self, closure: Value, record: TypeId) -> Held {
        let address = self.offset(closure, heap::CLOSURE_CAPTURES);
        Held::at(record, address, AliasClass::Data)
    }

    pub fn closure_size(&self, captures: TypeId) -> u64 {
        (heap::CLOSURE_CAPTURES + self.types[captures].size).next_multiple_of(8)
    }

    fn enum_shape(&self, ty: TypeId) -> &'p Enum {
        match &self.types[ty].shape {
            Shape::Enum(shape) => shape,
            _ => unreachable!("`{}` is not an enum", self.types[ty].name),
        }
    }
}

/// A variant of a boxed enum that has no fields.
fn without_cell(variant: usize) -> Value {
    Value::Bits(Scalar::Pointer, variant as u64)
}
