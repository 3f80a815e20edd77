//! Writes a call of a contract's function as Tri source.

use trimaran_check::{Mode, Type};

use crate::contract::Contract;
use crate::declaration::{Declaration, Owner};
use crate::samples::{Sample, Sampler};

/// A name for the type of an `impl`, since a path cannot start with `[T]` or `(A, B)`.
const ALIAS: &str = "Implementor";

/// How a call names its function. The shortest may be ambiguous, or mean another of that name.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// `name(…)`, `value.name(…)` or `Type::name(…)`
    Short,
    /// `Trait::<A>::name::<B>(value, …)`, with every type stated.
    ByTrait,
    /// The same, but through the type of its `impl`.
    ByType,
}

impl Naming {
    pub const SHORTEST_FIRST: [Naming; 3] = [Naming::Short, Naming::ByTrait, Naming::ByType];
}

/// Writes calls of one instance of a function.
pub struct Caller<'a> {
    pub contract: Contract<'a>,
    pub sampler: Sampler<'a>,
    pub type_arguments: Vec<Type>,
    /// Of its parameters.
    pub types: Vec<Type>,
    pub naming: Naming,
    declaration: Declaration,
}

impl<'a> Caller<'a> {
    pub fn new(contract: &Contract<'a>, type_arguments: &[Type]) -> Caller<'a> {
        let types = contract.parameter_types();
        Caller {
            contract: *contract,
            sampler: Sampler::new(contract),
            type_arguments: type_arguments.to_vec(),
            types: types.map(|it| it.substitute(type_arguments)).collect(),
            naming: Naming::Short,
            declaration: contract.declaration(),
        }
    }

    /// The statements of a call.
    pub fn call(&self, arguments: &[Sample]) -> String {
        let (function, name) = (self.contract.function, &self.declaration.name);
        let is_short = self.naming == Naming::Short;
        let is_generic = |ty: &Type| ty.mentions(&|it| matches!(it, Type::Param(_)));
        let (mut text, mut callee) = self.callee();
        let mut passed = Vec::new();
        for ((&id, ty), argument) in function.params.iter().zip(&self.types).zip(arguments) {
            let (parameter, value) = (function.local(id), self.sampler.spell(argument, ty));
            let (is_inout, is_receiver) = (parameter.mode == Mode::Inout, parameter.name == "self");
            if is_short && !is_inout && !is_receiver && !is_generic(&parameter.ty) {
                passed.push(value);
                continue;
            }
            let variable = match &*parameter.name {
                "self" => "subject".to_owned(),
                own if own.is_empty() || own == name || own == "subject" => {
                    format!("argument{}", id.0)
                }
                own => own.to_owned(),
            };
            let mutable = if is_inout { "mut " } else { "" };
            let ty = self.sampler.spell_type(ty);
            text += &format!("let {mutable}{variable}: {ty} = {value}; ");
            if is_receiver && is_short {
                callee = format!("{variable}.{name}");
            } else if is_inout {
                passed.push(format!("&{variable}"));
            } else {
                passed.push(variable);
            }
        }
        let states_output = if is_short {
            is_generic(&function.output) && !self.contract.parameter_types().any(is_generic)
        } else {
            !function.output.is_unit() && function.output != Type::Never
        };
        if states_output {
            let output = function.output.substitute(&self.type_arguments);
            text += &format!("let _: {} = ", self.sampler.spell_type(&output));
        }
        format!("{text}{callee}({});", passed.join(", "))
    }

    /// What must be declared first, and the function's path.
    fn callee(&self) -> (String, String) {
        let Declaration {
            name,
            owner,
            inherited,
            ..
        } = &self.declaration;
        let spelled = self.type_arguments.iter();
        let spelled: Vec<_> = spelled.map(|it| self.sampler.spell_type(it)).collect();
        let (of_owner, own) = spelled.split_at(*inherited);
        let aliased = |ty: &str| (format!("type {ALIAS} = {ty}; "), format!("{ALIAS}::"));
        let direct = |path: &str| (String::new(), format!("{path}::"));
        let (preamble, prefix) = match (owner, self.naming) {
            (Owner::Module, _) => Default::default(),
            (Owner::Impl { ty, .. }, Naming::Short) => direct(ty.split('<').next().unwrap_or(ty)),
            (
                Owner::Impl {
                    of_trait: Some(path),
                    ..
                },
                Naming::ByTrait,
            ) => direct(&self.substituted(&path.replacen('<', "::<", 1), &spelled)),
            (Owner::Impl { ty, .. }, _) => aliased(&self.substituted(ty, &spelled)),
            (Owner::Trait { .. }, Naming::ByType) => aliased(&of_owner[0]),
            (Owner::Trait { name }, _) => direct(&with_types(name, &of_owner[1..])),
        };
        let stated = if self.naming == Naming::Short {
            &[]
        } else {
            own
        };
        (preamble, prefix + &with_types(name, stated))
    }

    /// A part of the `impl`'s header, with the `spelled` type arguments in place of the parameters.
    fn substituted(&self, written: &str, spelled: &[String]) -> String {
        let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
        let parameters = &self.declaration.type_parameters[..self.declaration.inherited];
        let pieces = written.split_inclusive(ends_word).flat_map(|piece| {
            let (word, end) = piece.split_at(piece.trim_end_matches(ends_word).len());
            let parameter = parameters.iter().position(|it| it == word);
            [parameter.map_or(word, |index| &spelled[index]), end]
        });
        pieces.collect()
    }
}

/// `name::<A, B>`
fn with_types(name: &str, types: &[String]) -> String {
    if types.is_empty() {
        name.to_owned()
    } else {
        format!("{name}::<{}>", types.join(", "))
    }
}
