//! What each name in some files means, for an editor.
//!
//! The index resolves nothing itself. It runs the checker with a [`Recorder`], to which the checker
//! tells what it has found, so the two cannot disagree. A build has no recorder.

mod declarations;
mod describe;
mod recorder;
mod texts;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use trimaran_syntax::{FileId, Span};

use self::describe::Describer;
pub(crate) use self::recorder::{Recorder, Target};
use crate::catalog::Catalog;
use crate::errors::Errors;
use crate::lint::Notes;
use crate::names::Names;
use crate::{FunctionId, Parsed, body};

/// What is known of the names in some files. Code with errors gives as much as can be told.
#[derive(Debug, Default)]
pub struct Index {
    /// Each place where something is named, its declaration too, in the order of the sources. In
    /// `Point { x }` the field comes before the variable, and both have the same place.
    pub mentions: Vec<Mention>,
    /// The smallest expression around the cursor, and its type.
    pub expression: Option<(Span, String)>,
    /// What could stand in place of the name at the cursor, if that means nothing. Sorted by name.
    pub candidates: Vec<(String, Rc<Definition>)>,
}

/// One occurrence of a name.
#[derive(Clone, Debug)]
pub struct Mention {
    /// Where the name stands.
    pub span: Span,
    /// What it means. A member of an impl of a trait means the trait's member.
    pub definition: Rc<Definition>,
}

/// Something that has a name.
#[derive(Debug, PartialEq, Eq)]
pub struct Definition {
    /// What it is.
    pub kind: DefinitionKind,
    /// The name in its declaration, or the start of a module's file. Nothing for what has no
    /// source, such as `i64` or a folder of modules.
    pub span: Option<Span>,
    /// Its declaration in Tri, without any body.
    pub signature: String,
}

/// The kinds of [`Definition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DefinitionKind {
    /// A field of a struct or a variant.
    Field,
    /// A file, a folder or a package.
    Module,
    /// A struct.
    Struct,
    /// An enum.
    Enum,
    /// An alias, or a built-in type.
    Type,
    /// A trait.
    Trait,
    /// The `T` of `<T>`.
    TypeParameter,
    /// A function that takes no `self`.
    Function,
    /// A function that takes `self`.
    Method,
    /// A function of an `extern "C"` block, whose name is the linker's too.
    Extern,
    /// A `const`.
    Constant,
    /// A variant of an enum.
    Variant,
    /// A variable or a parameter.
    Variable,
}

/// Indexes `files` of a program. The `cursor` is a file and an offset in it.
///
/// The caller's stack must hold a recursion over trees of [`trimaran_syntax::MAX_DEPTH`].
pub fn index(input: Parsed, files: &[FileId], cursor: Option<(FileId, u32)>) -> Index {
    let (errors, recorder) = (Errors::default(), Recorder::new(files, cursor));
    let mut names = Names::collect_with(input, &errors, Some(&recorder));
    let module_files = names.module_files();
    let Some(catalog) = Catalog::build(&names, input.sources, &errors) else {
        return Index::default();
    };
    declarations::note_all(&catalog, &recorder);
    let first_closure = FunctionId(names.functions.len() as u32);
    for id in names.function_ids() {
        let function = names.function(id);
        if function.body().is_some() && recorder.wants(function.name.span) {
            // Many errors would make the checker stop listing what a type has.
            errors.take_errors();
            body::check(&catalog, id, first_closure, &mut Notes::default());
        }
    }

    let record = recorder.take();
    let describer = Describer {
        catalog: &catalog,
        module_files: &module_files,
        variables: &record.variables,
    };
    let mut described = FxHashMap::default();
    let mut definition = |target: Target| {
        let entry = described.entry(target);
        entry
            .or_insert_with(|| describer.describe(target).map(Rc::new))
            .clone()
    };
    // The checker also looks up names of its own, such as the methods behind operators.
    let written = record.mentions.iter();
    let written = written.filter(|(name, _)| name.is(input.sources.text(name.span)));
    let mentions = written.filter_map(|(name, target)| {
        Some(Mention {
            span: name.span,
            definition: definition(*target)?,
        })
    });
    let mut mentions: Vec<_> = mentions.collect();
    mentions.sort_by_key(|it| (it.span, it.definition.kind, it.definition.span));
    mentions.dedup_by_key(|it| (it.span, it.definition.kind, it.definition.span));

    let candidates = record.candidates.into_iter();
    let candidates = candidates.filter_map(|(name, target)| Some((name, definition(target)?)));
    let mut candidates: Vec<_> = candidates.collect();
    // Of two with one name, the first that was offered hides the other.
    candidates.sort_by(|a, b| a.0.cmp(&b.0));
    candidates.dedup_by(|a, b| a.0 == b.0);
    Index {
        mentions,
        expression: record.expression,
        candidates,
    }
}
