//! Where values are kept, how they are copied, and which alias class each access has.

use super::Flattener;
use crate::flat::{AliasClass, Expression, Instruction, Scalar, Value};
use crate::{Shape, Step, TypeId, heap};

/// A record up to this size is copied field by field, where that keeps each field's alias class.
const MAX_FIELDWISE_COPY: u64 = 64;

/// How a value of some type is passed.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// It has no size.
    Nothing,
    Scalar(Scalar),
    /// By its address.
    Aggregate,
}

/// A value, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub ty: TypeId,
    pub storage: Storage,
}

#[derive(Clone, Copy)]
pub(super) enum Storage {
    Nowhere,
    Register(Value),
    Memory(Value, AliasClass),
}

impl Held {
    pub fn nowhere(ty: TypeId) -> Self {
        let storage = Storage::Nowhere;
        Self { ty, storage }
    }

    pub fn register(ty: TypeId, value: Value) -> Self {
        let storage = Storage::Register(value);
        Self { ty, storage }
    }

    pub fn at(ty: TypeId, address: Value, class: AliasClass) -> Self {
        let storage = Storage::Memory(address, class);
        Self { ty, storage }
    }

    /// Whether its fields have alias classes of their own.
    fn has_classes(self) -> bool {
        matches!(
            self.storage,
            Storage::Memory(_, AliasClass::Value(_) | AliasClass::Part { .. })
        )
    }

    /// A value of no size is at an address that is never used.
    pub fn address(self) -> Value {
        match self.storage {
            Storage::Memory(address, _) => address,
            Storage::Nowhere => Value::NULL,
            Storage::Register(_) => unreachable!("a local that needs an address has one"),
        }
    }
}

impl Flattener<'_> {
    pub fn form(&self, ty: TypeId) -> Form {
        Form::Scalar(match &self.types[ty].shape {
            Shape::Bool => Scalar::Bool,
            Shape::Int(int) => Scalar::Int(*int),
            Shape::Float => Scalar::Float,
            Shape::Pointer | Shape::Array(_) | Shape::Closure => Scalar::Pointer,
            Shape::Enum(shape) if shape.boxed => Scalar::Pointer,
            Shape::Enum(shape) if shape.is_plain() => Scalar::Int(shape.tag_type()),
            _ if self.types[ty].size == 0 => return Form::Nothing,
            Shape::Enum(_) | Shape::Record(_) => return Form::Aggregate,
        })
    }

    pub fn scalar_type(&self, ty: TypeId) -> Option<Scalar> {
        match self.form(ty) {
            Form::Scalar(scalar) => Some(scalar),
            Form::Nothing | Form::Aggregate => None,
        }
    }

    pub fn is_array(&self, ty: TypeId) -> bool {
        matches!(self.types[ty].shape, Shape::Array(_))
    }

    /// Follows one step of a place.
    pub fn step(&mut self, from: Held, step: &Step) -> Held {
        match *step {
            Step::Field(field) => self.field(from, 0, field),
            Step::Payload { variant, field } => self.field(from, variant, field),
            Step::Element(ref index) => {
                let (array, index) = (self.scalar(from), self.scalar_operand(index));
                self.element(from.ty, array, index)
            }
            Step::Captures(record) => {
                let closure = self.scalar(from);
                self.captures(closure, record)
            }
        }
    }

    pub fn field(&mut self, from: Held, variant: usize, index: usize) -> Held {
        let field = self.types.field(from.ty, variant, index);
        let ty = field.ty;
        let (base, class) = match (&self.types[from.ty].shape, from.storage) {
            (Shape::Enum(shape), _) if shape.boxed => (self.scalar(from), AliasClass::Data),
            (_, Storage::Memory(base, class @ (AliasClass::Anything | AliasClass::Data))) => {
                (base, class)
            }
            (Shape::Enum(_), Storage::Memory(base, _)) => (base, AliasClass::Data),
            (_, Storage::Memory(base, _)) => (base, part(ty, from.ty, index)),
            (_, storage) => return Held { ty, storage },
        };
        Held::at(ty, self.offset(base, field.offset), class)
    }

    pub fn element(&mut self, whole: TypeId, array: Value, index: Value) -> Held {
        let first = self.first_element(array);
        self.element_from(whole, first, index)
    }

    /// The address holds until the runtime is next called.
    pub fn first_element(&mut self, array: Value) -> Value {
        let class = AliasClass::Elements;
        self.load(Scalar::Pointer, array, heap::ARRAY_ELEMENTS, class)
    }

    pub fn element_from(&mut self, whole: TypeId, first: Value, index: Value) -> Held {
        let ty = self.types.element(whole);
        let element = Expression::Element {
            first,
            index,
            stride: self.types[ty].size,
        };
        let address = self.compute(Scalar::Pointer, element);
        Held::at(ty, address, part(ty, whole, 0))
    }

    /// The value of a scalar, in a register.
    pub fn scalar(&mut self, held: Held) -> Value {
        match (held.storage, self.form(held.ty)) {
            (Storage::Register(value), _) => value,
            (Storage::Memory(address, class), Form::Scalar(scalar)) => {
                // Knowing that the header can be read lets an optimiser take the length out of a
                // loop. A slot on the stack may be read when it holds nothing.
                let is_array = self.is_array(held.ty) && class != AliasClass::Anything;
                let load = Expression::Load {
                    address,
                    class,
                    is_array,
                };
                self.compute(scalar, load)
            }
            _ => unreachable!("`{}` is not a scalar", self.types[held.ty].name),
        }
    }

    /// Copies the bits of a value, and no more: no count changes.
    pub fn copy(&mut self, to: Held, from: Held) {
        let Storage::Memory(address, class) = to.storage else {
            return;
        };
        let ty = &self.types[to.ty];
        match (self.form(to.ty), &ty.shape) {
            (Form::Nothing, _) => {}
            (Form::Scalar(_), _) => {
                let value = self.scalar(from);
                self.store(address, 0, value, class);
            }
            (Form::Aggregate, Shape::Record(fields))
                if ty.size <= MAX_FIELDWISE_COPY
                    && self.module.is_optimised
                    && (to.has_classes() || from.has_classes()) =>
            {
                for index in 0..fields.len() {
                    let (to, from) = (self.field(to, 0, index), self.field(from, 0, index));
                    self.copy(to, from);
                }
            }
            (Form::Aggregate, _) => self.copy_bytes(to, from, Value::i64(ty.size), false),
        }
    }

    pub fn copy_bytes(&mut self, to: Held, from: Held, size: Value, may_overlap: bool) {
        self.code.push(Instruction::CopyBytes {
            to: to.address(),
            from: from.address(),
            size,
            align: self.types[to.ty].align,
            may_overlap,
        });
    }
}

fn part(ty: TypeId, whole: TypeId, field: usize) -> AliasClass {
    AliasClass::Part { ty, whole, field }
}
