//! Expressions, places and patterns.
//!
//! Operands are evaluated left to right, and each gives a value that later operands cannot
//! change: in `f(v, &v)` and `a[g(&a)]` the first operand keeps what it had.

use std::sync::Arc;

use trimaran_syntax::Span;

use super::{ExternId, Instance, Intrinsic, LocalId, Type};

/// An expression whose type is known.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// The type of its value.
    pub ty: Type,
    /// A panic of this expression is placed at the start of its span.
    pub span: Span,
}

/// The kinds of [`Expr`].
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A value that is written out.
    Literal(Literal),
    /// A copy of a variable's value.
    Local(LocalId),
    /// The value of a constant: its function, which takes nothing, runs at the first use and the
    /// result is kept. An initialiser that calls only intrinsics may as well run at every use.
    Const(Instance),
    /// A tuple or struct (variant 0) or an enum, as the type says, from all its fields in order.
    Construct {
        /// The position of the variant in its declaration.
        variant: u32,
        /// In the order of their declaration.
        fields: Vec<Expr>,
    },
    /// An array of these elements.
    Array(Vec<Expr>),
    /// A `[u8]` that `embed` has read.
    Bytes(Arc<[u8]>),
    /// A field of an enum that is known to be of this variant: the variant, then the field.
    Payload(Box<Expr>, u32, u32),
    /// A field of a tuple or a struct.
    Field(Box<Expr>, u32),
    /// An array and an `i64`. Fails with [`Fault::Index`](super::Fault::Index).
    Index(Box<Expr>, Box<Expr>),
    /// An operator on a number or a `bool`.
    Unary(UnaryOp, Box<Expr>),
    /// An operator on two scalars or two strings.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `as`, with Rust's rules, to this expression's type: between any two number types, from
    /// `bool` or `char` to an integer, and from `u8` to `char`.
    Cast(Box<Expr>),
    /// Evaluates the callee if it is a value, then the arguments (of a place, only its indices),
    /// then checks the bounds of each place in order, and calls. No two places overlap.
    Call(Callee, Vec<Argument>),
    /// The only way to make a function value. It copies the values, which are variables or parts
    /// of them, into the [`captures`](super::Function::captures) of the function.
    Closure(Instance, Vec<Expr>),
    /// Moves the value of a place into a *cell* in the local, for a closure to change, evaluates a
    /// call, and moves it back. That call is the closure's only use, and nothing else in it looks
    /// at the place. The type of the cell is that of an array of the value.
    Lend(Place, LocalId, Box<Expr>),
    /// Evaluates the indices of the place, then the value, then checks bounds and stores. With an
    /// operator, which is never a comparison, it stores `place op value`. Gives `()`.
    Assign(Place, Option<BinaryOp>, Box<Expr>),
    /// Says that the value in a place, which is there, will be overwritten before anything reads it.
    /// Letting go of it now leaves an earlier copy unshared. It may also do nothing. Gives `()`.
    Release(Place),
    /// Statements, then the block's value. Locals that the statements bind end with it.
    Block(Vec<Statement>, Box<Expr>),
    /// `&&` and `||` are written with this too.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Takes the first arm whose pattern and guard hold. One always does. The value that is
    /// matched stays as it was even if a guard changes the variable that it came from.
    Match(Box<Expr>, Vec<Arm>),
    /// Repeats its body, whose value is dropped, until a `Break` gives the loop's value.
    Loop(Label, Box<Expr>),
    /// Leaves the loop, which gives this value.
    Break(Label, Box<Expr>),
    /// Starts the loop's next turn.
    Continue(Label),
    /// Leaves the function with this value.
    Return(Box<Expr>),
}

/// The value of a literal.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// Within the range of its type.
    Int(i128),
    /// An `f64`.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
    /// A Unicode scalar value.
    Char(char),
    /// Text, with its escapes replaced.
    String(Arc<str>),
}

/// Names a loop. No loop inside it has the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// One step of a block.
#[derive(Clone, Debug)]
pub enum Statement {
    /// The pattern always matches.
    Let(Pattern, Expr),
    /// Its value is dropped.
    Expr(Expr),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Flips the sign of an `f64`. Of an integer it is `0 - x`, which may overflow.
    Negate,
    /// Of a `bool`, or of every bit of an integer.
    Not,
}

/// Both operands have one type, except that the amount of a shift is of any integer type.
///
/// - `Add` to `Rem` take integers or `f64`. Integers fail with `Fault::Overflow` (also `MIN / -1`
///   and `MIN % -1`) and `Fault::DivisionByZero`. `Rem` of floats is C's `fmod`.
/// - `And`, `Or` and `Xor` take integers or `bool`.
/// - Shifts fail with `Fault::Shift` unless `0 <= amount < bits`. Bits that leave are lost, and
///   `Shr` of a signed type keeps the sign.
/// - Comparisons take integers, `f64` (as IEEE says), `bool`, `char` or `String` (byte by byte).
pub use trimaran_syntax::BinaryOp;

/// What a call runs.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A function or a method that is written in Tri.
    Function(Instance),
    /// With its type argument, if its signature has a `T`.
    Intrinsic(Intrinsic, Option<Type>),
    /// A C function.
    Extern(ExternId),
    /// A closure.
    Value(Box<Expr>),
}

/// What a call passes for one parameter.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A copy of a value.
    Value(Expr),
    /// A place that the callee may change.
    Inout(Place),
}

/// A variable, or a part of one, that is about to change.
#[derive(Clone, Debug)]
pub struct Place {
    /// The variable.
    pub local: LocalId,
    /// The way from the variable to the part, which is empty for the whole.
    pub steps: Vec<Step>,
    /// Where an index out of range is reported.
    pub span: Span,
}

/// One step from a value to a part of it.
#[derive(Clone, Debug)]
pub enum Step {
    /// Of a tuple or a struct.
    Field(u32),
    /// Of an enum that is known to be of this variant: the variant, then the field.
    Payload(u32, u32),
    /// Of an array.
    Index(Expr),
}

/// One arm of a `match`.
#[derive(Clone, Debug)]
pub struct Arm {
    /// What the value must match.
    pub pattern: Pattern,
    /// Runs at most once, with the bindings of the first alternative that matches.
    pub guard: Option<Expr>,
    /// What the `match` gives if this arm is taken.
    pub body: Expr,
}

/// A test of a value's shape, which may bind its parts to locals.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// Matches anything.
    Wildcard,
    /// Copies the value into a local. With a pattern (`name @ pattern`), that must match too.
    Bind(LocalId, Option<Box<Pattern>>),
    /// Matches what is `==` to it.
    Literal(Literal),
    /// Integers or code points, both ends included.
    Range(i128, i128),
    /// A tuple or struct (variant 0) or an enum, with a pattern for every field.
    Construct {
        /// The position of the variant in its declaration.
        variant: u32,
        /// In the order of their declaration.
        fields: Vec<Pattern>,
    },
    /// An array of exactly the `first` elements; or, with `last`, one that starts with `first`
    /// and, after any number of others, ends with `last`.
    Array {
        /// The patterns of the elements at the start.
        first: Vec<Pattern>,
        /// The patterns after a `..`, if there is one.
        last: Option<Vec<Pattern>>,
    },
    /// Every alternative binds the same locals.
    Or(Vec<Pattern>),
}
