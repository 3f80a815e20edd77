//! Whether a type has a trait, and through what.

use rustc_hash::FxHashSet;
use trimaran_syntax::{Diagnostic, Span};

use super::{Bound, Catalog, Generics, Head};
use crate::infer::Inference;
use crate::names::{ImplId, TraitId};
use crate::{Type, limits};

/// Why a type may have a trait, if the parts of it do their share.
pub enum Evidence {
    /// With the impl's type arguments.
    Impl(ImplId, Vec<Type>),
    Structural,
    /// It is a `dyn` of that trait, or of one that extends it.
    Dynamic,
    /// Every type is `From` itself.
    Identity,
}

/// A type, perhaps a part of the one that was asked about, and the trait that it lacks.
pub type Lack = (Type, Bound);

impl Catalog<'_> {
    /// A type that is not yet known is taken to have every trait.
    pub fn prove(&self, ty: &Type, bound: &Bound, generics: &Generics) -> Result<(), Lack> {
        let mut proven = self.proven.borrow_mut();
        let goal = (ty.clone(), bound.clone());
        if proven.contains(&goal) {
            return Ok(());
        }
        // A goal holds if all the goals that it leads to do. One that comes up again, as in a
        // recursive type, asks for nothing new, so it is skipped.
        let mut seen = FxHashSet::default();
        let mut pending = vec![goal];
        while let Some(goal) = pending.pop() {
            // The bounds of impls of generic traits can lead to ever larger goals.
            if goal.1.arguments.iter().any(limits::is_too_large) {
                return Err((ty.clone(), bound.clone()));
            }
            if proven.contains(&goal) || !seen.insert(goal.clone()) {
                continue;
            }
            let (ty, bound) = &goal;
            match ty {
                Type::Unknown(_) => continue,
                Type::Param(index) if generics.bounds_of(*index).any(|it| may_be(it, bound)) => {
                    continue;
                }
                Type::Int(_) if bound.id == self.lang.integer => continue,
                _ => {}
            }
            match self.evidence(ty, bound) {
                Some(Evidence::Dynamic | Evidence::Identity) => {}
                // What its private fields lack would mean nothing to the user.
                Some(Evidence::Structural) if self.is_handle(ty) => return Err(goal),
                Some(Evidence::Structural) => {
                    let fields = match self.default_variant(ty) {
                        Some(variant) if bound.id == self.lang.default => {
                            self.field_types(ty, variant)
                        }
                        _ => self.all_field_types(ty).collect(),
                    };
                    pending.extend(fields.into_iter().map(|field| (field, bound.clone())));
                }
                Some(Evidence::Impl(id, arguments)) => {
                    let declared = &self.impls[id.0];
                    if declared.generics.assumes(0, self.lang.integer)
                        && declared.ty == Type::Param(0)
                        && !self.is_integer(ty, generics)
                    {
                        // This impl is for all integers, and the type is not one. Report the trait
                        // that was asked for, since a lack of `Integer` would only confuse.
                        return Err(goal);
                    }
                    let needs = declared.generics.bounds.iter().rev();
                    pending.extend(needs.map(|(param, it)| {
                        (
                            arguments[*param as usize].clone(),
                            it.substitute(&arguments),
                        )
                    }));
                }
                None => return Err(goal),
            }
        }
        let is_open =
            |ty: &Type| ty.mentions(&|it| matches!(it, Type::Param(_) | Type::Unknown(_)));
        seen.retain(|(ty, bound)| !is_open(ty) && !bound.arguments.iter().any(is_open));
        proven.extend(seen);
        Ok(())
    }

    /// Does nothing that is known so far rule out the bounds of `generics` for these `arguments`?
    /// Those of any further parameters are not looked at.
    pub fn may_meet_bounds(
        &self,
        generics: &Generics,
        arguments: &[Type],
        inference: &Inference,
        assumed: &Generics,
    ) -> bool {
        let known = arguments
            .iter()
            .map(|ty| inference.resolve(ty).unwrap_or(Type::ERROR));
        let mut known: Vec<_> = known.collect();
        known.resize(generics.names.len(), Type::ERROR);
        generics.bounds.iter().all(|(param, bound)| {
            self.prove(&known[*param as usize], &bound.substitute(&known), assumed)
                .is_ok()
        })
    }

    pub fn is_integer(&self, ty: &Type, generics: &Generics) -> bool {
        match ty {
            Type::Int(_) => true,
            Type::Param(index) => generics.assumes(*index, self.lang.integer),
            _ => false,
        }
    }

    /// The one way in which `ty` could have the trait. Bounds are not looked at.
    pub fn evidence(&self, ty: &Type, bound: &Bound) -> Option<Evidence> {
        if Bound::of_dyn(ty)
            .is_some_and(|own| self.implied_by(&own, ty).any(|it| may_be(&it, bound)))
        {
            return Some(Evidence::Dynamic);
        }
        if bound.id == self.lang.from && bound.arguments[0] == *ty {
            return Some(Evidence::Identity);
        }
        let is_written = |of_trait| self.trait_impls.contains_key(&(of_trait, Head::of(ty)));
        let is_structural = if bound.id == self.lang.default {
            self.default_variant(ty).is_some()
        } else {
            matches!(ty, Type::Adt(..) | Type::Tuple(_)) && self.lang.is_structural(bound.id)
        };
        if is_structural && !is_written(bound.id) {
            // Values that a written `Eq` calls equal could hash differently by structure.
            let is_sound = bound.id != self.lang.hash || !is_written(self.lang.eq);
            return is_sound.then_some(Evidence::Structural);
        }
        self.impls_for(ty, bound.id).find_map(|id| {
            let candidate = &self.impls[id.0];
            let mut arguments = vec![Type::ERROR; candidate.generics.names.len()];
            let mut pairs = candidate
                .header()
                .zip([ty].into_iter().chain(&*bound.arguments));
            pairs
                .all(|(pattern, ty)| fits(pattern, ty, &mut arguments))
                .then_some(Evidence::Impl(id, arguments))
        })
    }

    /// The impls of a trait that could be for `ty`, those for any type last.
    pub fn impls_for(
        &self,
        ty: &Type,
        of_trait: TraitId,
    ) -> impl Iterator<Item = ImplId> + use<'_> {
        let heads = [Head::of(ty)]
            .into_iter()
            .filter(|&it| it != Head::Any)
            .chain([Head::Any]);
        heads
            .filter_map(move |head| self.trait_impls.get(&(of_trait, head)))
            .flatten()
            .copied()
    }

    /// The variant that a structural `Default` gives, if the type has one.
    pub fn default_variant(&self, ty: &Type) -> Option<u32> {
        match ty {
            Type::Tuple(_) => Some(0),
            Type::Adt(id, _) => {
                let position = self
                    .names
                    .adt(*id)
                    .variants
                    .iter()
                    .position(|it| it.is_default);
                position.map(|it| it as u32)
            }
            _ => None,
        }
    }

    /// Is this a struct or an enum of the user's, or a `dyn` of one of the user's traits?
    pub fn is_users_type(&self, ty: &Type) -> bool {
        !self.names.is_library(match ty {
            Type::Adt(id, _) => self.names.adt(*id).module,
            Type::Dyn(id, _) => self.names.traits[*id as usize].module,
            _ => return false,
        })
    }

    /// Reports at `span` unless `ty` has the trait.
    pub fn require(&self, ty: &Type, bound: impl Into<Bound>, generics: &Generics, span: Span) {
        let bound = bound.into();
        if let Err(lack) = self.prove(ty, &bound, generics) {
            self.errors
                .report(self.lacks(ty, &bound, lack, generics, span));
        }
    }

    pub fn lacks(
        &self,
        ty: &Type,
        bound: &Bound,
        (part, lacking): Lack,
        generics: &Generics,
        span: Span,
    ) -> Diagnostic {
        let (whole, wanted) = (self.spell(ty, generics), self.spell_bound(bound, generics));
        let (culprit, name) = (
            self.spell(&part, generics),
            self.spell_bound(&lacking, generics),
        );
        let mut error = Diagnostic::new(span, format!("`{whole}` does not implement `{wanted}`"));
        if part != *ty || lacking != *bound {
            error = error.label(format!("because `{culprit}` does not implement `{name}`"));
        }
        let is_own_type = self.is_users_type(&part);
        let may_implement = is_own_type
            || lacking.arguments.iter().any(|it| self.is_users_type(it))
            || !self
                .names
                .is_library(self.names.traits[lacking.id.0].module);
        let help = match part {
            Type::Param(_) => format!("add a bound: `{culprit}: {name}`"),
            Type::Float if lacking.id == self.lang.hash => {
                "a float's `to_bits()` can be hashed".into()
            }
            _ if lacking.id == self.lang.integer => return error,
            _ if self.is_handle(&part) && self.lang.is_structural(lacking.id) => {
                "a task or an end of a channel has no value to show, compare or hash".into()
            }
            Type::Dyn(id, _) if is_own_type && lacking.id == self.lang.show => {
                let own = self.trait_name(TraitId(id as usize));
                format!("let its trait extend it: `trait {own}: Show`")
            }
            Type::Adt(..) if is_own_type && lacking.id == self.lang.hash => {
                format!("a type with its own `Eq` needs its own `impl Hash for {culprit}`")
            }
            Type::Adt(..) if is_own_type && lacking.id == self.lang.default => {
                format!(
                    "write `#[derive(Default)]` before the type, or an `impl Default for {culprit}`"
                )
            }
            _ if may_implement => format!("write an `impl {name} for {culprit}`"),
            _ => return error,
        };
        error.help(help)
    }
}

/// Are the two the same, but for types that are not yet known?
fn may_be(a: &Bound, b: &Bound) -> bool {
    fn agree(a: &Type, b: &Type) -> bool {
        matches!((a, b), (Type::Unknown(_), _) | (_, Type::Unknown(_)))
            || (a.has_shape_of(b) && a.parts().zip(b.parts()).all(|(a, b)| agree(a, b)))
    }
    a.id == b.id
        && a.arguments
            .iter()
            .zip(&*b.arguments)
            .all(|(a, b)| agree(a, b))
}

/// Is `ty` an instance of `pattern`? Fills in `arguments`, which start as errors, if so.
fn fits(pattern: &Type, ty: &Type, arguments: &mut [Type]) -> bool {
    match (pattern, ty) {
        (_, Type::Unknown(_)) | (Type::Unknown(_), _) => true,
        (Type::Param(index), _) => {
            let earlier = std::mem::replace(&mut arguments[*index as usize], ty.clone());
            let is_open = |ty: &Type| ty.mentions(&|it| matches!(it, Type::Unknown(_)));
            earlier == *ty || is_open(&earlier) || is_open(ty)
        }
        _ => {
            let mut parts = pattern.parts().zip(ty.parts());
            pattern.has_shape_of(ty) && parts.all(|(pattern, ty)| fits(pattern, ty, arguments))
        }
    }
}
