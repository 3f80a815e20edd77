//! Declarations.

use super::{Expr, Name, Path, Pattern, Type};
use crate::Span;

/// One source file.
#[derive(Debug, Default)]
pub struct File {
    /// In the order in which they are written.
    pub items: Vec<Item>,
    /// The names that the items which do not parse were meant to declare.
    pub broken: Vec<Name>,
    /// Every `//` and `/* */` comment, in the order in which they are written.
    pub comments: Vec<Span>,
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

/// A declaration in a file or a function.
#[derive(Debug)]
pub struct Item {
    /// Whether it is `pub`.
    pub public: bool,
    /// What it declares.
    pub kind: ItemKind,
}

/// The kinds of [`Item`].
#[derive(Debug)]
pub enum ItemKind {
    /// `use` or `mod`
    Use(Import),
    /// `fn`
    Function(Function),
    /// `const`
    Const(Const),
    /// `struct`
    Struct(Struct),
    /// `enum`
    Enum(Enum),
    /// `type`
    Alias(Alias),
    /// `trait`
    Trait(Trait),
    /// `impl`
    Impl(Impl),
    /// One function of an `extern "C"` block.
    Extern(Function),
}

/// One leaf of a `use` tree. `mod name;` is `use name;`.
#[derive(Debug)]
pub struct Import {
    /// The names between the `::`s. Never empty.
    pub path: Vec<Name>,
    /// The name that it brings in, or nothing for `path::*`.
    pub binding: Option<Name>,
}

/// The type parameters of an item, and their bounds.
#[derive(Debug, Default)]
pub struct Generics {
    /// The names between `<` and `>`.
    pub params: Vec<Name>,
    /// From `<T: Trait>` and from `where T: Trait`.
    pub bounds: Vec<(Name, Path)>,
}

/// A function or a method.
#[derive(Debug)]
pub struct Function {
    /// What follows `fn`.
    pub name: Name,
    /// Whether it is marked `#[test]`.
    pub is_test: bool,
    /// Set if it is marked `#[should_panic]`, to the text that the panic's message must hold.
    pub should_panic: Option<String>,
    /// Whether it is marked `#[inline(never)]`.
    pub never_inline: bool,
    /// Its own type parameters, without those of its impl.
    pub generics: Generics,
    /// Its parameters, `self` included.
    pub params: Vec<Param>,
    /// What follows `->`.
    pub output: Option<Type>,
    /// The clauses that are checked on entry.
    pub requires: Vec<Clause>,
    /// The clauses that are checked at every return.
    pub ensures: Vec<Clause>,
    /// Nothing for a C function, or a trait's method without a default.
    pub body: Option<Expr>,
    /// Declared in any block of the body, and visible in all of it.
    pub items: Vec<Item>,
}

impl Function {
    /// Whether its first parameter is `self`.
    pub fn has_receiver(&self) -> bool {
        let first = self.params.first();
        first.is_some_and(|param| param.pattern.as_name().is_some_and(|name| name.is("self")))
    }
}

/// A clause of a contract.
#[derive(Debug)]
pub struct Clause {
    /// What must hold.
    pub condition: Expr,
    /// With its keyword.
    pub span: Span,
}

/// A parameter of a function or a closure.
#[derive(Debug)]
pub struct Param {
    /// Whether it stands for a place of the caller's.
    pub inout: bool,
    /// Its name, or a pattern that takes the argument apart.
    pub pattern: Pattern,
    /// Only `self` and a closure's parameters go without.
    pub ty: Option<Type>,
}

/// `const NAME: Type = value;`
#[derive(Debug)]
pub struct Const {
    /// What follows `const`.
    pub name: Name,
    /// The type of its value.
    pub ty: Type,
    /// Nothing where a trait leaves the value to its impls.
    pub value: Option<Expr>,
}

/// The declaration of a struct.
#[derive(Debug)]
pub struct Struct {
    /// Its type parameters.
    pub generics: Generics,
    /// Its name and fields, which are written as a variant's are.
    pub body: Variant,
}

/// The declaration of an enum.
#[derive(Debug)]
pub struct Enum {
    /// What follows `enum`.
    pub name: Name,
    /// Its type parameters.
    pub generics: Generics,
    /// In the order in which they are written.
    pub variants: Vec<Variant>,
}

/// One variant of an enum, or the name and fields of a struct.
#[derive(Debug)]
pub struct Variant {
    /// The name of the variant or the struct.
    pub name: Name,
    /// How its fields are written.
    pub shape: Shape,
    /// In the order in which they are written.
    pub fields: Vec<Field>,
    /// `= 3`
    pub discriminant: Option<i128>,
    /// Whether it is a struct that derives `Default`, or the `#[default]` variant of an enum.
    pub is_default: bool,
}

/// How the fields of a struct or a variant are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `None`
    Unit,
    /// `Some(T)`
    Positional,
    /// `Point { x: i64 }`
    Named,
}

/// The declaration of one field.
#[derive(Debug)]
pub struct Field {
    /// Whether it can be used outside its file.
    pub public: bool,
    /// `0`, `1` and so on where the fields are positional.
    pub name: Name,
    /// The type of its value.
    pub ty: Type,
}

/// `type Name<T> = Type;`
#[derive(Debug)]
pub struct Alias {
    /// The new name.
    pub name: Name,
    /// Its type parameters.
    pub generics: Generics,
    /// The type that it stands for.
    pub ty: Type,
}

/// The declaration of a trait.
#[derive(Debug)]
pub struct Trait {
    /// What follows `trait`.
    pub name: Name,
    /// Its type parameters, without `Self`.
    pub generics: Generics,
    /// The traits that it extends.
    pub supertraits: Vec<Path>,
    /// Its methods and constants.
    pub members: Vec<Member>,
    /// The names of the members that do not parse.
    pub broken: Vec<Name>,
}

/// `impl Type { … }` or `impl Trait for Type { … }`
#[derive(Debug)]
pub struct Impl {
    /// The type parameters that all members share.
    pub generics: Generics,
    /// The trait that it implements, if any.
    pub of_trait: Option<Path>,
    /// The type that gets the members.
    pub ty: Type,
    /// Its methods and constants.
    pub members: Vec<Member>,
    /// The names of the members that do not parse.
    pub broken: Vec<Name>,
}

/// A function or a constant in a trait or an impl.
#[derive(Debug)]
pub struct Member {
    /// Whether it is `pub`.
    pub public: bool,
    /// The function or the constant itself.
    pub definition: Definition,
}

/// The kinds of [`Member`].
#[derive(Debug)]
pub enum Definition {
    /// A method or an associated function.
    Function(Box<Function>),
    /// An associated constant.
    Const(Box<Const>),
}

impl Member {
    /// The name of the function or the constant.
    pub fn name(&self) -> &Name {
        match &self.definition {
            Definition::Function(function) => &function.name,
            Definition::Const(constant) => &constant.name,
        }
    }
}
