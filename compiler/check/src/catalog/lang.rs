//! What the compiler knows by name in the library. The library is embedded and tested, so a name
//! that is missing from it is a bug and not an error to report.

use trimaran_syntax::BinaryOp;

use super::{Catalog, Head};
use crate::names::{Meaning, Names, Namespace, TraitId};
use crate::{AdtId, Expr, FunctionId, Instance, Type};

pub struct Lang {
    pub option: AdtId,
    pub result: AdtId,
    pub format: AdtId,
    pub map: AdtId,
    pub set: AdtId,
    pub eq: TraitId,
    pub ord: TraitId,
    pub hash: TraitId,
    pub show: TraitId,
    pub integer: TraitId,
    pub negate: TraitId,
    pub default: TraitId,
    pub from: TraitId,
    pub into: TraitId,
    /// Of the sequences that are computed as they are read.
    pub cursor: TraitId,
    /// Of the step from a value to a `dyn`.
    pub erase: TraitId,
    /// Ends a program whose `map[key]` has no such key.
    pub missing_key: FunctionId,
    /// Of `+`, `-`, `*`, `/` and `%`.
    arithmetic: [TraitId; 5],
}

impl Lang {
    pub const NONE: u32 = 0;
    pub const SOME: u32 = 1;
    pub const OK: u32 = 0;
    pub const ERR: u32 = 1;
    /// Of `Ordering`.
    pub const EQUAL: u32 = 1;

    pub(super) fn find(names: &Names) -> Lang {
        let adt = |name| match names.lang_item(Namespace::Types, name) {
            Some(Meaning::Adt(id)) => id,
            _ => missing(name),
        };
        let of_trait = |name| match names.lang_item(Namespace::Types, name) {
            Some(Meaning::Trait(id)) => id,
            _ => missing(name),
        };
        Lang {
            option: adt("Option"),
            result: adt("Result"),
            format: adt("Format"),
            map: adt("Map"),
            set: adt("Set"),
            eq: of_trait("Eq"),
            ord: of_trait("Ord"),
            hash: of_trait("Hash"),
            show: of_trait("Show"),
            integer: of_trait("Integer"),
            negate: of_trait("Neg"),
            default: of_trait("Default"),
            from: of_trait("From"),
            into: of_trait("Into"),
            cursor: of_trait("Cursor"),
            erase: of_trait("Erase"),
            missing_key: function(names, "missing_key"),
            arithmetic: ["Add", "Sub", "Mul", "Div", "Rem"].map(of_trait),
        }
    }

    /// Does a type have this trait whenever its parts do?
    pub fn is_structural(&self, of_trait: TraitId) -> bool {
        [self.eq, self.ord, self.hash, self.show].contains(&of_trait)
    }

    /// The trait and the method behind an operator. `!=` is the negation of `eq`.
    pub fn operator(&self, op: BinaryOp) -> Option<(TraitId, &'static str)> {
        let [add, sub, mul, div, rem] = self.arithmetic;
        Some(match op {
            BinaryOp::Add => (add, "add"),
            BinaryOp::Sub => (sub, "sub"),
            BinaryOp::Mul => (mul, "mul"),
            BinaryOp::Div => (div, "div"),
            BinaryOp::Rem => (rem, "rem"),
            BinaryOp::Eq | BinaryOp::Ne => (self.eq, "eq"),
            BinaryOp::Lt => (self.ord, "lt"),
            BinaryOp::Le => (self.ord, "le"),
            BinaryOp::Gt => (self.ord, "gt"),
            BinaryOp::Ge => (self.ord, "ge"),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::Shr => {
                return None;
            }
        })
    }
}

impl Catalog<'_> {
    pub fn lang_function(&self, name: &str) -> FunctionId {
        function(self.names, name)
    }

    /// A function of `std::lazy`, if it has one of this name.
    pub fn lazy_function(&self, name: &str) -> Option<FunctionId> {
        let Some(lazy @ Meaning::Module(module)) = self.names.lang_item(Namespace::Types, "lazy")
        else {
            missing("lazy")
        };
        match self.names.member(module, lazy, Namespace::Values, name)? {
            Meaning::Function(id) => Some(id),
            _ => None,
        }
    }

    /// A method, with no generics of its own, of one of the traits in [`Lang`].
    pub fn lang_trait_method(&self, of_trait: TraitId, name: &str, self_type: &Type) -> Instance {
        let method = self.names.traits[of_trait.0].members.get(name);
        Instance {
            function: *method.unwrap_or_else(|| missing(name)),
            arguments: [self_type.clone()].into(),
        }
    }

    /// `value.name()`, for a method of a trait that has the result's type as its one parameter.
    pub fn conversion(&self, of_trait: TraitId, name: &str, value: Expr, to: &Type) -> Expr {
        let callee = Instance {
            arguments: [value.ty.clone(), to.clone()].into(),
            ..self.lang_trait_method(of_trait, name, to)
        };
        let span = value.span;
        Expr::call(callee, [value.into()], to.clone(), span)
    }

    /// A method of a library type, from an impl whose parameters are the type's own, in order.
    pub fn lang_method(&self, ty: &Type, name: &str) -> Instance {
        let methods = self.inherent.get(&(Head::of(ty), name));
        Instance {
            function: methods.unwrap_or_else(|| missing(name))[0],
            arguments: ty.parts().cloned().collect(),
        }
    }

    /// Whether the source has an `impl` of this trait for this struct or enum.
    pub fn has_written_impl(&self, of_trait: TraitId, id: AdtId) -> bool {
        self.trait_impls.contains_key(&(of_trait, Head::Adt(id)))
    }

    /// The key and value types, if `ty` is a `Map`.
    pub fn as_map<'t>(&self, ty: &'t Type) -> Option<(&'t Type, &'t Type)> {
        match ty {
            Type::Adt(id, arguments) if *id == self.lang.map => {
                Some((&arguments[0], &arguments[1]))
            }
            _ => None,
        }
    }

    /// The position of `Map`'s `keys` or `values`.
    pub fn map_field(&self, name: &str) -> u32 {
        let mut fields = self.adt(self.lang.map).variants[0].fields.iter();
        let index = fields.position(|field| field.name == name);
        index.unwrap_or_else(|| missing(name)) as u32
    }
}

fn function(names: &Names, name: &str) -> FunctionId {
    match names.lang_item(Namespace::Values, name) {
        Some(Meaning::Function(id)) => id,
        _ => missing(name),
    }
}

fn missing(name: &str) -> ! {
    panic!("the library lacks `{name}`, which the compiler needs")
}
