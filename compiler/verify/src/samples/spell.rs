//! Values and types as Tri source.

use trimaran_check::{Adt, Signature, Type};

use super::{Sample, Sampler};

impl Sampler<'_> {
    pub fn spell(&self, sample: &Sample, ty: &Type) -> String {
        match (sample, ty) {
            (&Sample::Int(number), &Type::Int(int)) if int.bits() >= 32 && number != 0 => {
                match number {
                    _ if number == int.min() => format!("{}::MIN", int.name()),
                    _ if number == int.max() => format!("{}::MAX", int.name()),
                    _ => number.to_string(),
                }
            }
            (Sample::Int(number), _) => number.to_string(),
            (Sample::Bool(value), _) => value.to_string(),
            (Sample::Char(character), _) => format!("{character:?}"),
            (Sample::Float(number), _) => match &*format!("{number:?}") {
                "NaN" => "f64::NAN".to_owned(),
                "inf" => "f64::INFINITY".to_owned(),
                "-inf" => "f64::NEG_INFINITY".to_owned(),
                finite => finite.to_owned(),
            },
            (Sample::Text(text), _) => {
                let escaped = text.iter().map(|&character| match character {
                    '{' | '}' => format!("{character}{character}"),
                    _ => character.escape_debug().to_string(),
                });
                format!("\"{}\"", escaped.collect::<String>())
            }
            (Sample::List(items), _) => {
                let element = self.element_type(ty).expect("a list has elements");
                let items = listed(items.iter().map(|it| self.spell(it, &element)));
                match ty {
                    Type::Adt(id, _) => {
                        format!("{}::from([{items}])", self.path(self.program.adt(*id)))
                    }
                    _ => format!("[{items}]"),
                }
            }
            (Sample::Variant(variant, fields), _) => {
                let types = self.variants(ty).swap_remove(*variant as usize);
                let fields = fields.iter().zip(&types).map(|(it, ty)| self.spell(it, ty));
                match ty {
                    Type::Adt(id, _) => self.construct(self.program.adt(*id), *variant, fields),
                    Type::Function(signature) => closure(signature, &listed(fields)),
                    Type::Dyn(..) => listed(fields),
                    _ => tuple(fields),
                }
            }
        }
    }

    fn construct(&self, adt: &Adt, variant: u32, fields: impl Iterator<Item = String>) -> String {
        let variant = &adt.variants[variant as usize];
        let path = match &*self.path(adt) {
            "Option" | "Result" if self.program.is_library(adt.file) => variant.name.clone(),
            path if adt.is_enum => format!("{path}::{}", variant.name),
            path => path.to_owned(),
        };
        match variant.fields.first() {
            None => path,
            Some(first) if first.name == "0" => format!("{path}({})", listed(fields)),
            Some(_) => {
                let named = variant.fields.iter().zip(fields);
                let named = named.map(|(field, value)| format!("{}: {value}", field.name));
                format!("{path} {{ {} }}", listed(named))
            }
        }
    }

    pub fn spell_type(&self, ty: &Type) -> String {
        ty.spell(&|named| match named {
            Type::Adt(id, _) => self.path(self.program.adt(*id)),
            Type::Dyn(number, _) => self.program.dyn_name(*number).to_owned(),
            _ => "_".to_owned(),
        })
    }

    /// How the contract's file can name a type without importing it.
    fn path(&self, adt: &Adt) -> String {
        let name = &adt.name;
        let is_in_prelude = self.program.is_library(adt.file)
            && ["Option", "Result", "Ordering", "Map", "Set"].contains(&&**name);
        if adt.file == self.file || is_in_prelude {
            return name.clone();
        }
        self.checked
            .path_of_item(adt.file, name)
            .unwrap_or_else(|| {
                let file = &self.program.sources.file(adt.file).name;
                format!(
                    "{}::{name}",
                    file.trim_end_matches(".tri").replace('/', "::")
                )
            })
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn tuple(parts: impl Iterator<Item = String>) -> String {
    match &parts.collect::<Vec<_>>()[..] {
        [only] => format!("({only},)"),
        parts => format!("({})", parts.join(", ")),
    }
}

fn closure(signature: &Signature, result: &str) -> String {
    let parameters = signature.inputs.iter().enumerate().map(|(index, input)| {
        if input.inout {
            format!("inout _{index}")
        } else {
            "_".to_owned()
        }
    });
    format!("|{}| {result}", listed(parameters))
}
