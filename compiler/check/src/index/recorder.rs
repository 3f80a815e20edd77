//! Takes down what the checker finds out about names.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::ast::Name;
use trimaran_syntax::{FileId, Span};

use super::DefinitionKind;
use crate::names::Meaning;
use crate::{AdtId, Type};

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Item(Meaning),
    /// With the indices of the variant and the field.
    Field(AdtId, u32, usize),
    /// By the place of its name.
    TypeParameter(Span),
    /// By where the checker says it is declared, which may include a `mut`.
    Variable(Span),
    /// What the checker knows by itself, such as `i64` or `get_mut`.
    BuiltIn(DefinitionKind),
}

pub struct Recorder {
    files: FxHashSet<FileId>,
    cursor: Option<(FileId, u32)>,
    pub record: RefCell<Record>,
}

#[derive(Default)]
pub struct Record {
    pub mentions: Vec<(Name, Target)>,
    pub candidates: Vec<(String, Target)>,
    /// The place of each variable's name, and its signature, by its [`Target::Variable`].
    pub variables: FxHashMap<Span, (Span, String)>,
    pub expression: Option<(Span, String)>,
    /// Of the function that is being checked, whose types are not all known yet.
    pub open_variables: Vec<(Span, Name, Type)>,
    pub open_expression: Option<(Span, Type)>,
}

impl Recorder {
    pub fn new(files: &[FileId], cursor: Option<(FileId, u32)>) -> Recorder {
        Recorder {
            files: files.iter().copied().collect(),
            cursor,
            record: RefCell::default(),
        }
    }

    pub fn wants(&self, span: Span) -> bool {
        self.files.contains(&span.file)
    }

    pub fn has_cursor(&self, span: Span) -> bool {
        (self.cursor)
            .is_some_and(|(file, at)| file == span.file && span.start <= at && at < span.end)
    }

    pub fn mention(&self, name: &Name, target: Target) {
        if self.wants(name.span) {
            self.record
                .borrow_mut()
                .mentions
                .push((name.clone(), target));
        }
    }

    /// Says that `name` could stand at the cursor.
    pub fn offer(&self, name: &str, target: Target) {
        self.record
            .borrow_mut()
            .candidates
            .push((name.to_owned(), target));
    }

    pub fn take(&self) -> Record {
        self.record.take()
    }
}
