//! Operators, calls and the simple expressions.

use super::{Parsed, Parser};
use crate::ast::*;
use crate::concrete::Kind;
use crate::lexer::Token;
use crate::{BinaryOp, Diagnostic, Span};

/// How tightly an infix operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Anything,
    Assign,
    Range,
    Or,
    And,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
}

impl Precedence {
    fn of(token: Token) -> Option<Precedence> {
        use BinaryOp::*;
        Some(match token {
            Token::Assign | Token::OperatorAssign(_) => Precedence::Assign,
            Token::DotDot | Token::DotDotEq => Precedence::Range,
            Token::OrOr => Precedence::Or,
            Token::AndAnd => Precedence::And,
            Token::Operator(Eq | Ne | Lt | Le | Gt | Ge) => Precedence::Compare,
            Token::Operator(Or) => Precedence::BitOr,
            Token::Operator(Xor) => Precedence::BitXor,
            Token::Operator(And) => Precedence::BitAnd,
            Token::Operator(Shl | Shr) => Precedence::Shift,
            Token::Operator(Add | Sub) => Precedence::Sum,
            Token::Operator(Mul | Div | Rem) => Precedence::Product,
            Token::As => Precedence::Cast,
            _ => return None,
        })
    }
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.operand(Precedence::Anything)
    }

    /// An expression that a block follows.
    pub(super) fn header_expr(&mut self) -> Parsed<Expr> {
        self.in_context(true, Self::expr)
    }

    /// An expression at the start of a statement or of an arm, where one that ends in a block
    /// takes no operator after it. Says whether it is such a one.
    pub(super) fn leading_expr(&mut self) -> Parsed<(Expr, bool)> {
        if !self.at_braced() {
            return Ok((self.expr()?, false));
        }
        self.nested(|p| {
            let braced = p.braced()?;
            if !matches!(p.peek(), Token::Dot | Token::Question) {
                return Ok((braced, true));
            }
            let left = p.postfix(braced)?;
            Ok((p.infix(left, Precedence::Anything)?, false))
        })
    }

    pub(super) fn finish(&mut self, start: Span, kind: ExprKind) -> Expr {
        self.note(Kind::of(&kind), start);
        Expr {
            kind,
            span: self.since(start),
        }
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn operand(&mut self, floor: Precedence) -> Parsed<Expr> {
        self.nested(|p| {
            let left = p.prefix()?;
            p.infix(left, floor)
        })
    }

    fn infix(&mut self, mut left: Expr, floor: Precedence) -> Parsed<Expr> {
        while let Some(precedence) = Precedence::of(self.peek()).filter(|&it| it > floor) {
            if self.in_header && self.at(Token::AndAnd) && self.peek_second() == Token::Let {
                break;
            }
            self.deepen()?;
            let (start, first) = (left.span, Box::new(left));
            let kind = match self.peek() {
                Token::DotDot | Token::DotDotEq => self.range(Some(first))?,
                Token::As => {
                    self.advance();
                    ExprKind::Cast(first, Box::new(self.ty()?))
                }
                operator => self.binary(operator, precedence, first)?,
            };
            left = self.finish(start, kind);
        }
        Ok(left)
    }

    fn binary(
        &mut self,
        token: Token,
        precedence: Precedence,
        left: Box<Expr>,
    ) -> Parsed<ExprKind> {
        let operator = self.advance();
        if token == Token::PLUS && self.at(Token::PLUS) {
            let error = Diagnostic::new(operator.to(self.span()), "Tri has no `++`");
            return self.fail(error.help("write `+= 1`"));
        }
        let right = Box::new(match precedence {
            Precedence::Assign => self.expr()?,
            _ => self.operand(precedence)?,
        });
        if precedence == Precedence::Compare && Precedence::of(self.peek()) == Some(precedence) {
            let error = Diagnostic::new(self.span(), "comparisons cannot be chained");
            return self.fail(error.help("write `a < b && b < c`, or `name::<T>` for a type"));
        }
        Ok(match token {
            Token::Operator(op) => ExprKind::Binary(op, left, right),
            Token::OperatorAssign(op) => ExprKind::Assign(Some(op), left, right),
            Token::AndAnd => ExprKind::And(left, right),
            Token::OrOr => ExprKind::Or(left, right),
            _ => ExprKind::Assign(None, left, right),
        })
    }

    fn range(&mut self, start: Option<Box<Expr>>) -> Parsed<ExprKind> {
        let inclusive = self.at(Token::DotDotEq);
        self.advance();
        let end = (inclusive || self.at_expr()).then(|| self.operand(Precedence::Range));
        Ok(ExprKind::Range(Range {
            start,
            end: end.transpose()?.map(Box::new),
            inclusive,
        }))
    }

    /// Does an expression follow, where one is optional?
    pub(super) fn at_expr(&self) -> bool {
        use Token::*;
        match self.peek() {
            OpenBrace => !self.in_header,
            Semicolon | Comma | FatArrow | Format | End => false,
            next => !matches!(next, CloseParen | CloseBracket | CloseBrace | CloseHole),
        }
    }

    fn prefix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let wrap = match self.peek() {
            Token::MINUS => ExprKind::Negate,
            Token::Bang => ExprKind::Not,
            Token::AMPERSAND => ExprKind::Inout,
            Token::STAR => {
                let error = Diagnostic::new(start, "Tri has no references");
                self.report(error.help("leave out the `*`: an `inout` parameter is used by name"));
                ExprKind::Parenthesized
            }
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        };
        self.advance();
        if self.eat(Token::Mut) {
            let error = Diagnostic::new(self.since(start), "Tri has no `&mut`");
            self.report(error.help("write `&x` to change `x` in place"));
        }
        let operand = self.operand(Precedence::Cast)?;
        Ok(self.finish(start, wrap(Box::new(operand))))
    }

    fn postfix(&mut self, mut base: Expr) -> Parsed<Expr> {
        use Token::*;
        while let token @ (Question | OpenParen | OpenBracket | Dot) = self.peek() {
            self.deepen()?;
            self.advance();
            let start = base.span;
            let kind = match token {
                Question => ExprKind::Try(Box::new(base)),
                OpenParen => ExprKind::Call(Box::new(base), self.arguments()?),
                OpenBracket => {
                    let index = self.in_context(false, Self::expr)?;
                    if !self.eat(CloseBracket) {
                        self.assume_closer(CloseBracket, "`]`")?;
                    }
                    ExprKind::Index(Box::new(base), Box::new(index))
                }
                _ => self.member_access(base)?,
            };
            base = self.finish(start, kind);
        }
        Ok(base)
    }

    fn member_access(&mut self, receiver: Expr) -> Parsed<ExprKind> {
        if self.eat(Token::Number) {
            let position = self.name_at(self.previous_span());
            return Ok(ExprKind::Field(Box::new(receiver), position));
        }
        if !self.at(Token::Name)
            && (self.at_expr_end() || self.starts_line() || self.at(Token::OpenBrace))
        {
            self.assume(self.expected("a field or a method"));
            return Ok(self.broken_after(Some(receiver)));
        }
        let method = self.segment(false)?;
        if method.arguments.is_empty() && !self.at(Token::OpenParen) {
            return Ok(ExprKind::Field(Box::new(receiver), method.name));
        }
        self.expect(Token::OpenParen)?;
        Ok(ExprKind::Method(Box::new(MethodCall {
            receiver,
            method,
            arguments: self.arguments()?,
        })))
    }

    /// If the `)` is missing, the last of them stands for those that may be missing too.
    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = self.list(Token::CloseParen, Self::expr)?;
        if self.is_at_error() {
            arguments.push(self.gap());
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            _ if self.at_braced() => return self.braced(),
            Token::Name if self.at_word("move") && self.peek_second() == Token::BAR => {
                let error = Diagnostic::new(self.advance(), "Tri has no `move`");
                self.report(error.help("leave it out: a closure copies what it does not change"));
                self.closure()?
            }
            Token::Name => self.path_expr()?,
            Token::OpenParen => self.tuple()?,
            Token::OpenBracket => self.array()?,
            Token::BAR | Token::OrOr => self.closure()?,
            Token::DotDot | Token::DotDotEq => self.range(None)?,
            Token::Break | Token::Continue | Token::Return => self.jump()?,
            Token::Invalid => {
                self.advance();
                self.assume(self.expected("an expression"));
                self.broken_after(None)
            }
            _ if self.at_expr_end() => {
                self.assume(self.expected("an expression"));
                return Ok(self.gap());
            }
            _ => match self.literal()? {
                Some(literal) => literal,
                None => return self.unexpected("an expression"),
            },
        };
        Ok(self.finish(start, kind))
    }

    fn path_expr(&mut self) -> Parsed<ExprKind> {
        let path = self.path(false)?;
        if self.at(Token::Bang) {
            return self.macro_call(&path);
        }
        if self.in_header || !self.eat(Token::OpenBrace) {
            return Ok(ExprKind::Path(path));
        }
        let mut base = None;
        let fields = self.list(Token::CloseBrace, |p| {
            if p.eat(Token::DotDot) {
                base = Some(p.expr()?);
                return match p.peek() {
                    Token::CloseBrace => Ok(None),
                    _ => p.unexpected("`}`"),
                };
            }
            let name = p.name()?;
            let value = p.after(Token::Colon, Self::expr)?;
            let value = value.unwrap_or_else(|| Path::from(name.clone()).into());
            Ok(Some((name, value)))
        })?;
        let fields = fields.into_iter().flatten().collect();
        let literal = StructLiteral { path, fields, base };
        Ok(ExprKind::Struct(Box::new(literal)))
    }

    fn macro_call(&mut self, path: &Path) -> Parsed<ExprKind> {
        let name = &path.last().name;
        let help = match &*name.text {
            "vec" => "an array is written `[1, 2, 3]` or `[0; n]`".to_owned(),
            "format" | "write" | "writeln" => "any string holds values: \"x is {x}\"".to_owned(),
            "matches" => "use `match` or `if let`".to_owned(),
            "todo" | "unimplemented" | "unreachable" => "call `panic(\"why\")`".to_owned(),
            "print" | "println" | "eprintln" | "panic" => {
                format!("call the function, with values in the string: `{name}(\"x is {{x}}\")`")
            }
            _ => format!("call the function: `{name}(…)`"),
        };
        self.fail(Diagnostic::new(path.span.to(self.span()), "Tri has no macros").help(help))
    }

    fn tuple(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let mut parts = self.list(Token::CloseParen, Self::expr)?;
        if parts.len() == 1 && self.closed_without_comma() {
            return Ok(ExprKind::Parenthesized(Box::new(parts.remove(0))));
        }
        Ok(ExprKind::Tuple(parts))
    }

    fn array(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let mut count = None;
        let mut is_first = true;
        let mut elements = self.list(Token::CloseBracket, |p| {
            let element = p.expr()?;
            if std::mem::take(&mut is_first) && p.eat(Token::Semicolon) {
                count = Some(p.expr()?);
                if !p.at(Token::CloseBracket) {
                    return p.unexpected("`]`");
                }
            }
            Ok(element)
        })?;
        Ok(match count {
            Some(count) => ExprKind::Repeat(Box::new(elements.remove(0)), Box::new(count)),
            None => ExprKind::Array(elements),
        })
    }

    fn closure(&mut self) -> Parsed<ExprKind> {
        let params = if self.eat(Token::OrOr) {
            Vec::new()
        } else {
            self.advance();
            self.list(Token::BAR, Self::param)?
        };
        let output = self.after(Token::Arrow, Self::ty)?;
        let body = self.expr()?;
        Ok(ExprKind::Closure(Box::new(Closure {
            params,
            output,
            body,
        })))
    }
}
