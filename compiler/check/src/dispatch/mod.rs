//! What each call runs, once its type arguments are known.

mod dynamic;
mod escape;

use rustc_hash::FxHashSet;
use trimaran_syntax::Span;

use crate::catalog::{Bound, Catalog, Evidence, Generics};
use crate::names::Owner;
use crate::typed::Dispatch;
use crate::{Function, FunctionId, Instance, derive};

/// By [`FunctionId`]. Nothing for a function that has not been checked.
type Functions = Vec<Option<Function>>;

/// Picks the impl of each call of a trait's method, and writes those that no source has.
#[derive(Default)]
pub struct Dispatcher {
    table: Dispatch,
    dyn_methods: Vec<DynMethod>,
}

/// A method of a `dyn`, which is a `match` with an arm for each type that the `dyn` may hold.
struct DynMethod {
    callee: Instance,
    function: FunctionId,
    /// How many types were known when it was last written.
    arms: usize,
    site: Span,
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
        let (names, lang) = (catalog.names, &catalog.lang);
        let of_lang = |name| Instance {
            function: catalog.lang_function(name),
            arguments: callee.arguments[..1].into(),
        };
        let mut add = |function| {
            functions.push(Some(function));
            Instance::of(FunctionId(functions.len() as u32 - 1))
        };
        let method = names.functions.get(callee.function.0 as usize);
        let specific = match method.map(|it| (it.owner, &*it.name.text)) {
            Some((Owner::Trait(id), _)) if id == lang.erase => Some(add(dynamic::constructor(
                catalog,
                &mut self.table,
                callee,
                site,
            ))),
            Some((Owner::Trait(id), name)) => {
                let inherited = catalog.function(callee.function).inherited;
                let (header, own_arguments) = callee.arguments.split_at(inherited);
                match catalog.evidence(&header[0], &Bound::new(id, &header[1..]))? {
                    Evidence::Impl(id, arguments) => {
                        names.impls[id.0]
                            .members
                            .get(name)
                            .map(|&function| Instance {
                                function,
                                arguments: [&arguments, own_arguments].concat().into(),
                            })
                    }
                    Evidence::Structural => derive::structural(catalog, callee, site).map(add),
                    Evidence::Identity => Some(of_lang("identity")),
                    Evidence::Dynamic => {
                        let target = add(dynamic::method(catalog, callee, &[], site));
                        self.dyn_methods.push(DynMethod {
                            callee: callee.clone(),
                            function: target.function,
                            arms: 0,
                            site,
                        });
                        Some(target)
                    }
                }
            }
            _ if callee.function == lang.missing_key => {
                let shown = catalog.prove(
                    &callee.arguments[0],
                    &lang.show.into(),
                    &Generics::default(),
                );
                shown.ok().map(|()| of_lang("missing_shown_key"))
            }
            _ => None,
        };
        if let Some(target) = &specific {
            self.table.targets.insert(callee.clone(), target.clone());
        }
        specific.or_else(|| Some(callee.clone()))
    }

    /// Rewrites the methods of each `dyn` that has gained a type. Their calls must be followed again.
    pub fn refresh(
        &mut self,
        catalog: &Catalog,
        functions: &mut Functions,
    ) -> Vec<(FunctionId, Span)> {
        let mut rewritten = Vec::new();
        for method in &mut self.dyn_methods {
            let types = self.table.variants(&method.callee.arguments[0]);
            if types.len() > method.arms {
                method.arms = types.len();
                functions[method.function.0 as usize] =
                    Some(dynamic::method(catalog, &method.callee, types, method.site));
                rewritten.push((method.function, method.site));
            }
        }
        rewritten
    }

    /// Runs the checks that need to know what every call of the `reached` functions runs.
    pub fn finish(
        &mut self,
        catalog: &Catalog,
        functions: &Functions,
        reached: &FxHashSet<Instance>,
    ) {
        let traits = catalog.names.traits.iter();
        self.table.dyn_names = traits.map(|it| format!("dyn {}", it.syntax.name)).collect();
        escape::check(catalog, &self.table, functions, reached);
    }

    pub fn into_table(self) -> Dispatch {
        self.table
    }
}
