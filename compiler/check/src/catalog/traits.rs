//! Whether a type has a trait, and through what.

use rustc_hash::FxHashSet;
use trimaran_syntax::{Diagnostic, Span};

use super::{Catalog, Generics, Head};
use crate::Type;
use crate::names::{ImplId, TraitId};

/// Why a type may have a trait, if the parts of it do their share.
pub enum Evidence {
    /// With the impl's type arguments.
    Impl(ImplId, Vec<Type>),
    Structural,
}

/// A type, perhaps a part of the one that was asked about, and the trait that it lacks.
pub type Lack = (Type, TraitId);

impl Catalog<'_> {
    /// A type that is not yet known is taken to have every trait.
    pub fn prove(&self, ty: &Type, of_trait: TraitId, generics: &Generics) -> Result<(), Lack> {
        let mut proven = self.proven.borrow_mut();
        let goal = (ty.clone(), of_trait);
        if proven.contains(&goal) {
            return Ok(());
        }
        // A goal holds if all the goals that it leads to do. One that comes up again, as in a
        // recursive type, asks for nothing new, so it is skipped.
        let mut seen = FxHashSet::default();
        let mut pending = vec![goal];
        while let Some(goal) = pending.pop() {
            if proven.contains(&goal) || !seen.insert(goal.clone()) {
                continue;
            }
            let (ty, of_trait) = (&goal.0, goal.1);
            match ty {
                Type::Unknown(_) => continue,
                Type::Param(index) if generics.assumes(*index, of_trait) => continue,
                Type::Int(_) if of_trait == self.lang.integer => continue,
                _ => {}
            }
            match self.evidence(ty, of_trait) {
                Some(Evidence::Structural) => {
                    pending.extend(self.all_field_types(ty).map(|field| (field, of_trait)));
                }
                Some(Evidence::Impl(id, arguments)) => {
                    let bounds = &self.impls[id.0].generics.bounds;
                    if bounds.contains(&(0, self.lang.integer))
                        && self.impls[id.0].ty == Type::Param(0)
                        && !self.is_integer(ty, generics)
                    {
                        // This impl is for all integers, and the type is not one. Report the trait
                        // that was asked for, since a lack of `Integer` would only confuse.
                        return Err(goal);
                    }
                    let needs = bounds.iter().rev();
                    pending
                        .extend(needs.map(|&(param, it)| (arguments[param as usize].clone(), it)));
                }
                None => return Err(goal),
            }
        }
        let is_open = |ty: &Type| matches!(ty, Type::Param(_) | Type::Unknown(_));
        proven.extend(seen.into_iter().filter(|(ty, _)| !ty.mentions(&is_open)));
        Ok(())
    }

    pub fn is_integer(&self, ty: &Type, generics: &Generics) -> bool {
        match ty {
            Type::Int(_) => true,
            Type::Param(index) => generics.assumes(*index, self.lang.integer),
            _ => false,
        }
    }

    /// The one way in which `ty` could have the trait. Bounds are not looked at.
    pub fn evidence(&self, ty: &Type, of_trait: TraitId) -> Option<Evidence> {
        let is_written = |of_trait| self.trait_impls.contains_key(&(of_trait, Head::of(ty)));
        let matching = |head| {
            self.trait_impls
                .get(&(of_trait, head))?
                .iter()
                .find_map(|&id| {
                    let candidate = &self.impls[id.0];
                    let mut arguments = vec![Type::ERROR; candidate.generics.names.len()];
                    fits(&candidate.ty, ty, &mut arguments).then_some(Evidence::Impl(id, arguments))
                })
        };
        let has_parts = matches!(ty, Type::Adt(..) | Type::Tuple(_));
        if has_parts && self.lang.is_structural(of_trait) && !is_written(of_trait) {
            // Values that a written `Eq` calls equal could hash differently by structure.
            let is_sound = of_trait != self.lang.hash || !is_written(self.lang.eq);
            return is_sound.then_some(Evidence::Structural);
        }
        matching(Head::of(ty)).or_else(|| matching(Head::Any))
    }

    /// Reports at `span` unless `ty` has the trait.
    pub fn require(&self, ty: &Type, of_trait: TraitId, generics: &Generics, span: Span) {
        if let Err(lack) = self.prove(ty, of_trait, generics) {
            self.errors
                .report(self.lacks(ty, of_trait, lack, generics, span));
        }
    }

    pub fn lacks(
        &self,
        ty: &Type,
        of_trait: TraitId,
        (part, lacking): Lack,
        generics: &Generics,
        span: Span,
    ) -> Diagnostic {
        let (whole, wanted) = (self.spell(ty, generics), self.trait_name(of_trait));
        let (culprit, name) = (self.spell(&part, generics), self.trait_name(lacking));
        let mut error = Diagnostic::new(span, format!("`{whole}` does not implement `{wanted}`"));
        if part != *ty || lacking != of_trait {
            error = error.label(format!("because `{culprit}` does not implement `{name}`"));
        }
        let is_users = |module| !self.names.is_library(module);
        let help = match part {
            Type::Param(_) => format!("add a bound: `{culprit}: {name}`"),
            Type::Float if lacking == self.lang.hash => {
                "a float's `to_bits()` can be hashed".into()
            }
            _ if lacking == self.lang.integer => return error,
            Type::Adt(id, _)
                if is_users(self.names.adt(id).module) && lacking == self.lang.hash =>
            {
                format!("a type with its own `Eq` needs its own `impl Hash for {culprit}`")
            }
            Type::Adt(id, _) if is_users(self.names.adt(id).module) => {
                format!("write an `impl {name} for {culprit}`")
            }
            _ if is_users(self.names.traits[lacking.0].module) => {
                format!("write an `impl {name} for {culprit}`")
            }
            _ => return error,
        };
        error.help(help)
    }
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
