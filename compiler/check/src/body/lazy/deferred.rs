//! The parts of a chain that are lazy only where the rest of it may leave items unused.
//!
//! These are a method that has a twin `lazy_NAME`, such as `split`, `keys` or `chain`, and a `map` or
//! `filter` whose closure is [silent](super::silent). Where every item is used, their arrays are quicker.

use rustc_hash::FxHashSet;

use super::Checker;
use crate::body::iteration::Iteration;
use crate::catalog::Head;
use crate::typed::chains::{CONVERTERS, JOINER, MAPPERS, REARRANGERS, SLICERS, sequence_count};
use crate::*;

/// How much of a chain may be put off.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Deferral {
    /// For a reader that changes variables. A closure that waits keeps what it has captured, and its
    /// items, so a change to one of those would have to copy it.
    Sources,
    SourcesAndClosures,
}

impl<'a> Checker<'a> {
    /// Whether a reader that leaves some items of this array unused could be spared work.
    pub(in crate::body) fn is_deferrable(&self, array: &Expr) -> bool {
        self.defers(array, Deferral::SourcesAndClosures)
    }

    /// Another way to run the `for` with this label, if its `turn` may leave items of `array` unused.
    pub(in crate::body) fn iterate_deferred(
        &mut self,
        array: Expr,
        turn: &Expr,
        label: Label,
    ) -> Option<Iteration> {
        if !turn.may_leave_loop(label) {
            return None;
        }
        let mut read = FxHashSet::default();
        array.for_each(&mut |expr| {
            if let ExprKind::Local(id) = expr.kind {
                read.insert(id);
            }
        });
        let changes_them = |expr: &Expr| expr.changed_places().any(|it| read.contains(&it.local));
        let deferral = if turn.holds(&changes_them) {
            Deferral::Sources
        } else {
            Deferral::SourcesAndClosures
        };
        if !self.defers(&array, deferral) {
            return None;
        }
        let [element] = self.parts_of(&array.ty);
        let cursor = self.deferred_cursor(array, deferral);
        Some(self.iterate_cursor(cursor, &element))
    }

    /// Whether `sequence`, which is an array or a cursor, has a part that can be put off.
    pub(super) fn defers(&self, sequence: &Expr, deferral: Deferral) -> bool {
        let ExprKind::Call(Callee::Function(callee), _) = &sequence.kind else {
            return false;
        };
        if !self.is_users() {
            return false;
        }
        if self.lazy_source(callee).is_some() {
            return true;
        }
        match self.step_name(callee) {
            Some(JOINER) => true,
            Some(name) if MAPPERS.contains(&name) => {
                let closure = sequence.operands().nth(1);
                deferral == Deferral::SourcesAndClosures
                    && closure.is_some_and(|it| self.is_silent_closure(it))
            }
            Some(name) => {
                let mut sequences = sequence.operands().take(sequence_count(name));
                sequences.any(|it| self.defers(it, deferral))
            }
            None => false,
        }
    }

    /// A cursor over the items of an array or a cursor, which puts off all that it may.
    pub(super) fn deferred_cursor(&self, sequence: Expr, deferral: Deferral) -> Expr {
        if !self.defers(&sequence, deferral) {
            return match self.inference.shallow(&sequence.ty) {
                Type::Array(_) => self.cursor(sequence),
                _ => sequence,
            };
        }
        let span = sequence.span;
        let (callee, mut values) = super::into_call(sequence);
        if let Some(function) = self.lazy_source(&callee) {
            return self.library_call(Instance { function, ..callee }, values, span);
        }
        let name = self.step_name(&callee).unwrap_or_default();
        let count = sequence_count(name);
        for value in &mut values[..count] {
            *value = self.deferred_cursor(value.take(), deferral);
        }
        if CONVERTERS.contains(&name) {
            return values.remove(0);
        }
        // A twin's type arguments end with the types of its old cursors.
        let is_twin = self.catalog.function(callee.function).self_type.is_none();
        let types = &callee.arguments[..callee.arguments.len() - usize::from(is_twin) * count];
        if MAPPERS.contains(&name) || name == JOINER {
            self.lazy_call(&format!("lazy_{name}"), types, values, count, span)
        } else {
            self.lazy_call(name, types, values, count, span)
        }
    }

    /// The method that gives a cursor where `method` gives an array.
    fn lazy_source(&self, method: &Instance) -> Option<FunctionId> {
        let (catalog, names) = (self.catalog, self.catalog.names);
        let (syntax, declaration) = (
            names.function(method.function),
            catalog.function(method.function),
        );
        let is_array = matches!(declaration.signature.output, Type::Array(_));
        if !is_array || !names.is_library(syntax.module) {
            return None;
        }
        let head = Head::of(declaration.self_type.as_ref()?);
        let name = format!("lazy_{}", syntax.name);
        catalog.inherent.get(&(head, &name))?.first().copied()
    }

    /// The name of a method of arrays, or of its twin, that makes one sequence from another.
    fn step_name(&self, callee: &Instance) -> Option<&'a str> {
        let catalog = self.catalog;
        let name = &*catalog.names.function(callee.function).name.text;
        let lists = [&REARRANGERS[..], &SLICERS, &MAPPERS, &CONVERTERS, &[JOINER]];
        let is_step = lists.iter().any(|it| it.contains(&name))
            && (self.sequence_function(callee).is_some()
                || catalog.lazy_function(name) == Some(callee.function));
        is_step.then_some(name)
    }
}
