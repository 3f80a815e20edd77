//! Gives every declaration a number, and every module a table of what its names mean.

mod imports;
mod lookup;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use trimaran_syntax::ast::{self, Definition, ItemKind, Name};
use trimaran_syntax::{Diagnostic, Span};

use crate::errors::Errors;
use crate::{AdtId, FunctionId, Intrinsic, Module};

pub use lookup::builtin_type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TraitId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImplId(pub usize);

/// What a name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Module(ModuleId),
    Adt(AdtId),
    Alias(usize),
    Trait(TraitId),
    /// A constant too.
    Function(FunctionId),
    Variant(AdtId, u32),
    /// Stands for a failed import, so that its uses are not reported again.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Types,
    Values,
}

pub struct Names<'a> {
    scopes: Vec<Scope>,
    prelude: ModuleId,
    pub adts: Vec<AdtSyntax<'a>>,
    pub aliases: Vec<(ModuleId, &'a ast::Alias)>,
    pub traits: Vec<Container<'a, ast::Trait>>,
    pub impls: Vec<Container<'a, ast::Impl>>,
    pub functions: Vec<FunctionSyntax<'a>>,
    imports: Vec<imports::Pending<'a>>,
    errors: &'a Errors,
}

#[derive(Default)]
struct Scope {
    path: String,
    is_library: bool,
    /// For the items of a function: the scope that the function stands in.
    enclosing: Option<ModuleId>,
    /// By [`Namespace`].
    entries: [FxHashMap<Rc<str>, Entry>; 2],
    /// What `use …::*` named, and whether it was `pub`.
    globs: Vec<(Meaning, bool)>,
    children: FxHashMap<Rc<str>, ModuleId>,
}

#[derive(Clone, Copy)]
struct Entry {
    meaning: Meaning,
    public: bool,
    span: Span,
}

pub struct AdtSyntax<'a> {
    pub module: ModuleId,
    pub name: &'a Name,
    pub is_enum: bool,
    pub generics: &'a ast::Generics,
    pub variants: &'a [ast::Variant],
    pub variant_indices: FxHashMap<&'a str, u32>,
}

/// A trait or an impl.
pub struct Container<'a, T> {
    pub module: ModuleId,
    pub syntax: &'a T,
    pub members: FxHashMap<&'a str, FunctionId>,
}

impl<'a, T> Container<'a, T> {
    fn empty(module: ModuleId, syntax: &'a T) -> Self {
        let members = FxHashMap::default();
        Container {
            module,
            syntax,
            members,
        }
    }
}

#[derive(Clone, Copy)]
pub struct FunctionSyntax<'a> {
    pub module: ModuleId,
    /// Where its body looks names up: `module`, unless it declares items of its own.
    pub body_scope: ModuleId,
    pub name: &'a Name,
    pub public: bool,
    pub owner: Owner,
    pub source: Source<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Module,
    Trait(TraitId),
    Impl(ImplId),
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Function(&'a ast::Function),
    Const(&'a ast::Const),
    Extern(&'a ast::Function),
    Intrinsic(&'a ast::Function, Intrinsic),
}

impl<'a> FunctionSyntax<'a> {
    /// Nothing for a constant.
    pub fn header(&self) -> Option<&'a ast::Function> {
        match self.source {
            Source::Function(it) | Source::Extern(it) | Source::Intrinsic(it, _) => Some(it),
            Source::Const(_) => None,
        }
    }

    pub fn body(&self) -> Option<&'a ast::Expr> {
        match self.source {
            Source::Function(function) => function.body.as_ref(),
            Source::Const(constant) => constant.value.as_ref(),
            Source::Extern(_) | Source::Intrinsic(..) => None,
        }
    }

    pub fn is_const(&self) -> bool {
        self.header().is_none()
    }

    pub fn has_receiver(&self) -> bool {
        self.header().is_some_and(ast::Function::has_receiver)
    }
}

impl<'a> Names<'a> {
    /// The entry file, of which every other module is a descendant.
    pub const ROOT: ModuleId = ModuleId(0);

    pub fn collect(modules: &'a [Module], errors: &'a Errors) -> Names<'a> {
        let mut names = Names {
            scopes: vec![Scope::default()],
            prelude: Self::ROOT,
            adts: Vec::new(),
            aliases: Vec::new(),
            traits: Vec::new(),
            impls: Vec::new(),
            functions: Vec::new(),
            imports: Vec::new(),
            errors,
        };
        names.prelude = names.add_module("std::prelude");
        for module in modules {
            let id = names.add_module(&module.path);
            module
                .tree
                .items
                .iter()
                .for_each(|item| names.declare(id, item));
        }
        names.resolve_imports();
        names
    }

    pub fn function(&self, id: FunctionId) -> &FunctionSyntax<'a> {
        &self.functions[id.0 as usize]
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub fn adt(&self, id: AdtId) -> &AdtSyntax<'a> {
        &self.adts[id.0 as usize]
    }

    pub fn is_library(&self, module: ModuleId) -> bool {
        self.scopes[module.0].is_library
    }

    /// `name` with the path of its module before it.
    pub fn qualified(&self, module: ModuleId, name: &str) -> String {
        match &*self.scopes[module.0].path {
            "" => name.to_owned(),
            path => format!("{path}::{name}"),
        }
    }

    /// The library's modules hide nothing from each other.
    pub fn can_see(&self, from: ModuleId, owner: ModuleId, public: bool) -> bool {
        public
            || self.file_of(from) == self.file_of(owner)
            || (self.is_library(from) && self.is_library(owner))
    }

    /// `scope` and those around it, up to that of its file.
    fn outwards(&self, scope: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(scope), |it| self.scopes[it.0].enclosing)
    }

    fn file_of(&self, scope: ModuleId) -> ModuleId {
        self.outwards(scope).last().unwrap_or(scope)
    }

    fn add_module(&mut self, path: &str) -> ModuleId {
        let mut parent = Self::ROOT;
        for name in path.split_terminator("::") {
            let next = ModuleId(self.scopes.len());
            let children = &mut self.scopes[parent.0].children;
            let child = *children.entry(name.into()).or_insert(next);
            if child == next {
                self.scopes.push(Scope {
                    path: self.qualified(parent, name),
                    is_library: path.starts_with("std::"),
                    ..Scope::default()
                });
            }
            parent = child;
        }
        parent
    }

    fn declare(&mut self, module: ModuleId, item: &'a ast::Item) {
        let public = item.public;
        let (name, meaning) = match &item.kind {
            ItemKind::Use(import) => return self.imports.push((module, public, import)),
            ItemKind::Function(function) => {
                let is_intrinsic = self.scopes[module.0].path == Intrinsic::MODULE;
                let is_named = |it: &&Intrinsic| function.name.is(it.name());
                let source = match is_intrinsic.then(|| Intrinsic::ALL.iter().find(is_named)) {
                    Some(Some(&intrinsic)) => Source::Intrinsic(function, intrinsic),
                    _ => Source::Function(function),
                };
                return self.declare_function(module, public, &function.name, source);
            }
            ItemKind::Extern(it) => {
                return self.declare_function(module, public, &it.name, Source::Extern(it));
            }
            ItemKind::Const(it) => {
                return self.declare_function(module, public, &it.name, Source::Const(it));
            }
            ItemKind::Struct(it) => {
                let variants = std::slice::from_ref(&it.body);
                let name = &it.body.name;
                (
                    name,
                    self.add_adt(module, name, false, &it.generics, variants),
                )
            }
            ItemKind::Enum(it) => {
                let meaning = self.add_adt(module, &it.name, true, &it.generics, &it.variants);
                (&it.name, meaning)
            }
            ItemKind::Alias(alias) => {
                self.aliases.push((module, alias));
                (&alias.name, Meaning::Alias(self.aliases.len() - 1))
            }
            ItemKind::Trait(syntax) => {
                let id = TraitId(self.traits.len());
                self.traits.push(Container::empty(module, syntax));
                self.traits[id.0].members = self.members(module, Owner::Trait(id), &syntax.members);
                (&syntax.name, Meaning::Trait(id))
            }
            ItemKind::Impl(syntax) => {
                let id = ImplId(self.impls.len());
                self.impls.push(Container::empty(module, syntax));
                self.impls[id.0].members = self.members(module, Owner::Impl(id), &syntax.members);
                return;
            }
        };
        self.bind(module, Namespace::Types, name, meaning, public);
    }

    fn declare_function(
        &mut self,
        module: ModuleId,
        public: bool,
        name: &'a Name,
        source: Source<'a>,
    ) {
        let id = self.add_function(FunctionSyntax {
            module,
            body_scope: module,
            name,
            public,
            owner: Owner::Module,
            source,
        });
        self.bind(
            module,
            Namespace::Values,
            name,
            Meaning::Function(id),
            public,
        );
    }

    fn add_function(&mut self, mut function: FunctionSyntax<'a>) -> FunctionId {
        if let Some(header) = function.header().filter(|it| !it.items.is_empty()) {
            function.body_scope = ModuleId(self.scopes.len());
            self.scopes.push(Scope {
                path: self.qualified(function.module, &header.name.text),
                is_library: self.is_library(function.module),
                enclosing: Some(function.module),
                ..Scope::default()
            });
            header
                .items
                .iter()
                .for_each(|item| self.declare(function.body_scope, item));
        }
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }

    fn add_adt(
        &mut self,
        module: ModuleId,
        name: &'a Name,
        is_enum: bool,
        generics: &'a ast::Generics,
        variants: &'a [ast::Variant],
    ) -> Meaning {
        self.forbid_repeats(variants.iter().map(|variant| &variant.name));
        for variant in variants {
            self.forbid_repeats(variant.fields.iter().map(|field| &field.name));
        }
        let variant_names = variants.iter().map(|variant| &*variant.name.text);
        self.adts.push(AdtSyntax {
            module,
            name,
            is_enum,
            generics,
            variants,
            variant_indices: variant_names.zip(0..).collect(),
        });
        Meaning::Adt(AdtId(self.adts.len() as u32 - 1))
    }

    fn members(
        &mut self,
        module: ModuleId,
        owner: Owner,
        members: &'a [ast::Member],
    ) -> FxHashMap<&'a str, FunctionId> {
        self.forbid_repeats(members.iter().map(ast::Member::name));
        let members = members.iter().map(|member| {
            let id = self.add_function(FunctionSyntax {
                module,
                body_scope: module,
                name: member.name(),
                public: member.public || matches!(owner, Owner::Trait(_)),
                owner,
                source: match &member.definition {
                    Definition::Function(function) => Source::Function(function),
                    Definition::Const(constant) => Source::Const(constant),
                },
            });
            (&*member.name().text, id)
        });
        members.collect()
    }

    fn bind(
        &mut self,
        module: ModuleId,
        space: Namespace,
        name: &Name,
        meaning: Meaning,
        public: bool,
    ) {
        let entry = Entry {
            meaning,
            public,
            span: name.span,
        };
        let entries = &mut self.scopes[module.0].entries[space as usize];
        let first = entries.entry(name.text.clone()).or_insert(entry);
        if first.meaning != meaning && meaning != Meaning::Broken {
            self.errors.report(defined_twice(name, first.span));
        }
    }

    pub fn forbid_repeats<'n>(&self, names: impl IntoIterator<Item = &'n Name>) {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.errors.report(defined_twice(name, first));
            }
        }
    }
}

pub fn defined_twice(name: &Name, other: Span) -> Diagnostic {
    Diagnostic::new(name.span, format!("`{name}` is defined twice")).related(other, "also here")
}
