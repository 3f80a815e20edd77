//! Chooses a program's types, and declares its structs, enums and constants.

use crate::types::{Definition, Int, Type, Variant};
use crate::{Generator, commas};

#[derive(Clone, Copy)]
enum Compound {
    Array,
    Tuple,
    Option,
    Result,
    Struct,
    Enum,
}

impl Generator {
    pub fn declarations(&mut self) -> Vec<String> {
        for _ in 0..2 {
            self.types.push(Type::Int(self.random.pick(&Int::ALL)));
        }
        let scalars = [
            (self.random.percent(25), Type::Bool),
            (self.theme.chars, Type::Char),
            (self.theme.floats, Type::Float),
            (self.theme.strings, Type::String),
        ];
        let chosen = scalars.into_iter().filter(|(is_wanted, _)| *is_wanted);
        self.types.extend(chosen.map(|(_, ty)| ty));

        let mut items = Vec::new();
        let closure_turn = self.random.within(0..=self.theme.compound_types);
        let trait_turn = self.random.within(0..=self.theme.compound_types);
        for turn in 0..=self.theme.compound_types {
            if self.theme.closures && turn == closure_turn {
                let closure = Type::function(self.any_type(), self.any_type());
                self.types.push(closure);
            }
            if self.theme.traits && turn == trait_turn {
                self.declare_trait(&mut items);
            }
            if turn < self.theme.compound_types {
                let compound = self.compound_type(&mut items);
                self.types.push(compound);
            }
        }
        if self.random.percent(20) {
            items.push(self.constant());
        }
        items
    }

    /// Later types are the larger ones, and are chosen more often.
    pub fn any_type(&mut self) -> Type {
        let last = self.types.len() as u32 - 1;
        let draws = [(); 2].map(|()| self.random.within(0..=last));
        self.types[draws[0].max(draws[1]) as usize].clone()
    }

    pub fn type_where(&mut self, test: impl Fn(&Type) -> bool) -> Option<Type> {
        let fitting: Vec<Type> = self.types.iter().filter(|ty| test(ty)).cloned().collect();
        self.random.any(&fitting)
    }

    pub fn any_int(&mut self) -> Type {
        let int = self.type_where(|ty| matches!(ty, Type::Int(_)));
        int.expect("every program has integers")
    }

    /// An enum is printed whole, so all that it holds must be fit for that.
    pub fn printable_type(&mut self) -> Type {
        let ty = self.any_type();
        if self.prints_whole(&ty) {
            ty
        } else {
            self.any_int()
        }
    }

    fn compound_type(&mut self, items: &mut Vec<String>) -> Type {
        let kind = self.random.weighted(&[
            (8, Compound::Array),
            (2, Compound::Tuple),
            (2, Compound::Option),
            (1, Compound::Result),
            (4, Compound::Struct),
            (4, Compound::Enum),
        ]);
        match kind {
            Compound::Array => Type::array(self.any_type()),
            Compound::Tuple => Type::Tuple(vec![self.any_type(), self.any_type()]),
            Compound::Option => Type::option(self.printable_type()),
            Compound::Result => Type::result(self.printable_type(), self.printable_type()),
            Compound::Struct => self.define(true, items),
            Compound::Enum => self.define(false, items),
        }
    }

    fn define(&mut self, is_struct: bool, items: &mut Vec<String>) -> Type {
        let name = self.name(if is_struct { "S" } else { "E" });
        let mut variants = if is_struct {
            vec![self.variant("", 2, Self::any_type)]
        } else {
            self.enum_variants()
        };
        let mut arguments = Vec::new();
        let first_field = variants.iter_mut().flat_map(|it| &mut it.fields).next();
        if let Some(field) = first_field.filter(|field| **field != Type::Itself)
            && self.random.percent(30)
        {
            arguments.push(std::mem::replace(field, Type::Parameter(0)));
        }

        let header = format!("{name}{}", if arguments.is_empty() { "" } else { "<T>" });
        let visibility = self.visibility();
        let of_fields = if is_struct { visibility } else { "" };
        let declare = |path: &str, variant: &Variant| {
            let fields = variant.fields.iter();
            let fields = fields.map(|ty| ty.to_string().replace("Self", &header));
            variant.written_with(of_fields, path, fields.collect())
        };
        items.push(match &variants[..] {
            [only] if only.has_field_names => {
                format!("{visibility}struct {}", declare(&header, only))
            }
            [only] => format!("{visibility}struct {};", declare(&header, only)),
            _ => {
                let variants = variants.iter().map(|it| declare(&it.name, it));
                format!("{visibility}enum {header} {{ {} }}", commas(variants))
            }
        });
        let definition = Definition {
            name,
            is_struct,
            variants,
        };
        Type::Named(definition.into(), arguments)
    }

    fn enum_variants(&mut self) -> Vec<Variant> {
        let count = self.random.within(2..=3) as usize;
        let names = ["A", "B", "C"].into_iter().take(count);
        let variants = names.map(|name| self.variant(name, 0, Self::printable_type));
        let mut variants: Vec<Variant> = variants.collect();
        if self.random.percent(40) {
            let fields = &mut variants[count - 1].fields;
            fields.push(Type::Itself);
            if self.random.percent(30) {
                fields.insert(0, Type::Itself);
            }
        }
        variants
    }

    fn variant(&mut self, name: &str, least: u32, field: fn(&mut Self) -> Type) -> Variant {
        let count = self.random.within(least..=least.max(1) + 1);
        Variant {
            name: name.to_owned(),
            has_field_names: self.random.percent(if least == 0 { 25 } else { 80 }),
            fields: (0..count).map(|_| field(self)).collect(),
        }
    }

    fn constant(&mut self) -> String {
        let ty = self.any_type();
        let (name, value) = (self.name("C"), self.expression(&ty));
        self.scope.declare(&name, &ty, false);
        format!("{}const {name}: {ty} = {value};", self.visibility())
    }
}
