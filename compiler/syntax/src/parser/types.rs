//! Types and paths.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::*;
use crate::concrete::Kind;
use crate::lexer::Token;
use crate::lexer::literal::INT_SUFFIXES;

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.span();
        let kind = self.nested(Self::type_kind)?;
        self.note(Kind::Type, start);
        Ok(Type {
            kind,
            span: self.since(start),
        })
    }

    fn type_kind(&mut self) -> Parsed<TypeKind> {
        let start = self.span();
        if self.at_word("_") {
            self.advance();
            Ok(TypeKind::Inferred)
        } else if self.eat(Token::Bang) {
            Ok(TypeKind::Never)
        } else if self.eat(Token::OpenBracket) {
            let element = self.ty()?;
            if self.at(Token::Semicolon) {
                let help = "an array's length is not part of its type: write `[T]`";
                self.report(self.expected("`]`").help(help));
                self.advance();
                self.expr()?;
            }
            self.expect(Token::CloseBracket)?;
            Ok(TypeKind::Array(Box::new(element)))
        } else if self.eat(Token::OpenParen) {
            let mut parts = self.list(Token::CloseParen, Self::ty)?;
            if parts.len() == 1 && self.closed_without_comma() {
                return Ok(parts.remove(0).kind);
            }
            Ok(TypeKind::Tuple(parts))
        } else if self.eat(Token::Fn) {
            self.expect(Token::OpenParen)?;
            let inputs = self.list(Token::CloseParen, |p| Ok((p.eat(Token::Inout), p.ty()?)))?;
            let output = self.after(Token::Arrow, Self::ty)?;
            Ok(TypeKind::Function(inputs, output.map(Box::new)))
        } else if self.eat(Token::AMPERSAND) {
            self.eat(Token::Label);
            let help = if self.eat(Token::Mut) {
                "write `inout name: Type` for a parameter that the function changes"
            } else {
                "leave it out: passing a value copies nothing until one side changes it"
            };
            self.report(Diagnostic::new(self.since(start), "Tri has no references").help(help));
            Ok(self.ty()?.kind)
        } else if self.at(Token::Impl) {
            let help =
                "use a type parameter with a bound, `dyn Trait`, or `fn(A) -> B` for a closure";
            self.fail(Diagnostic::new(start, "Tri has no `impl` types").help(help))
        } else if self.at_word("dyn") && self.peek_second() == Token::Name {
            self.advance();
            let mut traits = self.bounds()?;
            if let Some(second) = traits.get(1) {
                let error = Diagnostic::new(second.span, "`dyn` takes one trait");
                return self
                    .fail(error.help("declare a trait that extends both: `trait Both: A + B {}`"));
            }
            Ok(TypeKind::Dyn(traits.remove(0)))
        } else if self.at(Token::Name) {
            self.type_path().map(TypeKind::Path)
        } else {
            let is_inout = self.at(Token::Inout);
            let help = is_inout.then_some("`inout` goes before the name: `inout name: Type`");
            self.fail(self.expected("a type").maybe_help(help))
        }
    }

    pub(super) fn type_path(&mut self) -> Parsed<Path> {
        // `n as i64 < limit` compares: the number types take no arguments.
        let name = self.slice(self.span());
        self.path(!INT_SUFFIXES.contains(&name) && name != "f64" && name != "char")
    }

    /// `in_type` lets `<` open type arguments with no `::` before it.
    pub(super) fn path(&mut self, in_type: bool) -> Parsed<Path> {
        let start = self.span();
        let mut segments = vec![self.segment(in_type)?];
        while self.eat(Token::ColonColon) {
            segments.push(self.segment(in_type)?);
        }
        Ok(Path {
            segments: segments.into(),
            span: self.since(start),
        })
    }

    pub(super) fn segment(&mut self, in_type: bool) -> Parsed<Segment> {
        let name = self.name()?;
        let is_turbofish = self.peek_second() == Token::LESS && self.eat(Token::ColonColon);
        let arguments = if (in_type || is_turbofish) && self.eat(Token::LESS) {
            self.list(Token::GREATER, Self::ty)?.into()
        } else {
            Box::default()
        };
        Ok(Segment { name, arguments })
    }
}
