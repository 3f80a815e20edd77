//! The checks that need all of the user's functions at once: work that is lost, and unused items.

mod effects;
mod lost_work;

use rustc_hash::FxHashMap;
use trimaran_syntax::{Diagnostic, Span};

use self::effects::Effects;
use crate::catalog::Catalog;
use crate::{Function, FunctionId, Type};

/// What the checker saw in the source that the typed tree no longer shows.
#[derive(Default)]
pub struct Notes {
    /// Under the span of each method call that changes a receiver which is no place.
    pub temporaries: FxHashMap<Span, Temporary>,
    /// The functions that contracts call, each with the place of the call.
    pub contract_calls: Vec<(FunctionId, Span)>,
}

impl Notes {
    /// Adds those of one more body.
    pub fn extend(&mut self, other: &Notes) {
        let Notes {
            temporaries,
            contract_calls,
        } = other;
        self.temporaries.extend(temporaries);
        self.contract_calls.extend(contract_calls);
    }
}

/// A receiver that is dropped after the call that changes it.
#[derive(Clone, Copy)]
pub struct Temporary {
    pub span: Span,
    pub origin: Origin,
}

/// Where the value of a [`Temporary`] comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A computation, such as `make()` or `text.split(",")`.
    Computed,
    /// A part of a variable or a constant, such as `rows.last().unwrap()`.
    Copied { is_mutable: bool },
}

/// Reports on a program that is well typed. `functions` are the user's, closures included.
pub fn check(catalog: &Catalog, functions: &[(FunctionId, &Function)], notes: &Notes) {
    let effects = Effects::find(catalog, functions);
    for (_, function) in functions {
        lost_work::check(catalog, &effects, notes, function);
    }
    for &(callee, span) in &notes.contract_calls {
        if effects.changes_outside(callee) {
            let error = Diagnostic::new(span, "a contract cannot change files or take input")
                .help("make the call in the function's body, and `assert` what it gives");
            catalog.errors.report(error);
        }
    }

    let names = catalog.names;
    let impl_types = catalog.impls.iter().map(|it| match it.ty {
        Type::Adt(id, _) if !names.is_library(names.adt(id).module) => Some(id),
        _ => None,
    });
    names.warn_of_unused_items(&impl_types.collect::<Vec<_>>());
    names.warn_of_unused_imports();
}
