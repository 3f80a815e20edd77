//! What a name means from inside a module, and what to say when it means nothing.

use trimaran_syntax::ast::Name;
use trimaran_syntax::{Diagnostic, Span};

use super::{Entry, Meaning, ModuleId, Names, Namespace};
use crate::{IntType, Type, hints};

const NAMESPACES: [Namespace; 2] = [Namespace::Types, Namespace::Values];

pub(super) const OTHER_BUILTINS: [(&str, Type); 5] = [
    ("f64", Type::Float),
    ("bool", Type::Bool),
    ("char", Type::Char),
    ("String", Type::String),
    ("Ptr", Type::Ptr),
];

pub fn builtin_type(name: &str) -> Option<Type> {
    let other = || OTHER_BUILTINS.into_iter().find(|(it, _)| *it == name);
    IntType::named(name)
        .map(Type::Int)
        .or_else(|| Some(other()?.1))
}

/// The way that the search for one name takes.
#[derive(Default)]
struct Trail {
    /// The modules whose globs have been searched, since those may form a cycle.
    visited: Vec<ModuleId>,
    /// The names and globs that led to the result, each with its scope.
    bindings: Vec<(ModuleId, Span)>,
}

impl Names<'_> {
    /// The first name of a path. What it finds counts as used.
    pub fn lookup(&self, from: ModuleId, space: Namespace, name: &str) -> Option<Meaning> {
        let mut trail = Trail::default();
        let meaning = self.search(from, space, name, &mut trail)?;
        self.mention(from, meaning, &trail.bindings);
        Some(meaning)
    }

    /// Like [`lookup`](Self::lookup), for a name that may turn out to be something else.
    pub fn peek(&self, from: ModuleId, space: Namespace, name: &str) -> Option<Meaning> {
        self.search(from, space, name, &mut Trail::default())
    }

    fn search(
        &self,
        from: ModuleId,
        space: Namespace,
        name: &str,
        trail: &mut Trail,
    ) -> Option<Meaning> {
        self.outwards(from)
            .find_map(|scope| self.in_scope(from, scope, space, name, trail))
            .or_else(|| self.in_scope(Self::ROOT, self.prelude, space, name, trail))
            .or_else(|| {
                self.top_module(from, name)
                    .filter(|_| space == Namespace::Types)
            })
    }

    /// A later name of a path. What it finds counts as used.
    pub fn member(
        &self,
        from: ModuleId,
        parent: Meaning,
        space: Namespace,
        name: &str,
    ) -> Option<Meaning> {
        let mut trail = Trail::default();
        let meaning = self
            .member_through(from, parent, space, name, &mut trail)
            .or_else(|| match (parent, space) {
                (Meaning::Module(module), Namespace::Types)
                    if !self.hides_modules(from, module) =>
                {
                    self.child(module, name)
                }
                _ => None,
            })?;
        self.mention(from, meaning, &trail.bindings);
        Some(meaning)
    }

    /// An item of `std::lang`, where the library keeps what the compiler needs.
    pub fn lang_item(&self, space: Namespace, name: &str) -> Option<Meaning> {
        let lang = self.child(self.std(), "lang")?;
        self.member(self.prelude, lang, space, name)
    }

    pub(super) fn top_module(&self, from: ModuleId, name: &str) -> Option<Meaning> {
        match name {
            "std" => self.child(Self::ROOT, name),
            "intrinsic" if self.is_library(from) => self.child(self.std(), name),
            _ if self.is_library(from) => None,
            "crate" => Some(Meaning::Module(self.crate_of(from))),
            _ => self.module_or_package(from, name),
        }
    }

    fn std(&self) -> ModuleId {
        self.scopes[Self::ROOT.0].children["std"]
    }

    pub(super) fn child(&self, parent: ModuleId, name: &str) -> Option<Meaning> {
        let child = self.scopes[parent.0].children.get(name)?;
        Some(Meaning::Module(*child))
    }

    fn member_through(
        &self,
        from: ModuleId,
        parent: Meaning,
        space: Namespace,
        name: &str,
        trail: &mut Trail,
    ) -> Option<Meaning> {
        match parent {
            Meaning::Module(module) => self.in_scope(from, module, space, name, trail),
            Meaning::Adt(id) if space == Namespace::Values && self.adt(id).is_enum => {
                let index = self.adt(id).variant_indices.get(name)?;
                Some(Meaning::Variant(id, *index))
            }
            Meaning::Broken => Some(Meaning::Broken),
            _ => None,
        }
    }

    fn in_scope(
        &self,
        from: ModuleId,
        module: ModuleId,
        space: Namespace,
        name: &str,
        trail: &mut Trail,
    ) -> Option<Meaning> {
        let scope = &self.scopes[module.0];
        let is_visible = |entry: &Entry| self.can_see(from, module, entry.public);
        let (entry, meaning) = match scope.entries[space as usize].get(name) {
            Some(entry) if is_visible(entry) => (entry, entry.meaning),
            None if !scope.globs.is_empty() && !trail.visited.contains(&module) => {
                trail.visited.push(module);
                let mut globs = scope.globs.iter().filter(|glob| is_visible(glob));
                globs.find_map(|glob| {
                    Some((
                        glob,
                        self.member_through(from, glob.meaning, space, name, trail)?,
                    ))
                })?
            }
            _ => return None,
        };
        trail.bindings.push((module, entry.span));
        Some(meaning)
    }

    /// The help for a first name that means nothing. `nearby` are other names in scope.
    pub fn suggest<'n>(
        &'n self,
        from: ModuleId,
        space: Namespace,
        name: &str,
        nearby: impl IntoIterator<Item = &'n str>,
    ) -> Option<String> {
        if self.errors.has_enough() {
            return None;
        }
        let mut candidates: Vec<&str> = nearby.into_iter().collect();
        candidates.extend(
            self.outwards(from)
                .flat_map(|scope| self.visible(from, scope, space)),
        );
        candidates.extend(self.visible(Self::ROOT, self.prelude, space));
        if space == Namespace::Types {
            candidates.extend(OTHER_BUILTINS.map(|(name, _)| name));
            candidates.extend(IntType::ALL.map(IntType::name));
        }
        hints::for_rust_name(name)
            .map(str::to_owned)
            .or_else(|| self.suggest_import(from, space, name))
            .or_else(|| hints::near_name(name, candidates))
    }

    fn suggest_import(&self, from: ModuleId, space: Namespace, name: &str) -> Option<String> {
        let has_variant = |adt: &&super::AdtSyntax| {
            adt.is_enum
                && self.file_of(adt.module) == self.file_of(from)
                && adt.variant_indices.contains_key(name)
        };
        if let Some(adt) = self.adts.iter().find(has_variant) {
            return Some(format!(
                "a variant goes with its enum: `{}::{name}`",
                adt.name
            ));
        }
        let exports = |scope: &super::Scope| {
            let entry = scope.entries[space as usize].get(name);
            entry.is_some_and(|entry| entry.public)
                || (space == Namespace::Types && scope.children.contains_key(name))
        };
        let mut exporters = self.scopes.iter().enumerate().filter(|(_, it)| exports(it));
        let path = exporters.find_map(|(index, _)| self.path_from(from, ModuleId(index)))?;
        Some(format!("import it with `use {path}::{name};`"))
    }

    fn visible(&self, from: ModuleId, module: ModuleId, space: Namespace) -> Vec<&str> {
        let scope = &self.scopes[module.0];
        let entries = scope.entries[space as usize].iter();
        let entries = entries.filter(|(_, entry)| self.can_see(from, module, entry.public));
        let children = scope
            .children
            .keys()
            .filter(|_| space == Namespace::Types && !self.hides_modules(from, module));
        let names = entries.map(|(name, _)| name).chain(children);
        names.map(|name| &**name).collect()
    }

    /// Why [`member`](Self::member) found nothing.
    pub fn no_member(&self, from: ModuleId, parent: Meaning, name: &Name) -> Diagnostic {
        self.offer_members(from, parent, name);
        let error = |message: String| Diagnostic::new(name.span, message);
        match parent {
            Meaning::Module(module) => {
                let scope = &self.scopes[module.0];
                let path = if module == Self::ROOT {
                    "crate"
                } else {
                    &scope.path
                };
                let entry = scope.entries.iter().find_map(|it| it.get(&name.text));
                match entry.filter(|entry| !self.can_see(from, module, entry.public)) {
                    Some(entry) => {
                        let error = error(format!("`{name}` is private to `{path}`"));
                        if scope.is_library {
                            return error;
                        }
                        error.related(entry.span, "write `pub` before this to export it")
                    }
                    None if self.hides_modules(from, module)
                        && scope.children.contains_key(&name.text) =>
                    {
                        error(format!("the module `{name}` is private to `{path}`")).help(format!(
                            "`pub use {name};` in that package's lib.tri exports it"
                        ))
                    }
                    None => {
                        let others = NAMESPACES.map(|space| self.visible(from, module, space));
                        error(format!("`{path}` has no `{name}`"))
                            .maybe_help(hints::near_name(&name.text, others.concat()))
                    }
                }
            }
            Meaning::Adt(id) => {
                let adt = self.adt(id);
                let variants = adt.variant_indices.keys().copied();
                error(format!("`{}` has no variant `{name}`", adt.name))
                    .maybe_help(hints::near_name(&name.text, variants))
            }
            _ => error(format!(
                "what stands before `{name}` is not a module or an enum"
            )),
        }
    }
}
