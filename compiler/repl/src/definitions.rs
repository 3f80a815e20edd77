//! The items of all cells. A newer one takes the place of those that define the same.

use std::ops::Range;
use std::rc::Rc;

use trimaran_syntax::ast::{self, ItemKind};
use trimaran_syntax::{Sources, Span, parse};

use crate::cell::{Cell, blank};
use crate::item::Item;

#[derive(Clone, Default)]
pub struct Definitions {
    /// The oldest first.
    all: Vec<Rc<Definition>>,
}

/// An item, or one member of a `use`, of an `extern` block or of an `impl` that is of no trait.
struct Definition {
    cell: usize,
    /// All of that cell.
    text: Rc<str>,
    /// The parts of the text that it consists of. Members share the frame of their item.
    ranges: Vec<Range<usize>>,
    /// Nothing for an item that is empty, which lasts only until the next cell.
    defines: Option<Defined>,
    /// How `:list` shows it.
    heading: String,
}

/// What a definition gives the program.
#[derive(PartialEq)]
enum Defined {
    Value(String),
    Type(String),
    /// It may be a value or a type.
    Import(String),
    Glob(String),
    Member {
        of_type: String,
        name: String,
    },
    /// Both as they are written.
    Impl {
        of_trait: String,
        for_type: String,
        is_generic: bool,
    },
}

/// The items that are left of one cell.
pub struct Module {
    pub cell: usize,
    pub original: Rc<str>,
    /// Spaces stand in for the rest of the original.
    pub text: String,
}

impl Definitions {
    pub fn add(&mut self, cell: &Cell) {
        let text: Rc<str> = cell.text.as_str().into();
        let new: Vec<_> = cell
            .items
            .iter()
            .flat_map(|item| Definition::of(cell.number, &text, item))
            .collect();
        let is_replaced = |old: &Defined| {
            new.iter()
                .flat_map(|it| &it.defines)
                .any(|it| it.replaces(old))
        };
        self.all.retain(|old| !old.defines.iter().all(is_replaced));
        self.all.extend(new.into_iter().map(Rc::new));
    }

    /// Drops what has this name, with the impls of or for it. Says whether there was any.
    pub fn remove(&mut self, name: &str) -> bool {
        let before = self.all.len();
        self.all
            .retain(|old| !old.defines.iter().any(|it| it.is_about(name)));
        self.all.len() < before
    }

    pub fn modules(&self) -> impl Iterator<Item = Module> {
        self.all.chunk_by(|a, b| a.cell == b.cell).map(|of_cell| {
            let (cell, original) = (of_cell[0].cell, of_cell[0].text.clone());
            let mut text = original.to_string();
            blank(&mut text, 0..original.len());
            for range in of_cell.iter().flat_map(|it| &it.ranges) {
                text.replace_range(range.clone(), &original[range.clone()]);
            }
            Module {
                cell,
                original,
                text,
            }
        })
    }

    /// Each trait with a type that it is implemented for, unless the impl is generic.
    pub fn impls(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.all.iter().flat_map(|it| &it.defines);
        all.filter_map(|defined| match defined {
            Defined::Impl {
                of_trait,
                for_type,
                is_generic: false,
            } => Some((&**of_trait, &**for_type)),
            _ => None,
        })
    }

    /// The start of each, on one line.
    pub fn headings(&self) -> impl Iterator<Item = String> {
        self.all.iter().map(|it| it.heading.clone())
    }
}

impl Definition {
    fn of(cell: usize, text: &Rc<str>, item: &Item) -> Vec<Definition> {
        let mut sources = Sources::default();
        let file = sources.add("", &text[item.range.clone()]);
        let items = parse(&sources, file).map_or(Vec::new(), |it| it.items);
        let new = |ranges, defines, heading| Definition {
            cell,
            text: text.clone(),
            ranges,
            defines,
            heading,
        };
        let whole = start_of(&text[item.range.clone()]);
        let of_member = |index: usize| start_of(&text[item.members[index].clone()]);
        let first = items.first();
        match first
            .map(|it| &it.kind)
            .filter(|_| !item.members.is_empty())
        {
            Some(ItemKind::Impl(it)) if it.of_trait.is_none() => {
                let members = it.members.iter().enumerate().map(|(index, member)| {
                    let defined = Defined::Member {
                        of_type: compact(&sources, it.ty.span),
                        name: member.name().to_string(),
                    };
                    let heading = format!("{whole}: {}", of_member(index));
                    new(item.with_only(index), Some(defined), heading)
                });
                members.collect()
            }
            Some(ItemKind::Use(_) | ItemKind::Extern(_)) => {
                let members = items.iter().enumerate().map(|(index, member)| {
                    let heading = match &member.kind {
                        ItemKind::Use(import) => spell(import),
                        _ => format!("{whole}: {}", of_member(index)),
                    };
                    new(
                        item.with_only(index),
                        Defined::by(member, &sources),
                        heading,
                    )
                });
                members.collect()
            }
            _ => {
                let defined = first.and_then(|it| Defined::by(it, &sources));
                vec![new(vec![item.range.clone()], defined, whole)]
            }
        }
    }
}

/// What an item or a member has before its body or its value, on one line.
fn start_of(text: &str) -> String {
    let start = text.split([';', '{', '=']).next().unwrap_or(text);
    Vec::from_iter(start.split_whitespace()).join(" ")
}

/// One leaf of a `use`, as a whole one.
fn spell(import: &ast::Import) -> String {
    let path = Vec::from_iter(import.path.iter().map(ToString::to_string)).join("::");
    match &import.binding {
        None => format!("use {path}::*"),
        Some(name) if import.path.last().is_some_and(|it| it.text == name.text) => {
            format!("use {path}")
        }
        Some(name) => format!("use {path} as {name}"),
    }
}

impl Defined {
    fn by(item: &ast::Item, sources: &Sources) -> Option<Defined> {
        Some(match &item.kind {
            ItemKind::Function(it) | ItemKind::Extern(it) => Defined::Value(it.name.to_string()),
            ItemKind::Const(it) => Defined::Value(it.name.to_string()),
            ItemKind::Struct(it) => Defined::Type(it.body.name.to_string()),
            ItemKind::Enum(it) => Defined::Type(it.name.to_string()),
            ItemKind::Alias(it) => Defined::Type(it.name.to_string()),
            ItemKind::Trait(it) => Defined::Type(it.name.to_string()),
            ItemKind::Use(it) => match &it.binding {
                Some(name) => Defined::Import(name.to_string()),
                None => Defined::Glob(it.path.last()?.to_string()),
            },
            ItemKind::Impl(it) => Defined::Impl {
                of_trait: compact(sources, it.of_trait.as_ref()?.span),
                for_type: compact(sources, it.ty.span),
                is_generic: !it.generics.params.is_empty(),
            },
        })
    }

    fn replaces(&self, old: &Defined) -> bool {
        use Defined::{Import, Type, Value};
        match (self, old) {
            (Import(new), Value(old) | Type(old)) | (Value(new) | Type(new), Import(old)) => {
                new == old
            }
            _ => self == old,
        }
    }

    fn is_about(&self, name: &str) -> bool {
        let is_it = |written: &str| written.split('<').next() == Some(name);
        match self {
            Defined::Value(it) | Defined::Type(it) | Defined::Import(it) | Defined::Glob(it) => {
                it == name
            }
            Defined::Member {
                of_type,
                name: member,
            } => is_it(of_type) || name == format!("{of_type}::{member}"),
            Defined::Impl {
                of_trait, for_type, ..
            } => is_it(of_trait) || is_it(for_type),
        }
    }
}

/// The text with one space for each run of white space.
fn compact(sources: &Sources, span: Span) -> String {
    Vec::from_iter(sources.text(span).split_whitespace()).join(" ")
}
