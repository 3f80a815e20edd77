//! Warns of imports that nothing goes through, and of private items that nothing leads to.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::Diagnostic;
use trimaran_syntax::ast::Name;

use super::{ImplId, Item, Meaning, ModuleId, Names, Namespace, Owner, TraitId};
use crate::graph::reachable;
use crate::{AdtId, FunctionId};

impl Names<'_> {
    pub fn warn_of_unused_imports(&self) {
        let record = self.usage.record.borrow();
        let self_sufficient = self.modules_with_impls_or_tests();
        let globs = self.scopes.iter().flat_map(|scope| &scope.globs);
        let globs: FxHashMap<_, _> = globs.map(|glob| (glob.span, glob.meaning)).collect();
        for &(module, public, import) in &self.imports {
            let last = &import.path[import.path.len() - 1];
            let name = import.binding.as_ref().unwrap_or(last);
            if public || self.is_library(module) || is_silenced(name) {
                continue;
            }
            let scope = &self.scopes[module.0];
            let meaning = if import.binding.is_some() {
                let entry = scope.entries[Namespace::Types as usize].get(&name.text);
                entry.map(|entry| entry.meaning)
            } else {
                globs.get(&name.span).copied()
            };
            let serves_unnamed = match meaning {
                // Beside a lone file, it is the `use` that makes the module a part of the program.
                Some(Meaning::Module(used)) if import.binding.is_some() => {
                    !self.is_library(used)
                        && (record.modules.contains(&used) || self_sufficient.contains(&used))
                }
                Some(source) => record.traits.contains(&(self.file_of(module), source)),
                None => false,
            };
            if !serves_unnamed && !record.bindings.contains(&name.span) {
                let glob = if import.binding.is_some() { "" } else { "::*" };
                let message = format!("the import `{name}{glob}` is never used");
                let warning = Diagnostic::warning(name.span, message);
                self.errors.report(warning.help("remove it"));
            }
        }
    }

    /// The modules that add to a program even if no name in them is used.
    fn modules_with_impls_or_tests(&self) -> FxHashSet<ModuleId> {
        let functions = self.functions.iter();
        let tests = functions.filter(|it| it.header().is_some_and(|header| header.is_test));
        let of_impls = self.impls.iter().map(|it| it.module);
        of_impls.chain(tests.map(|it| it.module)).collect()
    }

    /// `impl_types` has, for each impl, the struct or enum of the user's that it is for.
    pub fn warn_of_unused_items(&self, impl_types: &[Option<AdtId>]) {
        let used = self.used_items(impl_types);
        for (item, kind, name) in self.users_items() {
            // The warning of an unused type or trait speaks for its members.
            let is_covered = self.owner_of(item).is_some_and(|it| !used.contains(&it));
            if !used.contains(&item) && !is_covered {
                let message = format!("the {kind} `{name}` is never used");
                let help = format!("remove it, make it `pub`, or name it `_{name}`");
                self.errors
                    .report(Diagnostic::warning(name.span, message).help(help));
            }
        }
    }

    /// The items that `main`, a test, or something public or silenced leads to.
    fn used_items(&self, impl_types: &[Option<AdtId>]) -> FxHashSet<Item> {
        let mut roots = Vec::new();
        let mut edges: FxHashMap<Item, Vec<Item>> = FxHashMap::default();
        let mut add = |from: Option<Item>, to: Item| match from {
            Some(from) => edges.entry(from).or_default().push(to),
            None => roots.push(to),
        };
        for &(from, to) in &self.usage.record.borrow().mentions {
            add(from, to);
        }
        for (index, ty) in impl_types.iter().enumerate() {
            add(ty.map(Item::Adt), Item::Impl(ImplId(index)));
        }
        for scope in self.scopes.iter().filter(|scope| !scope.is_library) {
            let entries = scope.entries.iter().flat_map(|entries| entries.values());
            let public = entries.filter(|entry| entry.public);
            for item in public.filter_map(|entry| Item::of(entry.meaning)) {
                add(None, item);
            }
        }
        for (item, _, name) in self.users_items() {
            let owner = self.owner_of(item);
            if is_silenced(name) || matches!(item, Item::Function(id) if self.is_kept(id)) {
                add(owner, item);
            }
            if let Some(owner) = owner {
                add(Some(item), owner);
            }
        }
        reachable(roots, &edges)
    }

    /// Whether a function has a purpose even if nothing names it.
    fn is_kept(&self, id: FunctionId) -> bool {
        let function = self.function(id);
        let is_test = function.header().is_some_and(|header| header.is_test);
        match function.owner {
            Owner::Module => is_test || function.name.is("main"),
            Owner::Trait(_) => true,
            Owner::Impl(id) => {
                is_test || function.public || self.impls[id.0].syntax.of_trait.is_some()
            }
        }
    }

    fn owner_of(&self, item: Item) -> Option<Item> {
        let Item::Function(id) = item else {
            return None;
        };
        match self.function(id).owner {
            Owner::Module => None,
            Owner::Trait(id) => Some(Item::Trait(id)),
            Owner::Impl(id) => Some(Item::Impl(id)),
        }
    }

    /// Each item of the user's that has a name, with what messages call its kind.
    fn users_items(&self) -> impl Iterator<Item = (Item, &'static str, &Name)> {
        let functions = self.function_ids().map(|id| {
            let it = self.function(id);
            let kind = if it.is_const() {
                "constant"
            } else {
                "function"
            };
            (it.module, (Item::Function(id), kind, it.name))
        });
        let adts = (0..).zip(&self.adts);
        let adts = adts.map(|(id, it)| (it.module, (Item::Adt(AdtId(id)), "type", it.name)));
        let aliases = self.aliases.iter().enumerate();
        let aliases =
            aliases.map(|(id, (module, it))| (*module, (Item::Alias(id), "type", &it.name)));
        let traits = self.traits.iter().enumerate().map(|(id, it)| {
            (
                it.module,
                (Item::Trait(TraitId(id)), "trait", &it.syntax.name),
            )
        });
        let all = functions.chain(adts).chain(aliases).chain(traits);
        all.filter(|(module, _)| !self.is_library(*module))
            .map(|(_, item)| item)
    }
}

fn is_silenced(name: &Name) -> bool {
    name.text.starts_with('_')
}
