//! Lowered code: functions of basic blocks over numbered locals.

use std::sync::Arc;

use trimaran_syntax::{Sources, Span};

use crate::operation::Operation;
use crate::types::{TypeId, Types};

/// Declares an index into one kind of list.
macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use index;

index!(FunctionId);
index!(ExternId);
index!(GlobalId);
index!(StaticId);
index!(BlockId);
index!(Local);

#[derive(Debug)]
pub struct Program {
    pub sources: Arc<Sources>,
    pub types: Types,
    pub functions: Vec<Function>,
    pub externs: Vec<Extern>,
    /// The type of each constant that is computed at its first use and then kept.
    pub globals: Vec<TypeId>,
    pub statics: Vec<StaticArray>,
    /// Takes nothing and gives the exit code as an `i64`.
    pub entry: FunctionId,
}

/// A user's C function.
#[derive(Debug)]
pub struct Extern {
    pub name: String,
    pub inputs: Vec<TypeId>,
    pub output: TypeId,
}

/// A string or an array of literals, which is part of the executable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StaticArray {
    Bytes(Vec<u8>),
    /// The elements' type, and the bits of each.
    Numbers(TypeId, Vec<u64>),
}

#[derive(Debug)]
pub struct Function {
    /// For people. Not unique.
    pub name: String,
    /// Nothing for code whose source a user does not have, which a debugger then steps over.
    pub span: Option<Span>,
    pub parameters: Vec<Parameter>,
    pub output: TypeId,
    pub locals: Vec<LocalInfo>,
    /// All reachable, and in reverse postorder: only the end of a loop jumps backwards.
    pub blocks: Vec<Block>,
    /// Whether it may call itself, through any other functions.
    pub is_recursive: bool,
    pub never_inline: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub local: Local,
    pub mode: Mode,
}

#[derive(Clone, Debug)]
pub struct LocalInfo {
    pub ty: TypeId,
    /// The variable of the source that it stands for.
    pub variable: Option<(Arc<str>, Span)>,
}

impl LocalInfo {
    pub fn temporary(ty: TypeId) -> Self {
        Self { ty, variable: None }
    }
}

#[derive(Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub terminator: Terminator,
}

#[derive(Clone, Debug, Default)]
pub enum Terminator {
    Goto(BlockId),
    /// On a `bool`, to one of two different blocks.
    Branch {
        condition: Operand,
        yes: BlockId,
        no: BlockId,
    },
    /// Gives what [`Operation::SetResult`] was given in this block.
    Return,
    #[default]
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub operation: Operation,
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

#[derive(Clone, Debug)]
pub struct Argument {
    pub mode: Mode,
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

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Place(Place),
    Constant(Constant),
}

impl Operand {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Operand::Place(place) => Some(place),
            Operand::Constant(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant {
    pub ty: TypeId,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstantValue {
    /// A number or a `bool`. Bits above the width of the type mean nothing.
    Bits(u64),
    Array(StaticId),
    /// A closure that captures nothing.
    Closure(FunctionId),
}

/// A local, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub local: Local,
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

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Field(usize),
    /// A field of an enum that is known to be of this variant.
    Payload {
        variant: usize,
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
