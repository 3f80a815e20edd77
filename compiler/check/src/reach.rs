//! Follows calls from the user's functions with their actual type arguments. On the way it checks
//! the library's functions, picks the impl of each trait call and writes the structural ones.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{Diagnostic, Span};

use crate::catalog::{Catalog, Evidence};
use crate::limits::{self, MAX_INSTANCES};
use crate::lint::{self, Notes};
use crate::names::Owner;
use crate::{Expr, Function, FunctionId, Instance, LibraryCheck, body, derive};

/// The functions of the program that is being checked: those declared, then those made here.
pub struct Bodies<'a> {
    catalog: &'a Catalog<'a>,
    functions: Vec<Option<Function>>,
    mentions: FxHashMap<FunctionId, Rc<[(Instance, Span)]>>,
    dispatch: FxHashMap<Instance, Instance>,
    /// The user's functions that have been checked, and their closures.
    users: Vec<FunctionId>,
    notes: Notes,
}

impl<'a> Bodies<'a> {
    pub fn new(catalog: &'a Catalog<'a>) -> Self {
        Bodies {
            catalog,
            functions: vec![None; catalog.names.functions.len()],
            mentions: FxHashMap::default(),
            dispatch: FxHashMap::default(),
            users: Vec::new(),
            notes: Notes::default(),
        }
    }

    pub fn into_tables(self) -> (Vec<Option<Function>>, FxHashMap<Instance, Instance>) {
        (self.functions, self.dispatch)
    }

    pub fn add(&mut self, function: Function) -> FunctionId {
        self.functions.push(Some(function));
        FunctionId(self.functions.len() as u32 - 1)
    }

    /// Checks the user's functions, and gives those that are not generic.
    pub fn check_declared(&mut self, library: LibraryCheck) -> Vec<FunctionId> {
        let (catalog, names) = (self.catalog, self.catalog.names);
        let mut roots = Vec::new();
        let mut constants = FxHashMap::default();
        for id in names.function_ids() {
            let syntax = names.function(id);
            let is_due = library == LibraryCheck::Whole || !names.is_library(syntax.module);
            if is_due && syntax.body().is_some() && !catalog.errors.has_enough() {
                self.check(id);
                if catalog.function(id).generics.names.is_empty() {
                    roots.push(id);
                }
                if syntax.is_const() {
                    constants.insert(id, Progress::Waiting);
                }
            }
        }
        for id in names.function_ids() {
            self.forbid_constant_cycle(id, &mut constants);
        }
        roots
    }

    /// Runs the checks that need all of the user's functions, which must be free of errors.
    pub fn lint(&self) {
        let with_body = |&id: &FunctionId| Some((id, self.functions[id.0 as usize].as_ref()?));
        let functions: Vec<_> = self.users.iter().filter_map(with_body).collect();
        lint::check(self.catalog, &functions, &self.notes);
    }

    fn check(&mut self, id: FunctionId) {
        let first_closure = FunctionId(self.functions.len() as u32);
        let (function, closures) = body::check(self.catalog, id, first_closure, &mut self.notes);
        self.functions[id.0 as usize] = Some(function);
        self.functions.extend(closures.into_iter().map(Some));
        let names = self.catalog.names;
        if !names.is_library(names.function(id).module) {
            let closures = first_closure.0..self.functions.len() as u32;
            self.users.push(id);
            self.users.extend(closures.map(FunctionId));
        }
    }

    fn forbid_constant_cycle(
        &mut self,
        id: FunctionId,
        constants: &mut FxHashMap<FunctionId, Progress>,
    ) {
        match constants.get(&id) {
            None | Some(Progress::Done) => {}
            Some(Progress::Started) => {
                let name = self.catalog.names.function(id).name;
                let message = format!("the value of `{name}` depends on itself");
                self.catalog.errors.at(name.span, message);
            }
            Some(Progress::Waiting) => {
                constants.insert(id, Progress::Started);
                for (mention, _) in self.mentions(id).iter() {
                    self.forbid_constant_cycle(mention.function, constants);
                }
                constants.insert(id, Progress::Done);
            }
        }
    }

    /// Goes depth first, so that type arguments that grow without end meet the limit soon.
    pub fn reach(&mut self, roots: &[FunctionId]) {
        let errors = self.catalog.errors;
        let mut seen: FxHashSet<_> = roots.iter().map(|&id| Instance::of(id)).collect();
        let mut pending: Vec<_> = roots.iter().map(|&id| (Instance::of(id), None)).collect();
        let mut generic_instances = 0;
        while let Some((caller, users_call)) = pending.pop() {
            let mentions = self.mentions(caller.function);
            if !errors.is_empty() {
                return;
            }
            let in_library = self.is_library(caller.function);
            for (mention, span) in mentions.iter() {
                let site = users_call.filter(|_| in_library).unwrap_or(*span);
                let callee = mention.substitute(&caller.arguments);
                if callee.arguments.iter().any(limits::is_too_large) {
                    return errors.report(endless_instantiation(site));
                }
                if !seen.insert(callee.clone()) {
                    continue;
                }
                generic_instances += usize::from(!callee.arguments.is_empty());
                if generic_instances > MAX_INSTANCES {
                    let message = format!("generic functions have over {MAX_INSTANCES} instances");
                    return errors.at(site, message);
                }
                let Some(target) = self.target(&callee, site) else {
                    return errors.at(site, "the impls that this needs only rest on each other");
                };
                if target != callee {
                    self.dispatch.insert(callee, target.clone());
                    if !seen.insert(target.clone()) {
                        continue;
                    }
                }
                pending.push((target, Some(site)));
            }
        }
    }

    fn is_library(&self, id: FunctionId) -> bool {
        self.functions[id.0 as usize]
            .as_ref()
            .is_some_and(|it| it.tracks_caller)
    }

    /// The functions that the body of `id` names. Checks it first if need be.
    fn mentions(&mut self, id: FunctionId) -> Rc<[(Instance, Span)]> {
        fn collect(expr: &mut Expr, found: &mut Vec<(Instance, Span)>) {
            let span = expr.span;
            found.extend(expr.instance().map(|instance| (instance.clone(), span)));
            expr.for_each_child_mut(&mut |child| collect(child, found));
        }
        if self.functions[id.0 as usize].is_none() {
            self.check(id);
        }
        let function = &mut self.functions[id.0 as usize];
        let mentions = self.mentions.entry(id).or_insert_with(|| {
            let mut found = Vec::new();
            function
                .iter_mut()
                .for_each(|it| collect(&mut it.body, &mut found));
            found.into()
        });
        mentions.clone()
    }

    /// What a call of `callee` runs.
    fn target(&mut self, callee: &Instance, site: Span) -> Option<Instance> {
        let names = self.catalog.names;
        let method = names.functions.get(callee.function.0 as usize);
        let Some((method, Owner::Trait(of_trait))) = method.map(|it| (it, it.owner)) else {
            return Some(callee.clone());
        };
        let (self_type, own_arguments) = callee.arguments.split_first()?;
        let specific = match self.catalog.evidence(self_type, of_trait)? {
            Evidence::Impl(id, arguments) => {
                let member = names.impls[id.0].members.get(&*method.name.text);
                member.map(|&function| Instance {
                    function,
                    arguments: [&arguments, own_arguments].concat().into(),
                })
            }
            Evidence::Structural => derive::structural(self.catalog, callee, site)
                .map(|function| Instance::of(self.add(function))),
        };
        specific.or_else(|| Some(callee.clone()))
    }
}

enum Progress {
    Waiting,
    Started,
    Done,
}

fn endless_instantiation(site: Span) -> Diagnostic {
    Diagnostic::new(site, "generic instantiation does not end")
        .label(format!(
            "the type arguments here grow past {} types",
            limits::MAX_TYPE_SIZE
        ))
        .help("a generic function is compiled for each type, so a recursive call cannot grow it")
}
