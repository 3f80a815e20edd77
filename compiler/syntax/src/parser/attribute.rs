//! The `#[…]` before an item, a method or a variant.

use super::{Parsed, Parser};
use crate::ast::{Function, Name, Variant};
use crate::concrete::Kind;
use crate::lexer::Token;
use crate::{Diagnostic, Span};

/// Where each attribute stands that says something about its item.
#[derive(Default)]
pub(super) struct Attributes {
    pub test: Option<Span>,
    pub derived_default: Option<Span>,
    never_inline: Option<Span>,
    /// With the text that the panic's message must hold.
    should_panic: Option<(Span, String)>,
}

impl Parser<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        while self.at(Token::Hash) {
            let start = self.advance();
            self.expect(Token::OpenBracket)?;
            let name = self.name()?;
            if name.is("should_panic") {
                attributes.should_panic = Some((start, self.expected_message()?));
                self.expect(Token::CloseBracket)?;
                self.note(Kind::Attribute, start);
                continue;
            }
            let arguments = self.after(Token::OpenParen, |p| p.list(Token::CloseParen, Self::name));
            let arguments = arguments?.unwrap_or_default();
            self.expect(Token::CloseBracket)?;
            self.note(Kind::Attribute, start);
            match (&*name.text, &arguments[..]) {
                ("test", _) => attributes.test = Some(start),
                ("inline", [when]) if when.is("never") => attributes.never_inline = Some(start),
                ("inline", _) => {
                    let error = Diagnostic::new(name.span, "`inline` only takes `(never)`");
                    self.report(error.help("any other function is inlined where that pays"));
                }
                ("derive", _) => {
                    for derived in &arguments {
                        self.derived_trait(derived, &mut attributes);
                    }
                }
                _ => {
                    let error = Diagnostic::new(name.span, format!("unknown attribute `{name}`"));
                    let known =
                        "`#[test]`, `#[should_panic]`, `#[inline(never)]` and `#[derive(…)]`";
                    self.report(error.help(format!("the attributes are {known}")));
                }
            }
        }
        if let (Some((span, _)), None) = (&attributes.should_panic, attributes.test) {
            self.report(Diagnostic::new(
                *span,
                "only a `#[test]` can be `#[should_panic]`",
            ));
        }
        Ok(attributes)
    }

    /// What follows `should_panic`: nothing, `(expected = "text")` or `= "text"`.
    fn expected_message(&mut self) -> Parsed<String> {
        if !self.eat(Token::OpenParen) {
            return Ok(self
                .after(Token::Assign, Self::plain_string)?
                .unwrap_or_default());
        }
        if !self.at_word("expected") {
            return self.unexpected("`expected = \"text\"`");
        }
        self.advance();
        self.expect(Token::Assign)?;
        let text = self.plain_string()?;
        self.expect(Token::CloseParen)?;
        Ok(text)
    }

    /// Says whether `#[default]` is next, which is the one attribute of a variant.
    pub(super) fn variant_attribute(&mut self) -> Parsed<bool> {
        let start = self.span();
        if !self.eat(Token::Hash) {
            return Ok(false);
        }
        self.expect(Token::OpenBracket)?;
        if !self.at_word("default") {
            return self.unexpected("`default`");
        }
        self.advance();
        self.expect(Token::CloseBracket)?;
        self.note(Kind::Attribute, start);
        Ok(true)
    }

    pub(super) fn check_default_variant(&mut self, attributes: &Attributes, variants: &[Variant]) {
        let mut marked = variants.iter().filter(|it| it.is_default);
        match (marked.next(), marked.next(), attributes.derived_default) {
            (Some(first), Some(second), _) => {
                let error =
                    Diagnostic::new(second.name.span, "an enum has one `#[default]` variant");
                self.report(error.related(first.name.span, "this is the first"));
            }
            (None, _, Some(span)) => {
                let error = Diagnostic::new(span, "this enum has no default variant");
                self.report(error.help("write `#[default]` before one"));
            }
            _ => {}
        }
    }

    /// Complains unless a function follows, or nothing needs one.
    pub(super) fn check_subject(&mut self, attributes: &Attributes) {
        let complaints = [
            (attributes.test, "only a function can be a `#[test]`"),
            (
                attributes.never_inline,
                "only a function can be `#[inline(never)]`",
            ),
        ];
        for (span, complaint) in complaints {
            if let Some(span) = span.filter(|_| !self.at(Token::Fn)) {
                self.report(Diagnostic::new(span, complaint));
            }
        }
    }

    pub(super) fn function_with(&mut self, attributes: &Attributes) -> Parsed<Function> {
        Ok(Function {
            is_test: attributes.test.is_some(),
            should_panic: attributes.should_panic.clone().map(|(_, text)| text),
            never_inline: attributes.never_inline.is_some(),
            ..self.function()?
        })
    }

    /// Besides `Default`, `derive` may name only what every type has anyway.
    fn derived_trait(&mut self, name: &Name, attributes: &mut Attributes) {
        let granted = "Clone Copy Debug Eq Hash Ord PartialEq PartialOrd Show";
        if name.is("Default") {
            attributes.derived_default = Some(name.span);
        } else if !granted.split(' ').any(|it| name.is(it)) {
            let error = Diagnostic::new(name.span, format!("`{name}` cannot be derived"));
            self.report(error.help("`Eq`, `Ord`, `Hash` and `Show` hold without a `derive`"));
        }
    }
}
