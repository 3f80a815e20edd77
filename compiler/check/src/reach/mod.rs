//! Follows calls from the user's functions with their actual type arguments. On the way it checks
//! the library's functions, picks the impl of each trait call and writes the structural ones.

mod kept;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{Diagnostic, Span};

pub use self::kept::Kept;
use crate::catalog::Catalog;
use crate::dispatch::Dispatcher;
use crate::limits::{self, MAX_INSTANCES};
use crate::lint::{self, Notes};
use crate::typed::Dispatch;
use crate::{Expr, Function, FunctionId, Instance, LibraryCheck};

/// The functions that each body names, with the places.
type Mentions = FxHashMap<FunctionId, Rc<[(Instance, Span)]>>;

/// The functions of the program that is being checked: those declared, then those made here.
pub struct Bodies<'a> {
    catalog: &'a Catalog<'a>,
    kept: Kept,
    /// Whether a later check will want the traces of the bodies.
    is_in_session: bool,
    dispatcher: Dispatcher,
    /// The user's functions that have been checked, and their closures.
    users: Vec<FunctionId>,
    notes: Notes,
}

impl<'a> Bodies<'a> {
    pub fn new(catalog: &'a Catalog<'a>) -> Self {
        let mut kept = Kept::default();
        kept.functions = vec![None; catalog.names.functions.len()];
        Bodies {
            is_in_session: false,
            ..Bodies::resuming(catalog, kept)
        }
    }

    /// The bodies in `kept` are not checked again.
    pub fn resuming(catalog: &'a Catalog<'a>, kept: Kept) -> Self {
        Bodies {
            catalog,
            kept,
            is_in_session: true,
            dispatcher: Dispatcher::default(),
            users: Vec::new(),
            notes: Notes::default(),
        }
    }

    pub fn finish(self) -> (Kept, Dispatch) {
        (self.kept, self.dispatcher.into_table())
    }

    pub fn add(&mut self, function: Function) -> FunctionId {
        self.kept.functions.push(Some(function));
        FunctionId(self.kept.functions.len() as u32 - 1)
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
                // `reach` will want these, and by then the body has left the processor's cache.
                self.mentions(id);
                if catalog.function(id).generics.names.is_empty() {
                    roots.push(id);
                }
                if syntax.is_const() {
                    constants.insert(id, Progress::Waiting);
                }
            }
        }
        for id in names.function_ids() {
            self.forbid_constant_cycle(id, &mut constants, &mut Vec::new());
        }
        roots
    }

    /// Runs the checks that need all of the user's functions, which must be free of errors.
    pub fn lint(&self) {
        let with_body = |&id: &FunctionId| Some((id, self.kept.functions[id.0 as usize].as_ref()?));
        let functions: Vec<_> = self.users.iter().filter_map(with_body).collect();
        lint::check(self.catalog, &functions, &self.notes);
    }

    fn check(&mut self, id: FunctionId) {
        let closures = if self.is_in_session {
            self.recall_or_trace(id)
        } else {
            self.kept.check(self.catalog, id, &mut self.notes)
        };
        let names = self.catalog.names;
        if !names.is_library(names.function(id).module) {
            self.users.push(id);
            self.users.extend(closures.map(FunctionId));
        }
    }

    /// Has the effects of checking the body, and gives the ids of its closures.
    fn recall_or_trace(&mut self, id: FunctionId) -> Range<u32> {
        let (names, errors) = (self.catalog.names, self.catalog.errors);
        let (trace, is_lasting) = match self.kept.traces.remove(&id) {
            Some(trace) => {
                trace
                    .warnings
                    .iter()
                    .for_each(|it| errors.report(it.clone()));
                (trace, true)
            }
            None => self.kept.trace(self.catalog, id),
        };
        names.add_usage(&trace.usage);
        self.notes.extend(&trace.notes);
        let closures = trace.closures.clone();
        if is_lasting {
            self.kept.traces.insert(id, trace);
        }
        closures
    }

    /// `trail` has the constants that lead to this one, each with where it names the next.
    fn forbid_constant_cycle(
        &mut self,
        id: FunctionId,
        constants: &mut FxHashMap<FunctionId, Progress>,
        trail: &mut Vec<(FunctionId, Span)>,
    ) {
        match constants.get(&id) {
            None | Some(Progress::Done) => {}
            Some(Progress::Started) => {
                let start = trail.iter().position(|&(user, _)| user == id);
                let cycle = &trail[start.unwrap_or_default()..];
                self.catalog
                    .errors
                    .report(constant_cycle(self.catalog, cycle));
            }
            Some(Progress::Waiting) => {
                constants.insert(id, Progress::Started);
                for (mention, span) in self.mentions(id).iter() {
                    trail.push((id, *span));
                    self.forbid_constant_cycle(mention.function, constants, trail);
                    trail.pop();
                }
                constants.insert(id, Progress::Done);
            }
        }
    }

    /// Goes depth first, so that type arguments that grow without end meet the limit soon. It
    /// starts with all that the last of the `roots` leads to.
    pub fn reach(&mut self, roots: &[FunctionId]) {
        let mut search = Search::default();
        let mut roots = roots.iter().rev().map(|&id| Instance::of(id));
        loop {
            while let Some((caller, users_call)) = search.pending.pop() {
                let followed = self.follow(&caller, users_call, &mut search);
                followed.unwrap_or_else(|error| self.catalog.errors.report(*error));
                if !self.catalog.errors.is_empty() {
                    return;
                }
            }
            if let Some(root) = roots.find(|root| search.seen.insert(root.clone())) {
                search.pending.push((root, None));
                continue;
            }
            for (id, site) in self
                .dispatcher
                .refresh(self.catalog, &mut self.kept.functions)
            {
                self.kept.mentions.remove(&id);
                search.pending.push((Instance::of(id), Some(site)));
            }
            if search.pending.is_empty() {
                break;
            }
        }
        self.dispatcher
            .finish(self.catalog, &self.kept.functions, &search.seen);
    }

    /// Adds what `caller` names to the search. Errors in the library are placed at `users_call`.
    fn follow(
        &mut self,
        caller: &Instance,
        users_call: Option<Span>,
        search: &mut Search,
    ) -> Result<(), Box<Diagnostic>> {
        let mentions = self.mentions(caller.function);
        if !self.catalog.errors.is_empty() {
            return Ok(());
        }
        let in_library = self.is_library(caller.function);
        for (mention, span) in mentions.iter() {
            let site = users_call.filter(|_| in_library).unwrap_or(*span);
            let callee = mention.substitute(&caller.arguments);
            if callee.arguments.iter().any(limits::is_too_large) {
                return Err(endless_instantiation(site).into());
            }
            if !search.seen.insert(callee.clone()) {
                continue;
            }
            search.generic_instances += usize::from(!callee.arguments.is_empty());
            if search.generic_instances > MAX_INSTANCES {
                let message = format!("generic functions have over {MAX_INSTANCES} instances");
                return Err(Diagnostic::new(site, message).into());
            }
            let target =
                self.dispatcher
                    .resolve(self.catalog, &mut self.kept.functions, &callee, site);
            let circular =
                || Diagnostic::new(site, "the impls that this needs only rest on each other");
            let target = target.ok_or_else(circular)?;
            if target == callee || search.seen.insert(target.clone()) {
                search.pending.push((target, Some(site)));
            }
        }
        Ok(())
    }

    fn is_library(&self, id: FunctionId) -> bool {
        self.kept.functions[id.0 as usize]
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
        if self.kept.functions[id.0 as usize].is_none() {
            self.check(id);
        }
        let function = &mut self.kept.functions[id.0 as usize];
        let mentions = self.kept.mentions.entry(id).or_insert_with(|| {
            let mut found = Vec::new();
            function
                .iter_mut()
                .for_each(|it| collect(&mut it.body, &mut found));
            found.into()
        });
        mentions.clone()
    }
}

/// How far [`Bodies::reach`] has come.
#[derive(Default)]
struct Search {
    seen: FxHashSet<Instance>,
    /// Each with the call in the user's code that led to it.
    pending: Vec<(Instance, Option<Span>)>,
    generic_instances: usize,
}

enum Progress {
    Waiting,
    Started,
    Done,
}

/// Each constant of the `cycle` stands with the place at which it names the next.
fn constant_cycle(catalog: &Catalog, cycle: &[(FunctionId, Span)]) -> Diagnostic {
    const LINKS_SHOWN: usize = 10;
    let name = |index: usize| catalog.names.function(cycle[index % cycle.len()].0).name;
    let message = format!("the value of `{}` depends on itself", name(0));
    let mut error = Diagnostic::new(name(0).span, message);
    for (index, &(_, span)) in cycle.iter().enumerate().take(LINKS_SHOWN) {
        error = error.related(
            span,
            format!("`{}` needs `{}` here", name(index), name(index + 1)),
        );
    }
    error
}

fn endless_instantiation(site: Span) -> Diagnostic {
    Diagnostic::new(site, "generic instantiation does not end")
        .label(format!(
            "the type arguments here grow past {} types",
            limits::MAX_TYPE_SIZE
        ))
        .help("a generic function is compiled for each type, so a recursive call cannot grow it")
}
