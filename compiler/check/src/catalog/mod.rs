//! The types of all declarations: all that checking one function needs to know of the others.

mod accessors;
mod display;
mod externs;
mod impls;
mod lang;
mod recursion;
mod signatures;
mod traits;
mod written;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::Sources;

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
    /// For each trait, itself and all that it extends.
    implied: Vec<Vec<TraitId>>,
    trait_impls: FxHashMap<(TraitId, Head), Vec<ImplId>>,
    aliases: RefCell<Vec<written::AliasState>>,
    /// Goals that hold whatever is assumed of type parameters.
    proven: RefCell<FxHashSet<(Type, TraitId)>>,
}

/// Type parameters, and the traits that they are known to have.
#[derive(Clone, Default)]
pub struct Generics {
    pub names: Vec<Rc<str>>,
    /// Closed under supertraits.
    pub bounds: Vec<(u32, TraitId)>,
}

impl Generics {
    pub fn assumes(&self, param: u32, of_trait: TraitId) -> bool {
        self.bounds.contains(&(param, of_trait))
    }

    /// Each parameter as its own argument.
    pub fn identity(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.names.len() as u32).map(Type::Param)
    }
}

/// A function or a constant.
pub struct Declaration {
    /// Those of its impl, or the `Self` of its trait, and then its own.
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
            implied: Vec::new(),
            trait_impls: FxHashMap::default(),
            aliases: RefCell::new(vec![Default::default(); names.aliases.len()]),
            proven: RefCell::default(),
        };
        catalog.declare_traits();
        catalog.declare_types();
        if !catalog.types_are_finite() {
            return None;
        }
        catalog.declare_impls();
        catalog.declare_functions();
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
