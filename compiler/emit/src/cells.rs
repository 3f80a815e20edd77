//! Building and taking apart records, enums and closures.

use inkwell::IntPredicate;
use inkwell::types::BasicType;
use inkwell::values::InstructionOpcode as Opcode;
use trimaran_lower::{Enum, FunctionId, Shape, TypeId, heap};

use crate::calls::code_pointer;
use crate::counts::Helper;
use crate::emitter::Emitter;
use crate::instructions::{Likelihood, Value};
use crate::memory::{AliasClass, Held, Storage};
use crate::runtime::MAX_SMALL_BLOCK;

impl<'c> Emitter<'c> {
    pub fn fill(&mut self, target: Held<'c>, variant: usize, fields: &[Held<'c>]) {
        for (index, &value) in fields.iter().enumerate() {
            let field = self.field(target, variant, index);
            self.copy(field, value);
        }
    }

    /// Gives an enum that is a scalar, or writes one that is not into `target`.
    pub fn variant(
        &mut self,
        target: Held<'c>,
        variant: usize,
        fields: &[Held<'c>],
        spare: Option<Held<'c>>,
    ) -> Option<Value<'c>> {
        let shape = self.enum_shape(target.ty);
        let tag = self.int(self.int_type(shape.tag_type()), variant as u64);
        if shape.is_plain() {
            return Some(tag);
        }
        if !shape.boxed {
            self.store(target.address(self), tag, AliasClass::Anything);
            self.fill(target, variant, fields);
            return None;
        }
        let Some(size) = shape.variants[variant].cell_size else {
            return Some(self.cell_free_variant(variant));
        };
        let cell = match spare.map(|spare| self.scalar(spare)) {
            None => self.allocate(size),
            Some(spare) => {
                let is_there = self.compare(IntPredicate::NE, spare, self.null());
                self.keep_or(spare, is_there, Likelihood::Likely, |this| {
                    this.allocate(size)
                })
            }
        };
        if shape.cells_are_tagged() {
            self.store(self.offset(cell, heap::CELL_TAG), tag, AliasClass::Data);
        }
        self.fill(Held::register(target.ty, cell), variant, fields);
        Some(cell)
    }

    fn cell_free_variant(&self, variant: usize) -> Value<'c> {
        self.convert(
            Opcode::IntToPtr,
            self.i64(variant as u64),
            self.pointer_type(),
        )
    }

    /// Whether a boxed enum points to a cell. Nothing if it always does.
    pub fn is_cell(&self, shape: &Enum, value: Value<'c>) -> Option<Value<'c>> {
        let last = shape.last_without_fields?;
        Some(self.compare(IntPredicate::UGT, value, self.cell_free_variant(last)))
    }

    /// The index of a value's variant, as an `i64`.
    pub fn tag(&mut self, held: Held<'c>) -> Value<'c> {
        let Shape::Enum(shape) = &self.types[held.ty].shape else {
            return self.i64(0);
        };
        if let (false, Storage::Memory(address, class)) = (shape.boxed, held.storage) {
            return self.load_tag(shape, address, class);
        }
        let value = self.scalar(held);
        if !shape.boxed {
            return self.resize(value, false, self.i64_type());
        }
        let Some(is_cell) = self.is_cell(shape, value) else {
            return self.tag_of_cell(shape, value);
        };
        let own = self.convert(Opcode::PtrToInt, value, self.i64_type());
        if !shape.cells_are_tagged() {
            let of_cell = self.tag_of_cell(shape, value);
            return self.select(is_cell, of_cell, own);
        }
        let is_own = self.apply(Opcode::Xor, is_cell, self.int(is_cell.get_type(), 1));
        self.keep_or(own, is_own, Likelihood::Unknown, |this| {
            this.tag_of_cell(shape, value)
        })
    }

    pub fn tag_of_cell(&mut self, shape: &Enum, cell: Value<'c>) -> Value<'c> {
        match shape.with_fields[..] {
            [only] => self.i64(only as u64),
            _ => self.load_tag(shape, self.offset(cell, heap::CELL_TAG), AliasClass::Data),
        }
    }

    fn load_tag(&mut self, shape: &Enum, address: Value<'c>, class: AliasClass) -> Value<'c> {
        let tag = self.load(self.int_type(shape.tag_type()), address, class);
        self.resize(tag, false, self.i64_type())
    }

    /// Releases a cell but not the `kept` fields, and gives its memory if that is wanted.
    pub fn open_cell(
        &mut self,
        cell: Held<'c>,
        variant: usize,
        kept: &[usize],
        wants_spare: bool,
    ) -> Option<Value<'c>> {
        let layout = &self.enum_shape(cell.ty).variants[variant];
        let block = self.scalar(cell);
        let cell = Held::register(cell.ty, block);
        let is_unique = self.is_unique(block);
        self.either(is_unique, Likelihood::Unknown, |this, is_unique| {
            for index in 0..layout.fields.len() {
                let field = this.field(cell, variant, index);
                match (is_unique, kept.contains(&index)) {
                    (true, false) => this.release(field),
                    (false, true) => this.retain(field),
                    _ => {}
                }
            }
            if !is_unique {
                this.change_count(cell.ty, block, Opcode::Sub);
            } else if !wants_spare {
                this.free(block, layout.cell_size?);
            }
            wants_spare.then(|| if is_unique { block } else { this.null() })
        })
    }

    pub fn free_spare(&mut self, spare: Held<'c>, size: u64) {
        let spare = self.scalar(spare);
        let is_there = self.compare(IntPredicate::NE, spare, self.null());
        self.when(is_there, Likelihood::Unknown, |this| this.free(spare, size));
    }

    pub fn closure(&mut self, function: FunctionId, captures: Held<'c>) -> Value<'c> {
        let closure = self.allocate(self.closure_size(captures.ty));
        let destroy = code_pointer(self.helper(Helper::DestroyClosure(captures.ty)));
        for (offset, code) in [
            (heap::CLOSURE_CODE, self.code_of(function)),
            (heap::CLOSURE_DESTROY, destroy),
        ] {
            self.store(self.offset(closure, offset), code, AliasClass::Data);
        }
        self.copy(self.captures(closure, captures.ty), captures);
        closure
    }

    pub fn captures(&self, closure: Value<'c>, record: TypeId) -> Held<'c> {
        Held::at(
            record,
            self.offset(closure, heap::CLOSURE_CAPTURES),
            AliasClass::Data,
        )
    }

    pub fn closure_size(&self, captures: TypeId) -> u64 {
        (heap::CLOSURE_CAPTURES + self.types[captures].size).next_multiple_of(8)
    }

    pub fn enum_shape(&self, ty: TypeId) -> &'c Enum {
        match &self.types[ty].shape {
            Shape::Enum(shape) => shape,
            _ => unreachable!("`{}` is not an enum", self.types[ty].name),
        }
    }

    /// A block with a count of one.
    fn allocate(&mut self, size: u64) -> Value<'c> {
        let helper = self.helper(Helper::Allocate(size));
        self.call(helper, &[]).expect("it gives a block")
    }

    pub fn free(&mut self, block: Value<'c>, size: u64) {
        let helper = self.helper(Helper::Free(size));
        self.call(helper, &[block]);
    }

    /// Takes the first block of a free list. The lists stay empty while memory is being checked.
    pub fn write_allocate(&mut self, size: u64) -> Value<'c> {
        let ask_runtime = |this: &Self| this.runtime_block("allocate", &[this.i64(size)]);
        let block = self.free_list(size).and_then(|list| {
            let first = self.load(self.pointer_type(), list, AliasClass::FreeList);
            let is_empty = self.compare(IntPredicate::EQ, first, self.null());
            self.either(is_empty, Likelihood::Unlikely, |this, is_empty| {
                if is_empty {
                    return Some(ask_runtime(this));
                }
                let second = this.load(this.pointer_type(), first, AliasClass::Count);
                this.store(list, second, AliasClass::FreeList);
                Some(first)
            })
        });
        let block = block.unwrap_or_else(|| ask_runtime(self));
        self.store(block, self.i64(1), AliasClass::Count);
        block
    }

    pub fn write_free(&mut self, block: Value<'c>, size: u64) {
        let ask_runtime = |this: &Self| this.runtime("free", &[block, this.i64(size)], None);
        let Some(list) = self.free_list(size) else {
            ask_runtime(self);
            return;
        };
        let setting = self.runtime_setting("is_checking", self.i64_type());
        let is_checking = self.compare(IntPredicate::NE, setting, self.i64(0));
        self.either(is_checking, Likelihood::Unlikely, |this, is_checking| {
            if is_checking {
                return ask_runtime(this);
            }
            let first = this.load(this.pointer_type(), list, AliasClass::FreeList);
            this.store(block, first, AliasClass::Count);
            this.store(list, block, AliasClass::FreeList);
            None
        });
    }

    /// Sizes are multiples of 8 and so are the slots, so a size is also its list's offset.
    fn free_list(&self, size: u64) -> Option<Value<'c>> {
        let table = self
            .i64_type()
            .array_type(MAX_SMALL_BLOCK as u32 / 8 + 1)
            .into();
        (size <= MAX_SMALL_BLOCK)
            .then(|| self.offset(self.runtime_variable("free_lists", table), size))
    }
}
