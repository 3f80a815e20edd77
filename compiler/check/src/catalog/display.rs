//! Types and traits as messages spell them.

use super::{Bound, Catalog, Generics};
use crate::Type;
use crate::names::TraitId;

impl Catalog<'_> {
    pub fn trait_name(&self, id: TraitId) -> &str {
        &self.names.traits[id.0].syntax.name.text
    }

    pub fn spell_bound(&self, bound: &Bound, generics: &Generics) -> String {
        let name = self.trait_name(bound.id);
        if bound.arguments.is_empty() {
            return name.to_owned();
        }
        let arguments: Vec<_> = bound
            .arguments
            .iter()
            .map(|ty| self.spell(ty, generics))
            .collect();
        format!("{name}<{}>", arguments.join(", "))
    }

    pub fn spell(&self, ty: &Type, generics: &Generics) -> String {
        self.spell_with(ty, generics, &|_| "_")
    }

    /// `unknown` spells a type that inference has yet to find.
    pub fn spell_with(
        &self,
        ty: &Type,
        generics: &Generics,
        unknown: &dyn Fn(&Type) -> &'static str,
    ) -> String {
        ty.spell(&|named| match named {
            Type::Adt(id, _) => self.names.adt(*id).name.to_string(),
            Type::Dyn(id, _) => format!("dyn {}", self.trait_name(TraitId(*id as usize))),
            Type::Param(index) => generics.names[*index as usize].to_string(),
            _ => unknown(named).to_owned(),
        })
    }
}
