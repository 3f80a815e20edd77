//! Declarations.

use super::{Expr, Name, Path, Pattern, Type};
use crate::Span;

#[derive(Debug)]
pub struct File {
    pub items: Vec<Item>,
}

impl File {
    /// Every `use` of the file, those inside functions too.
    pub fn imports(&self) -> Vec<&Import> {
        let mut imports = Vec::new();
        let mut pending = vec![&self.items];
        while let Some(items) = pending.pop() {
            for item in items {
                match &item.kind {
                    ItemKind::Use(import) => imports.push(import),
                    ItemKind::Function(function) => pending.push(&function.items),
                    ItemKind::Trait(Trait { members, .. })
                    | ItemKind::Impl(Impl { members, .. }) => {
                        pending.extend(members.iter().filter_map(
                            |member| match &member.definition {
                                Definition::Function(function) => Some(&function.items),
                                Definition::Const(_) => None,
                            },
                        ));
                    }
                    _ => {}
                }
            }
        }
        imports
    }
}

#[derive(Debug)]
pub struct Item {
    pub public: bool,
    pub kind: ItemKind,
}

#[derive(Debug)]
pub enum ItemKind {
    Use(Import),
    Function(Function),
    Const(Const),
    Struct(Struct),
    Enum(Enum),
    Alias(Alias),
    Trait(Trait),
    Impl(Impl),
    /// One function of an `extern "C"` block.
    Extern(Function),
}

/// One leaf of a `use` tree. `mod name;` is `use name;`.
#[derive(Debug)]
pub struct Import {
    pub path: Vec<Name>,
    /// The name that it brings in, or nothing for `path::*`.
    pub binding: Option<Name>,
}

#[derive(Debug, Default)]
pub struct Generics {
    pub params: Vec<Name>,
    /// From `<T: Trait>` and from `where T: Trait`.
    pub bounds: Vec<(Name, Path)>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub is_test: bool,
    pub never_inline: bool,
    pub generics: Generics,
    pub params: Vec<Param>,
    pub output: Option<Type>,
    pub requires: Vec<Clause>,
    pub ensures: Vec<Clause>,
    pub body: Option<Expr>,
    /// Declared in any block of the body, and visible in all of it.
    pub items: Vec<Item>,
}

impl Function {
    pub fn has_receiver(&self) -> bool {
        let first = self.params.first();
        first.is_some_and(|param| param.pattern.as_name().is_some_and(|name| name.is("self")))
    }
}

/// A clause of a contract.
#[derive(Debug)]
pub struct Clause {
    pub condition: Expr,
    /// With its keyword.
    pub span: Span,
}

#[derive(Debug)]
pub struct Param {
    pub inout: bool,
    pub pattern: Pattern,
    /// Only `self` and a closure's parameters go without.
    pub ty: Option<Type>,
}

#[derive(Debug)]
pub struct Const {
    pub name: Name,
    pub ty: Type,
    pub value: Option<Expr>,
}

#[derive(Debug)]
pub struct Struct {
    pub generics: Generics,
    pub body: Variant,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Name,
    pub generics: Generics,
    pub variants: Vec<Variant>,
}

#[derive(Debug)]
pub struct Variant {
    pub name: Name,
    pub shape: Shape,
    pub fields: Vec<Field>,
    /// `= 3`
    pub discriminant: Option<i128>,
}

/// How the fields of a struct or a variant are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Unit,
    Positional,
    Named,
}

#[derive(Debug)]
pub struct Field {
    pub public: bool,
    /// `0`, `1` and so on where the fields are positional.
    pub name: Name,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Alias {
    pub name: Name,
    pub generics: Generics,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Trait {
    pub name: Name,
    pub supertraits: Vec<Path>,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub struct Impl {
    pub generics: Generics,
    pub of_trait: Option<Path>,
    pub ty: Type,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub struct Member {
    pub public: bool,
    pub definition: Definition,
}

#[derive(Debug)]
pub enum Definition {
    Function(Box<Function>),
    Const(Box<Const>),
}

impl Member {
    pub fn name(&self) -> &Name {
        match &self.definition {
            Definition::Function(function) => &function.name,
            Definition::Const(constant) => &constant.name,
        }
    }
}
