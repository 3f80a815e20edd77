//! Values to call a function with.

mod generate;
mod shrink;
mod spell;

use trimaran_check::{Program, Type};
use trimaran_syntax::FileId;
use trimaran_tri::Checked;

pub use self::generate::Generator;
use crate::contract::Contract;

/// A value, which means something only with its type.
#[derive(Clone, Debug, PartialEq)]
pub enum Sample {
    Int(i128),
    Bool(bool),
    Char(char),
    Float(f64),
    Text(Vec<char>),
    /// An array, or one of the library's collections.
    List(Vec<Sample>),
    /// A tuple, a struct or an enum. The one field of a function is its constant result, and that of
    /// a `dyn` is the value that it holds.
    Variant(u32, Vec<Sample>),
}

/// Knows which values a type has, and how the file of a contract writes them.
pub struct Sampler<'a> {
    pub program: &'a Program,
    checked: &'a Checked,
    file: FileId,
}

impl<'a> Sampler<'a> {
    pub fn new(contract: &Contract<'a>) -> Sampler<'a> {
        Sampler {
            program: contract.program(),
            checked: contract.checked,
            file: contract.function.span.file,
        }
    }

    /// For an array or a collection, the type of what it is made from.
    fn element_type(&self, ty: &Type) -> Option<Type> {
        match ty {
            Type::Array(element) => Some(element.as_ref().clone()),
            Type::Adt(id, arguments) if self.program.is_library(self.program.adt(*id).file) => {
                match &*self.program.adt(*id).name {
                    "Map" => Some(Type::Tuple(arguments.clone())),
                    "Set" | "Deque" => Some(arguments[0].clone()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The types of the fields of each variant. A type that cannot be written so has none.
    fn variants(&self, ty: &Type) -> Vec<Vec<Type>> {
        match ty {
            Type::Tuple(parts) => vec![parts.to_vec()],
            Type::Function(signature) => vec![vec![signature.output.clone()]],
            Type::Dyn(..) => {
                // A value is written without its type, so only these become the `dyn` for sure.
                let is_plain = |held: &Type| {
                    matches!(held, Type::Adt(id, arguments)
                        if arguments.is_empty() && self.program.adt(*id).file == self.file)
                };
                let variants = 0..self.program.variant_count(ty);
                let held = variants.map(|it| self.program.field_types(ty, it));
                held.filter(|it| it.iter().all(is_plain)).collect()
            }
            Type::Adt(id, _) => {
                let adt = self.program.adt(*id);
                let is_open = adt.is_enum || !self.program.is_library(adt.file);
                let count = if is_open {
                    adt.variants.len() as u32
                } else {
                    0
                };
                (0..count)
                    .map(|it| self.program.field_types(ty, it))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Nothing if no value of the type can be written.
    pub fn simplest(&self, ty: &Type) -> Option<Sample> {
        self.simplest_within(ty, &mut Vec::new())
    }

    fn simplest_within(&self, ty: &Type, within: &mut Vec<Type>) -> Option<Sample> {
        match ty {
            Type::Int(_) => Some(Sample::Int(0)),
            Type::Bool => Some(Sample::Bool(false)),
            Type::Char => Some(Sample::Char('a')),
            Type::Float => Some(Sample::Float(0.0)),
            Type::String => Some(Sample::Text(Vec::new())),
            _ if self.element_type(ty).is_some() => Some(Sample::List(Vec::new())),
            _ if within.contains(ty) => None,
            _ => {
                let mut variants: Vec<_> = (0..).zip(self.variants(ty)).collect();
                variants.sort_by_key(|(_, types)| types.len());
                within.push(ty.clone());
                let found = variants.iter().find_map(|(variant, types)| {
                    let fields = types.iter().map(|it| self.simplest_within(it, within));
                    Some(Sample::Variant(*variant, fields.collect::<Option<_>>()?))
                });
                within.pop();
                found
            }
        }
    }
}
