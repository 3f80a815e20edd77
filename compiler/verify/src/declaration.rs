//! Where a function is declared, which the typed tree no longer says.

use trimaran_check::{Function, Program};
use trimaran_syntax::ast::{self, Definition, Item, ItemKind};
use trimaran_syntax::{Sources, Span, parse};

/// A function's header, and that of its `impl` or trait.
pub struct Declaration {
    pub name: String,
    pub owner: Owner,
    /// In the order of its type arguments: those of its owner, and then its own.
    pub type_parameters: Vec<String>,
    /// How many of those are its owner's.
    pub inherited: usize,
}

/// What a function is a member of. Types and traits are as they are written there.
#[derive(Clone)]
pub enum Owner {
    Module,
    Impl {
        of_trait: Option<String>,
        ty: String,
    },
    /// Its first type parameter is `Self`.
    Trait {
        name: String,
    },
}

impl Declaration {
    /// Nothing for a constant, a closure, or a function that the checker has written.
    pub fn of(program: &Program, function: &Function) -> Option<Declaration> {
        let file = parse(&program.sources, function.span.file).ok()?;
        let search = Search {
            sources: &program.sources,
            name: function.span,
        };
        search.in_items(&file.items)
    }
}

struct Search<'a> {
    sources: &'a Sources,
    name: Span,
}

impl Search<'_> {
    fn in_items(&self, items: &[Item]) -> Option<Declaration> {
        let written = |span| self.sources.text(span).to_owned();
        items.iter().find_map(|item| match &item.kind {
            ItemKind::Function(function) => self.in_function(function, &Owner::Module, &[]),
            ItemKind::Impl(it) => {
                let owner = Owner::Impl {
                    of_trait: it.of_trait.as_ref().map(|path| written(path.span)),
                    ty: written(it.ty.span),
                };
                self.in_members(&it.members, &owner, &names(&it.generics))
            }
            ItemKind::Trait(it) => {
                let name = it.name.to_string();
                let inherited = [vec!["Self".to_owned()], names(&it.generics)].concat();
                self.in_members(&it.members, &Owner::Trait { name }, &inherited)
            }
            _ => None,
        })
    }

    fn in_members(
        &self,
        members: &[ast::Member],
        owner: &Owner,
        inherited: &[String],
    ) -> Option<Declaration> {
        members.iter().find_map(|member| match &member.definition {
            Definition::Function(function) => self.in_function(function, owner, inherited),
            Definition::Const(_) => None,
        })
    }

    fn in_function(
        &self,
        function: &ast::Function,
        owner: &Owner,
        inherited: &[String],
    ) -> Option<Declaration> {
        if function.name.span != self.name {
            return self.in_items(&function.items);
        }
        Some(Declaration {
            name: function.name.to_string(),
            owner: owner.clone(),
            type_parameters: [inherited, &names(&function.generics)].concat(),
            inherited: inherited.len(),
        })
    }
}

fn names(generics: &ast::Generics) -> Vec<String> {
    generics.params.iter().map(ToString::to_string).collect()
}
