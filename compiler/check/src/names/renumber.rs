//! Changes ids, so that what was found in an earlier check still holds.

use rustc_hash::FxHashMap;

use super::{Meaning, ModuleId, Names, Owner, TraitId};
use crate::{AdtId, FunctionId};

/// For each kind of declaration, the new id of each old one.
pub struct Renumbering {
    pub functions: Vec<usize>,
    pub adts: Vec<usize>,
    pub traits: Vec<usize>,
    pub aliases: Vec<usize>,
}

/// Each module's id, by its package and its path.
#[derive(Default, PartialEq)]
pub struct ScopeKeys(FxHashMap<(usize, String), ModuleId>);

impl ScopeKeys {
    /// The id in `later` of each module that both have.
    pub fn leading_to(&self, later: &ScopeKeys) -> FxHashMap<ModuleId, ModuleId> {
        let both = self
            .0
            .iter()
            .filter_map(|(key, &id)| Some((id, *later.0.get(key)?)));
        both.collect()
    }
}

impl Names<'_> {
    pub fn scope_keys(&self) -> ScopeKeys {
        let modules = self
            .scopes
            .iter()
            .enumerate()
            .filter(|(_, it)| it.enclosing.is_none());
        ScopeKeys(
            modules
                .map(|(id, it)| ((it.package, it.path.clone()), ModuleId(id)))
                .collect(),
        )
    }

    /// The imports must not have been resolved yet.
    pub fn renumber(&mut self, new: &Renumbering) {
        let function = |id: FunctionId| FunctionId(new.functions[id.0 as usize] as u32);
        let entries = self.scopes.iter_mut().flat_map(|scope| &mut scope.entries);
        for entry in entries.flat_map(|entries| entries.values_mut()) {
            entry.meaning = match entry.meaning {
                Meaning::Function(id) => Meaning::Function(function(id)),
                Meaning::Adt(id) => Meaning::Adt(AdtId(new.adts[id.0 as usize] as u32)),
                Meaning::Trait(id) => Meaning::Trait(TraitId(new.traits[id.0])),
                Meaning::Alias(id) => Meaning::Alias(new.aliases[id]),
                other @ (Meaning::Module(_) | Meaning::Variant(..) | Meaning::Broken) => other,
            };
        }
        let of_traits = self.traits.iter_mut().map(|it| &mut it.members);
        let of_impls = self.impls.iter_mut().map(|it| &mut it.members);
        for id in of_traits.chain(of_impls).flat_map(|it| it.values_mut()) {
            *id = function(*id);
        }
        for declared in &mut self.functions {
            if let Owner::Trait(id) = &mut declared.owner {
                *id = TraitId(new.traits[id.0]);
            }
        }
        reorder(&mut self.functions, &new.functions);
        reorder(&mut self.adts, &new.adts);
        reorder(&mut self.traits, &new.traits);
        reorder(&mut self.aliases, &new.aliases);
    }
}

fn reorder<T>(items: &mut Vec<T>, ids: &[usize]) {
    let mut numbered: Vec<(&usize, T)> = ids.iter().zip(items.drain(..)).collect();
    numbered.sort_by_key(|(id, _)| **id);
    items.extend(numbered.into_iter().map(|(_, item)| item));
}
