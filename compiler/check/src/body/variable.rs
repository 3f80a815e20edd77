//! The variables that the source declares: names that were meant as something else, and unused ones.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use crate::names::{Meaning, Namespace};
use crate::{Type, hints};

/// The variables of a function and its closures, each known by the place of its name.
#[derive(Default)]
pub struct Variables {
    pub declared: Vec<ast::Name>,
    pub mentioned: FxHashSet<Span>,
    /// Those that a pattern has copied from a place that can change, each with that place.
    pub copied_from: FxHashMap<Span, Span>,
    /// Those that are named after their field, as in `Point { x, y }`.
    pub shorthands: FxHashSet<Span>,
}

impl Checker<'_> {
    /// Is this a constant, a variant or a unit struct, and so not a new variable?
    pub(super) fn names_a_value(&self, name: &ast::Name) -> bool {
        let names = self.catalog.names;
        match names.peek(self.module, Namespace::Values, &name.text) {
            Some(Meaning::Function(id)) => names.function(id).is_const(),
            Some(meaning) => matches!(meaning, Meaning::Variant(..)),
            None => {
                name.text.starts_with(char::is_uppercase)
                    && matches!(
                        names.peek(self.module, Namespace::Types, &name.text),
                        Some(Meaning::Adt(_))
                    )
            }
        }
    }

    /// Reports a new variable that has the name of a variant of the enum that it matches.
    pub(super) fn forbid_variant_name(&self, name: &ast::Name, ty: &Type) {
        if let Type::Adt(id, _) = self.inference.shallow(ty)
            && let adt = self.catalog.names.adt(*id)
            && adt.is_enum
            && adt.variant_indices.contains_key(&*name.text)
        {
            let message = format!("`{name}` is a new variable here, and matches anything");
            let help = format!("the variant is `{}::{name}`", adt.name);
            self.report(Diagnostic::new(name.span, message).help(help));
        }
    }

    /// Reports a bare name that looks like a constant or a variant, in a pattern that may fail.
    /// As a variable it would match every value.
    pub(super) fn forbid_upper_case(&self, name: &ast::Name, ty: &Type) {
        let names = self.catalog.names;
        if !name.text.starts_with(char::is_uppercase)
            || self.variables.shorthands.contains(&name.span)
            || names.peek(self.module, Namespace::Values, &name.text) == Some(Meaning::Broken)
            || self.catalog.errors.has_enough()
        {
            return;
        }
        let help = if self.scopes.has(&name.text) {
            Some(format!(
                "compare with a variable in a guard: `x if x == {name}`"
            ))
        } else {
            self.suggest_value_of(ty, name)
                .or_else(|| names.suggest(self.module, Namespace::Values, &name.text, []))
        };
        let error = Diagnostic::new(
            name.span,
            format!("there is no constant or variant `{name}`"),
        )
        .help("a new variable in this pattern starts with a lower-case letter");
        self.report(error.maybe_help(help));
    }

    /// The variant or associated constant of `ty` that `name` is, or is near to.
    fn suggest_value_of(&self, ty: &Type, name: &ast::Name) -> Option<String> {
        let ty = self.shallow(ty);
        let mut candidates = self.member_names(&ty);
        let mut prefix = format!("{}::", self.spell(&ty));
        if let Type::Adt(id, _) = ty {
            let adt = self.catalog.names.adt(id);
            candidates.extend(adt.variant_indices.keys().filter(|_| adt.is_enum));
            prefix = format!("{}::", adt.name);
        }
        candidates.retain(|it| it.starts_with(char::is_uppercase));
        let exact = candidates.iter().copied().find(|it| name.is(it));
        let found = exact.or_else(|| hints::nearest(&name.text, candidates))?;
        Some(format!("did you mean `{prefix}{found}`?"))
    }

    pub(super) fn warn_of_unused_variables(&self) {
        for name in &self.variables.declared {
            let is_exempt = name.is("self") || name.text.starts_with('_');
            if is_exempt || self.variables.mentioned.contains(&name.span) {
                continue;
            }
            let help = if self.variables.shorthands.contains(&name.span) {
                format!("if that is meant, write `{name}: _`")
            } else {
                format!("if that is meant, name it `_{name}`")
            };
            let warning = Diagnostic::warning(name.span, format!("`{name}` is never used"));
            self.report(warning.help(help));
        }
    }
}
