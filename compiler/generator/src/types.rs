//! The types of generated values.

use std::fmt;
use std::rc::Rc;

use crate::commas;
use crate::traits::Trait;

#[derive(Clone, PartialEq)]
pub enum Type {
    Int(Int),
    Float,
    Bool,
    Char,
    String,
    Array(Box<Type>),
    Tuple(Vec<Type>),
    Function(Box<Type>, Box<Type>),
    /// With its type arguments.
    Named(Rc<Definition>, Vec<Type>),
    Dyn(Rc<Trait>),
    /// The first or second type parameter of a definition or a function.
    Parameter(usize),
    /// In a definition, the type that it defines.
    Itself,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Int {
    Signed(u32),
    Unsigned(u32),
    /// A function's `N: Integer`.
    Generic,
}

/// A struct or an enum.
#[derive(PartialEq)]
pub struct Definition {
    pub name: String,
    pub is_struct: bool,
    /// The first never holds the type itself.
    pub variants: Vec<Variant>,
}

#[derive(Clone, PartialEq)]
pub struct Variant {
    pub name: String,
    pub has_field_names: bool,
    pub fields: Vec<Type>,
}

pub const I64: Type = Type::Int(Int::Signed(64));

impl Type {
    pub fn array(element: Type) -> Type {
        Type::Array(element.into())
    }

    pub fn function(input: Type, output: Type) -> Type {
        Type::Function(input.into(), output.into())
    }

    pub fn option(value: Type) -> Type {
        let variants = [("None", None), ("Some", Some(0))];
        Type::of_library("Option", variants, vec![value])
    }

    pub fn result(value: Type, error: Type) -> Type {
        let variants = [("Ok", Some(0)), ("Err", Some(1))];
        Type::of_library("Result", variants, vec![value, error])
    }

    fn of_library(name: &str, variants: [(&str, Option<usize>); 2], arguments: Vec<Type>) -> Type {
        let variant = |(name, held): (&str, Option<usize>)| Variant {
            name: name.to_owned(),
            has_field_names: false,
            fields: held.into_iter().map(Type::Parameter).collect(),
        };
        let definition = Definition {
            name: name.to_owned(),
            is_struct: false,
            variants: variants.map(variant).into(),
        };
        Type::Named(definition.into(), arguments)
    }

    /// The type arguments, if this is the struct or enum of that name.
    pub fn arguments_of(&self, name: &str) -> Option<&[Type]> {
        match self {
            Type::Named(definition, arguments) if definition.name == name => Some(arguments),
            _ => None,
        }
    }

    pub fn substitute(&self, arguments: &[Type]) -> Type {
        let all = |types: &[Type]| types.iter().map(|ty| ty.substitute(arguments)).collect();
        match self {
            Type::Parameter(index) => arguments[*index].clone(),
            Type::Int(Int::Generic) => arguments.first().unwrap_or(self).clone(),
            Type::Array(element) => Type::array(element.substitute(arguments)),
            Type::Tuple(parts) => Type::Tuple(all(parts)),
            Type::Function(input, output) => {
                Type::function(input.substitute(arguments), output.substitute(arguments))
            }
            Type::Named(definition, own) => Type::Named(definition.clone(), all(own)),
            _ => self.clone(),
        }
    }

    /// The variants of a struct or an enum, with the types that their fields have in this one.
    pub fn variants(&self) -> Vec<Variant> {
        let Type::Named(definition, arguments) = self else {
            return Vec::new();
        };
        let mut variants = definition.variants.clone();
        for field in variants.iter_mut().flat_map(|variant| &mut variant.fields) {
            *field = match field {
                Type::Itself => self.clone(),
                _ => field.substitute(arguments),
            };
        }
        variants
    }

    /// What may follow a dot.
    pub fn fields(&self) -> Vec<(String, Type)> {
        match self {
            Type::Tuple(parts) => (0..)
                .map(|n: u32| n.to_string())
                .zip(parts.clone())
                .collect(),
            Type::Named(definition, _) if definition.is_struct => {
                let only = self.variants().remove(0);
                let names = (0..).map(|index| only.field_name(index));
                names.zip(only.fields.clone()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether this type, or any that it is made of, passes `test`.
    pub fn holds(&self, test: fn(&Type) -> bool) -> bool {
        let any = |types: &[Type]| types.iter().any(|ty| ty.holds(test));
        test(self)
            || match self {
                Type::Array(element) => element.holds(test),
                Type::Tuple(parts) => any(parts),
                Type::Named(definition, arguments) => {
                    any(arguments) || definition.variants.iter().any(|it| any(&it.fields))
                }
                _ => false,
            }
    }

    pub fn is_comparable(&self) -> bool {
        !self.holds(|ty| matches!(ty, Type::Function(..) | Type::Dyn(_)))
    }
}

impl Int {
    pub const ALL: [Int; 8] = [
        Int::Signed(8),
        Int::Signed(16),
        Int::Signed(32),
        Int::Signed(64),
        Int::Unsigned(8),
        Int::Unsigned(16),
        Int::Unsigned(32),
        Int::Unsigned(64),
    ];

    /// The bits that it is sure to have.
    pub fn bits(self) -> u32 {
        match self {
            Int::Signed(bits) | Int::Unsigned(bits) => bits,
            Int::Generic => 8,
        }
    }

    /// The least and the greatest value that it is sure to hold.
    pub fn bounds(self) -> (i128, i128) {
        match self {
            Int::Signed(bits) => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
            Int::Unsigned(bits) => (0, (1 << bits) - 1),
            Int::Generic => (0, 127),
        }
    }
}

impl Variant {
    pub fn field_name(&self, index: u8) -> String {
        if self.has_field_names {
            char::from(b'a' + index).to_string()
        } else {
            index.to_string()
        }
    }

    /// `path` with a text for each field, as a definition, a value and a pattern all write it.
    pub fn written(&self, path: &str, fields: Vec<String>) -> String {
        self.written_with("", path, fields)
    }

    /// The same, with `visibility` before each field.
    pub fn written_with(&self, visibility: &str, path: &str, fields: Vec<String>) -> String {
        if fields.is_empty() {
            path.to_owned()
        } else if self.has_field_names {
            let named = |(index, text)| format!("{visibility}{}: {text}", self.field_name(index));
            format!("{path} {{ {} }}", commas((0..).zip(fields).map(named)))
        } else {
            let fields = fields.iter().map(|text| format!("{visibility}{text}"));
            format!("{path}({})", commas(fields))
        }
    }
}

impl Definition {
    /// Without type arguments, it is the path of a pattern.
    pub fn path(&self, arguments: &[Type], variant: &Variant) -> String {
        let mut path = self.name.clone();
        if !arguments.is_empty() {
            path += &format!("::<{}>", list(arguments));
        }
        if !self.is_struct {
            path += &format!("::{}", variant.name);
        }
        path
    }
}

fn list(types: &[Type]) -> String {
    commas(types.iter().map(Type::to_string))
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(int) => int.fmt(f),
            Type::Float => f.write_str("f64"),
            Type::Bool => f.write_str("bool"),
            Type::Char => f.write_str("char"),
            Type::String => f.write_str("String"),
            Type::Array(element) => write!(f, "[{element}]"),
            Type::Tuple(parts) => write!(f, "({})", list(parts)),
            Type::Function(input, output) => write!(f, "fn({input}) -> {output}"),
            Type::Named(definition, none) if none.is_empty() => f.write_str(&definition.name),
            Type::Named(definition, given) => write!(f, "{}<{}>", definition.name, list(given)),
            Type::Dyn(declared) => write!(f, "dyn {}", declared.name),
            Type::Parameter(index) => f.write_str(["T", "U"][*index]),
            Type::Itself => f.write_str("Self"),
        }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Int::Signed(bits) => write!(f, "i{bits}"),
            Int::Unsigned(bits) => write!(f, "u{bits}"),
            Int::Generic => f.write_str("N"),
        }
    }
}
