//! What a statement of lowered code can do.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
pub use trimaran_syntax::BinaryOp;

use crate::program::{ExternId, FunctionId, GlobalId};

/// Each is listed with its arguments: `&x` is changed, `*x` is kept, and the rest are only looked
/// at. A result comes with a count, unless it says otherwise. A `site` is an `i64` that stands for a
/// place in the source: see [`Anchor`](crate::Anchor).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    /// `(value)`: a copy with no count of its own.
    Read,
    /// `(&place)`: moves the value out. A `Refill` or a `SetLength` follows.
    Take,
    /// `(&place, *value)`: releases what was there.
    Store,
    /// `(&place, *value)`: nothing was there.
    Refill,
    /// `(*value)`: what the function returns.
    SetResult,

    /// `(value)`
    Retain,
    /// `(value)`
    Release,
    /// `(*cell)`: releases a cell, but leaves one count for each of the `kept` fields. With a
    /// result it gives the cell's memory instead of freeing it, or null if the cell is shared.
    Open {
        /// The variant that the cell is known to hold.
        variant: usize,
        /// The positions of the fields whose counts are handed on.
        kept: Vec<usize>,
    },
    /// `(*spare)`: frees what `Open` gave, unless it is null.
    FreeSpare {
        /// The size of the cell, in bytes.
        size: u64,
    },

    /// `(*field…)`
    Record,
    /// `(*field…)`
    Variant(usize),
    /// `(*field…, *spare)`: uses what `Open` gave, unless it is null.
    VariantInSpare(usize),
    /// `(enum)`: the index of its variant, as an `i64`.
    Tag,
    /// `(*captures)`: a closure that holds a record.
    Closure(FunctionId),

    /// `()`: whether `SetGlobal` has run.
    IsGlobalSet(GlobalId),
    /// `(*value)`
    SetGlobal(GlobalId),
    /// `()`: a copy with no count of its own.
    Global(GlobalId),

    /// `(*element…)`
    Array,
    /// `(capacity)`: an empty array.
    NewArray,
    /// `(value, count)`
    Repeat,
    /// `(array)`
    Length,
    /// `(array, from, to)`: a part, which may share the array's memory.
    Slice,
    /// `(array)`: whether nothing else holds it.
    IsUnshared,
    /// `(&array)`: copies it if anything else holds it.
    Unshare,
    /// `(&array, extra)`: unshares it, and makes room for `extra` more elements.
    Reserve,
    /// `(&array, length)`: of an unshared array. No element is retained or released.
    SetLength,
    /// `(&array, from, to, count)`: moves the last elements of an unshared array, maybe to a new block.
    MoveElements,
    /// `(&array, *element)`
    Push,
    /// `(&array, source, from, count)`: appends copies.
    AppendElements,
    /// `(&array, source)`: puts copies before the first element.
    PrependElements,
    /// `(&array, from, to)`
    ReleaseElements,

    /// `(array, index, site)`: panics unless `0 <= index < length`.
    CheckIndex,
    /// `(index, length, site)`: panics unless `0 <= index <= length`.
    CheckPosition,
    /// `(from, to, length, site)`: panics unless `0 <= from <= to <= length`.
    CheckRange,
    /// `(length, site)`: panics if it is negative.
    CheckLength,

    /// `(a, b, site)`: of numbers or `bool`s, with every check that the language asks for.
    Binary(BinaryOp),
    /// `(number)`: to the type of the result.
    Cast,
    /// `(number…)`: arithmetic that needs no check.
    Primitive(Primitive),

    /// The arguments are passed as the function's parameters say.
    Call(FunctionId),
    /// `(closure, *argument or &argument…)`
    CallClosure,
    /// A string or an array is passed as a pointer to its bytes.
    CallC(ExternId),
    /// Calls `tri_NAME` of the runtime, with `i64`s and strings.
    CallRuntime(Cow<'static, str>),
    /// `(message, site)`
    Panic,
}

/// An operation on one or two numbers that cannot fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Primitive {
    /// Of a `bool`, or of every bit of an integer.
    Not,
    /// Flips the sign.
    NegateFloat,
    /// `Add`, `Sub` or `Mul`.
    Wrapping(BinaryOp),
    /// Whether `Add`, `Sub` or `Mul` would overflow.
    Overflows(BinaryOp),
    /// The upper half of a product of twice the width.
    MulHigh,
    /// How many bits are set.
    CountOnes,
    /// How many clear bits are above the highest set one.
    LeadingZeros,
    /// How many clear bits are below the lowest set one.
    TrailingZeros,
    /// The square root of a float.
    Sqrt,
    /// Rounds a float towards negative infinity.
    Floor,
    /// The bits of a float, as a `u64`.
    FloatToBits,
    /// The float that has the bits of a `u64`.
    FloatFromBits,
}
