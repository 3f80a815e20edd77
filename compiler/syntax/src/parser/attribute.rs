//! The `#[…]` before an item or a method.

use super::{Parsed, Parser};
use crate::ast::{Function, Name};
use crate::lexer::Token;
use crate::{Diagnostic, Span};

/// Where each attribute that says something about a function stands.
#[derive(Default)]
pub(super) struct Attributes {
    pub test: Option<Span>,
    never_inline: Option<Span>,
}

impl Parser<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        while self.at(Token::Hash) {
            let start = self.advance();
            self.expect(Token::OpenBracket)?;
            let name = self.name()?;
            let arguments = self.after(Token::OpenParen, |p| p.list(Token::CloseParen, Self::name));
            let arguments = arguments?.unwrap_or_default();
            self.expect(Token::CloseBracket)?;
            match (&*name.text, &arguments[..]) {
                ("test", _) => attributes.test = Some(start),
                ("inline", [when]) if when.is("never") => attributes.never_inline = Some(start),
                ("inline", _) => {
                    let error = Diagnostic::new(name.span, "`inline` only takes `(never)`");
                    self.report(error.help("any other function is inlined where that pays"));
                }
                ("derive", _) => arguments.iter().for_each(|it| self.derived_trait(it)),
                _ => {
                    let error = Diagnostic::new(name.span, format!("unknown attribute `{name}`"));
                    let known = "`#[test]`, `#[inline(never)]` and `#[derive(…)]`";
                    self.report(error.help(format!("the attributes are {known}")));
                }
            }
        }
        Ok(attributes)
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
            never_inline: attributes.never_inline.is_some(),
            ..self.function()?
        })
    }

    /// `derive` changes nothing, so it may name only what every type has anyway.
    fn derived_trait(&mut self, name: &Name) {
        let granted = "Clone Copy Debug Eq Hash Ord PartialEq PartialOrd Show";
        if !granted.split(' ').any(|it| name.is(it)) {
            let error = Diagnostic::new(name.span, format!("`{name}` cannot be derived"));
            self.report(error.help("`Eq`, `Ord`, `Hash` and `Show` hold without a `derive`"));
        }
    }
}
