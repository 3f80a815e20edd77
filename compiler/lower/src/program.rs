//! Lowered code: functions of basic blocks over numbered locals.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trimaran_syntax::{Sources, Span};

use crate::Goal;
use crate::anchor::Anchor;
pub use crate::operand::*;
use crate::operation::Operation;
use crate::types::{TypeId, Types};

/// Declares an index into one kind of list.
macro_rules! index {
    ($(#[$doc:meta])+ $name:ident) => {
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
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

/// A whole program with no generics left, whose counts are yet to be placed.
#[derive(Debug)]
pub struct Program {
    /// The texts that it was made from.
    pub sources: Arc<Sources>,
    /// What it was lowered for.
    pub goal: Goal,
    /// Every type that it uses, with its layout.
    pub types: Types,
    /// By [`FunctionId`].
    pub functions: Vec<Function>,
    /// By [`ExternId`].
    pub externs: Vec<Extern>,
    /// By [`GlobalId`].
    pub globals: Vec<Global>,
    /// By [`StaticId`].
    pub statics: Vec<StaticArray>,
    /// Takes nothing and gives the exit code as an `i64`.
    pub entry: FunctionId,
    /// What the sites of its panics are relative to.
    pub anchors: Vec<Anchor>,
    /// By [`FunctionId`].
    pub(crate) origins: Vec<Origin>,
}

/// What a function was made from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin {
    /// A hash of its name and its type arguments, which no edit elsewhere changes.
    pub key: u64,
    /// Nothing for a function that the user did not write.
    pub span: Option<Span>,
}

/// A global variable. A constant that is computed at its first use has one for its value, and one
/// that says whether the computation has started.
#[derive(Clone, Copy, Debug)]
pub struct Global {
    /// The type of its value.
    pub ty: TypeId,
    /// A hash of the constant's name, which no edit elsewhere changes.
    pub(crate) key: u64,
}

/// A place in a file, for a debugger.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Position {
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
}

/// A user's C function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extern {
    /// Its symbol.
    pub name: String,
    /// The types of its parameters.
    pub inputs: Vec<TypeId>,
    /// The type of its result.
    pub output: TypeId,
}

/// A string or an array of literals, which is part of the executable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StaticArray {
    /// A string, or an array of one-byte elements.
    Bytes(Vec<u8>),
    /// The elements' type, and the bits of each.
    Numbers(TypeId, Vec<u64>),
}

/// One instance of a function, as basic blocks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// For people. Not unique.
    pub name: String,
    /// The name of its file and its place there, in a debug build. Nothing for code whose source a
    /// user does not have, which a debugger then steps over.
    pub source: Option<(String, Position)>,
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
    /// Whether it is likely to be inlined, which is known once the program is split.
    pub(crate) is_small: bool,
}

/// One parameter of a [`Function`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// The local that receives the argument.
    pub local: Local,
    /// What the function may do with the argument.
    pub mode: Mode,
}

/// The declaration of a [`Local`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LocalInfo {
    /// The type of its value.
    pub ty: TypeId,
    /// That of the variable of the source that it stands for, or empty.
    pub name: String,
    /// Where that variable is declared, if a debugger should show it.
    pub position: Option<Position>,
}

impl LocalInfo {
    /// A local that stands for no variable of the source.
    pub fn temporary(ty: TypeId) -> Self {
        Self::named(ty, "", None)
    }

    /// A variable of the source. It has a `position` if a debugger should show it.
    pub(crate) fn named(ty: TypeId, name: &str, position: Option<Position>) -> Self {
        let name = name.to_owned();
        Self { ty, name, position }
    }
}

/// A basic block: statements that run in order, and then a jump.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Block {
    /// What it does.
    pub statements: Vec<Statement>,
    /// Where control goes afterwards.
    pub terminator: Terminator,
}

/// How a [`Block`] ends.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    /// What is done.
    pub operation: Operation,
    /// As [`Operation`] lists them.
    pub arguments: Vec<Argument>,
    /// Never the root of an argument.
    pub result: Option<Local>,
    /// Its place in the function's [source](Function::source). Nothing for what the compiler
    /// added, which belongs to the statement before it.
    pub position: Option<Position>,
}

impl Statement {
    pub(crate) fn new(operation: Operation, arguments: Vec<Argument>) -> Self {
        Self {
            operation,
            arguments,
            result: None,
            position: None,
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

    pub(crate) fn constants(&self) -> impl Iterator<Item = ConstantValue> {
        self.arguments.iter().filter_map(|it| match &it.operand {
            Operand::Constant(constant) => Some(constant.value),
            Operand::Place(_) => None,
        })
    }

    /// The locals that the arguments are, or are parts of.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Local> {
        self.all_places().map(|place| place.local)
    }
}
