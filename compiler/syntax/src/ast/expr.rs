//! Expressions, statements and patterns.

use super::{Name, Param, Path, Segment, Type};
use crate::{BinaryOp, Diagnostic, Span};

/// An expression as it was written.
#[derive(Debug)]
pub struct Expr {
    /// Which form it has.
    pub kind: ExprKind,
    /// All of its text.
    pub span: Span,
}

/// The forms of an [`Expr`].
#[derive(Debug)]
pub enum ExprKind {
    /// A value that is written out.
    Literal(Literal),
    /// A string with at least one expression in it.
    Interpolation(Vec<Piece>),
    /// A variable, a function, a constant or a variant.
    Path(Path),
    /// `(value)`
    Parenthesized(Box<Expr>),
    /// `()`, `(a,)` or `(a, b)`
    Tuple(Vec<Expr>),
    /// `[a, b]`
    Array(Vec<Expr>),
    /// `[value; count]`
    Repeat(Box<Expr>, Box<Expr>),
    /// `Point { x: 1, y }`
    Struct(Box<StructLiteral>),
    /// `value.name` or `value.0`
    Field(Box<Expr>, Name),
    /// `value[index]`
    Index(Box<Expr>, Box<Expr>),
    /// `callee(arguments)`
    Call(Box<Expr>, Vec<Expr>),
    /// `receiver.method(arguments)`
    Method(Box<MethodCall>),
    /// `&place`, as an argument or as what a pattern takes apart in place.
    Inout(Box<Expr>),
    /// `-value`
    Negate(Box<Expr>),
    /// `!value`
    Not(Box<Expr>),
    /// `a + b`, or another operator that evaluates both sides.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `a && b`
    And(Box<Expr>, Box<Expr>),
    /// `a || b`
    Or(Box<Expr>, Box<Expr>),
    /// `place = value`, or with an operator `place += value`.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// `value as Type`
    Cast(Box<Expr>, Box<Type>),
    /// `value?`
    Try(Box<Expr>),
    /// `a..b` or `a..=b`
    Range(Range),
    /// `|x| body`
    Closure(Box<Closure>),
    /// `{ statements; value }`
    Block(Vec<Statement>, Option<Box<Expr>>),
    /// `if` or `if let`
    If(Box<If>),
    /// `match subject { arms }`
    Match(Box<Expr>, Vec<Arm>),
    /// `loop`, `while` or `for`
    Loop(Box<Loop>),
    /// `'name: { … }`
    Labelled(Name, Box<Expr>),
    /// `break 'label value`, where both parts are optional.
    Break(Option<Box<Name>>, Option<Box<Expr>>),
    /// `continue`, perhaps with a label.
    Continue(Option<Name>),
    /// `return`, perhaps with a value.
    Return(Option<Box<Expr>>),
    /// A function's body that [`parse_outline`](crate::parse_outline) has left for later.
    Unparsed,
    /// Text that does not parse, or a gap where an expression is due.
    Error(Box<Broken>),
}

/// What is known of an expression or a statement that does not parse.
#[derive(Debug)]
pub struct Broken {
    /// The syntax error, which is also among those of the [`Partial`](crate::Partial) tree.
    pub error: Diagnostic,
    /// The `value` of an unfinished `value.`.
    pub before: Option<Expr>,
}

impl Expr {
    /// What is inside any parentheses around this expression.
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

/// The value of a literal. A number's sign is not a part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// With the name of its type, if it has a suffix.
    Int(u64, Option<&'static str>),
    /// `1.5`
    Float(f64),
    /// `true` or `false`
    Bool(bool),
    /// `'a'`
    Char(char),
    /// `"text"`, with its escapes replaced.
    String(String),
    /// `b"bytes"`
    Bytes(Vec<u8>),
}

/// A part of a string that has expressions in it.
#[derive(Debug)]
pub enum Piece {
    /// Text outside braces, with its escapes replaced.
    Text(String),
    /// `{value}` or `{value:format}`
    Value(Expr, Option<Box<Format>>),
}

/// What follows the colon in `"{x:>8.3}"`.
#[derive(Debug)]
pub struct Format {
    /// The character that pads the text to its width.
    pub fill: char,
    /// `<`, `^` or `>`
    pub align: Option<char>,
    /// Whether `+` asks for the sign of a positive number.
    pub plus: bool,
    /// Whether `#` asks for the prefix of a radix, or with `?` for one line for each part.
    pub alternate: bool,
    /// Whether `0` asks for leading zeros.
    pub zero: bool,
    /// The least number of characters.
    pub width: Option<Expr>,
    /// What follows the point.
    pub precision: Option<Expr>,
    /// The last character, such as `x` or `?`.
    pub style: Option<char>,
    /// All of its text.
    pub span: Span,
}

/// `Point { x: 1, ..other }`
#[derive(Debug)]
pub struct StructLiteral {
    /// The struct or the variant.
    pub path: Path,
    /// In the order in which they are written.
    pub fields: Vec<(Name, Expr)>,
    /// `..base`
    pub base: Option<Expr>,
}

/// `receiver.method(arguments)`
#[derive(Debug)]
pub struct MethodCall {
    /// What stands before the dot.
    pub receiver: Expr,
    /// The method's name, with any type arguments.
    pub method: Segment,
    /// Without the receiver.
    pub arguments: Vec<Expr>,
}

/// `start..end` or `start..=end`, in an expression or a pattern.
#[derive(Debug)]
pub struct Range {
    /// Nothing in `..end`.
    pub start: Option<Box<Expr>>,
    /// Nothing in `start..`.
    pub end: Option<Box<Expr>>,
    /// Whether it is written with `..=`.
    pub inclusive: bool,
}

/// `|params| -> Output body`
#[derive(Debug)]
pub struct Closure {
    /// What stands between the bars.
    pub params: Vec<Param>,
    /// The type of its result, if that is stated.
    pub output: Option<Type>,
    /// What it computes.
    pub body: Expr,
}

/// `if condition { … } else { … }`
#[derive(Debug)]
pub struct If {
    /// What decides between the branches: one condition, or a chain of them joined by `&&`.
    pub conditions: Vec<Condition>,
    /// The block that runs if all conditions hold.
    pub then: Expr,
    /// The block or the `if` that follows `else`.
    pub otherwise: Option<Expr>,
}

/// `value`, or `let pattern = value`. Without a `let`, `a && b` is one condition.
#[derive(Debug)]
pub struct Condition {
    /// What `value` must match, if there is a `let`.
    pub pattern: Option<Pattern>,
    /// A `bool`, or the value that is matched.
    pub value: Expr,
}

/// A loop of any of the three kinds.
#[derive(Debug)]
pub struct Loop {
    /// The name that `break` and `continue` can give.
    pub label: Option<Name>,
    /// What stands before the body.
    pub header: LoopHeader,
    /// The block that is repeated.
    pub body: Expr,
}

/// What decides how often a [`Loop`] runs.
#[derive(Debug)]
pub enum LoopHeader {
    /// `loop`
    Forever,
    /// `while condition`, perhaps with more conditions after `&&`.
    While(Vec<Condition>),
    /// `for pattern in source`
    For(Pattern, Expr),
}

/// `pattern if guard => body`
#[derive(Debug)]
pub struct Arm {
    /// What the subject must match.
    pub pattern: Pattern,
    /// What must also hold, once the pattern's names are bound.
    pub guard: Option<Expr>,
    /// What the `match` gives if this arm is taken.
    pub body: Expr,
}

/// One step of a block.
#[derive(Debug)]
pub enum Statement {
    /// Declares variables.
    Let(Box<Let>),
    /// Ends in a semicolon.
    Expr(Expr),
    /// An `if`, a loop, a `match` or a block with no semicolon, whose value must be `()`.
    Braced(Expr),
}

/// `let pattern: Type = value else { … };`
#[derive(Debug)]
pub struct Let {
    /// What is declared.
    pub pattern: Pattern,
    /// The type, if it is stated.
    pub ty: Option<Type>,
    /// Nothing in `let x;`.
    pub value: Option<Expr>,
    /// The block that runs if the pattern does not match.
    pub otherwise: Option<Box<Expr>>,
}

/// A pattern as it was written.
#[derive(Debug)]
pub struct Pattern {
    /// Which form it has.
    pub kind: PatternKind,
    /// All of its text.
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

/// The forms of a [`Pattern`].
#[derive(Debug)]
pub enum PatternKind {
    /// `_`
    Wildcard,
    /// `..` in a list.
    Rest,
    /// A new variable, or else a constant or a variant that is in scope.
    Name {
        /// The name itself.
        name: Name,
        /// Whether `mut` stands before it.
        mutable: bool,
        /// `name @ inner`
        inner: Option<Box<Pattern>>,
    },
    /// A literal, a negated literal or a path.
    Value(Box<Expr>),
    /// `1..10` or `'a'..='z'`
    Range(Range),
    /// `(a, b)`
    Tuple(Vec<Pattern>),
    /// `[first, .., last]`
    Array(Vec<Pattern>),
    /// `Some(x)`
    Positional(Box<Path>, Vec<Pattern>),
    /// `Point { x, y: 0, .. }`
    Named {
        /// The struct or the variant.
        path: Box<Path>,
        /// In the order in which they are written.
        fields: Vec<(Name, Pattern)>,
        /// Whether it ends with `..`.
        has_rest: bool,
    },
    /// `a | b`
    Or(Vec<Pattern>),
}
