//! `let r = a..b;`, after which a chain can start with `r` as it would with the range itself.
//!
//! The ends are kept in temporaries. The array is built only for uses outside chains. The bytes of a
//! string count as a range, whose one end is the string.
//!
//! So does a *walk*, such as the characters of a string, whose items can be found only from an end. One
//! use of it costs no more than to build its array, but many could cost far more. So it counts as a
//! range only until it is used in a loop or a closure that its `let` is not in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::*;

impl Checker<'_> {
    /// Keeps the ends of `value` if it is a range or a walk, and the variable `id` will never change.
    pub(super) fn name_range(
        &mut self,
        id: LocalId,
        value: &mut Expr,
        statements: &mut Vec<Statement>,
    ) {
        if self.builder().locals[id.0 as usize].mode != Mode::Immutable {
            return;
        }
        if self.is_walk(value) {
            let frame = &mut self.scopes.frame;
            frame.postponed.walks.insert(id, frame.loops.len());
        } else if !self.is_range(value) {
            return;
        }
        value.for_each_child_mut(&mut |end| {
            *end = self.builder().keep(end.take(), statements).get();
        });
        self.scopes.frame.postponed.ranges.insert(id, value.clone());
    }

    /// The range that `array` is the name of.
    pub(super) fn named_range(&self, array: &Expr) -> Option<&Expr> {
        match array.kind {
            ExprKind::Local(id) => self.scopes.frame.postponed.ranges.get(&id),
            _ => None,
        }
    }

    pub(super) fn is_named_walk(&self, array: &Expr) -> bool {
        self.named_range(array).is_some_and(|it| self.is_walk(it))
    }

    /// Computes each `r[i]` from the ends of `r`, unless `body` needs its array anyway.
    ///
    /// This waits for the whole body, so that a change to `r[i]` is refused as that of any variable.
    pub(super) fn index_named_ranges(&self, body: &mut Expr) {
        if !self.scopes.frame.postponed.ranges.is_empty() {
            let mut needed = FxHashSet::default();
            find_needed(body, &mut needed);
            self.index_by_ends(body, &needed);
        }
    }

    fn index_by_ends(&self, expr: &mut Expr, needed: &FxHashSet<LocalId>) {
        expr.for_each_child_mut(&mut |child| self.index_by_ends(child, needed));
        if let ExprKind::Index(array, index) = &mut expr.kind
            && matches!(array.kind, ExprKind::Local(id) if !needed.contains(&id))
            && self.named_range(array).is_some()
        {
            *expr = self.index_chain(array.take(), index.take(), expr.span);
        }
    }
}

/// Adds the variables that `expr` reads other than by an index.
fn find_needed(expr: &Expr, needed: &mut FxHashSet<LocalId>) {
    match &expr.kind {
        ExprKind::Local(id) => {
            needed.insert(*id);
        }
        ExprKind::Index(array, index) if matches!(array.kind, ExprKind::Local(_)) => {
            find_needed(index, needed);
        }
        _ => expr.for_each_child(&mut |child| find_needed(child, needed)),
    }
}

/// Takes out the `let` of each of the `ranges` whose array nothing reads.
pub fn drop_unread(body: &mut Expr, ranges: &FxHashMap<LocalId, Expr>, locals: &mut [Local]) {
    if ranges.is_empty() {
        return;
    }
    let mut unread: FxHashSet<LocalId> = ranges.keys().copied().collect();
    body.for_each(&mut |expr| {
        if let ExprKind::Local(id) = expr.kind {
            unread.remove(&id);
        }
    });
    drop_lets(body, &unread);
    // They have no value, so a debugger must not show them.
    for id in unread {
        locals[id.0 as usize].name.clear();
    }
}

fn drop_lets(expr: &mut Expr, unread: &FxHashSet<LocalId>) {
    if let ExprKind::Block(statements, _) = &mut expr.kind {
        statements.retain(
            |it| !matches!(it, Statement::Let(Pattern::Bind(id, None), _) if unread.contains(id)),
        );
    }
    expr.for_each_child_mut(&mut |child| drop_lets(child, unread));
}
