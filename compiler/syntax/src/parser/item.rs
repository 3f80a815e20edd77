//! The top level of a file.

use super::attribute::Attributes;
use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ast::*;
use crate::concrete::Kind;
use crate::lexer::Token;

impl Parser<'_> {
    pub(super) fn file(&mut self) -> File {
        let mut broken = Vec::new();
        while !self.at(Token::End) {
            if self.item_or_skip(Self::item, &mut broken).is_err() {
                self.eat(Token::CloseBrace);
            }
        }
        File {
            items: std::mem::take(&mut self.items),
            broken,
            comments: std::mem::take(&mut self.comments),
        }
    }

    pub(super) fn at_item(&self) -> bool {
        use Token::*;
        match self.peek() {
            Fn => self.peek_second() == Name,
            next => matches!(
                next,
                Const | Enum | Extern | Impl | Mod | Pub | Struct | Trait | Type | Use | Hash
            ),
        }
    }

    pub(super) fn item(&mut self) -> Parsed<()> {
        let attributes = self.attributes()?;
        let public = self.eat(Token::Pub);
        self.check_subject(&attributes);
        let kind = match self.peek() {
            Token::Use | Token::Mod => return self.imports(public),
            Token::Extern => return self.extern_block(),
            Token::Fn => ItemKind::Function(self.function_with(&attributes)?),
            Token::Const => ItemKind::Const(self.constant()?),
            Token::Struct => ItemKind::Struct(self.structure(&attributes)?),
            Token::Enum => ItemKind::Enum(self.enumeration(&attributes)?),
            Token::Type => ItemKind::Alias(self.alias()?),
            Token::Trait => ItemKind::Trait(self.trait_item()?),
            Token::Impl => ItemKind::Impl(self.impl_item()?),
            _ => {
                let help = match self.slice(self.span()) {
                    "let" | "static" => "Tri has no global variables; use a `const`",
                    _ => "a file holds `fn`, `struct`, `enum`, `trait`, `impl`, `const` and `use`",
                };
                return self.fail(self.expected("an item").help(help));
            }
        };
        self.items.push(Item { public, kind });
        Ok(())
    }

    fn imports(&mut self, public: bool) -> Parsed<()> {
        let is_mod = self.at(Token::Mod);
        let keyword = self.advance();
        self.import_tree(public, &[])?;
        if is_mod && self.at(Token::OpenBrace) {
            let error = Diagnostic::new(self.since(keyword), "a module is a file of its own");
            return self.fail(error.help("move these items to `NAME.tri` and write `use NAME;`"));
        }
        self.semicolon()
    }

    fn import_tree(&mut self, public: bool, prefix: &[Name]) -> Parsed<()> {
        let mut path = prefix.to_vec();
        let binding = loop {
            if !path.is_empty() && self.eat(Token::STAR) {
                break None;
            }
            if !path.is_empty() && self.eat(Token::OpenBrace) {
                let branch = |p: &mut Self| p.nested(|p| p.import_tree(public, &path));
                return self.list(Token::CloseBrace, branch).map(drop);
            }
            let name = self.name()?;
            if !name.is("self") || path.is_empty() {
                path.push(name);
            }
            if !self.eat(Token::ColonColon) {
                break self.after(Token::As, Self::name)?.or(path.last().cloned());
            }
        };
        let kind = ItemKind::Use(Import { path, binding });
        self.items.push(Item { public, kind });
        Ok(())
    }

    fn extern_block(&mut self) -> Parsed<()> {
        self.advance();
        if !self.text[self.span().start as usize..].starts_with("\"C\"") {
            return self.unexpected("`\"C\"`");
        }
        self.string()?;
        self.expect(Token::OpenBrace)?;
        while !self.eat(Token::CloseBrace) {
            let start = self.span();
            let public = self.eat(Token::Pub);
            let kind = ItemKind::Extern(self.function()?);
            self.note(Kind::Item, start);
            self.items.push(Item { public, kind });
        }
        Ok(())
    }

    fn constant(&mut self) -> Parsed<Const> {
        self.advance();
        let name = self.name()?;
        if !self.eat(Token::Colon) {
            let help = format!("a constant states its type: `const {name}: i64 = …;`");
            return self.fail(self.expected("`:`").help(help));
        }
        let ty = self.ty()?;
        let value = self.after(Token::Assign, Self::expr)?;
        self.semicolon()?;
        Ok(Const { name, ty, value })
    }

    fn structure(&mut self, attributes: &Attributes) -> Parsed<Struct> {
        self.advance();
        let name = self.name()?;
        let generics = self.generics()?;
        let mut body = self.variant(name)?;
        body.is_default = attributes.derived_default.is_some();
        if body.shape != Shape::Named {
            self.semicolon()?;
        }
        Ok(Struct { generics, body })
    }

    fn enumeration(&mut self, attributes: &Attributes) -> Parsed<Enum> {
        self.advance();
        let name = self.name()?;
        let generics = self.generics()?;
        self.expect(Token::OpenBrace)?;
        let variants = self.list(Token::CloseBrace, |p| {
            let is_default = p.variant_attribute()?;
            let name = p.name()?;
            let mut variant = p.variant(name)?;
            variant.is_default = is_default;
            variant.discriminant = p.after(Token::Assign, Self::discriminant)?;
            Ok(variant)
        })?;
        if variants.is_empty() {
            return self.fail(Diagnostic::new(name.span, "an enum needs a variant"));
        }
        self.check_default_variant(attributes, &variants);
        Ok(Enum {
            name,
            generics,
            variants,
        })
    }

    fn discriminant(&mut self) -> Parsed<i128> {
        let sign = if self.eat(Token::MINUS) { -1 } else { 1 };
        let error = self.expected("an integer");
        match self.literal()? {
            Some(ExprKind::Literal(Literal::Int(value, _))) => Ok(sign * i128::from(value)),
            _ => self.fail(error),
        }
    }

    fn variant(&mut self, name: Name) -> Parsed<Variant> {
        let (shape, fields) = if self.eat(Token::OpenBrace) {
            let fields = self.list(Token::CloseBrace, |p| {
                let public = p.eat(Token::Pub);
                let name = p.name()?;
                p.expect(Token::Colon)?;
                let ty = p.ty()?;
                Ok(Field { public, name, ty })
            })?;
            (Shape::Named, fields)
        } else if self.eat(Token::OpenParen) {
            let types = self.list(Token::CloseParen, |p| Ok((p.eat(Token::Pub), p.ty()?)))?;
            let fields = types.into_iter().enumerate().map(|(index, (public, ty))| {
                let name = Name {
                    text: index.to_string().into(),
                    span: ty.span,
                };
                Field { public, name, ty }
            });
            (Shape::Positional, fields.collect())
        } else {
            (Shape::Unit, Vec::new())
        };
        Ok(Variant {
            name,
            shape,
            fields,
            discriminant: None,
            is_default: false,
        })
    }

    fn alias(&mut self) -> Parsed<Alias> {
        self.advance();
        let name = self.name()?;
        let generics = self.generics()?;
        self.expect(Token::Assign)?;
        let ty = self.ty()?;
        self.semicolon()?;
        Ok(Alias { name, generics, ty })
    }

    fn trait_item(&mut self) -> Parsed<Trait> {
        self.advance();
        let name = self.name()?;
        let mut generics = self.generics()?;
        let supertraits = self.after(Token::Colon, Self::bounds)?.unwrap_or_default();
        self.where_clause(&mut generics)?;
        let (members, broken) = self.members()?;
        Ok(Trait {
            name,
            generics,
            supertraits,
            members,
            broken,
        })
    }

    fn impl_item(&mut self) -> Parsed<Impl> {
        self.advance();
        let mut generics = self.generics()?;
        let first = self.ty()?;
        let (of_trait, ty) = match (self.after(Token::For, Self::ty)?, first) {
            (None, first) => (None, first),
            (Some(ty), Type { kind, span }) => match kind {
                TypeKind::Path(path) => (Some(path), ty),
                _ => return self.fail(Diagnostic::new(span, "expected a trait before `for`")),
            },
        };
        self.where_clause(&mut generics)?;
        let (members, broken) = self.members()?;
        Ok(Impl {
            generics,
            of_trait,
            ty,
            members,
            broken,
        })
    }

    /// Also gives the names of those that do not parse.
    fn members(&mut self) -> Parsed<(Vec<Member>, Vec<Name>)> {
        let open = self.expect(Token::OpenBrace)?;
        let (mut members, mut broken) = (Vec::new(), Vec::new());
        while !self.at_block_end() {
            members.extend(self.item_or_skip(Self::member, &mut broken));
        }
        self.close_brace(open);
        Ok((members, broken))
    }

    fn member(&mut self) -> Parsed<Member> {
        let mut attributes = self.attributes()?;
        if let Some(span) = attributes.test.take() {
            self.report(Diagnostic::new(
                span,
                "a `#[test]` stands outside `impl` and `trait`",
            ));
        }
        let public = self.eat(Token::Pub);
        self.check_subject(&attributes);
        let definition = match self.peek() {
            Token::Fn => Definition::Function(Box::new(self.function_with(&attributes)?)),
            Token::Const => Definition::Const(Box::new(self.constant()?)),
            next => {
                let help = (next == Token::Type)
                    .then_some("Tri has no associated types; give the trait a type parameter");
                return self.fail(self.expected("`fn`, `const` or `}`").maybe_help(help));
            }
        };
        Ok(Member { public, definition })
    }
}
