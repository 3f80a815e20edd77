//! Code that does not parse. It gets its syntax error, and causes no other.

use trimaran_syntax::{Span, ast};

use super::Checker;
use crate::{Expr, Type};

impl Checker<'_> {
    pub(super) fn broken(
        &mut self,
        broken: &ast::Broken,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        self.report(broken.error.clone());
        self.broken_text.push(span);
        if let Some(before) = &broken.before {
            self.infer(before);
        }
        self.anticipate(expected, &Type::ERROR);
        Expr::error(span)
    }

    /// Goes on without a result, for a reason that was reported outside this function.
    pub(super) fn give_up<T>(&mut self) -> Option<T> {
        self.has_given_up = true;
        None
    }

    /// Could something that does not parse have been meant to declare `name` in this function?
    pub(super) fn is_in_broken_text(&self, name: &ast::Name) -> bool {
        let texts = self
            .broken_text
            .iter()
            .map(|&span| self.catalog.sources.text(span));
        let mut words =
            texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        !self.catalog.errors.has_enough() && words.any(|word| name.is(word))
    }

    /// Does a member of this name, of any impl or trait, fail to parse?
    pub(super) fn is_broken_member(&self, name: &ast::Name) -> bool {
        let names = self.catalog.names;
        let of_impls = names.impls.iter().flat_map(|it| &it.syntax.broken);
        let of_traits = names.traits.iter().flat_map(|it| &it.syntax.broken);
        of_impls.chain(of_traits).any(|it| it.text == name.text)
    }
}

pub(super) fn is_broken(expr: &ast::Expr) -> bool {
    matches!(expr.kind, ast::ExprKind::Error(_))
}
