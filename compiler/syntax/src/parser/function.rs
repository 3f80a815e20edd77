//! Functions: their generics, parameters and contracts.

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::*;
use crate::concrete::Kind;
use crate::lexer::Token;

impl Parser<'_> {
    pub(super) fn function(&mut self) -> Parsed<Function> {
        self.expect(Token::Fn)?;
        let name = self.name()?;
        let mut generics = self.generics()?;
        self.expect(Token::OpenParen)?;
        let params = self.list(Token::CloseParen, Self::typed_param)?;
        let output = self.after(Token::Arrow, Self::ty)?;
        self.where_clause(&mut generics)?;

        let (mut requires, mut ensures) = (Vec::new(), Vec::new());
        while self.at_contract() {
            let keyword = self.advance();
            let clauses = match self.slice(keyword) {
                "requires" => &mut requires,
                _ => &mut ensures,
            };
            clauses.push(Clause {
                condition: self.header_expr()?,
                span: self.since(keyword),
            });
            self.note(Kind::Clause, keyword);
            self.eat(Token::Comma);
        }
        let outer_items = std::mem::take(&mut self.items);
        let body = (!self.eat(Token::Semicolon)).then(|| self.body());
        let items = std::mem::replace(&mut self.items, outer_items);
        Ok(Function {
            name,
            is_test: false,
            should_panic: None,
            never_inline: false,
            generics,
            params,
            output,
            requires,
            ensures,
            body: body.transpose()?,
            items,
        })
    }

    fn body(&mut self) -> Parsed<Expr> {
        let (open, start) = (self.span(), self.position);
        if self.skips_bodies && self.depth == 0 && self.at(Token::OpenBrace) {
            let mut open_braces = 0;
            // A body that declares items cannot be skipped, because the outline must hold every
            // item.
            while !self.at(Token::End) && !self.at_item() {
                open_braces += i32::from(self.at(Token::OpenBrace));
                open_braces -= i32::from(self.at(Token::CloseBrace));
                self.advance();
                if open_braces == 0 {
                    return Ok(self.finish(open, ExprKind::Unparsed));
                }
            }
            self.position = start;
        }
        self.block()
    }

    fn at_contract(&self) -> bool {
        self.at_word("requires") || self.at_word("ensures")
    }

    fn typed_param(&mut self) -> Parsed<Param> {
        let param = self.param()?;
        if param.ty.is_none() && !param.pattern.as_name().is_some_and(|it| it.is("self")) {
            return self.fail(self.expected("`:`").help("a parameter states its type"));
        }
        Ok(param)
    }

    pub(super) fn param(&mut self) -> Parsed<Param> {
        let start = self.span();
        // Rust's `&mut` is an error, after which the parameter is taken to be `inout`.
        let mut inout = self.at_mutable_reference();
        if self.eat(Token::AMPERSAND) {
            let help = if self.eat(Token::Mut) {
                "write `inout` before the name of a parameter that the function changes"
            } else {
                "leave it out: passing a value copies nothing until one side changes it"
            };
            self.report(Diagnostic::new(self.since(start), "Tri has no references").help(help));
        }
        inout |= self.eat(Token::Inout);
        let pattern = self.single_pattern()?;
        let ty = self.after(Token::Colon, |p| {
            inout |= p.at_mutable_reference();
            p.ty()
        })?;
        Ok(Param { inout, pattern, ty })
    }

    fn at_mutable_reference(&self) -> bool {
        self.at(Token::AMPERSAND) && self.peek_second() == Token::Mut
    }

    pub(super) fn generics(&mut self) -> Parsed<Generics> {
        let mut generics = Generics::default();
        if self.eat(Token::LESS) {
            generics.params = self.list(Token::GREATER, |p| {
                if p.at(Token::Label) {
                    return p.fail(Diagnostic::new(p.span(), "Tri has no lifetimes"));
                }
                p.bounded_name(&mut generics.bounds)
            })?;
        }
        Ok(generics)
    }

    pub(super) fn where_clause(&mut self, generics: &mut Generics) -> Parsed<()> {
        let start = self.span();
        if !self.eat(Token::Where) {
            return Ok(());
        }
        let mut more = true;
        while more && self.at(Token::Name) && !self.at_contract() {
            self.bounded_name(&mut generics.bounds)?;
            more = self.eat(Token::Comma);
        }
        self.note(Kind::Where, start);
        Ok(())
    }

    fn bounded_name(&mut self, bounds: &mut Vec<(Name, Path)>) -> Parsed<Name> {
        let name = self.name()?;
        let traits = self.after(Token::Colon, Self::bounds)?.unwrap_or_default();
        bounds.extend(traits.into_iter().map(|path| (name.clone(), path)));
        Ok(name)
    }

    /// `A + B`
    pub(super) fn bounds(&mut self) -> Parsed<Vec<Path>> {
        let mut traits = Vec::new();
        loop {
            let path = self.type_path()?;
            if self.at(Token::OpenParen) {
                let error = Diagnostic::new(path.span, "functions have a type, not a trait");
                return self.fail(error.help("take a parameter of type `fn(A) -> B`"));
            }
            traits.push(path);
            if !self.eat(Token::PLUS) {
                return Ok(traits);
            }
        }
    }
}
