//! Enters each declaration in the tables, and binds its name in its module.

use rustc_hash::FxHashMap;
use trimaran_syntax::ast::{self, Definition, ItemKind, Name};

use super::{
    AdtSyntax, Container, Entry, FunctionSyntax, ImplId, Meaning, ModuleId, Names, Namespace,
    Owner, Scope, Source, TraitId, defined_twice,
};
use crate::{AdtId, FunctionId, Intrinsic};

impl<'a> Names<'a> {
    pub(super) fn add_module(&mut self, package: usize, path: &str) -> ModuleId {
        let mut parent = self.roots[package].module;
        for name in path.split_terminator("::") {
            let next = ModuleId(self.scopes.len());
            let children = &mut self.scopes[parent.0].children;
            let child = *children.entry(name.into()).or_insert(next);
            if child == next {
                self.scopes.push(Scope {
                    path: self.qualified(parent, name),
                    is_library: path.starts_with("std::"),
                    package,
                    ..Scope::default()
                });
            }
            parent = child;
        }
        parent
    }

    pub(super) fn declare(&mut self, module: ModuleId, item: &'a ast::Item) {
        let public = item.public;
        let (name, meaning) = match &item.kind {
            ItemKind::Use(import) => return self.imports.push((module, public, import)),
            ItemKind::Function(function) => {
                let scope = &self.scopes[module.0];
                let source = if scope.path == Intrinsic::MODULE {
                    // That module declares nothing else, and keeps their order.
                    let earlier = scope.entries[Namespace::Values as usize].len();
                    Source::Intrinsic(function, Intrinsic::ALL[earlier])
                } else {
                    Source::Function(function)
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
                package: self.scopes[function.module.0].package,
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

    /// Makes the uses of a name that has had its error cause no others.
    pub(super) fn bind_broken(&mut self, module: ModuleId, name: &Name, public: bool) {
        for space in [Namespace::Types, Namespace::Values] {
            self.bind(module, space, name, Meaning::Broken, public);
        }
    }

    pub(super) fn bind(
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
}
