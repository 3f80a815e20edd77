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
        let spell = |ty: &Type| self.spell_with(ty, generics, unknown);
        let list = |types: &[Type]| types.iter().map(spell).collect::<Vec<_>>().join(", ");
        match ty {
            Type::Int(int) => int.name().to_owned(),
            Type::Float => "f64".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Char => "char".to_owned(),
            Type::String => "String".to_owned(),
            Type::Ptr => "Ptr".to_owned(),
            Type::Never => "!".to_owned(),
            Type::Array(element) => format!("[{}]", spell(element)),
            Type::Tuple(parts) if parts.len() == 1 => format!("({},)", list(parts)),
            Type::Tuple(parts) => format!("({})", list(parts)),
            Type::Adt(id, arguments) => match (self.names.adt(*id).name, &**arguments) {
                (name, []) => name.to_string(),
                (name, _) => format!("{name}<{}>", list(arguments)),
            },
            Type::Dyn(id, arguments) => {
                match (self.trait_name(TraitId(*id as usize)), &**arguments) {
                    (name, []) => format!("dyn {name}"),
                    (name, _) => format!("dyn {name}<{}>", list(arguments)),
                }
            }
            Type::Function(signature) => {
                let inputs = signature.inputs.iter().map(|input| {
                    let mode = if input.inout { "inout " } else { "" };
                    format!("{mode}{}", spell(&input.ty))
                });
                let inputs = inputs.collect::<Vec<_>>().join(", ");
                match &signature.output {
                    output if output.is_unit() => format!("fn({inputs})"),
                    output => format!("fn({inputs}) -> {}", spell(output)),
                }
            }
            Type::Param(index) => generics.names[*index as usize].to_string(),
            Type::Unknown(_) => unknown(ty).to_owned(),
        }
    }
}
