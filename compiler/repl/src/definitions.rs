//! The items of all cells. A newer one takes the place of those that define the same.

use std::ops::Range;
use std::rc::Rc;

use trimaran_syntax::ast::{self, ItemKind};
use trimaran_syntax::{Sources, Span, parse};

use crate::cell::{Cell, Item, blank};

#[derive(Clone, Default)]
pub struct Definitions {
    /// The oldest first.
    all: Vec<Rc<Definition>>,
}

/// An item, or one member of an `impl` that is of no trait.
struct Definition {
    cell: usize,
    /// All of that cell.
    text: Rc<str>,
    /// The parts of the text that it consists of. Members share the frame of their `impl`.
    ranges: Vec<Range<usize>>,
    defines: Vec<Defined>,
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
        self.all.iter().map(|definition| {
            let parts = definition.ranges.iter().take(2).map(|range| {
                let text = &definition.text[range.clone()];
                let is_import = matches!(definition.defines[..], [Defined::Import(_), ..]);
                let start = text
                    .split(if is_import {
                        &[';'][..]
                    } else {
                        &[';', '{', '=']
                    })
                    .next();
                Vec::from_iter(start.unwrap_or(text).split_whitespace()).join(" ")
            });
            Vec::from_iter(parts).join(": ")
        })
    }
}

impl Definition {
    fn of(cell: usize, text: &Rc<str>, item: &Item) -> Vec<Definition> {
        let mut sources = Sources::default();
        let file = sources.add("", &text[item.range.clone()]);
        let items = parse(&sources, file).map_or(Vec::new(), |it| it.items);
        let new = |ranges, defines| Definition {
            cell,
            text: text.clone(),
            ranges,
            defines,
        };
        if let [
            ast::Item {
                kind: ItemKind::Impl(it),
                ..
            },
        ] = &items[..]
            && it.of_trait.is_none()
            && let (Some(first), Some(last)) = (item.members.first(), item.members.last())
        {
            let members = it.members.iter().zip(&item.members).map(|(member, range)| {
                let ranges = vec![
                    item.range.start..first.start,
                    range.clone(),
                    last.end..item.range.end,
                ];
                let of_type = compact(&sources, it.ty.span);
                new(
                    ranges,
                    vec![Defined::Member {
                        of_type,
                        name: member.name().to_string(),
                    }],
                )
            });
            return members.collect();
        }
        let defines = items.iter().filter_map(|item| Defined::by(item, &sources));
        vec![new(vec![item.range.clone()], defines.collect())]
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
