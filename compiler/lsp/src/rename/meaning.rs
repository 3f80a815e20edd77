//! What a program means, in terms that hold neither its names nor its offsets.

use std::collections::HashMap;
use std::sync::Arc;

use trimaran_check::{DefinitionKind, Index};
use trimaran_syntax::{Sources, Span};

use super::Refusal;
use crate::view::{Symbol, View};

pub struct Meaning {
    /// Each mention in the program, in order.
    bindings: Vec<(Span, Binding)>,
    has_main: bool,
    /// The strings in its code.
    pub texts: Vec<Arc<str>>,
    sources: Arc<Sources>,
}

#[derive(PartialEq)]
enum Binding {
    /// The position of the first mention that means the same. Its declaration is a mention too.
    Own(usize),
    /// A module or a part of the library, which no rename moves.
    Fixed(Option<Symbol>),
}

impl Meaning {
    /// `index` is that of all of the program's own files. Fails with the program's first error.
    pub fn of(view: &View, index: &Index) -> Result<Meaning, String> {
        let Some(program) = view.snapshot.program() else {
            let first = &view.snapshot.diagnostics()[0];
            let place = view.snapshot.sources().location(first.span);
            return Err(format!("{place}: {}", first.message));
        };
        let mut mentions: Vec<_> = index.mentions.iter().collect();
        mentions.sort_by_key(|it| view.snapshot.path_of(it.span.file));
        let mut firsts = HashMap::new();
        let bindings = mentions.iter().enumerate().map(|(position, mention)| {
            let definition = &mention.definition;
            let binding = match (definition.kind, definition.span) {
                (kind, Some(span))
                    if kind != DefinitionKind::Module && !view.is_library(span.file) =>
                {
                    Binding::Own(*firsts.entry((kind, span)).or_insert(position))
                }
                _ => Binding::Fixed(view.symbol(definition)),
            };
            (mention.span, binding)
        });
        Ok(Meaning {
            bindings: bindings.collect(),
            has_main: program.main.is_some(),
            texts: program.texts(),
            sources: view.snapshot.sources().clone(),
        })
    }

    pub fn require_bound_as(&self, other: &Meaning) -> Result<(), Refusal> {
        if self.has_main != other.has_main {
            return Err(Refusal::ChangesMain);
        }
        let pairs = self.bindings.iter().zip(&other.bindings);
        let alike = pairs.take_while(|(one, other)| one.1 == other.1).count();
        let mut differing = [self, other].into_iter();
        match differing.find_map(|it| Some(it.sources.location(it.bindings.get(alike)?.0))) {
            Some(place) => Err(Refusal::Rebinds(place.to_string())),
            None => Ok(()),
        }
    }
}
