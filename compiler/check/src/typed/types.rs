//! Tri's types.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trimaran_syntax::FileId;

/// A type. Cloning is cheap, and equal types compare and hash as equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One of the eight integer types.
    Int(IntType),
    /// `f64`
    Float,
    /// `bool`
    Bool,
    /// `char`
    Char,
    /// UTF-8 text.
    String,
    /// A C pointer that Tri only hands on.
    Ptr,
    /// The type of an expression that gives no value, such as `return` or `panic(…)`.
    /// Such an expression may stand wherever any type is wanted.
    Never,
    /// `[T]`
    Array(Arc<Type>),
    /// `()` is the tuple of nothing.
    Tuple(Arc<[Type]>),
    /// A struct or an enum, with its type arguments.
    Adt(AdtId, Arc<[Type]>),
    /// `dyn Trait`, with the trait's number and its type arguments. It is an enum with a variant for
    /// each type that the program turns into it.
    Dyn(u32, Arc<[Type]>),
    /// `fn(A, inout B) -> C`
    Function(Arc<Signature>),
    /// A type parameter of the enclosing function or [`Adt`], by position.
    Param(u32),
    /// A type that inference has yet to find. No checked program holds one.
    Unknown(u32),
}

impl Type {
    /// The type of lengths and indices.
    pub const I64: Type = Type::Int(IntType::I64);

    /// The type of what has been reported as wrong. It agrees with every other.
    pub(crate) const ERROR: Type = Type::Unknown(u32::MAX);

    /// `()`
    pub fn unit() -> Type {
        Type::Tuple(Arc::default())
    }

    /// Whether this is `()`.
    pub fn is_unit(&self) -> bool {
        matches!(self, Type::Tuple(parts) if parts.is_empty())
    }

    /// Whether this is a number, a `bool` or a `char`.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Int(_) | Type::Float | Type::Bool | Type::Char)
    }

    /// `[element]`
    pub fn array(element: Type) -> Type {
        Type::Array(Arc::new(element))
    }

    /// This type with `arguments` in place of its parameters.
    pub fn substitute(&self, arguments: &[Type]) -> Type {
        match self {
            Type::Param(index) => arguments[*index as usize].clone(),
            _ if arguments.is_empty() => self.clone(),
            _ => self.map_parts(|part| part.substitute(arguments)),
        }
    }

    /// The types that are written directly inside this one.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let (inputs, rest): (&[Input], &[Type]) = match self {
            Type::Array(element) => (&[], std::slice::from_ref(element)),
            Type::Tuple(parts) | Type::Adt(_, parts) | Type::Dyn(_, parts) => (&[], parts),
            Type::Function(signature) => {
                (&signature.inputs, std::slice::from_ref(&signature.output))
            }
            _ => (&[], &[]),
        };
        inputs.iter().map(|input| &input.ty).chain(rest)
    }

    /// Is `test` true of this type or of one inside it?
    pub fn mentions(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().any(|part| part.mentions(test))
    }

    /// Do the two differ in nothing but their [`parts`](Self::parts)?
    pub(crate) fn has_shape_of(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Array(_), Type::Array(_)) => true,
            (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
            (Type::Adt(a, _), Type::Adt(b, _)) => a == b,
            (Type::Dyn(a, _), Type::Dyn(b, _)) => a == b,
            (Type::Function(a), Type::Function(b)) => {
                let inout = |input: &Input| input.inout;
                a.inputs.iter().map(inout).eq(b.inputs.iter().map(inout))
            }
            _ => self == other,
        }
    }

    /// This type with each of its [`parts`](Self::parts) replaced.
    pub fn map_parts(&self, mut replace: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::Array(element) => Type::array(replace(element)),
            Type::Tuple(parts) if !parts.is_empty() => {
                Type::Tuple(parts.iter().map(replace).collect())
            }
            Type::Adt(id, parts) if !parts.is_empty() => {
                Type::Adt(*id, parts.iter().map(replace).collect())
            }
            Type::Dyn(id, parts) if !parts.is_empty() => {
                Type::Dyn(*id, parts.iter().map(replace).collect())
            }
            Type::Function(signature) => Type::Function(Arc::new(signature.map_types(replace))),
            _ => self.clone(),
        }
    }
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Its parameters, in order.
    pub inputs: Vec<Input>,
    /// The type of its result.
    pub output: Type,
}

impl Signature {
    /// This signature with the type of each input, and of the output, replaced.
    pub fn map_types(&self, mut replace: impl FnMut(&Type) -> Type) -> Signature {
        let inputs = self.inputs.iter().map(|input| Input {
            ty: replace(&input.ty),
            inout: input.inout,
        });
        Signature {
            inputs: inputs.collect(),
            output: replace(&self.output),
        }
    }
}

/// One parameter of a [`Signature`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// The type of the argument.
    pub ty: Type,
    /// Whether the argument is a place that the function may change.
    pub inout: bool,
}

/// The width and signedness of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum IntType {
    /// Signed, of 8 bits.
    I8,
    /// Signed, of 16 bits.
    I16,
    /// Signed, of 32 bits.
    I32,
    /// Signed, of 64 bits.
    I64,
    /// Unsigned, of 8 bits.
    U8,
    /// Unsigned, of 16 bits.
    U16,
    /// Unsigned, of 32 bits.
    U32,
    /// Unsigned, of 64 bits.
    U64,
}

impl IntType {
    /// Every integer type, the signed ones first.
    pub const ALL: [IntType; 8] = {
        use IntType::*;
        [I8, I16, I32, I64, U8, U16, U32, U64]
    };

    /// Its name in Tri, such as `i64`.
    pub fn name(self) -> &'static str {
        ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"][self as usize]
    }

    /// The type that has this name in Tri.
    pub fn named(name: &str) -> Option<IntType> {
        Self::ALL.into_iter().find(|int| int.name() == name)
    }

    /// Its width.
    pub fn bits(self) -> u32 {
        8 << (self as u32 % 4)
    }

    /// Whether it has negative values.
    pub fn is_signed(self) -> bool {
        (self as u32) < 4
    }

    /// Its least value.
    pub fn min(self) -> i128 {
        if self.is_signed() { -self.max() - 1 } else { 0 }
    }

    /// Its greatest value.
    pub fn max(self) -> i128 {
        (1 << (self.bits() - u32::from(self.is_signed()))) - 1
    }
}

/// Identifies an [`Adt`] of a [`Program`](super::Program).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AdtId(pub u32);

/// A struct or an enum. It may hold itself, directly or through other types, but only finitely
/// many types are reachable through its fields.
#[derive(Clone, Debug)]
pub struct Adt {
    /// Without its module or type parameters.
    pub name: String,
    /// The file that declares it.
    pub file: FileId,
    /// Whether it is an enum rather than a struct.
    pub is_enum: bool,
    /// A struct has exactly one, of its own name. An enum has at least one.
    pub variants: Vec<Variant>,
}

/// One variant of an enum, or the whole of a struct.
#[derive(Clone, Debug)]
pub struct Variant {
    /// Without the name of its enum.
    pub name: String,
    /// In the order of their declaration.
    pub fields: Vec<Field>,
}

/// One field of a [`Variant`].
#[derive(Clone, Debug)]
pub struct Field {
    /// `0`, `1` and so on where the fields are positional.
    pub name: String,
    /// It may hold the type parameters of its [`Adt`].
    pub ty: Type,
}
