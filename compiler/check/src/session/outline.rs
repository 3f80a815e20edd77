//! The declarations of the user's files, as text.
//!
//! All that one item can know of another goes through a name that it writes. So words tell what
//! depends on what, and need no help from the rest of the checker.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::ast::{self, Definition, ItemKind};
use trimaran_syntax::{FileId, Sources, Span};

use crate::catalog::Catalog;
use crate::{Module, Parsed, Type};

/// A declaration is known by its file and its [`Declaration::fingerprint`].
pub type Key = (FileId, u64);

#[derive(Default)]
pub struct Outline {
    sources: Arc<Sources>,
    pub files: FxHashMap<FileId, Rc<FileOutline>>,
    /// For each declaration that is or holds an impl: what that impl adds to.
    pub extended: FxHashMap<Key, Vec<Reach>>,
}

pub struct FileOutline {
    place: Place,
    /// Those that have a text of their own come first, in the order of the source.
    pub declarations: Vec<Declaration>,
    /// Where the text of each of those ends.
    ends: Vec<u32>,
}

/// The module that a file is of.
#[derive(PartialEq, Hash)]
struct Place {
    package: usize,
    path: String,
    /// Other files are of it too, and see this one's private items.
    is_shared: bool,
}

/// An item of a file, an import, or the file's module itself.
pub struct Declaration {
    /// A hash of its text without comments and bodies, and of how many equal ones precede it.
    pub fingerprint: u64,
    /// The words of that text.
    pub words: FxHashSet<Box<str>>,
    /// What a change of it can affect.
    pub provides: Vec<Reach>,
}

/// The code in one file, or in all, that has one word, or any.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reach {
    pub file: Option<FileId>,
    pub word: Option<Rc<str>>,
}

impl Outline {
    /// A file that has not changed since `last` shares its outline with that.
    pub fn of(input: Parsed, last: &Outline) -> Outline {
        let own = input.modules.iter().filter(|it| !it.is_library());
        let mut files_of_module: FxHashMap<(usize, &str), usize> = FxHashMap::default();
        for module in own.clone() {
            *files_of_module
                .entry((module.package, &module.path))
                .or_default() += 1;
        }
        let files = own.map(|module| {
            let (file, place) = (
                module.file,
                Place {
                    package: module.package,
                    path: module.path.clone(),
                    is_shared: files_of_module[&(module.package, &*module.path)] > 1,
                },
            );
            let text = &input.sources.file(file).text;
            let is_same =
                |it: &&Rc<FileOutline>| it.place == place && last.sources.file(file).text == *text;
            let same = last.files.get(&file).filter(is_same).cloned();
            (
                file,
                same.unwrap_or_else(|| FileOutline::of(module, place, text).into()),
            )
        });
        Outline {
            sources: input.sources.clone(),
            files: files.collect(),
            extended: FxHashMap::default(),
        }
    }

    /// An impl matters only to code that gets to its type or, if that is the library's, its trait.
    pub fn attach_impls(&mut self, catalog: &Catalog) {
        let names = catalog.names;
        for (written, declared) in names.impls.iter().zip(&catalog.impls) {
            let Some(key) = self.key_at(written.syntax.ty.span) else {
                continue;
            };
            let of_type = match declared.ty {
                Type::ERROR => continue,
                Type::Adt(id, _) => self.declaration_at(names.adt(id).name.span),
                _ => None,
            };
            let of_trait =
                || self.declaration_at(names.traits[declared.of_trait?.0].syntax.name.span);
            let everything = || {
                vec![Reach {
                    file: None,
                    word: None,
                }]
            };
            let reaches = of_type
                .or_else(of_trait)
                .map_or_else(everything, |it| it.provides.clone());
            self.extended.entry(key).or_default().extend(reaches);
        }
    }

    /// The item of a file that holds this place. Nothing in the library.
    fn declaration_at(&self, span: Span) -> Option<&Declaration> {
        let file = self.files.get(&span.file)?;
        let index = file.ends.partition_point(|&end| end <= span.start);
        file.declarations.get(index)
    }

    pub fn key_at(&self, span: Span) -> Option<Key> {
        Some((span.file, self.declaration_at(span)?.fingerprint))
    }

    pub fn declarations(&self) -> impl Iterator<Item = (Key, &Declaration)> {
        self.files.iter().flat_map(|(&file, outline)| {
            let all = outline.declarations.iter();
            all.map(move |it| ((file, it.fingerprint), it))
        })
    }
}

impl FileOutline {
    fn of<'a>(module: &'a Module, place: Place, text: &str) -> FileOutline {
        let is_shared = place.is_shared;
        let mut outline = FileOutline {
            place,
            declarations: Vec::new(),
            ends: Vec::new(),
        };
        let mut seen = FxHashSet::default();
        let mut add = |text: &str, provides| {
            let mut hasher = DefaultHasher::new();
            (&outline.place, text).hash(&mut hasher);
            let mut fingerprint = hasher.finish();
            while !seen.insert(fingerprint) {
                fingerprint = fingerprint.wrapping_add(1);
            }
            let words = words(text).map(Box::from).collect();
            outline.declarations.push(Declaration {
                fingerprint,
                words,
                provides,
            });
        };
        let reach = |public: bool, word: Option<&Rc<str>>| Reach {
            file: (!public && !is_shared).then_some(module.file),
            word: word.cloned(),
        };

        // An item's text ends at the last `}` or `;` before the next one's name. Items inside a
        // constant's value are out of order, and then the whole file counts as one.
        let (items, bare) = (&module.tree.items, bare_text(&module.tree, text));
        let size = if items.is_sorted_by_key(anchor) {
            1
        } else {
            items.len()
        };
        let mut start = 0;
        for (index, group) in items.chunks(size).enumerate() {
            let next = items
                .get((index + 1) * size)
                .map_or(bare.len(), |it| anchor(it) as usize);
            let last = bare[..next].rfind(['}', ';']).map_or(0, |at| at + 1);
            let end = bare.ceil_char_boundary(last.max(anchor(&group[0]) as usize + 1).max(start));
            if !matches!(
                group,
                [ast::Item {
                    kind: ItemKind::Use(_),
                    ..
                }]
            ) {
                let given = |item: &'a ast::Item| {
                    names_given_by(item).map(move |name| reach(item.public, Some(&name.text)))
                };
                let parts = bare[start..end]
                    .split('\0')
                    .filter(|it| !it.trim().is_empty());
                add(
                    Vec::from_iter(parts).join(" ").trim(),
                    group.iter().flat_map(given).collect(),
                );
                outline.ends.push(end as u32);
            }
            start = end;
        }
        for item in items {
            if let ItemKind::Use(ast::Import { path, binding }) = &item.kind {
                let names = Vec::from_iter(path.iter().chain(binding).map(|name| &*name.text));
                let text = format!("{} {} {}", item.public, binding.is_some(), names.join(" "));
                add(
                    &text,
                    vec![reach(item.public, binding.as_ref().map(|it| &it.text))],
                );
            }
        }
        for name in &module.tree.broken {
            add(
                &format!("broken {name}"),
                vec![reach(true, Some(&name.text))],
            );
        }
        let steps = module.path.split_terminator("::");
        add(
            "",
            steps.map(|step| reach(true, Some(&step.into()))).collect(),
        );
        outline
    }
}

/// The text with a NUL for each byte of its comments and its functions' bodies. A body that
/// declares items stays.
fn bare_text(tree: &ast::File, text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for comment in &tree.comments {
        bytes[comment.range()].fill(0);
    }
    let functions = tree.items.iter().flat_map(functions_of);
    let bodies = functions
        .filter(|it| it.items.is_empty())
        .flat_map(|it| &it.body);
    for body in bodies {
        if let [blank @ .., last] = &mut bytes[body.span.range()] {
            blank.fill(0);
            *last = b'}';
        }
    }
    String::from_utf8(bytes).expect("a span holds whole characters")
}

fn functions_of(item: &ast::Item) -> Vec<&ast::Function> {
    let members = match &item.kind {
        ItemKind::Function(function) => return vec![function],
        ItemKind::Trait(it) => &it.members[..],
        ItemKind::Impl(it) => &it.members,
        _ => &[],
    };
    let functions = members
        .iter()
        .filter_map(|member| match &member.definition {
            Definition::Function(function) => Some(&**function),
            Definition::Const(_) => None,
        });
    functions.collect()
}

/// An offset in an item that lies before any `}` or `;` of it.
fn anchor(item: &ast::Item) -> u32 {
    match &item.kind {
        ItemKind::Use(import) => import.path[0].span.start,
        ItemKind::Impl(it) => it.ty.span.start,
        _ => names_given_by(item)
            .next()
            .map_or(0, |name| name.span.start),
    }
}

/// The names by which other code gets to an item, its own first.
fn names_given_by(item: &ast::Item) -> impl Iterator<Item = &ast::Name> {
    let names = match &item.kind {
        ItemKind::Function(it) | ItemKind::Extern(it) => vec![&it.name],
        ItemKind::Const(it) => vec![&it.name],
        ItemKind::Struct(it) => vec![&it.body.name],
        ItemKind::Alias(it) => vec![&it.name],
        ItemKind::Enum(it) => {
            let variants = it.variants.iter().map(|variant| &variant.name);
            [&it.name].into_iter().chain(variants).collect()
        }
        ItemKind::Trait(it) => {
            let members = it.members.iter().map(ast::Member::name);
            [&it.name]
                .into_iter()
                .chain(members)
                .chain(&it.broken)
                .collect()
        }
        ItemKind::Use(_) | ItemKind::Impl(_) => Vec::new(),
    };
    names.into_iter()
}

/// All that could be a name in `text`, also in its strings, where `{n:0width$}` has `width`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let names = runs.map(|run| run.trim_start_matches(|c: char| c.is_ascii_digit()));
    names.filter(|name| !name.is_empty())
}
