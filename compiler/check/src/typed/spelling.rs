//! Types as code writes them.

use super::Type;

impl Type {
    /// Such as `[(i64, Option<String>)]`. Only the caller knows how a struct, an enum, a `dyn`, a
    /// parameter or an unknown type is called, so `name_of` gives that, without the type arguments.
    pub fn spell(&self, name_of: &dyn Fn(&Type) -> String) -> String {
        let list = |types: &[Type]| {
            let spelled = types.iter().map(|ty| ty.spell(name_of));
            spelled.collect::<Vec<_>>().join(", ")
        };
        match self {
            Type::Int(int) => int.name().to_owned(),
            Type::Float => "f64".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Char => "char".to_owned(),
            Type::String => "String".to_owned(),
            Type::Ptr => "Ptr".to_owned(),
            Type::Never => "!".to_owned(),
            Type::Array(element) => format!("[{}]", element.spell(name_of)),
            Type::Tuple(parts) if parts.len() == 1 => format!("({},)", list(parts)),
            Type::Tuple(parts) => format!("({})", list(parts)),
            Type::Adt(_, arguments) | Type::Dyn(_, arguments) if !arguments.is_empty() => {
                format!("{}<{}>", name_of(self), list(arguments))
            }
            Type::Adt(..) | Type::Dyn(..) | Type::Param(_) | Type::Unknown(_) => name_of(self),
            Type::Function(signature) => {
                let inputs = signature.inputs.iter().map(|input| {
                    let mode = if input.inout { "inout " } else { "" };
                    format!("{mode}{}", input.ty.spell(name_of))
                });
                let inputs = inputs.collect::<Vec<_>>().join(", ");
                match &signature.output {
                    output if output.is_unit() => format!("fn({inputs})"),
                    output => format!("fn({inputs}) -> {}", output.spell(name_of)),
                }
            }
        }
    }
}
