//! A trait with its type arguments.

use std::sync::Arc;

use super::{Catalog, Impl};
use crate::Type;
use crate::names::TraitId;

/// `Show`, or `From<String>`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bound {
    pub id: TraitId,
    /// Without `Self`.
    pub arguments: Arc<[Type]>,
}

impl From<TraitId> for Bound {
    fn from(id: TraitId) -> Bound {
        let arguments = Arc::default();
        Bound { id, arguments }
    }
}

impl Bound {
    pub fn new(id: TraitId, arguments: &[Type]) -> Bound {
        let arguments = arguments.into();
        Bound { id, arguments }
    }

    /// The trait of a `dyn`.
    pub fn of_dyn(ty: &Type) -> Option<Bound> {
        match ty {
            Type::Dyn(id, arguments) => Some(Bound::new(TraitId(*id as usize), arguments)),
            _ => None,
        }
    }

    pub fn map_types(&self, replace: impl FnMut(&Type) -> Type) -> Bound {
        if self.arguments.is_empty() {
            return self.clone();
        }
        Bound {
            id: self.id,
            arguments: self.arguments.iter().map(replace).collect(),
        }
    }

    pub fn substitute(&self, arguments: &[Type]) -> Bound {
        self.map_types(|ty| ty.substitute(arguments))
    }

    /// The type arguments that the trait's members start with, for the type `ty` that has it.
    pub fn with_self(&self, ty: &Type) -> Vec<Type> {
        [std::slice::from_ref(ty), &self.arguments].concat()
    }
}

impl Impl {
    /// The type that it is for, then the arguments of its trait.
    pub fn header(&self) -> impl Iterator<Item = &Type> {
        [&self.ty].into_iter().chain(&*self.trait_arguments)
    }
}

impl Catalog<'_> {
    /// `bound`, and all that it extends, for the type `ty` that has it.
    pub fn implied_by(&self, bound: &Bound, ty: &Type) -> impl Iterator<Item = Bound> + use<'_> {
        // An alias in the arguments of a supertrait is read before the traits' table is whole.
        let implied = self.implied.get(bound.id.0).into_iter().flatten();
        let arguments = bound.with_self(ty);
        implied.map(move |it| it.substitute(&arguments))
    }
}
