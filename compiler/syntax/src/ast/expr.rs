//! Expressions, statements and patterns.

use super::{Name, Param, Path, Segment, Type};
use crate::{BinaryOp, Span};

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// A string with at least one expression in it.
    Interpolation(Vec<Piece>),
    Path(Path),
    Parenthesized(Box<Expr>),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    /// `[value; count]`
    Repeat(Box<Expr>, Box<Expr>),
    Struct(Box<StructLiteral>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Method(Box<MethodCall>),
    /// `&place`
    Inout(Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Box<Type>),
    Try(Box<Expr>),
    Range(Range),
    Closure(Box<Closure>),
    Block(Vec<Statement>, Option<Box<Expr>>),
    If(Box<If>),
    Match(Box<Expr>, Vec<Arm>),
    Loop(Box<Loop>),
    /// `'name: { … }`
    Labelled(Name, Box<Expr>),
    Break(Option<Box<Name>>, Option<Box<Expr>>),
    Continue(Option<Name>),
    Return(Option<Box<Expr>>),
    /// A function's body that [`parse_outline`](crate::parse_outline) has left for later.
    Unparsed,
}

impl Expr {
    pub fn without_parentheses(&self) -> &Expr {
        match &self.kind {
            ExprKind::Parenthesized(inner) => inner.without_parentheses(),
            _ => self,
        }
    }
}

impl From<Path> for Expr {
    fn from(path: Path) -> Expr {
        Expr {
            span: path.span,
            kind: ExprKind::Path(path),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// With the name of its type, if it has a suffix.
    Int(u64, Option<&'static str>),
    Float(f64),
    Bool(bool),
    Char(char),
    String(String),
    Bytes(Vec<u8>),
}

#[derive(Debug)]
pub enum Piece {
    Text(String),
    Value(Expr, Option<Box<Format>>),
}

/// What follows the colon in `"{x:>8.3}"`.
#[derive(Debug)]
pub struct Format {
    pub fill: char,
    pub align: Option<char>,
    pub plus: bool,
    pub alternate: bool,
    pub zero: bool,
    pub width: Option<Expr>,
    pub precision: Option<Expr>,
    pub style: Option<char>,
    pub span: Span,
}

#[derive(Debug)]
pub struct StructLiteral {
    pub path: Path,
    pub fields: Vec<(Name, Expr)>,
    /// `..base`
    pub base: Option<Expr>,
}

#[derive(Debug)]
pub struct MethodCall {
    pub receiver: Expr,
    pub method: Segment,
    pub arguments: Vec<Expr>,
}

#[derive(Debug)]
pub struct Range {
    pub start: Option<Box<Expr>>,
    pub end: Option<Box<Expr>>,
    pub inclusive: bool,
}

#[derive(Debug)]
pub struct Closure {
    pub params: Vec<Param>,
    pub output: Option<Type>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct If {
    pub condition: Condition,
    pub then: Expr,
    pub otherwise: Option<Expr>,
}

/// `value`, or `let pattern = value`.
#[derive(Debug)]
pub struct Condition {
    pub pattern: Option<Pattern>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Loop {
    pub label: Option<Name>,
    pub header: LoopHeader,
    pub body: Expr,
}

#[derive(Debug)]
pub enum LoopHeader {
    Forever,
    While(Condition),
    For(Pattern, Expr),
}

#[derive(Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Statement {
    Let(Box<Let>),
    /// Ends in a semicolon.
    Expr(Expr),
    /// An `if`, a loop, a `match` or a block with no semicolon, whose value must be `()`.
    Braced(Expr),
}

#[derive(Debug)]
pub struct Let {
    pub pattern: Pattern,
    pub ty: Option<Type>,
    /// Nothing in `let x;`.
    pub value: Option<Expr>,
    pub otherwise: Option<Box<Expr>>,
}

#[derive(Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

impl Pattern {
    /// The name that is all of this pattern, `mut` aside.
    pub fn as_name(&self) -> Option<&Name> {
        match &self.kind {
            PatternKind::Name {
                name, inner: None, ..
            } => Some(name),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum PatternKind {
    Wildcard,
    /// `..` in a list.
    Rest,
    /// A new variable, or else a constant or a variant that is in scope.
    Name {
        name: Name,
        mutable: bool,
        /// `name @ inner`
        inner: Option<Box<Pattern>>,
    },
    /// A literal, a negated literal or a path.
    Value(Box<Expr>),
    Range(Range),
    Tuple(Vec<Pattern>),
    Array(Vec<Pattern>),
    Positional(Box<Path>, Vec<Pattern>),
    Named {
        path: Box<Path>,
        fields: Vec<(Name, Pattern)>,
        has_rest: bool,
    },
    Or(Vec<Pattern>),
}
