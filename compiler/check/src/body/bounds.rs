//! The type arguments of traits, which are often known only from the one impl that fits.

use trimaran_syntax::Span;

use super::{Checker, Demand};
use crate::Type;
use crate::catalog::{Bound, Generics};
use crate::names::ImplId;

/// How many bounds of impls one search may follow. They can lead to each other without end.
const MAX_IMPLS: usize = 1000;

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
        if bound.id == self.catalog.lang.from {
            // It waits for its argument, since every type is also `From` itself.
            self.open_bounds.push((ty.clone(), bound.clone(), span));
        } else {
            self.decide_or_wait(ty, &bound, span, &mut { MAX_IMPLS });
        }
        self.demand(ty, span, Demand::Trait(bound));
    }

    /// Learns what it can from each bound that only one impl could meet.
    pub(super) fn infer_from_impls(&mut self) {
        let (mut has_learned, mut room) = (true, MAX_IMPLS);
        while has_learned {
            has_learned = false;
            for (ty, bound, span) in std::mem::take(&mut self.open_bounds) {
                has_learned |= self.decide_or_wait(&ty, &bound, span, &mut room);
            }
        }
    }

    /// Says whether the bound has been decided just now.
    fn decide_or_wait(&mut self, ty: &Type, bound: &Bound, span: Span, room: &mut usize) -> bool {
        let is_open =
            |ty: &Type| ty.mentions(&|it| matches!(it, Type::Unknown(_)) && *it != Type::ERROR);
        let mut known = [ty]
            .into_iter()
            .chain(&*bound.arguments)
            .filter_map(|it| self.inference.resolve(it));
        if bound.arguments.is_empty() || !known.any(|it| is_open(&it)) {
            return false;
        }
        let is_decided = self.decide(ty, bound, span, room);
        if !is_decided {
            self.open_bounds.push((ty.clone(), bound.clone(), span));
        }
        is_decided
    }

    /// The bounds that hold of a type parameter or a `dyn` without any `impl`.
    pub(super) fn assumed_bounds(&self, ty: &Type) -> Vec<Bound> {
        match (ty, Bound::of_dyn(ty)) {
            (Type::Param(index), _) => self
                .declaration
                .generics
                .bounds_of(*index)
                .cloned()
                .collect(),
            (_, Some(own)) => self.catalog.implied_by(&own, ty).collect(),
            _ => Vec::new(),
        }
    }

    /// Unifies with the one candidate that fits. Says whether nothing is left to learn.
    fn decide(&mut self, ty: &Type, bound: &Bound, span: Span, room: &mut usize) -> bool {
        let (catalog, ty) = (self.catalog, self.shallow(ty));
        if matches!(ty, Type::Unknown(_)) {
            return false;
        }
        let assumed = self.assumed_bounds(&ty);
        let assumed = assumed.into_iter().filter(|it| it.id == bound.id);
        let mut candidates: Vec<_> = assumed.map(Candidate::Assumed).collect();
        if candidates.is_empty() {
            candidates.extend(catalog.impls_for(&ty, bound.id).map(Candidate::Impl));
        }
        candidates.retain(|candidate| {
            let mark = self.inference.mark();
            let fits = self.unify_with(candidate, &ty, bound, span).is_some();
            self.inference.undo(mark);
            fits
        });
        if let [only] = &candidates[..]
            && let Some(arguments) = self.unify_with(only, &ty, bound, span)
            && let Candidate::Impl(id) = only
        {
            // The `T` of `impl<T, S: Source<T>> Source<T> for Twice<S>` is known only from its bound.
            for (param, inner) in &catalog.impls[id.0].generics.bounds {
                if let Some(left) = room.checked_sub(1) {
                    *room = left;
                    self.decide_or_wait(
                        &arguments[*param as usize],
                        &inner.substitute(&arguments),
                        span,
                        room,
                    );
                }
            }
        }
        candidates.len() <= 1
    }

    /// Gives the type arguments of the impl, if it fits.
    fn unify_with(
        &mut self,
        candidate: &Candidate,
        ty: &Type,
        bound: &Bound,
        span: Span,
    ) -> Option<Vec<Type>> {
        let inference = &mut self.inference;
        let declared = match candidate {
            Candidate::Impl(id) => &self.catalog.impls[id.0],
            Candidate::Assumed(assumed) => {
                let mut pairs = assumed.arguments.iter().zip(&*bound.arguments);
                return pairs.all(|(a, b)| inference.unify(a, b)).then(Vec::new);
            }
        };
        let arguments: Vec<_> = declared
            .generics
            .identity()
            .map(|_| inference.fresh(span))
            .collect();
        let mut pairs = declared.header().zip(bound.with_self(ty));
        let fits = pairs.all(|(pattern, ty)| inference.unify(&pattern.substitute(&arguments), &ty))
            && (self.catalog).may_meet_bounds(
                &declared.generics,
                &arguments,
                inference,
                &self.declaration.generics,
            );
        fits.then_some(arguments)
    }
}
