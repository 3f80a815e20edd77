//! Operations on arrays and strings.

use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode as Opcode;
use trimaran_lower::{Operation, TypeId, heap};

use crate::calls::code_pointer;
use crate::counts::Helper;
use crate::emitter::Emitter;
use crate::instructions::{Likelihood, Value};
use crate::memory::{AliasClass, Held};

impl<'c> Emitter<'c> {
    pub fn array_operation(
        &mut self,
        operation: &Operation,
        arguments: &[Held<'c>],
        result: TypeId,
    ) -> Option<Value<'c>> {
        match (operation, arguments) {
            (Operation::Array, elements) => Some(self.array_of(result, elements)),
            (Operation::NewArray, &[capacity]) => {
                let capacity = self.scalar(capacity);
                Some(self.new_array(result, capacity))
            }
            (Operation::Push, &[array, value]) => {
                self.push(array, value);
                None
            }
            (Operation::Repeat, &[value, count]) => Some(self.repeat(result, value, count)),
            _ => {
                let values: Vec<Value> = arguments.iter().map(|&held| self.scalar(held)).collect();
                self.array_access(operation, arguments[0], &values)
            }
        }
    }

    /// `values` are all the arguments, and `first` is where the first of them is kept.
    fn array_access(
        &mut self,
        operation: &Operation,
        first: Held<'c>,
        values: &[Value<'c>],
    ) -> Option<Value<'c>> {
        use IntPredicate::{SGE, ULE, ULT};
        use Operation::*;
        let ty = first.ty;
        match (operation, values) {
            (Length, &[array]) => return Some(self.length(ty, array)),
            (IsUnshared, &[array]) => return Some(self.is_unique(array)),
            (SetLength, &[array, length]) => self.set_length(ty, array, length),
            (Unshare, &[array]) => {
                let is_unique = self.is_unique(array);
                self.replace_unless(is_unique, first, array, self.i64(0));
            }
            (Reserve, &[array, extra]) => {
                let length = self.length(ty, array);
                self.reserve(first, array, length, extra);
            }
            (MoveElements, &[array, from, to, count]) => {
                let (to, from) = (self.element(ty, array, to), self.element(ty, array, from));
                self.copy_bytes("memmove", to, from, self.bytes(ty, count));
            }
            (AppendElements, &[array, source, from, count]) => {
                self.append(first, array, source, from, count)
            }
            (ReleaseElements, &[array, from, to]) => {
                self.each_counted_element(ty, array, from, to, Self::release);
            }

            // Read as unsigned, a negative number is above every length.
            (CheckIndex, &[array, index, site]) => {
                let length = self.length(ty, array);
                self.fail_unless(
                    self.compare(ULT, index, length),
                    "index",
                    &[index, length, site],
                );
            }
            (CheckPosition, &[index, length, _]) => {
                self.fail_unless(self.compare(ULE, index, length), "index", values);
            }
            (CheckRange, &[from, to, length, _]) => {
                let fits = self.apply(
                    Opcode::And,
                    self.compare(ULE, from, to),
                    self.compare(ULE, to, length),
                );
                self.fail_unless(fits, "range", values);
            }
            (CheckLength, &[length, _]) => {
                self.fail_unless(self.compare(SGE, length, self.i64(0)), "length", values);
            }
            _ => unreachable!("{operation:?} does not take {} arguments", values.len()),
        }
        None
    }

    pub fn length(&mut self, ty: TypeId, array: Value<'c>) -> Value<'c> {
        let address = self.offset(array, heap::ARRAY_LENGTH);
        let length = self.load(self.i64_type(), address, AliasClass::Length(ty));
        self.promise_range(length, 1 << 63);
        length
    }

    fn set_length(&mut self, ty: TypeId, array: Value<'c>, length: Value<'c>) {
        self.store(
            self.offset(array, heap::ARRAY_LENGTH),
            length,
            AliasClass::Length(ty),
        );
    }

    pub fn element_size(&self, ty: TypeId) -> Value<'c> {
        self.i64(self.types[self.types.element(ty)].size)
    }

    fn bytes(&self, ty: TypeId, count: Value<'c>) -> Value<'c> {
        self.apply(Opcode::Mul, count, self.element_size(ty))
    }

    fn new_array(&self, ty: TypeId, capacity: Value<'c>) -> Value<'c> {
        self.runtime_block("array_new", &[capacity, self.element_size(ty)])
    }

    fn array_of(&mut self, ty: TypeId, elements: &[Held<'c>]) -> Value<'c> {
        let length = self.i64(elements.len() as u64);
        let array = self.new_array(ty, length);
        for (index, &element) in (0..).zip(elements) {
            self.copy(self.element(ty, array, self.i64(index)), element);
        }
        self.set_length(ty, array, length);
        array
    }

    fn repeat(&mut self, ty: TypeId, value: Held<'c>, count: Held<'c>) -> Value<'c> {
        let count = self.scalar(count);
        let array = self.new_array(ty, count);
        if self.types[value.ty].size > 0 {
            self.for_each(self.i64(0), count, |this, index| {
                this.copy(this.element(ty, array, index), value);
                this.retain(value);
            });
        }
        self.set_length(ty, array, count);
        array
    }

    fn push(&mut self, place: Held<'c>, value: Held<'c>) {
        let (ty, array) = (place.ty, self.scalar(place));
        let length = self.length(ty, array);
        let array = self.reserve(place, array, length, self.i64(1));
        self.copy(self.element(ty, array, length), value);
        self.set_length(ty, array, self.apply(Opcode::Add, length, self.i64(1)));
    }

    /// Makes `place` the only holder of its array, with room for `extra` more elements.
    fn reserve(
        &mut self,
        place: Held<'c>,
        array: Value<'c>,
        length: Value<'c>,
        extra: Value<'c>,
    ) -> Value<'c> {
        let capacity = self.offset(array, heap::ARRAY_CAPACITY);
        let capacity = self.load(self.i64_type(), capacity, AliasClass::Capacity);
        let has_room = self.compare(
            IntPredicate::ULE,
            self.apply(Opcode::Add, length, extra),
            capacity,
        );
        let is_unique = self.is_unique(array);
        self.replace_unless(
            self.apply(Opcode::And, is_unique, has_room),
            place,
            array,
            extra,
        )
    }

    /// Gives the array that `place` holds afterwards.
    fn replace_unless(
        &mut self,
        is_ready: Value<'c>,
        place: Held<'c>,
        array: Value<'c>,
        extra: Value<'c>,
    ) -> Value<'c> {
        let ty = place.ty;
        self.keep_or(array, is_ready, Likelihood::Likely, |this| {
            let retain = if this.types[this.types.element(ty)].counted {
                code_pointer(this.helper(Helper::RetainElements(ty)))
            } else {
                this.null()
            };
            let new = this.runtime_block(
                "array_reserve",
                &[array, extra, this.element_size(ty), retain],
            );
            this.copy(place, Held::register(ty, new));
            new
        })
    }

    fn append(
        &mut self,
        place: Held<'c>,
        array: Value<'c>,
        source: Value<'c>,
        from: Value<'c>,
        count: Value<'c>,
    ) {
        let ty = place.ty;
        let start = self.length(ty, array);
        let array = self.reserve(place, array, start, count);
        let end = self.apply(Opcode::Add, start, count);
        let (to, from) = (
            self.element(ty, array, start),
            self.element(ty, source, from),
        );
        self.copy_bytes("memcpy", to, from, self.bytes(ty, count));
        self.each_counted_element(ty, array, start, end, Self::retain);
        self.set_length(ty, array, end);
    }

    /// Visits a range of elements, unless their type holds no counts.
    pub fn each_counted_element(
        &mut self,
        ty: TypeId,
        array: Value<'c>,
        from: Value<'c>,
        to: Value<'c>,
        visit: impl FnOnce(&mut Self, Held<'c>),
    ) {
        if self.types[self.types.element(ty)].counted {
            self.for_each(from, to, |this, index| {
                visit(this, this.element(ty, array, index))
            });
        }
    }
}
