//! Notes the name in each declaration as a mention of what it declares.

use trimaran_syntax::ast::{Function, Generics};

use super::{Recorder, Target};
use crate::AdtId;
use crate::catalog::Catalog;
use crate::names::{ImplId, Item, Meaning, Names, Owner, TraitId};

pub fn note_all(catalog: &Catalog, recorder: &Recorder) {
    let names = catalog.names;
    for (id, adt) in (0..).map(AdtId).zip(&names.adts) {
        names.note(adt.name, Meaning::Adt(id));
        note_generics(names, Item::Adt(id), adt.generics);
        for (index, variant) in (0..).zip(adt.variants) {
            if adt.is_enum {
                names.note(&variant.name, Meaning::Variant(id, index));
            }
            for (position, field) in variant.fields.iter().enumerate() {
                names.note_target(&field.name, Target::Field(id, index, position));
            }
        }
    }
    for (index, (_, alias)) in names.aliases.iter().enumerate() {
        names.note(&alias.name, Meaning::Alias(index));
        note_generics(names, Item::Alias(index), &alias.generics);
    }
    for (id, container) in (0..).map(TraitId).zip(&names.traits) {
        names.note(&container.syntax.name, Meaning::Trait(id));
        note_generics(names, Item::Trait(id), &container.syntax.generics);
    }
    for (id, container) in (0..).map(ImplId).zip(&names.impls) {
        note_generics(names, Item::Impl(id), &container.syntax.generics);
    }
    for id in names.function_ids() {
        let function = names.function(id);
        let of_trait = match function.owner {
            Owner::Impl(owner) => catalog.impls[owner.0].of_trait,
            Owner::Module | Owner::Trait(_) => None,
        };
        let model = of_trait.and_then(|it| names.traits[it.0].members.get(&*function.name.text));
        names.note(function.name, Meaning::Function(*model.unwrap_or(&id)));
        if let Some(header) = function.header() {
            note_generics(names, Item::Function(id), &header.generics);
            if header.body.is_none() {
                note_parameters(catalog, recorder, header);
            }
        }
    }
}

/// The checker notes those of a function that has a body.
fn note_parameters(catalog: &Catalog, recorder: &Recorder, header: &Function) {
    for param in &header.params {
        if let (Some(name), Some(ty)) = (param.pattern.as_name(), &param.ty) {
            recorder.mention(name, Target::Variable(name.span));
            let signature = format!("{name}: {}", catalog.sources.text(ty.span));
            let variables = &mut recorder.record.borrow_mut().variables;
            variables.insert(name.span, (name.span, signature));
        }
    }
}

fn note_generics(names: &Names, item: Item, generics: &Generics) {
    let _inside = names.enter(item);
    let bounded = generics.bounds.iter().map(|(name, _)| name);
    for name in generics.params.iter().chain(bounded) {
        names.note_type_parameter(name);
    }
}
