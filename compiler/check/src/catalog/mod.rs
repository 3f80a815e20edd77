//! The types of all declarations: all that checking one function needs to know of the others.

mod accessors;
mod bound;
mod display;
mod dynamic;
mod externs;
mod handles;
mod impls;
mod lang;
mod recursion;
mod signatures;
mod traits;
mod written;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{Sources, Span};

pub use bound::Bound;
pub use lang::Lang;
pub use traits::Evidence;
pub use written::{Prefix, TypeScope};

use crate::errors::Errors;
use crate::names::{ImplId, Names, TraitId};
use crate::{Adt, AdtId, Extern, ExternId, FunctionId, IntType, Signature, Type};

pub struct Catalog<'a> {
    pub names: &'a Names<'a>,
    pub sources: &'a Sources,
    pub errors: &'a Errors,
    pub lang: Lang,
    pub adts: Vec<Adt>,
    pub adt_generics: Vec<Generics>,
    pub impls: Vec<Impl>,
    pub externs: Vec<Extern>,
    pub extern_ids: FxHashMap<FunctionId, ExternId>,
    /// The members of impls that are of no trait.
    pub inherent: FxHashMap<(Head, &'a str), Vec<FunctionId>>,
    /// The members of traits, the library's first.
    pub trait_members: FxHashMap<&'a str, Vec<FunctionId>>,
    /// The members of the user's traits, by what those are implemented for.
    pub implemented: FxHashMap<(Head, &'a str), Vec<FunctionId>>,
    functions: Vec<Declaration>,
    /// For each trait, `Self` and its type parameters.
    trait_generics: Vec<Generics>,
    /// For each trait, itself and all that it extends, in terms of those.
    implied: Vec<Vec<Bound>>,
    /// Each `dyn` in a declaration, until the traits' methods are known and it can be checked.
    unchecked_dyns: RefCell<Vec<(TraitId, Span)>>,
    trait_impls: FxHashMap<(TraitId, Head), Vec<ImplId>>,
    aliases: RefCell<Vec<written::AliasState>>,
    /// Goals that hold whatever is assumed of type parameters.
    proven: RefCell<FxHashSet<(Type, Bound)>>,
    /// The structs and enums that name a task or an end of a channel.
    handle_holders: OnceCell<FxHashSet<crate::AdtId>>,
}

/// Type parameters, and the traits that they are known to have.
#[derive(Clone, Default)]
pub struct Generics {
    pub names: Vec<Rc<str>>,
    /// Closed under supertraits.
    pub bounds: Vec<(u32, Bound)>,
}

impl Generics {
    /// For a trait without type parameters.
    pub fn assumes(&self, param: u32, of_trait: TraitId) -> bool {
        self.bounds_of(param).any(|it| it.id == of_trait)
    }

    pub fn bounds_of(&self, param: u32) -> impl Iterator<Item = &Bound> {
        let own = self.bounds.iter().filter(move |(it, _)| *it == param);
        own.map(|(_, bound)| bound)
    }

    /// Each parameter as its own argument.
    pub fn identity(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.names.len() as u32).map(Type::Param)
    }
}

/// A function or a constant.
pub struct Declaration {
    /// Those of its impl, or the `Self` and the parameters of its trait, and then its own.
    pub generics: Generics,
    /// How many of the generics are not its own.
    pub inherited: usize,
    pub self_type: Option<Type>,
    pub signature: Signature,
}

pub struct Impl {
    pub generics: Generics,
    pub ty: Type,
    pub of_trait: Option<TraitId>,
    pub trait_arguments: Arc<[Type]>,
}

/// The outermost part of a type, by which impls are found.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Head {
    Int(IntType),
    Float,
    Bool,
    Char,
    String,
    Ptr,
    Array,
    Tuple(usize),
    Adt(AdtId),
    Dyn(u32),
    Function,
    /// Of an impl for a bare type parameter.
    Any,
}

impl Head {
    pub fn of(ty: &Type) -> Head {
        match ty {
            Type::Int(int) => Head::Int(*int),
            Type::Float => Head::Float,
            Type::Bool => Head::Bool,
            Type::Char => Head::Char,
            Type::String => Head::String,
            Type::Ptr => Head::Ptr,
            Type::Array(_) => Head::Array,
            Type::Tuple(parts) => Head::Tuple(parts.len()),
            Type::Adt(id, _) => Head::Adt(*id),
            Type::Dyn(id, _) => Head::Dyn(*id),
            Type::Function(_) => Head::Function,
            Type::Never | Type::Param(_) | Type::Unknown(_) => Head::Any,
        }
    }
}

impl<'a> Catalog<'a> {
    /// Nothing if the types are so broken that no function can be checked against them.
    pub fn build(names: &'a Names<'a>, sources: &'a Sources, errors: &'a Errors) -> Option<Self> {
        let mut catalog = Catalog {
            names,
            sources,
            errors,
            lang: Lang::find(names),
            adts: Vec::new(),
            adt_generics: Vec::new(),
            impls: Vec::new(),
            externs: Vec::new(),
            extern_ids: FxHashMap::default(),
            inherent: FxHashMap::default(),
            trait_members: FxHashMap::default(),
            implemented: FxHashMap::default(),
            functions: Vec::new(),
            trait_generics: Vec::new(),
            implied: Vec::new(),
            unchecked_dyns: RefCell::default(),
            trait_impls: FxHashMap::default(),
            aliases: RefCell::new(vec![Default::default(); names.aliases.len()]),
            proven: RefCell::default(),
            handle_holders: OnceCell::new(),
        };
        catalog.declare_traits();
        catalog.declare_types();
        if !catalog.types_are_finite() {
            return None;
        }
        catalog.declare_impls();
        catalog.declare_functions();
        catalog.check_declared_dyns();
        catalog.declare_externs();
        catalog.check_impls();
        Some(catalog)
    }

    pub fn function(&self, id: FunctionId) -> &Declaration {
        &self.functions[id.0 as usize]
    }

    pub fn adt(&self, id: AdtId) -> &Adt {
        &self.adts[id.0 as usize]
    }

    /// The field types of a tuple, a struct or one variant of an enum.
    pub fn field_types(&self, ty: &Type, variant: u32) -> Vec<Type> {
        crate::typed::field_types(&self.adts, ty, variant)
    }

    /// The field types of all variants.
    fn all_field_types(&self, ty: &Type) -> impl Iterator<Item = Type> {
        (0..self.variant_count(ty)).flat_map(move |variant| self.field_types(ty, variant))
    }

    pub fn variant_count(&self, ty: &Type) -> u32 {
        match ty {
            Type::Adt(id, _) => self.adt(*id).variants.len() as u32,
            _ => 1,
        }
    }
}
