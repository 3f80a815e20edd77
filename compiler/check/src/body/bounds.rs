//! The type arguments of traits, which are often known only from the one impl that fits.

use trimaran_syntax::Span;

use super::{Checker, Demand};
use crate::Type;
use crate::catalog::{Bound, Generics};
use crate::names::ImplId;

/// A way in which a type may have a trait.
enum Candidate {
    Assumed(Bound),
    Impl(ImplId),
}

impl Checker<'_> {
    pub(super) fn demand_bounds(&mut self, generics: &Generics, arguments: &[Type], span: Span) {
        for (param, bound) in &generics.bounds {
            self.demand_trait(
                &arguments[*param as usize],
                bound.substitute(arguments),
                span,
            );
        }
    }

    pub(super) fn demand_trait(&mut self, ty: &Type, bound: Bound, span: Span) {
        // `From` waits for its argument, since every type is also `From` itself.
        if !bound.arguments.is_empty()
            && (bound.id == self.catalog.lang.from || !self.decide(ty, &bound, span))
        {
            self.open_bounds.push((ty.clone(), bound.clone(), span));
        }
        self.demand(ty, span, Demand::Trait(bound));
    }

    /// Learns what it can from each bound that only one impl could meet.
    pub(super) fn infer_from_impls(&mut self) {
        loop {
            let mut open = std::mem::take(&mut self.open_bounds);
            let before = open.len();
            open.retain(|(ty, bound, span)| !self.decide(ty, bound, *span));
            self.open_bounds = open;
            if self.open_bounds.len() == before {
                return;
            }
        }
    }

    /// Unifies with the one candidate that fits. Says whether nothing is left to learn.
    fn decide(&mut self, ty: &Type, bound: &Bound, span: Span) -> bool {
        let (catalog, ty) = (self.catalog, self.shallow(ty));
        let assumed: Vec<_> = match (&ty, Bound::of_dyn(&ty)) {
            (Type::Unknown(_), _) => return false,
            (Type::Param(index), _) => self
                .declaration
                .generics
                .bounds_of(*index)
                .cloned()
                .collect(),
            (_, Some(own)) => catalog.implied_by(&own, &ty).collect(),
            _ => Vec::new(),
        };
        let assumed = assumed.into_iter().filter(|it| it.id == bound.id);
        let mut candidates: Vec<_> = assumed.map(Candidate::Assumed).collect();
        if candidates.is_empty() {
            candidates.extend(catalog.impls_for(&ty, bound.id).map(Candidate::Impl));
        }
        candidates.retain(|candidate| {
            let mark = self.inference.mark();
            let fits = self.unify_with(candidate, &ty, bound, span);
            self.inference.undo(mark);
            fits
        });
        if let [only] = &candidates[..] {
            self.unify_with(only, &ty, bound, span);
        }
        candidates.len() <= 1
    }

    fn unify_with(&mut self, candidate: &Candidate, ty: &Type, bound: &Bound, span: Span) -> bool {
        let inference = &mut self.inference;
        let declared = match candidate {
            Candidate::Impl(id) => &self.catalog.impls[id.0],
            Candidate::Assumed(assumed) => {
                let mut pairs = assumed.arguments.iter().zip(&*bound.arguments);
                return pairs.all(|(a, b)| inference.unify(a, b));
            }
        };
        let arguments: Vec<_> = declared
            .generics
            .identity()
            .map(|_| inference.fresh(span))
            .collect();
        let mut pairs = declared.header().zip(bound.with_self(ty));
        pairs.all(|(pattern, ty)| inference.unify(&pattern.substitute(&arguments), &ty))
            && (self.catalog).may_meet_bounds(
                &declared.generics,
                &arguments,
                inference,
                &self.declaration.generics,
            )
    }
}
