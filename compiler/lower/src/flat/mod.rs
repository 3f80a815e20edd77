//! The flat form: what a back end prints.
//!
//! It has only numbers, addresses, calls and jumps. Layouts, counts, allocation and every check
//! that the language asks for are spelt out, so a back end needs to know nothing of Tri. It is
//! the same for every target.

mod instruction;

pub use instruction::*;

use crate::{BlockId, IntType, Position, TypeId, Types};

/// One [`Piece`](crate::Piece), flattened.
#[derive(Debug)]
pub struct Module<'p> {
    /// Whether the code is meant to be optimised.
    pub is_optimised: bool,
    /// Whether it needs the runtime that has tasks.
    pub has_tasks: bool,
    /// What it defines and what it calls, by [`Value::Function`].
    pub functions: Vec<Function>,
    /// By [`Value::Data`].
    pub data: Vec<Data>,
    /// The types that its [`Variable`]s have.
    pub types: &'p Types,
}

/// What a register can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// In memory, a byte that is 0 or 1.
    Bool,
    /// The type says whether a division, a shift, a comparison or a conversion is signed.
    Int(IntType),
    /// An IEEE 754 double.
    Float,
    /// The address of data. In memory it starts a slot of 8 bytes.
    Pointer,
    /// The address of a function, which is kept as a pointer is.
    Code,
}

impl Scalar {
    /// `i64`
    pub const I64: Self = Self::Int(IntType::I64);
    /// `u64`
    pub const U64: Self = Self::Int(IntType::U64);

    /// How many bytes it takes in memory, which is also its alignment.
    pub fn size(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Int(int) => u64::from(int.bits() / 8),
            Self::Float | Self::Pointer | Self::Code => 8,
        }
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int(int) if int.is_signed())
    }

    /// The number that a constant integer or `Bool` with these bits is.
    pub fn number(self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.size();
        if self.is_signed() {
            ((bits << unused) as i64 >> unused).into()
        } else {
            (bits << unused >> unused).into()
        }
    }
}

/// Who can name a function or a piece of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// This module. The name is for people, and need be neither unique nor a valid symbol.
    Private,
    /// The executable. The name is the symbol.
    Hidden,
    /// Everyone. The name is the symbol.
    Public,
}

/// A function that the module defines or calls.
#[derive(Debug)]
pub struct Function {
    /// See [`Visibility`].
    pub name: String,
    /// Who can name it.
    pub visibility: Visibility,
    /// Who wrote it.
    pub author: Author,
    /// In a body, these are the first registers.
    pub parameters: Vec<Parameter>,
    /// The type of its result.
    pub output: Option<Scalar>,
    /// Whether it should be put into its callers.
    pub inlining: Inlining,
    /// Nothing if it is defined elsewhere.
    pub body: Option<Body>,
}

/// Who wrote a [`Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The compiler, in this piece or another.
    Compiler,
    /// It is part of the runtime, whose headers declare it.
    Runtime(Effect),
    /// It is the user's C, and may have the name of any function of the C library.
    User,
}

/// What a function of the runtime is known to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Anything.
    Unknown,
    /// Anything, and its result is an array.
    GivesArray,
    /// It returns, and changes nothing.
    Reads,
    /// It ends the program, and may first read the program's memory.
    Panics {
        /// Whether it does.
        reads: bool,
    },
}

/// Whether a [`Function`] should be put into its callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    /// As the optimiser sees fit.
    Usual,
    /// It is small, and lowering has counted on its being inlined.
    Expected,
    /// It is small and often on a hot path.
    Wanted,
    /// Never.
    Never,
}

/// One parameter of a [`Function`].
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its type.
    pub ty: Scalar,
    /// What it points to.
    pub pointee: Pointee,
}

/// What is known of the memory that a [`Parameter`] points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointee {
    /// Nothing, or it is no pointer.
    Unknown,
    /// The header of an array.
    Array,
    /// A value that nothing changes in another way during the call. Its address is not kept.
    Value {
        /// In bytes.
        size: u64,
        /// In bytes.
        align: u64,
        /// Whether the function leaves it as it is.
        is_read_only: bool,
    },
}

/// The code of a [`Function`].
#[derive(Debug, Default)]
pub struct Body {
    /// By [`Register::index`]: the variable that each stands for, or an empty name.
    pub registers: Vec<String>,
    /// By [`Value::Slot`].
    pub slots: Vec<Slot>,
    /// It starts in the first, to which nothing jumps. A register is assigned in an earlier block
    /// than any that uses it, or earlier in the same.
    pub blocks: Vec<Block>,
    /// Its calls must not become jumps, so that endless recursion overflows the stack.
    pub keeps_frame: bool,
    /// What a debugger is told of it. Nothing for code that a debugger steps over.
    pub source: Option<Source>,
}

/// Memory in a function's frame.
#[derive(Debug)]
pub struct Slot {
    /// The variable that it stands for, or an empty name.
    pub name: String,
    /// Its type, if it holds one scalar.
    pub scalar: Option<Scalar>,
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u64,
}

/// Instructions that run in order, and then a jump.
#[derive(Debug)]
pub struct Block {
    /// What it does.
    pub instructions: Vec<Instruction>,
    /// Where control goes afterwards.
    pub exit: Exit,
}

/// How a [`Block`] ends.
#[derive(Debug)]
pub enum Exit {
    /// Goes on in another block.
    Goto(BlockId),
    /// To the first block if the `Bool` holds, and else to the second.
    Branch(Value, BlockId, BlockId),
    /// With the function's result, if it has one.
    Return(Option<Value>),
    /// Control never gets here.
    Unreachable,
}

/// A function as the user wrote it.
#[derive(Debug)]
pub struct Source {
    /// Its name.
    pub name: String,
    /// The name of its file.
    pub file: String,
    /// Where it starts.
    pub position: Position,
    /// What a debugger can show.
    pub variables: Vec<Variable>,
}

/// A variable as the user wrote it.
#[derive(Debug)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub position: Position,
    /// One of [`Module::types`].
    pub ty: TypeId,
    /// Where its value is.
    pub address: Value,
    /// Its position among the parameters, from 1.
    pub parameter: Option<usize>,
    /// Whether it can be read only from an [`Instruction::Show`] on, since its blocks may be freed.
    pub comes_and_goes: bool,
}

/// Memory that is part of the executable. It is aligned to 8 bytes.
#[derive(Debug)]
pub struct Data {
    /// See [`Visibility`].
    pub name: String,
    /// Who can name it.
    pub visibility: Visibility,
    /// Whether each task has its own.
    pub is_per_thread: bool,
    /// What it holds.
    pub contents: Contents,
}

/// What [`Data`] holds. Only the first two can change.
#[derive(Debug)]
pub enum Contents {
    /// So many bytes that another piece or the runtime defines.
    Elsewhere(u64),
    /// So many bytes, which start as zeros.
    Zeros(u64),
    /// Bytes.
    Bytes(Vec<u8>),
    /// The bits of numbers of one type.
    Numbers(Scalar, Vec<u64>),
    /// The runtime's `TriAnchor`s.
    Anchors(Vec<crate::Anchor>),
    /// The header of an array, with a count of zero, and after it these bytes and a NUL.
    ByteArray(Vec<u8>),
    /// The header of an array, with a count of zero, whose elements are other data.
    Array {
        /// How many elements it has.
        length: u64,
        /// Earlier data, which holds them.
        elements: Value,
    },
    /// A count of zero, and the address of this function.
    Closure(Value),
}
