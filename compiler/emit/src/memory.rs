//! Where values are kept, how they are copied, and what LLVM is told about aliasing.

use inkwell::attributes::AttributeLoc;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValue, InstructionValue, MetadataValue};
use trimaran_lower::{IntType, Shape, Step, TypeId, heap};

use crate::emitter::Emitter;
use crate::instructions::{Built, Value};

/// A record up to this size is copied field by field, where that keeps each field's alias class.
const MAX_FIELDWISE_COPY: u64 = 64;

/// How a value of some type is passed.
#[derive(Clone, Copy)]
pub(crate) enum Form<'c> {
    /// It has no size.
    Nothing,
    Scalar(BasicTypeEnum<'c>),
    /// By its address.
    Aggregate,
}

/// A value, and where it is.
#[derive(Clone, Copy)]
pub(crate) struct Held<'c> {
    pub ty: TypeId,
    pub storage: Storage<'c>,
}

#[derive(Clone, Copy)]
pub(crate) enum Storage<'c> {
    Nowhere,
    Register(Value<'c>),
    Memory(Value<'c>, AliasClass),
}

/// A node in the tree of type-based alias analysis. Two accesses can touch the same memory only
/// if the class of one is that of the other, or above it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum AliasClass {
    /// The root. It serves for the stack, which LLVM tells apart by other means.
    Anything,
    /// The first word of a block: its count, or the link in a free list.
    Count,
    FreeList,
    Length(TypeId),
    Capacity,
    /// Any value. Enums and cells have nothing finer, as their memory changes type.
    Data,
    /// What an `inout` parameter points to.
    Value(TypeId),
    /// A field of a record, or (as field 0) an element of an array.
    Part {
        ty: TypeId,
        whole: TypeId,
        field: usize,
    },
}

impl<'c> Held<'c> {
    pub fn register(ty: TypeId, value: Value<'c>) -> Self {
        let storage = Storage::Register(value);
        Self { ty, storage }
    }

    pub fn at(ty: TypeId, address: Value<'c>, class: AliasClass) -> Self {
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
    pub fn address(self, emitter: &Emitter<'c>) -> Value<'c> {
        match self.storage {
            Storage::Memory(address, _) => address,
            Storage::Nowhere => emitter.null(),
            Storage::Register(_) => unreachable!("a local that needs an address has one"),
        }
    }
}

impl<'c> Emitter<'c> {
    pub fn form(&self, ty: TypeId) -> Form<'c> {
        Form::Scalar(match &self.types[ty].shape {
            Shape::Bool => self.context.bool_type().into(),
            Shape::Int(int) => self.int_type(*int),
            Shape::Float => self.context.f64_type().into(),
            Shape::Pointer | Shape::Array(_) | Shape::Closure => self.pointer_type(),
            Shape::Enum(shape) if shape.boxed => self.pointer_type(),
            Shape::Enum(shape) if shape.is_plain() => self.int_type(shape.tag_type()),
            _ if self.types[ty].size == 0 => return Form::Nothing,
            Shape::Enum(_) | Shape::Record(_) => return Form::Aggregate,
        })
    }

    pub fn scalar_type(&self, ty: TypeId) -> Option<BasicTypeEnum<'c>> {
        match self.form(ty) {
            Form::Scalar(scalar) => Some(scalar),
            Form::Nothing | Form::Aggregate => None,
        }
    }

    pub fn int_type(&self, int: IntType) -> BasicTypeEnum<'c> {
        BasicTypeEnum::IntType(match int.bits() {
            8 => self.context.i8_type(),
            16 => self.context.i16_type(),
            32 => self.context.i32_type(),
            _ => self.context.i64_type(),
        })
    }

    /// Follows one step of a place.
    pub fn step(&mut self, from: Held<'c>, step: &Step) -> Held<'c> {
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

    pub fn field(&mut self, from: Held<'c>, variant: usize, index: usize) -> Held<'c> {
        let field = self.types.field(from.ty, variant, index);
        let ty = field.ty;
        let (base, class) = match (&self.types[from.ty].shape, from.storage) {
            (Shape::Enum(shape), _) if shape.boxed => (self.scalar(from), AliasClass::Data),
            (_, Storage::Memory(base, class @ (AliasClass::Anything | AliasClass::Data))) => {
                (base, class)
            }
            (Shape::Enum(_), Storage::Memory(base, _)) => (base, AliasClass::Data),
            (_, Storage::Memory(base, _)) => (
                base,
                AliasClass::Part {
                    ty,
                    whole: from.ty,
                    field: index,
                },
            ),
            (_, storage) => return Held { ty, storage },
        };
        Held::at(ty, self.offset(base, field.offset), class)
    }

    pub fn element(&self, whole: TypeId, array: Value<'c>, index: Value<'c>) -> Held<'c> {
        let ty = self.types.element(whole);
        let first = self.offset(array, heap::ARRAY_ELEMENTS);
        let address = self.advance(first, index, self.types[ty].size);
        Held::at(
            ty,
            address,
            AliasClass::Part {
                ty,
                whole,
                field: 0,
            },
        )
    }

    /// The value of a scalar, in a register.
    pub fn scalar(&mut self, held: Held<'c>) -> Value<'c> {
        let (address, class, scalar) = match (held.storage, self.form(held.ty)) {
            (Storage::Register(value), _) => return value,
            (Storage::Memory(address, class), Form::Scalar(scalar)) => (address, class, scalar),
            _ => unreachable!("`{}` is not a scalar", self.types[held.ty].name),
        };
        match self.types[held.ty].shape {
            Shape::Bool => {
                let byte = self.load(self.context.i8_type().into(), address, class);
                self.promise_range(byte, 2);
                self.resize(byte, false, scalar)
            }
            // Knowing that the header can be read lets LLVM take the length out of a loop.
            Shape::Array(_) if class != AliasClass::Anything => {
                let array = self.load(scalar, address, class);
                for (fact, value) in [("dereferenceable", heap::ARRAY_ELEMENTS), ("align", 8)] {
                    self.annotate(
                        instruction(array),
                        fact,
                        self.node(&[self.i64(value).into()]),
                    );
                }
                array
            }
            _ => self.load(scalar, address, class),
        }
    }

    /// Copies the bits of a value, and no more: no count changes.
    pub fn copy(&mut self, to: Held<'c>, from: Held<'c>) {
        let Storage::Memory(address, class) = to.storage else {
            return;
        };
        let ty = &self.types[to.ty];
        match (self.form(to.ty), &ty.shape) {
            (Form::Nothing, _) => {}
            (Form::Scalar(_), shape) => {
                let mut value = self.scalar(from);
                if let Shape::Bool = shape {
                    value = self.resize(value, false, self.context.i8_type().into());
                }
                self.store(address, value, class);
            }
            (Form::Aggregate, Shape::Record(fields))
                if ty.size <= MAX_FIELDWISE_COPY
                    && self.is_optimised()
                    && (to.has_classes() || from.has_classes()) =>
            {
                for index in 0..fields.len() {
                    let (to, from) = (self.field(to, 0, index), self.field(from, 0, index));
                    self.copy(to, from);
                }
            }
            (Form::Aggregate, _) => {
                self.copy_bytes("memcpy", to, from, self.i64(ty.size));
            }
        }
    }

    /// `how` is `memcpy` or `memmove`.
    pub fn copy_bytes(&mut self, how: &str, to: Held<'c>, from: Held<'c>, size: Value<'c>) {
        let is_volatile = self.context.bool_type().const_zero().into();
        let arguments = [to.address(self), from.address(self), size, is_volatile];
        let function = self.import(&format!("llvm.{how}.p0.p0.i64"), &arguments, None);
        let call = self
            .builder
            .build_call(function, &arguments.map(Into::into), "")
            .built();
        for pointer in [0, 1].map(AttributeLoc::Param) {
            call.set_alignment_attribute(pointer, self.types[to.ty].align as u32);
        }
        let call = self
            .current_block()
            .get_last_instruction()
            .expect("it was just written");
        self.classify(call, AliasClass::Data);
    }

    pub fn load(
        &mut self,
        ty: BasicTypeEnum<'c>,
        address: Value<'c>,
        class: AliasClass,
    ) -> Value<'c> {
        let value = self
            .builder
            .build_load(ty, address.into_pointer_value(), "")
            .built();
        self.describe_access(instruction(value), ty, class);
        value
    }

    pub fn store(&mut self, address: Value<'c>, value: Value<'c>, class: AliasClass) {
        let store = self
            .builder
            .build_store(address.into_pointer_value(), value)
            .built();
        self.describe_access(store, value.get_type(), class);
    }

    /// Tells LLVM that an integer which was just loaded is below `end`, read as unsigned.
    pub fn promise_range(&self, loaded: Value<'c>, end: u64) {
        let [start, end] = [0, end].map(|bound| self.int(loaded.get_type(), bound).into());
        self.annotate(instruction(loaded), "range", self.node(&[start, end]));
    }

    fn describe_access(
        &mut self,
        access: InstructionValue<'c>,
        ty: BasicTypeEnum<'c>,
        class: AliasClass,
    ) {
        let size = match ty {
            BasicTypeEnum::IntType(int) => int.get_bit_width() / 8,
            _ => 8,
        };
        access.set_alignment(size).expect("it is a load or a store");
        self.classify(access, class);
    }

    fn classify(&mut self, access: InstructionValue<'c>, class: AliasClass) {
        if class != AliasClass::Anything && self.is_optimised() {
            let class = self.alias_node(class).into();
            self.annotate(
                access,
                "tbaa",
                self.node(&[class, class, self.i64(0).into()]),
            );
        }
    }

    fn alias_node(&mut self, class: AliasClass) -> MetadataValue<'c> {
        if let Some(&node) = self.alias_classes.get(&class) {
            return node;
        }
        let (name, parent) = match class {
            AliasClass::Anything => ("Tri".to_owned(), None),
            AliasClass::Count => ("count".to_owned(), Some(AliasClass::Anything)),
            AliasClass::FreeList => ("free list".to_owned(), Some(AliasClass::Anything)),
            AliasClass::Capacity => ("capacity".to_owned(), Some(AliasClass::Anything)),
            AliasClass::Data => ("data".to_owned(), Some(AliasClass::Anything)),
            AliasClass::Length(ty) => {
                (format!("length {}", ty.index()), Some(AliasClass::Anything))
            }
            AliasClass::Value(ty) => (format!("type {}", ty.index()), Some(AliasClass::Data)),
            AliasClass::Part { ty, whole, field } => (
                format!("part {}.{field}", whole.index()),
                Some(AliasClass::Value(ty)),
            ),
        };
        let mut parts = vec![self.context.metadata_string(&name).into()];
        if let Some(parent) = parent {
            parts.push(self.alias_node(parent).into());
            parts.push(self.i64(0).into());
        }
        let node = self.node(&parts);
        self.alias_classes.insert(class, node);
        node
    }
}

pub(crate) fn instruction(value: Value<'_>) -> InstructionValue<'_> {
    value.as_instruction_value().expect("it is not a constant")
}
