//! The operations of the flat form.

use super::Scalar;
use crate::{BinaryOp, Position, TypeId};

/// A value that one instruction gives, or a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// Its number in its function.
    pub index: usize,
    /// Its type.
    pub ty: Scalar,
}

/// What an instruction works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// What is in a register.
    Register(Register),
    /// A constant with these bits, of which those beyond its size mean nothing. A pointer is null,
    /// or a small number that stands in for one.
    Bits(Scalar, u64),
    /// The address of one of the function's slots.
    Slot(usize),
    /// The address of one of the module's functions.
    Function(usize),
    /// The address of one of the module's data.
    Data(usize),
}

impl Value {
    /// The null pointer.
    pub const NULL: Self = Self::Bits(Scalar::Pointer, 0);

    /// A constant `i64`.
    pub const fn i64(bits: u64) -> Self {
        Self::Bits(Scalar::I64, bits)
    }

    /// Its type.
    pub fn ty(self) -> Scalar {
        match self {
            Self::Register(Register { ty, .. }) | Self::Bits(ty, _) => ty,
            Self::Slot(_) | Self::Data(_) => Scalar::Pointer,
            Self::Function(_) => Scalar::Code,
        }
    }
}

/// One step of a function. A register that is assigned inside another instruction is used only there.
#[derive(Debug)]
pub enum Instruction {
    /// Computes a value, and has no effect.
    Let(Register, Expression),
    /// Writes a scalar to an address that is aligned for it.
    Store {
        /// Where to.
        address: Value,
        /// What.
        value: Value,
        /// What kind of memory is there.
        class: AliasClass,
    },
    /// Copies memory, whose class is [`AliasClass::Data`] or below.
    CopyBytes {
        /// The first address that is written.
        to: Value,
        /// The first address that is read.
        from: Value,
        /// How many bytes, as an `i64`.
        size: Value,
        /// The alignment of both addresses.
        align: u64,
        /// Whether the two may have bytes in common.
        may_overlap: bool,
    },
    /// Calls a function that takes and gives exactly these types.
    Call {
        /// What it gives.
        result: Option<Register>,
        /// Its address.
        callee: Value,
        /// What it takes.
        arguments: Vec<Value>,
    },
    /// `Add`, `Sub` or `Mul` of integers, with a way out if the result does not fit.
    Checked {
        /// The result.
        result: Register,
        /// Which operation.
        operator: BinaryOp,
        /// Its operands.
        operands: [Value; 2],
        /// Ends with [`Instruction::Unreachable`].
        on_overflow: Vec<Instruction>,
    },
    /// Runs one of two arms.
    If {
        /// Gets the value of the arm that ran.
        result: Option<Register>,
        /// A `Bool`.
        condition: Value,
        /// How often it holds.
        likelihood: Likelihood,
        /// Runs if it holds.
        yes: Arm,
        /// Runs if it does not.
        no: Arm,
    },
    /// Runs the case that has the number in the `i64`, if one has.
    Switch(Value, Vec<(u64, Vec<Instruction>)>),
    /// Counts an `i64` up.
    For {
        /// The counter.
        index: Register,
        /// Its first value.
        from: Value,
        /// One more than its last value.
        to: Value,
        /// What runs for each.
        body: Vec<Instruction>,
    },
    /// Ends an arm in which a call does not return.
    Unreachable,
    /// For a debugger: what follows belongs to this place in the function's file.
    At(Position),
    /// For a debugger: the [variable](super::Source::variables) with this index has a value now.
    Show(usize),
    /// For a debugger: that variable must not be read any more.
    Hide(usize),
}

/// One side of an [`Instruction::If`].
#[derive(Debug, Default)]
pub struct Arm {
    /// What it does.
    pub instructions: Vec<Instruction>,
    /// What it gives, if the `If` has a result.
    pub value: Option<Value>,
}

/// How often a condition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likelihood {
    /// Nearly always.
    Likely,
    /// Hardly ever.
    Unlikely,
    /// It is not known.
    Unknown,
}

/// A value whose type is that of the register that gets it.
#[derive(Debug)]
pub enum Expression {
    /// Reads a scalar from an address that is aligned for it.
    Load {
        /// Where from.
        address: Value,
        /// What kind of memory is there.
        class: AliasClass,
        /// Whether the value points to the header of an array.
        is_array: bool,
    },
    /// The address so many bytes further on in the same object.
    Offset(Value, u64),
    /// The address of an element.
    Element {
        /// That of the first element.
        first: Value,
        /// An `i64`, which is at most the number of elements.
        index: Value,
        /// The size of an element.
        stride: u64,
    },
    /// Of two values of one type. Integers wrap, and floats are never fused or reordered. No
    /// division overflows or is by zero, and no shift is by the width or more.
    Binary(BinaryOp, Value, Value),
    /// Whether `Add`, `Sub` or `Mul` of two integers would wrap.
    Overflows(BinaryOp, Value, Value),
    /// The upper half of the product of two `u64`s.
    MulHigh(Value, Value),
    /// Of one value.
    Unary(UnaryOp, Value),
    /// As Tri's `as` does. A pointer gives the number that it stands in for.
    Convert(Value),
    /// The second value if the first, a `Bool`, holds. Else the third.
    Select(Value, Value, Value),
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// Of a `Bool`, or of every bit of an integer.
    Not,
    /// Flips the sign of a float.
    Negate,
    /// How many bits of a `u64` are set.
    CountOnes,
    /// How many clear bits of a `u64` are above the highest set one, up to 64.
    LeadingZeros,
    /// How many clear bits of a `u64` are below the lowest set one, up to 64.
    TrailingZeros,
    /// The square root of a float.
    Sqrt,
    /// Rounds a float towards negative infinity.
    Floor,
    /// The `u64` that has the bits of a float, or the other way round.
    Reinterpret,
}

/// A kind of memory. The kinds form a tree, and two accesses can touch the same memory only if the
/// class of one is that of the other, or above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AliasClass {
    /// The root. It serves for the stack, which an optimiser tells apart by other means.
    Anything,
    /// A variable that the runtime sets once, before the code that reads it starts.
    Setting,
    /// The first word of a block: its count, or the link in a free list.
    Count,
    /// The start of a free list.
    FreeList,
    /// The length of an array of this type, which is not negative.
    Length(TypeId),
    /// The capacity of an array, which only the runtime writes.
    Capacity,
    /// The pointer to an array's elements, which only the runtime writes.
    Elements,
    /// Any value. Enums and cells have nothing finer, as their memory changes type.
    Data,
    /// What an `inout` parameter of this type points to.
    Value(TypeId),
    /// A field of a record, or (as field 0) an element of an array.
    Part {
        /// Its type.
        ty: TypeId,
        /// That of the record or the array.
        whole: TypeId,
        /// Its position.
        field: usize,
    },
}

impl AliasClass {
    /// The class above this one.
    pub fn parent(self) -> Option<Self> {
        match self {
            Self::Anything => None,
            Self::Value(_) => Some(Self::Data),
            Self::Part { ty, .. } => Some(Self::Value(ty)),
            _ => Some(Self::Anything),
        }
    }
}
