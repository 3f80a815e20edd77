//! Lowered code: functions of basic blocks over numbered locals.

use std::sync::Arc;

use trimaran_syntax::{Sources, Span};

use crate::operation::Operation;
use crate::types::{TypeId, Types};

/// Declares an index into one kind of list.
macro_rules! index {
    ($(#[$doc:meta])+ $name:ident) => {
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// The id of the element at `index`.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position of the element in its list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use index;

index! {
    /// An index into [`Program::functions`].
    FunctionId
}
index! {
    /// An index into [`Program::externs`].
    ExternId
}
index! {
    /// An index into [`Program::globals`].
    GlobalId
}
index! {
    /// An index into [`Program::statics`].
    StaticId
}
index! {
    /// An index into [`Function::blocks`].
    BlockId
}
index! {
    /// An index into [`Function::locals`].
    Local
}

/// A whole program, with no generics left and its reference counting written out.
#[derive(Debug)]
pub struct Program {
    /// The texts that its spans point into.
    pub sources: Arc<Sources>,
    /// Every type that it uses, with its layout.
    pub types: Types,
    /// By [`FunctionId`].
    pub functions: Vec<Function>,
    /// By [`ExternId`].
    pub externs: Vec<Extern>,
    /// The type of each global variable. A constant that is computed at its first use has one for
    /// its value, and one that says whether the computation has started.
    pub globals: Vec<TypeId>,
    /// By [`StaticId`].
    pub statics: Vec<StaticArray>,
    /// Takes nothing and gives the exit code as an `i64`.
    pub entry: FunctionId,
}

/// A user's C function.
#[derive(Debug)]
pub struct Extern {
    /// Its symbol.
    pub name: String,
    /// The types of its parameters.
    pub inputs: Vec<TypeId>,
    /// The type of its result.
    pub output: TypeId,
}

/// A string or an array of literals, which is part of the executable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StaticArray {
    /// A string, or an array of one-byte elements.
    Bytes(Vec<u8>),
    /// The elements' type, and the bits of each.
    Numbers(TypeId, Vec<u64>),
}

/// One instance of a function, as basic blocks.
#[derive(Debug)]
pub struct Function {
    /// For people. Not unique.
    pub name: String,
    /// Nothing for code whose source a user does not have, which a debugger then steps over.
    pub span: Option<Span>,
    /// In the order in which arguments are passed.
    pub parameters: Vec<Parameter>,
    /// The type of its result.
    pub output: TypeId,
    /// By [`Local`].
    pub locals: Vec<LocalInfo>,
    /// All reachable, and in reverse postorder: only the end of a loop jumps backwards.
    pub blocks: Vec<Block>,
    /// Whether it may call itself, through any other functions.
    pub is_recursive: bool,
    /// Whether it must be kept out of its callers.
    pub never_inline: bool,
}

/// One parameter of a [`Function`].
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The local that receives the argument.
    pub local: Local,
    /// What the function may do with the argument.
    pub mode: Mode,
}

/// The declaration of a [`Local`].
#[derive(Clone, Debug)]
pub struct LocalInfo {
    /// The type of its value.
    pub ty: TypeId,
    /// The variable of the source that it stands for.
    pub variable: Option<(Arc<str>, Span)>,
}

impl LocalInfo {
    /// A local that stands for no variable of the source.
    pub fn temporary(ty: TypeId) -> Self {
        Self { ty, variable: None }
    }
}

/// A basic block: statements that run in order, and then a jump.
#[derive(Debug, Default)]
pub struct Block {
    /// What it does.
    pub statements: Vec<Statement>,
    /// Where control goes afterwards.
    pub terminator: Terminator,
}

/// How a [`Block`] ends.
#[derive(Clone, Debug, Default)]
pub enum Terminator {
    /// Goes on in another block.
    Goto(BlockId),
    /// On a `bool`, to one of two different blocks.
    Branch {
        /// The `bool` that decides.
        condition: Operand,
        /// Where to go if it is true.
        yes: BlockId,
        /// Where to go if it is false.
        no: BlockId,
    },
    /// Gives what [`Operation::SetResult`] was given in this block.
    Return,
    /// Control never gets here, as after a panic.
    #[default]
    Unreachable,
}

/// One operation, with its arguments and the local for its result.
#[derive(Clone, Debug)]
pub struct Statement {
    /// What is done.
    pub operation: Operation,
    /// As [`Operation`] lists them.
    pub arguments: Vec<Argument>,
    /// Never the root of an argument.
    pub result: Option<Local>,
    /// Nothing for what the compiler added, which belongs to the statement before it.
    pub span: Option<Span>,
}

impl Statement {
    pub(crate) fn new(operation: Operation, arguments: Vec<Argument>) -> Self {
        Self {
            operation,
            arguments,
            result: None,
            span: None,
        }
    }

    pub(crate) fn retain(value: Local) -> Self {
        Self::new(Operation::Retain, vec![Argument::lend(value)])
    }

    pub(crate) fn release(value: impl Into<Operand>) -> Self {
        Self::new(Operation::Release, vec![Argument::lend(value)])
    }

    pub(crate) fn into_local(self, result: Local) -> Self {
        let result = Some(result);
        Self { result, ..self }
    }

    /// The places that are passed in one way.
    pub fn places(&self, mode: Mode) -> impl Iterator<Item = &Place> {
        let arguments = self.arguments.iter().filter(move |it| it.mode == mode);
        arguments.filter_map(|argument| argument.operand.place())
    }

    pub(crate) fn all_places(&self) -> impl Iterator<Item = &Place> {
        (self.arguments.iter()).filter_map(|argument| argument.operand.place())
    }

    /// The locals that the arguments are, or are parts of.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Local> {
        self.all_places().map(|place| place.local)
    }
}

/// An operand, and how it is passed.
#[derive(Clone, Debug)]
pub struct Argument {
    /// What the operation may do with it.
    pub mode: Mode,
    /// The value or the place.
    pub operand: Operand,
}

impl Argument {
    pub(crate) fn lend(value: impl Into<Operand>) -> Self {
        let (mode, operand) = (Mode::Lend, value.into());
        Self { mode, operand }
    }

    pub(crate) fn give(value: impl Into<Operand>) -> Self {
        let (mode, operand) = (Mode::Give, value.into());
        Self { mode, operand }
    }

    pub(crate) fn inout(place: impl Into<Place>) -> Self {
        let (mode, operand) = (Mode::Inout, Operand::Place(place.into()));
        Self { mode, operand }
    }
}

/// What an operation may do with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Look at it.
    Lend,
    /// Keep it, with one count. It is a whole local, or a constant, which needs no count.
    Give,
    /// Change it. Every array on the way to it is unshared.
    Inout,
}

/// What a statement works on.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// The value that is in a local, or in a part of one.
    Place(Place),
    /// A value that is known at compile time.
    Constant(Constant),
}

impl Operand {
    /// The place, unless this is a constant.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Operand::Place(place) => Some(place),
            Operand::Constant(_) => None,
        }
    }
}

/// A value that is known at compile time, and needs no reference count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant {
    /// Its type.
    pub ty: TypeId,
    /// Its contents.
    pub value: ConstantValue,
}

impl Constant {
    pub(crate) const UNIT: Self = Self::bits(TypeId::UNIT, 0);

    pub(crate) const fn bits(ty: TypeId, bits: u64) -> Self {
        let value = ConstantValue::Bits(bits);
        Self { ty, value }
    }

    pub(crate) const fn i64(value: i64) -> Self {
        Self::bits(TypeId::I64, value as u64)
    }
}

/// The contents of a [`Constant`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstantValue {
    /// A number or a `bool`. Bits above the width of the type mean nothing.
    Bits(u64),
    /// A string or an array that is part of the executable.
    Array(StaticId),
    /// A closure that captures nothing.
    Closure(FunctionId),
}

/// A local, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The local.
    pub local: Local,
    /// The way from the local to the part, which is empty for the whole.
    pub path: Vec<Step>,
}

impl Place {
    pub(crate) fn then(mut self, step: Step) -> Self {
        self.path.push(step);
        self
    }

    pub(crate) fn element(&self, index: impl Into<Operand>) -> Self {
        self.clone().then(Step::Element(Box::new(index.into())))
    }

    /// The arrays that this place is inside, from the outermost.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = Place> {
        let steps = self.path.iter().enumerate();
        (steps.filter(|(_, step)| matches!(step, Step::Element(_)))).map(|(depth, _)| Place {
            local: self.local,
            path: self.path[..depth].to_vec(),
        })
    }
}

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A field of a struct or a tuple, by position.
    Field(usize),
    /// A field of an enum that is known to be of this variant.
    Payload {
        /// The position of the variant in its enum.
        variant: usize,
        /// The position of the field in that variant.
        field: usize,
    },
    /// The index is in range, and is a constant or a local that only its declaration assigns.
    Element(Box<Operand>),
    /// The record, of this type, that a closure holds.
    Captures(TypeId),
}

/// Whether two paths from one local may lead to the same value, or one into the other.
pub(crate) fn paths_overlap(a: &[Step], b: &[Step]) -> bool {
    let differ = |steps| matches!(steps, (&Step::Field(a), &Step::Field(b)) if a != b);
    !a.iter().zip(b).any(differ)
}

impl From<Local> for Place {
    fn from(local: Local) -> Self {
        let path = Vec::new();
        Self { local, path }
    }
}

impl From<Local> for Operand {
    fn from(local: Local) -> Self {
        Self::Place(local.into())
    }
}

impl From<Place> for Operand {
    fn from(place: Place) -> Self {
        Self::Place(place)
    }
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}
