//! The bodies that a session carries from one check to the next.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::Diagnostic;

use super::Mentions;
use crate::catalog::Catalog;
use crate::lint::Notes;
use crate::names::{ModuleId, Record};
use crate::{Function, FunctionId, body};

/// This many ids stay free between the declared functions and the closures, so that more can be
/// declared while the closures keep their ids.
const ROOM: usize = 256;

/// The functions of a check, and what checking each body gave besides.
#[derive(Default)]
pub struct Kept {
    /// By [`FunctionId`].
    pub functions: Vec<Option<Function>>,
    pub(super) mentions: Mentions,
    pub(super) traces: FxHashMap<FunctionId, Trace>,
    /// No closure has a lower id.
    first_closure: usize,
    /// The names of the bodies that were not kept from the check before.
    pub checked_anew: Vec<String>,
}

/// All that checking one body leaves behind, apart from its functions.
pub(super) struct Trace {
    pub closures: Range<u32>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Notes,
    pub usage: Record,
}

impl Kept {
    /// Makes way for `declared` functions, and keeps only the bodies that are `still_valid`.
    pub fn retain(&mut self, declared: usize, still_valid: impl Fn(FunctionId) -> bool) {
        self.checked_anew.clear();
        self.traces
            .retain(|&id, _| (id.0 as usize) < declared && still_valid(id));
        let closures = self.traces.values().flat_map(|it| it.closures.clone());
        let ids: FxHashSet<FunctionId> = self
            .traces
            .keys()
            .copied()
            .chain(closures.map(FunctionId))
            .collect();
        let end = ids
            .iter()
            .map(|id| id.0 as usize + 1)
            .fold(self.first_closure, usize::max);
        // Each check leaves gaps among the closures. Once those are most of the table, it starts anew.
        let is_sparse = end > 16 * (declared + ROOM) + 4 * ids.len();
        if declared > self.first_closure || is_sparse {
            let first_closure = declared + declared / 8 + ROOM;
            *self = Kept {
                functions: vec![None; first_closure],
                first_closure,
                ..Kept::default()
            };
            return;
        }
        self.functions.truncate(end);
        for (id, function) in (0..).map(FunctionId).zip(&mut self.functions) {
            function.take_if(|_| !ids.contains(&id));
        }
        self.mentions.retain(|id, _| ids.contains(id));
    }

    /// Checks a body, and gives the ids of its closures.
    pub(super) fn check(
        &mut self,
        catalog: &Catalog,
        id: FunctionId,
        notes: &mut Notes,
    ) -> Range<u32> {
        let first_closure = FunctionId(self.functions.len() as u32);
        let (function, closures) = body::check(catalog, id, first_closure, notes);
        self.functions[id.0 as usize] = Some(function);
        self.functions.extend(closures.into_iter().map(Some));
        first_closure.0..self.functions.len() as u32
    }

    /// The same, with all that it leaves behind. Also says whether that holds for as long as the
    /// sources do, which it does not after an error or where a file is embedded.
    pub(super) fn trace(&mut self, catalog: &Catalog, id: FunctionId) -> (Trace, bool) {
        let (syntax, errors) = (catalog.names.function(id), catalog.errors);
        let before = (errors.count(), catalog.names.embeddings());
        let mut notes = Notes::default();
        let check = || errors.with_warnings(|| self.check(catalog, id, &mut notes));
        let ((closures, warnings), usage) = catalog.names.usage_of(syntax.name.span.file, check);
        let function = self.functions[id.0 as usize].as_ref();
        self.checked_anew.extend(function.map(|it| it.name.clone()));
        let trace = Trace {
            closures,
            warnings,
            notes,
            usage,
        };
        (
            trace,
            before == (errors.count(), catalog.names.embeddings()),
        )
    }

    /// Follows a change of the modules' ids.
    pub fn rename_scopes(&mut self, new: &FxHashMap<ModuleId, ModuleId>) {
        for trace in self.traces.values_mut() {
            trace.usage.rename_scopes(new);
        }
    }
}
