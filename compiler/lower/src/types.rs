//! Monomorphic types, and where their parts are in memory.
//!
//! A layout is the same on every target: a pointer always has an 8-byte slot.

use std::ops::Index;

use serde::{Deserialize, Serialize};
pub use trimaran_check::IntType;

use crate::program::index;

index! {
    /// An index into [`Types`].
    TypeId
}

impl TypeId {
    /// `()`
    pub const UNIT: Self = Self::new(0);
    /// `bool`
    pub const BOOL: Self = Self::new(1);
    /// `i64`
    pub const I64: Self = Self::new(2);
    /// `Ptr`
    pub const POINTER: Self = Self::new(3);
    /// `String`
    pub const STRING: Self = Self::new(4);
}

/// Offsets in a block of the heap. Every block starts with its count, an `i64`.
pub mod heap {
    /// The size of the reference count.
    pub const COUNT_SIZE: u64 = 8;
    /// The tag of a boxed enum that has more than one variant with fields.
    pub const CELL_TAG: u64 = 8;

    /// How many elements an array has, as an `i64`.
    pub const ARRAY_LENGTH: u64 = 8;
    /// How many elements an array has room for, as an `i64`.
    pub const ARRAY_CAPACITY: u64 = 16;
    /// The pointer to an array's first element, which for a slice is in another block.
    pub const ARRAY_ELEMENTS: u64 = 24;
    /// The size of all that.
    pub const ARRAY_HEADER_SIZE: u64 = 32;

    /// The pointer to a closure's function.
    pub const CLOSURE_CODE: u64 = 8;
    /// The pointer to the function that releases a closure's captures.
    pub const CLOSURE_DESTROY: u64 = 16;
    /// The record of a closure's captures.
    pub const CLOSURE_CAPTURES: u64 = 24;
}

/// All types of a program, by [`TypeId`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Types(pub(crate) Vec<Type>);

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id.index()]
    }
}

/// A type without parameters, and its layout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    /// For people, without type arguments.
    pub name: String,
    /// What its values are made of.
    pub shape: Shape,
    /// Of a value, in bytes, without the blocks that it points to.
    pub size: u64,
    /// The alignment of a value, in bytes.
    pub align: u64,
    /// Whether a value holds reference counts.
    pub counted: bool,
    /// Whether a value can hold a chain of blocks of any length.
    pub deep: bool,
}

/// What the values of a [`Type`] are made of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// `true` or `false`.
    Bool,
    /// A `char` is a `u32`.
    Int(IntType),
    /// An IEEE 754 double.
    Float,
    /// Of C's.
    Pointer,
    /// A pointer to a block. A `String` is an array of `u8`.
    Array(TypeId),
    /// A pointer to a block.
    Closure,
    /// A struct or a tuple, with its fields in place.
    Record(Vec<Field>),
    /// One of several variants.
    Enum(Enum),
}

/// The variants of an enum, and how a value tells which one it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Enum {
    /// In the order of their declaration.
    pub variants: Vec<Variant>,
    /// The indices of the variants that have fields.
    pub with_fields: Vec<usize>,
    /// The highest index of a variant that has no fields.
    pub last_without_fields: Option<usize>,
    /// An enum that holds itself is a pointer to a *cell*, or for a variant without fields that
    /// variant's index. Any other is its tag, with the fields in place after it.
    pub boxed: bool,
}

impl Enum {
    pub(crate) fn new(variants: Vec<Variant>) -> Self {
        let indices = (0..variants.len()).filter(|&index| !variants[index].fields.is_empty());
        Self {
            with_fields: indices.collect(),
            last_without_fields: variants.iter().rposition(|it| it.fields.is_empty()),
            variants,
            boxed: false,
        }
    }

    /// The smallest type that is used for a tag and holds every variant's index.
    pub fn tag_type(&self) -> IntType {
        if self.variants.len() <= 256 {
            IntType::U8
        } else {
            IntType::U32
        }
    }

    /// Whether a value is only its tag.
    pub fn is_plain(&self) -> bool {
        self.with_fields.is_empty()
    }

    /// Whether a cell must say which variant it is.
    pub fn cells_are_tagged(&self) -> bool {
        self.with_fields.len() > 1
    }
}

/// The layout of one variant of an [`Enum`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    /// As the source has it, for a debugger.
    pub name: String,
    /// In the order of their declaration, which need not be that of their offsets.
    pub fields: Vec<Field>,
    /// Nothing if the variant needs no cell.
    pub cell_size: Option<u64>,
}

impl Variant {
    /// A variant that is yet to be laid out.
    pub(crate) fn new(name: &str, fields: Vec<Field>) -> Self {
        Self {
            name: name.to_owned(),
            fields,
            cell_size: None,
        }
    }
}

/// A field of a record or a variant, and where it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    /// As the source has it, for a debugger.
    pub name: String,
    /// The type of its value.
    pub ty: TypeId,
    /// From the start of the value, or of the cell.
    pub offset: u64,
}

impl Shape {
    /// The types of the values that one of this shape holds, but for a closure's captures.
    pub fn parts(&self) -> Vec<TypeId> {
        match self {
            Shape::Array(element) => vec![*element],
            Shape::Record(fields) => fields.iter().map(|field| field.ty).collect(),
            Shape::Enum(shape) => (shape.variants.iter())
                .flat_map(|variant| variant.fields.iter().map(|field| field.ty))
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl Types {
    /// A name for people, which also says what an array holds.
    pub fn spelling(&self, ty: TypeId) -> String {
        match self[ty].shape {
            Shape::Array(element) if ty != TypeId::STRING => {
                format!("[{}]", self.spelling(element))
            }
            _ => self[ty].name.clone(),
        }
    }

    /// The field that a step leads to: of a record, or of one variant of an enum.
    pub fn field(&self, ty: TypeId, variant: usize, field: usize) -> &Field {
        &self.fields(ty, variant)[field]
    }

    /// The fields of a record, or of one variant of an enum.
    pub fn fields(&self, ty: TypeId, variant: usize) -> &[Field] {
        match &self[ty].shape {
            Shape::Record(fields) => fields,
            Shape::Enum(shape) => &shape.variants[variant].fields,
            _ => &[],
        }
    }

    /// The type of an array's elements. Panics for any other type.
    pub fn element(&self, array: TypeId) -> TypeId {
        match self[array].shape {
            Shape::Array(element) => element,
            _ => unreachable!("only an array has elements"),
        }
    }
}
