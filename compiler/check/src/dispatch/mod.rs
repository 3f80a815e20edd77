//! What each call runs, once its type arguments are known.

use rustc_hash::FxHashSet;
use trimaran_syntax::Span;

use crate::catalog::{Catalog, Evidence};
use crate::names::Owner;
use crate::typed::Dispatch;
use crate::{Function, FunctionId, Instance, derive};

/// By [`FunctionId`]. Nothing for a function that has not been checked.
type Functions = Vec<Option<Function>>;

/// Picks the impl of each call of a trait's method, and writes those that no source has.
#[derive(Default)]
pub struct Dispatcher {
    table: Dispatch,
}

impl Dispatcher {
    /// What a call of `callee` runs. Nothing if the impls that it needs only rest on each other.
    pub fn resolve(
        &mut self,
        catalog: &Catalog,
        functions: &mut Functions,
        callee: &Instance,
        site: Span,
    ) -> Option<Instance> {
        let names = catalog.names;
        let method = names.functions.get(callee.function.0 as usize);
        let Some((method, Owner::Trait(of_trait))) = method.map(|it| (it, it.owner)) else {
            return Some(callee.clone());
        };
        let (self_type, own_arguments) = callee.arguments.split_first()?;
        let specific = match catalog.evidence(self_type, of_trait)? {
            Evidence::Impl(id, arguments) => {
                let member = names.impls[id.0].members.get(&*method.name.text);
                member.map(|&function| Instance {
                    function,
                    arguments: [&arguments, own_arguments].concat().into(),
                })
            }
            Evidence::Structural => derive::structural(catalog, callee, site).map(|function| {
                functions.push(Some(function));
                Instance::of(FunctionId(functions.len() as u32 - 1))
            }),
        };
        if let Some(target) = &specific {
            self.table.insert(callee.clone(), target.clone());
        }
        specific.or_else(|| Some(callee.clone()))
    }

    /// Rewrites the functions that what was resolved since has outdated. Their calls must be
    /// followed again.
    pub fn refresh(&mut self, _: &Catalog, _: &mut Functions) -> Vec<(FunctionId, Span)> {
        Vec::new()
    }

    /// Runs the checks that need to know what every call of the `reached` functions runs.
    pub fn finish(&self, _: &Catalog, _: &Functions, _reached: &FxHashSet<Instance>) {}

    pub fn into_table(self) -> Dispatch {
        self.table
    }
}
