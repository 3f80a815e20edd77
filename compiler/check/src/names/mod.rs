//! Gives every declaration a number, and every module a table of what its names mean.

mod declare;
mod imports;
mod lookup;
mod noting;
mod packages;
mod renumber;
mod unused;
mod usage;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trimaran_syntax::ast::{self, Name};
use trimaran_syntax::{Diagnostic, FileId, Span};

use crate::errors::Errors;
use crate::index::Recorder;
use crate::{AdtId, FunctionId, Intrinsic, Parsed};

pub use lookup::builtin_type;
pub use renumber::{Renumbering, ScopeKeys};
pub use usage::{Item, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TraitId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    input: Parsed<'a>,
    scopes: Vec<Scope>,
    /// One for each package.
    roots: Vec<packages::Root>,
    prelude: ModuleId,
    pub adts: Vec<AdtSyntax<'a>>,
    pub aliases: Vec<(ModuleId, &'a ast::Alias)>,
    pub traits: Vec<Container<'a, ast::Trait>>,
    pub impls: Vec<Container<'a, ast::Impl>>,
    pub functions: Vec<FunctionSyntax<'a>>,
    imports: Vec<imports::Pending<'a>>,
    usage: usage::Usage,
    embeddings: Cell<usize>,
    errors: &'a Errors,
    /// Takes down what each name means, if an editor has asked.
    pub recorder: Option<&'a Recorder>,
}

#[derive(Default)]
struct Scope {
    path: String,
    is_library: bool,
    package: usize,
    /// For the items of a function: the scope that the function stands in.
    enclosing: Option<ModuleId>,
    /// By [`Namespace`].
    entries: [FxHashMap<Rc<str>, Entry>; 2],
    /// What each `use …::*` named.
    globs: Vec<Entry>,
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
    /// The entry file. The library and the other modules of its package are its descendants.
    pub const ROOT: ModuleId = ModuleId(0);

    pub fn collect(input: Parsed<'a>, errors: &'a Errors) -> Names<'a> {
        Names::collect_with(input, errors, None)
    }

    pub fn collect_with(
        input: Parsed<'a>,
        errors: &'a Errors,
        recorder: Option<&'a Recorder>,
    ) -> Names<'a> {
        let mut names = Names::declared(input, errors);
        names.recorder = recorder;
        names.resolve_imports();
        names
    }

    /// The first half of [`collect`](Self::collect), whose imports are still to be resolved.
    pub fn declared(input: Parsed<'a>, errors: &'a Errors) -> Names<'a> {
        let mut names = Names {
            input,
            scopes: Vec::new(),
            roots: Vec::new(),
            prelude: Self::ROOT,
            adts: Vec::new(),
            aliases: Vec::new(),
            traits: Vec::new(),
            impls: Vec::new(),
            functions: Vec::new(),
            imports: Vec::new(),
            usage: usage::Usage::default(),
            embeddings: Cell::default(),
            errors,
            recorder: None,
        };
        names.add_packages();
        names.prelude = names.add_module(0, "std::prelude");
        for module in input.modules {
            let id = names.add_module(module.package, &module.path);
            module
                .tree
                .items
                .iter()
                .for_each(|item| names.declare(id, item));
            for name in &module.tree.broken {
                names.bind_broken(id, name, true);
            }
        }
        names
    }

    /// The bytes of the file at `path`, which `from` embeds. An error is a whole message.
    pub fn embedded(&self, from: FileId, path: &str) -> Result<Arc<[u8]>, String> {
        self.embeddings.set(self.embeddings.get() + 1);
        self.input.files.embedded(from, path)
    }

    /// How often a file has been asked for so far.
    pub fn embeddings(&self) -> usize {
        self.embeddings.get()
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

    /// `shapes` or `std::io`; empty for the entry file.
    pub fn path(&self, module: ModuleId) -> &str {
        &self.scopes[module.0].path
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

    /// Whether a method call in `from` considers the trait. One that is not `pub` counts only in
    /// its file, and one that is declared in a function only in that function. None counts in the
    /// dependencies of its package.
    pub fn can_see_trait(&self, from: ModuleId, id: TraitId) -> bool {
        let Container { module, syntax, .. } = self.traits[id.0];
        let scope = &self.scopes[module.0];
        let entry = scope.entries[Namespace::Types as usize].get(&syntax.name.text);
        if scope.enclosing.is_some() {
            self.outwards(from).any(|it| it == module)
        } else {
            self.can_see(from, module, entry.is_some_and(|it| it.public))
                && self.depends_on(from, module)
        }
    }

    /// `scope` and those around it, up to that of its file.
    fn outwards(&self, scope: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(scope), |it| self.scopes[it.0].enclosing)
    }

    fn file_of(&self, scope: ModuleId) -> ModuleId {
        self.outwards(scope).last().unwrap_or(scope)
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
