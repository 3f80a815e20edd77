//! The two conversions that need no word: to a `dyn` that is expected, and of the error of a `?`.

use trimaran_syntax::{Diagnostic, Span};

use super::{Checker, Demand};
use crate::catalog::Bound;
use crate::{Expr, Type};

impl Checker<'_> {
    pub(super) fn is_dyn(&self, ty: &Type) -> bool {
        matches!(self.inference.shallow(ty), Type::Dyn(..))
    }

    /// `value` as a `dyn`, if that is `expected` and it is of another type.
    pub(super) fn coerce(&mut self, value: Expr, expected: &Type) -> Expr {
        let Some(bound) = Bound::of_dyn(self.inference.shallow(expected)) else {
            return value;
        };
        let found = self.inference.shallow(&value.ty);
        let is_open = matches!(found, Type::Unknown(_)) && !self.inference.is_open_integer(found);
        if is_open || self.inference.unify(expected, &value.ty) {
            return value;
        }
        self.demand_trait(&value.ty, bound, value.span);
        self.catalog
            .conversion(self.catalog.lang.erase, "erase", value, expected)
    }

    /// The `error` of a `?`, as the `wanted` one of its function.
    pub(super) fn convert_error(&mut self, error: Expr, wanted: &Type) -> Expr {
        if self.inference.unify(wanted, &error.ty) {
            return error;
        }
        if self.is_dyn(wanted) {
            return self.coerce(error, wanted);
        }
        self.demand(&error.ty, error.span, Demand::Converts(wanted.clone()));
        self.catalog
            .conversion(self.catalog.lang.into, "into", error, wanted)
    }

    pub(super) fn require_conversion(&self, from: &Type, to: &Type, span: Span) {
        let (catalog, to) = (self.catalog, self.resolve(to, span));
        let into = Bound::new(catalog.lang.into, std::slice::from_ref(&to));
        if catalog
            .prove(from, &into, &self.declaration.generics)
            .is_ok()
        {
            return;
        }
        let may_implement = catalog.is_users_type(from) || catalog.is_users_type(&to);
        let (from, to) = (self.spell(from), self.spell(&to));
        let mut help = "convert the error first, with `map_err`".to_owned();
        if may_implement {
            help += &format!(", or write an `impl From<{from}> for {to}`");
        }
        let error = Diagnostic::new(span, format!("`?` cannot turn `{from}` into `{to}`"));
        self.report(
            error
                .label(format!("the function's error is `{to}`"))
                .help(help),
        );
    }

    /// The help for a mismatch in which only the expected type has a `dyn`.
    pub(super) fn hint_for_dyn(&self, expected: &Type, found: &Type) -> Option<String> {
        if self.is_dyn(expected) {
            let expected = self.spell(expected);
            return Some(format!(
                "the call could store another type there: declare the variable as `{expected}`"
            ));
        }
        let part = expected.parts().find(|it| self.is_dyn(it))?;
        let is_collection = expected.has_shape_of(found) && !matches!(found, Type::Function(_));
        is_collection.then(|| format!("convert each value: `.map(|x| x as {})`", self.spell(part)))
    }
}
