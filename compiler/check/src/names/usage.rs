//! Records which of the user's items and imports are mentioned, and from where.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{FileId, Span};

use super::{ImplId, Meaning, ModuleId, Names, Owner, TraitId};
use crate::{AdtId, FunctionId};

/// A declaration that can mention others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Adt(AdtId),
    Alias(usize),
    Trait(TraitId),
    Impl(ImplId),
    /// A constant too.
    Function(FunctionId),
}

impl Item {
    pub(super) fn of(meaning: Meaning) -> Option<Item> {
        match meaning {
            Meaning::Adt(id) | Meaning::Variant(id, _) => Some(Item::Adt(id)),
            Meaning::Alias(index) => Some(Item::Alias(index)),
            Meaning::Trait(id) => Some(Item::Trait(id)),
            Meaning::Function(id) => Some(Item::Function(id)),
            Meaning::Module(_) | Meaning::Broken => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Usage {
    /// The item whose declaration or body is being read.
    pub current: Cell<Option<Item>>,
    pub record: RefCell<Record>,
}

#[derive(Default)]
pub struct Record {
    /// Each item that mentions another, and that other. A `use` mentions from no item.
    pub mentions: FxHashSet<(Option<Item>, Item)>,
    /// The places of the names and globs through which something was found.
    pub bindings: FxHashSet<Span>,
    /// The modules in which another file has found something.
    pub modules: FxHashSet<ModuleId>,
    /// Each file, with each trait whose members it uses, and with that trait's module.
    pub traits: FxHashSet<(ModuleId, Meaning)>,
}

impl Record {
    /// Follows a change of the modules' ids, and forgets those that are gone.
    pub fn rename_scopes(&mut self, new: &FxHashMap<ModuleId, ModuleId>) {
        let renamed = |id: ModuleId| new.get(&id).copied();
        self.modules = self.modules.drain().filter_map(renamed).collect();
        let traits = self
            .traits
            .drain()
            .filter_map(|(file, source)| match source {
                Meaning::Module(module) => {
                    Some((renamed(file)?, Meaning::Module(renamed(module)?)))
                }
                _ => Some((renamed(file)?, source)),
            });
        self.traits = traits.collect();
    }
}

/// While it lives, what is mentioned is put down to one item.
pub struct Inside<'n> {
    current: &'n Cell<Option<Item>>,
    outer: Option<Item>,
}

impl Drop for Inside<'_> {
    fn drop(&mut self) {
        self.current.set(self.outer);
    }
}

impl Names<'_> {
    /// Gives what `work` mentions, which is code of `file`, instead of recording it.
    pub fn usage_of<T>(&self, file: FileId, work: impl FnOnce() -> T) -> (T, Record) {
        let earlier = self.usage.record.take();
        let result = work();
        let mut record = self.usage.record.replace(earlier);
        // Only a file's own code can use its private imports, and places in others may shift.
        record.bindings.retain(|binding| binding.file == file);
        (result, record)
    }

    /// Records what [`usage_of`](Self::usage_of) gave.
    pub fn add_usage(&self, usage: &Record) {
        let mut record = self.usage.record.borrow_mut();
        record.mentions.extend(&usage.mentions);
        record.bindings.extend(&usage.bindings);
        record.modules.extend(&usage.modules);
        record.traits.extend(&usage.traits);
    }

    /// Puts all mentions down to `item` until the result is dropped.
    pub fn enter(&self, item: Item) -> Inside<'_> {
        let current = &self.usage.current;
        let outer = current.replace(Some(item));
        Inside { current, outer }
    }

    /// Records a mention of a function or a constant, which may be a member of a type or a trait.
    pub fn mention_function(&self, from: ModuleId, id: FunctionId) {
        self.mention(from, Meaning::Function(id), &[]);
        let function = self.function(id);
        if let Owner::Trait(of_trait) = function.owner
            && !self.is_library(from)
        {
            let sources = [Meaning::Trait(of_trait), Meaning::Module(function.module)];
            let traits = &mut self.usage.record.borrow_mut().traits;
            traits.extend(sources.map(|source| (self.file_of(from), source)));
        }
    }

    /// Records that a name led to `meaning` through these bindings, each with its scope.
    pub(super) fn mention(&self, from: ModuleId, meaning: Meaning, through: &[(ModuleId, Span)]) {
        if self.is_library(from) {
            return;
        }
        let mut record = self.usage.record.borrow_mut();
        if let Some(item) = Item::of(meaning) {
            record.mentions.insert((self.usage.current.get(), item));
        }
        for &(scope, binding) in through {
            record.bindings.insert(binding);
            if scope != self.file_of(from) {
                record.modules.insert(scope);
            }
        }
    }
}
