//! Operations on arrays and strings.

use super::Flattener;
use super::helpers::Helper;
use super::memory::Held;
use crate::flat::{AliasClass, Likelihood, Scalar, Value};
use crate::{BinaryOp, Operation, TypeId, heap};

/// Up to this many bytes are moved at once. For more, the runtime may move the other elements instead.
const MAX_SHORT_MOVE: u64 = 256;

impl Flattener<'_> {
    pub fn array_operation(
        &mut self,
        operation: &Operation,
        arguments: &[Held],
        result: TypeId,
    ) -> Option<Value> {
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
        first: Held,
        values: &[Value],
    ) -> Option<Value> {
        use BinaryOp::{Ge, Gt, Lt};
        use Operation::*;
        let ty = first.ty;
        match (operation, values) {
            (Length, &[array]) => return Some(self.length(ty, array)),
            (IsUnshared, &[array]) => return Some(self.is_unique(array)),
            (Slice, &[array, from, to]) => {
                let arguments = [array, from, to, self.element_size(ty), self.recount(ty)];
                return Some(self.runtime_block("array_slice", &arguments));
            }
            (SetLength, &[array, length]) => self.set_length(ty, array, length),
            (Unshare, &[array]) => {
                let is_unique = self.is_unique(array);
                self.replace_unless(is_unique, first, array, Value::i64(0));
            }
            (Reserve, &[array, extra]) => {
                let length = self.length(ty, array);
                self.reserve(first, array, length, extra);
            }
            (MoveElements, &[array, from, to, count]) => {
                self.move_elements(first, array, [from, to], count)
            }
            (AppendElements, &[array, source, from, count]) => {
                self.append(first, array, source, from, count)
            }
            (PrependElements, &[array, front]) => {
                let arguments = [array, front, self.element_size(ty), self.recount(ty)];
                let longer = self.runtime_block("array_prepend", &arguments);
                self.copy(first, Held::register(ty, longer));
            }
            (ReleaseElements, &[array, from, to]) => {
                self.each_counted_element(ty, array, from, to, Self::release);
            }

            (CheckIndex, &[array, index, site]) => {
                let length = self.length(ty, array);
                let is_outside = self.compare_unsigned(index, Ge, length);
                self.fail_if(is_outside, "index", &[index, length, site]);
            }
            (CheckPosition, &[index, length, _]) => {
                let is_outside = self.compare_unsigned(index, Gt, length);
                self.fail_if(is_outside, "index", values);
            }
            (CheckRange, &[from, to, length, _]) => {
                let is_backwards = self.compare_unsigned(from, Gt, to);
                let is_outside = self.compare_unsigned(to, Gt, length);
                let is_wrong = self.apply(BinaryOp::Or, is_backwards, is_outside);
                self.fail_if(is_wrong, "range", values);
            }
            (CheckLength, &[length, _]) => {
                let is_negative = self.compare(length, Lt, Value::i64(0));
                self.fail_if(is_negative, "length", values);
            }
            _ => unreachable!("{operation:?} does not take {} arguments", values.len()),
        }
        None
    }

    pub fn length(&mut self, ty: TypeId, array: Value) -> Value {
        self.load(
            Scalar::I64,
            array,
            heap::ARRAY_LENGTH,
            AliasClass::Length(ty),
        )
    }

    fn set_length(&mut self, ty: TypeId, array: Value, length: Value) {
        self.store(array, heap::ARRAY_LENGTH, length, AliasClass::Length(ty));
    }

    pub fn element_size(&self, ty: TypeId) -> Value {
        Value::i64(self.types[self.types.element(ty)].size)
    }

    /// The runtime's `TriRecount` for an array of this type.
    pub fn recount(&mut self, ty: TypeId) -> Value {
        if self.types[self.types.element(ty)].counted {
            self.helper(Helper::Recount(ty))
        } else {
            Value::Bits(Scalar::Code, 0)
        }
    }

    fn bytes(&mut self, ty: TypeId, count: Value) -> Value {
        match self.element_size(ty) {
            Value::Bits(_, 1) => count,
            size => self.apply(BinaryOp::Mul, count, size),
        }
    }

    fn new_array(&mut self, ty: TypeId, capacity: Value) -> Value {
        self.runtime_block("array_new", &[capacity, self.element_size(ty)])
    }

    fn array_of(&mut self, ty: TypeId, elements: &[Held]) -> Value {
        let length = Value::i64(elements.len() as u64);
        let array = self.new_array(ty, length);
        let first = self.first_element(array);
        for (index, &value) in (0..).zip(elements) {
            let element = self.element_from(ty, first, Value::i64(index));
            self.copy(element, value);
        }
        self.set_length(ty, array, length);
        array
    }

    fn repeat(&mut self, ty: TypeId, value: Held, count: Held) -> Value {
        let count = self.scalar(count);
        let array = self.new_array(ty, count);
        if self.types[value.ty].size > 0 {
            let first = self.first_element(array);
            self.for_each(Value::i64(0), count, |this, index| {
                let element = this.element_from(ty, first, index);
                this.copy(element, value);
                this.retain(value);
            });
        }
        self.set_length(ty, array, count);
        array
    }

    fn push(&mut self, place: Held, value: Held) {
        let (ty, array) = (place.ty, self.scalar(place));
        let length = self.length(ty, array);
        let array = self.reserve(place, array, length, Value::i64(1));
        let element = self.element(ty, array, length);
        self.copy(element, value);
        let longer = self.apply(BinaryOp::Add, length, Value::i64(1));
        self.set_length(ty, array, longer);
    }

    /// Makes `place` the only holder of its array, with room for `extra` more elements.
    fn reserve(&mut self, place: Held, array: Value, length: Value, extra: Value) -> Value {
        let capacity = self.load(
            Scalar::I64,
            array,
            heap::ARRAY_CAPACITY,
            AliasClass::Capacity,
        );
        let needed = self.apply(BinaryOp::Add, length, extra);
        let has_room = self.compare_unsigned(needed, BinaryOp::Le, capacity);
        let is_unique = self.is_unique(array);
        let is_ready = self.apply(BinaryOp::And, is_unique, has_room);
        self.replace_unless(is_ready, place, array, extra)
    }

    /// Gives the array that `place` holds afterwards.
    fn replace_unless(
        &mut self,
        is_ready: Value,
        place: Held,
        array: Value,
        extra: Value,
    ) -> Value {
        let ty = place.ty;
        self.keep_or(array, is_ready, Likelihood::Likely, |this| {
            let arguments = [array, extra, this.element_size(ty), this.recount(ty)];
            let new = this.runtime_block("array_reserve", &arguments);
            this.copy(place, Held::register(ty, new));
            new
        })
    }

    fn move_elements(&mut self, place: Held, array: Value, [from, to]: [Value; 2], count: Value) {
        let ty = place.ty;
        let size = self.bytes(ty, count);
        let is_short = self.compare(size, BinaryOp::Le, Value::i64(MAX_SHORT_MOVE));
        let move_here = |this: &mut Self| {
            let [to, from] = [to, from].map(|index| this.element(ty, array, index));
            this.copy_bytes(to, from, size, true);
        };
        self.either(is_short, Likelihood::Unknown, move_here, |this| {
            let arguments = [array, from, to, this.element_size(ty)];
            let shifted = this.runtime_block("array_shift", &arguments);
            this.copy(place, Held::register(ty, shifted));
        });
    }

    fn append(&mut self, place: Held, array: Value, source: Value, from: Value, count: Value) {
        let ty = place.ty;
        let start = self.length(ty, array);
        // If the source is a slice of the array, this moves its elements.
        let array = self.reserve(place, array, start, count);
        let end = self.apply(BinaryOp::Add, start, count);
        let (to, from) = (
            self.element(ty, array, start),
            self.element(ty, source, from),
        );
        let size = self.bytes(ty, count);
        self.copy_bytes(to, from, size, false);
        self.each_counted_element(ty, array, start, end, Self::retain);
        self.set_length(ty, array, end);
    }

    /// Visits a range of elements, unless their type holds no counts. The visits must not move
    /// them, which a retain or a release of an element cannot.
    pub fn each_counted_element(
        &mut self,
        ty: TypeId,
        array: Value,
        from: Value,
        to: Value,
        visit: impl FnOnce(&mut Self, Held),
    ) {
        if self.types[self.types.element(ty)].counted {
            let first = self.first_element(array);
            self.for_each(from, to, |this, index| {
                let element = this.element_from(ty, first, index);
                visit(this, element)
            });
        }
    }
}
