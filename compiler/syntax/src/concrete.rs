//! The concrete syntax tree: every token of a file, below the construct that it belongs to.
//!
//! The [`ast`](crate::ast) drops what changes no meaning, such as commas and the shape of a `use`.
//! A tool that writes the text again needs those, so the parser can also note what it has read.

use crate::Span;
use crate::ast::ExprKind;
use crate::lexer::{Lexeme, Token};

/// A file that has no syntax error.
#[derive(Debug)]
pub struct Tree {
    /// Its items.
    pub root: Node,
    /// Its comments, in order.
    pub comments: Vec<Span>,
}

/// A token, or a construct with its parts.
#[derive(Debug)]
pub struct Node {
    /// What it is.
    pub kind: Kind,
    /// From its first token to its last.
    pub span: Span,
    /// The tokens and constructs that cover `span`, in order.
    pub children: Vec<Node>,
}

/// The kinds of [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One token. A string counts as one, with all that its braces hold.
    Token,
    /// The root.
    File,
    /// An item, or a member of a trait, an impl or an `extern` block, with its attributes.
    Item,
    /// `#[test]`
    Attribute,
    /// `where T: Trait`
    Where,
    /// `requires condition` or `ensures condition`
    Clause,
    /// A pair of brackets of any kind, and elements with commas between them.
    List,
    /// A type.
    Type,
    /// A pattern with no `|` at its top.
    Pattern,
    /// `a | b` in a pattern.
    Alternatives,
    /// A `let`, or an expression in a block with its semicolon.
    Statement,
    /// An arm of a `match`, with its comma.
    Arm,
    /// `{ statements }`
    Block,
    /// `if` with its `else`.
    If,
    /// `match subject { arms }`
    Match,
    /// A loop or a labelled block.
    Loop,
    /// `|x| body`
    Closure,
    /// `a + b` or `a && b`
    Binary,
    /// `a = b` or `a += b`
    Assign,
    /// `-a`, `!a` or `&a`
    Prefix,
    /// `a.b`, `a.b()`, `a()`, `a[b]` or `a?`
    Postfix,
    /// `Point { x: 1 }`
    Struct,
    /// `[a, b]`, `[a; n]`, `(a, b)` or `(a)`
    Bracketed,
    /// A number, a character, a string, `true` or `false`.
    Literal,
    /// A name, or several with `::` between them.
    Path,
    /// Any other expression.
    Expression,
}

impl Kind {
    pub(crate) fn of(expr: &ExprKind) -> Kind {
        use ExprKind::*;
        match expr {
            Literal(_) | Interpolation(_) => Kind::Literal,
            Path(_) => Kind::Path,
            Parenthesized(_) | Tuple(_) | Array(_) | Repeat(..) => Kind::Bracketed,
            Struct(_) => Kind::Struct,
            Field(..) | Index(..) | Call(..) | Method(_) | Try(_) => Kind::Postfix,
            Inout(_) | Negate(_) | Not(_) => Kind::Prefix,
            Binary(..) | And(..) | Or(..) => Kind::Binary,
            Assign(..) => Kind::Assign,
            Closure(_) => Kind::Closure,
            Block(..) => Kind::Block,
            If(_) => Kind::If,
            Match(..) => Kind::Match,
            Loop(_) | Labelled(..) => Kind::Loop,
            _ => Kind::Expression,
        }
    }
}

/// Nests the lexemes of the text in `whole` below the constructs, which are in the order in which
/// the parser finished them: each comes after its parts.
pub(crate) fn nest(whole: Span, mut lexemes: Vec<Lexeme>, constructs: Vec<(Kind, Span)>) -> Node {
    lexemes.retain(|lexeme| lexeme.token != Token::End);
    let mut lexemes = lexemes.into_iter().peekable();
    let mut finished: Vec<Node> = Vec::new();
    for (kind, span) in constructs.into_iter().chain([(Kind::File, whole)]) {
        while let Some(next) = lexemes.peek_mut().filter(|it| it.start < span.end) {
            // The `>` that closes a list of types may be only the first half of `>>` or `>=`.
            let (start, end) = (next.start, next.end.min(span.end));
            next.start = end;
            lexemes.next_if(|it| it.start == it.end);
            finished.push(Node {
                kind: Kind::Token,
                span: Span { start, end, ..span },
                children: Vec::new(),
            });
        }
        let outside = finished.iter().rposition(|it| it.span.start < span.start);
        let mut children = finished.split_off(outside.map_or(0, |last| last + 1));
        if kind == Kind::Token {
            children.clear();
        }
        finished.push(Node {
            kind,
            span,
            children,
        });
    }
    finished.pop().expect("the file is a node")
}
