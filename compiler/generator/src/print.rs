//! Prints values, with as little library code as will do.

use crate::Generator;
use crate::scope::Place;
use crate::types::Type;

impl Generator {
    pub fn print(&mut self, places: &[Place]) -> String {
        let holes = places.iter().map(|it| self.holes(&it.text, &it.ty));
        format!("println(\"{}\");", holes.collect::<Vec<_>>().join(" "))
    }

    /// Prints the `count` newest variables.
    pub fn print_newest(&mut self, count: usize) -> String {
        let variables = &self.scope.variables;
        let newest = variables[variables.len().saturating_sub(count)..].to_vec();
        self.print(&newest)
    }

    pub fn prints_whole(&self, ty: &Type) -> bool {
        ty.is_comparable()
            && (self.theme.uses_large_library_code || !ty.holds(|ty| *ty == Type::Float))
    }

    /// The part of a string that shows what `value` holds.
    pub fn holes(&mut self, value: &str, ty: &Type) -> String {
        match ty {
            Type::Int(_) if self.theme.uses_large_library_code => {
                let format = self.random.pick(&["", ":#x", ":+", ":07", ":>6", ":b"]);
                format!("{{{value}{format}}}")
            }
            Type::Float if self.theme.uses_large_library_code => {
                let format = self.random.pick(&["", "", ":.2", ":e"]);
                format!("{{{value}{format}}}")
            }
            Type::Float => format!("{{{value}.to_bits()}}"),
            Type::Function(input, output) => {
                let argument = self.leaf(input);
                self.holes(&format!("({value})({argument})"), output)
            }
            Type::Dyn(declared) => {
                let call = self.read_through(declared, value);
                self.holes(&call, &declared.output)
            }
            Type::Array(element) if !self.prints_whole(ty) => {
                let index = self.index_into(value);
                let element = self.holes(&format!("{value}[{index}]"), element);
                format!("{{{value}.len()}} {element}")
            }
            _ => match ty.fields() {
                fields if fields.is_empty() => format!("{{{value}}}"),
                _ if self.prints_whole(ty) && self.random.percent(25) => format!("{{{value}}}"),
                fields => {
                    let field = |(name, ty)| self.holes(&format!("{value}.{name}"), &ty);
                    fields.into_iter().map(field).collect::<Vec<_>>().join(" ")
                }
            },
        }
    }
}
