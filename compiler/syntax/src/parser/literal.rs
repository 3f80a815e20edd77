//! Literals, interpolated strings and their formats.

use super::{Parsed, Parser};
use crate::ast::*;
use crate::concrete::Kind;
use crate::lexer::Token;
use crate::lexer::literal::{Quoted, number, unescape};
use crate::{Diagnostic, Span};

impl Parser<'_> {
    /// A literal or an interpolated string, if one is next.
    pub(super) fn literal(&mut self) -> Parsed<Option<ExprKind>> {
        let span = self.span();
        let text = self.slice(span);
        let literal = match self.peek() {
            Token::OpenQuote => return self.string().map(Some),
            Token::True => Literal::Bool(true),
            Token::False => Literal::Bool(false),
            Token::Number => number(text).or_else(|why| self.fail(Diagnostic::new(span, why)))?,
            Token::Char => self.character(span)?,
            Token::ByteString => {
                let bytes = self.unescaped(inside(span, 2, 1), Quoted::Bytes)?;
                Literal::Bytes(bytes.chars().map(|byte| byte as u8).collect())
            }
            Token::RawString => {
                let quoted = text.trim_matches(['b', 'r', '#']);
                let content = &quoted[1..quoted.len() - 1];
                if text.starts_with('b') {
                    Literal::Bytes(content.into())
                } else {
                    Literal::String(content.to_owned())
                }
            }
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(ExprKind::Literal(literal)))
    }

    /// A string with no values in it.
    pub(super) fn plain_string(&mut self) -> Parsed<String> {
        let error = self.expected("a string with no values in it");
        match self.literal()? {
            Some(ExprKind::Literal(Literal::String(text))) => Ok(text),
            _ => self.fail(error),
        }
    }

    fn character(&mut self, span: Span) -> Parsed<Literal> {
        let is_byte = self.slice(span).starts_with('b');
        let kind = if is_byte { Quoted::Bytes } else { Quoted::Char };
        let text = self.unescaped(inside(span, 1 + u32::from(is_byte), 1), kind)?;
        match text.parse::<char>() {
            Ok(byte) if is_byte => Ok(Literal::Int(byte.into(), Some("u8"))),
            Ok(character) => Ok(Literal::Char(character)),
            Err(_) => {
                let error = Diagnostic::new(span, "single quotes hold exactly one character");
                self.fail(error.help("a string takes double quotes"))
            }
        }
    }

    fn unescaped(&mut self, span: Span, kind: Quoted) -> Parsed<String> {
        unescape(self.slice(span), kind).or_else(|(wrong, why)| {
            let wrong = Span {
                start: span.start + wrong.start as u32,
                end: span.start + wrong.end as u32,
                ..span
            };
            self.fail(Diagnostic::new(wrong, why))
        })
    }

    pub(super) fn string(&mut self) -> Parsed<ExprKind> {
        let quote = self.advance();
        let mut pieces = Vec::new();
        while !self.eat(Token::CloseQuote) {
            let is_text = self.at(Token::Text);
            let span = self.advance();
            pieces.push(if is_text {
                Piece::Text(self.unescaped(span, Quoted::String)?)
            } else {
                self.hole(span)?
            });
        }
        self.note(Kind::Token, quote);
        Ok(match &mut pieces[..] {
            [] => ExprKind::Literal(Literal::String(String::new())),
            [Piece::Text(text)] => ExprKind::Literal(Literal::String(std::mem::take(text))),
            _ => ExprKind::Interpolation(pieces),
        })
    }

    fn hole(&mut self, brace: Span) -> Parsed<Piece> {
        if matches!(self.peek(), Token::CloseHole | Token::Format) {
            let error = Diagnostic::new(brace.to(self.span()), "these braces hold no expression");
            let help = "put the value inside, as in \"{x}\" or \"{x:.2}\"; write `{{` for a brace";
            return self.fail(error.help(help));
        }
        let value = self.in_context(false, Self::expr)?;
        let format = self.after(Token::Format, |p| {
            let span = p.previous_span();
            p.format(inside(span, 1, 0)).ok_or(()).or_else(|()| {
                let help = "a format is `[[fill]<^>][+][#][0][width][.precision][?xXboe]`; \
                            write `{{` for a brace";
                p.fail(Diagnostic::new(span, "this is not a format").help(help))
            })
        })?;
        self.expect(Token::CloseHole)?;
        Ok(Piece::Value(value, format.map(Box::new)))
    }

    fn format(&mut self, span: Span) -> Option<Format> {
        const ALIGNMENTS: &str = "<^>";
        let mut rest = span;
        let mut chars = self.slice(span).chars();
        let fill = match (chars.next(), chars.next()) {
            (Some(fill), Some(align)) if ALIGNMENTS.contains(align) => {
                rest.start += fill.len_utf8() as u32;
                fill
            }
            _ => ' ',
        };
        let format = Format {
            fill,
            align: self.one_of(ALIGNMENTS, &mut rest),
            plus: self.one_of("+", &mut rest).is_some(),
            alternate: self.one_of("#", &mut rest).is_some(),
            zero: self.one_of("0", &mut rest).is_some(),
            width: self.count(&mut rest),
            precision: match self.one_of(".", &mut rest) {
                Some(_) => Some(self.count(&mut rest)?),
                None => None,
            },
            style: self.one_of("?xXboe", &mut rest),
            span,
        };
        rest.range().is_empty().then_some(format)
    }

    fn one_of(&self, choices: &str, rest: &mut Span) -> Option<char> {
        let next = self.slice(*rest).chars().next();
        next.filter(|&it| choices.contains(it))
            .inspect(|_| rest.start += 1)
    }

    /// A width or a precision: `8`, or `name$` for a variable's value.
    fn count(&mut self, rest: &mut Span) -> Option<Expr> {
        let text = self.slice(*rest);
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let length = if digits > 0 {
            digits
        } else {
            let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
            end.filter(|&end| end > 0 && text[end..].starts_with('$'))?
        };
        let span = Span {
            end: rest.start + length as u32,
            ..*rest
        };
        let kind = if digits > 0 {
            ExprKind::Literal(Literal::Int(text[..digits].parse().ok()?, None))
        } else {
            ExprKind::Path(self.name_at(span).into())
        };
        rest.start = span.end + u32::from(digits == 0);
        Some(Expr { kind, span })
    }
}

fn inside(span: Span, opener: u32, closer: u32) -> Span {
    Span {
        start: span.start + opener,
        end: span.end - closer,
        ..span
    }
}
