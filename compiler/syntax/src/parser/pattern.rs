//! Patterns.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::*;
use crate::concrete::Kind;
use crate::lexer::Token;

const IN_PLACE: &str = "to change parts in place, write `&` before what is matched: `match &value`";

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        self.eat(Token::BAR);
        let first = self.single_pattern()?;
        if !self.at(Token::BAR) {
            return Ok(first);
        }
        let start = first.span;
        let mut alternatives = vec![first];
        while self.eat(Token::BAR) {
            alternatives.push(self.single_pattern()?);
        }
        self.note(Kind::Alternatives, start);
        Ok(Pattern {
            kind: PatternKind::Or(alternatives),
            span: self.since(start),
        })
    }

    /// A pattern with no `|` at its top.
    pub(super) fn single_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.span();
        let kind = self.nested(Self::pattern_kind)?;
        self.note(Kind::Pattern, start);
        Ok(Pattern {
            kind,
            span: self.since(start),
        })
    }

    fn pattern_kind(&mut self) -> Parsed<PatternKind> {
        use Token::*;
        if self.at(Token::AMPERSAND)
            || (self.at_word("ref") && matches!(self.peek_second(), Name | Mut))
        {
            let error = Diagnostic::new(self.advance(), "Tri has no references");
            self.report(error.help(if self.at(Mut) {
                IN_PLACE
            } else {
                "leave it out: a pattern binds values"
            }));
        } else if self.at(Inout) && self.peek_second() == Name {
            let error = Diagnostic::new(self.advance(), "only a parameter is `inout`");
            self.report(error.help(IN_PLACE));
        }
        match (self.peek(), self.peek_second()) {
            (Name, _) if self.at_word("_") => {
                self.advance();
                Ok(PatternKind::Wildcard)
            }
            (Name, ColonColon | OpenParen | OpenBrace | DotDot | DotDotEq) => self.path_pattern(),
            (Name | Mut, _) => Ok(PatternKind::Name {
                mutable: self.eat(Mut),
                name: self.name()?,
                inner: self.after(At, Self::single_pattern)?.map(Box::new),
            }),
            (DotDot, Comma | CloseParen | CloseBracket) => {
                self.advance();
                Ok(PatternKind::Rest)
            }
            (DotDot | DotDotEq, _) => self.range_pattern(None),
            (OpenBracket, _) => {
                self.advance();
                Ok(PatternKind::Array(self.list(CloseBracket, Self::pattern)?))
            }
            (OpenParen, _) => {
                self.advance();
                let mut parts = self.list(CloseParen, Self::pattern)?;
                let is_group = matches!(&parts[..], [it] if !matches!(it.kind, PatternKind::Rest));
                if is_group && self.closed_without_comma() {
                    return Ok(parts.remove(0).kind);
                }
                Ok(PatternKind::Tuple(parts))
            }
            _ => match self.pattern_value()? {
                Some(value) => self.value_or_range(value),
                None => {
                    let is_keyword = self.slice(self.span()).starts_with(char::is_alphabetic);
                    let help = is_keyword.then_some("this is a keyword; choose another name");
                    self.fail(self.expected("a pattern").maybe_help(help))
                }
            },
        }
    }

    fn path_pattern(&mut self) -> Parsed<PatternKind> {
        let path = self.path(false)?;
        if self.eat(Token::OpenParen) {
            let fields = self.list(Token::CloseParen, Self::pattern)?;
            return Ok(PatternKind::Positional(Box::new(path), fields));
        }
        if self.eat(Token::OpenBrace) {
            let fields = self.list(Token::CloseBrace, Self::field_pattern)?;
            return Ok(PatternKind::Named {
                path: Box::new(path),
                has_rest: fields.iter().any(Option::is_none),
                fields: fields.into_iter().flatten().collect(),
            });
        }
        self.value_or_range(Box::new(path.into()))
    }

    /// Nothing for `..`.
    fn field_pattern(&mut self) -> Parsed<Option<(Name, Pattern)>> {
        if self.eat(Token::DotDot) {
            return Ok(None);
        }
        if self.peek_second() == Token::Colon {
            let name = self.name()?;
            self.advance();
            return Ok(Some((name, self.pattern()?)));
        }
        let error = self.expected("the name of a field");
        let pattern = self.single_pattern()?;
        match pattern.as_name() {
            Some(name) => Ok(Some((name.clone(), pattern))),
            None => self.fail(error),
        }
    }

    fn value_or_range(&mut self, value: Box<Expr>) -> Parsed<PatternKind> {
        match self.peek() {
            Token::DotDot | Token::DotDotEq => self.range_pattern(Some(value)),
            _ => Ok(PatternKind::Value(value)),
        }
    }

    fn range_pattern(&mut self, start: Option<Box<Expr>>) -> Parsed<PatternKind> {
        let inclusive = self.at(Token::DotDotEq);
        self.advance();
        let end = self.pattern_value()?;
        if end.is_none() && (inclusive || start.is_none()) {
            return self.unexpected("the end of the range");
        }
        Ok(PatternKind::Range(Range {
            start,
            end,
            inclusive,
        }))
    }

    /// A literal, a negated number or a path, if one is next.
    fn pattern_value(&mut self) -> Parsed<Option<Box<Expr>>> {
        let start = self.span();
        let kind = match (self.peek(), self.peek_second()) {
            (Token::Name, _) => Some(ExprKind::Path(self.path(false)?)),
            (Token::MINUS, Token::Number) => {
                self.advance();
                self.pattern_value()?.map(ExprKind::Negate)
            }
            _ => self.literal()?,
        };
        Ok(kind.map(|kind| Box::new(self.finish(start, kind))))
    }
}
