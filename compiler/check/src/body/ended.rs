//! Follows the paths through a function, to see that no alias is used after it has *ended*.
//!
//! An alias ends when its part, or a value that holds it, is changed other than through the alias.
//! An enum may then be of another variant, and a map may have moved its values.

use rustc_hash::FxHashMap;
use trimaran_syntax::{Diagnostic, Span};

use super::flow::{Facts, Flow, Paths, join};
use crate::errors::Errors;
use crate::*;

/// `aliases` has, for each alias, the first one of its pattern. Each is defined by a `let`.
pub fn check(
    body: &Expr,
    aliases: &FxHashMap<LocalId, LocalId>,
    locals: &[Local],
    errors: &Errors,
) {
    let mut flow = Aliases {
        errors,
        locals,
        patterns: aliases,
        in_scope: Vec::new(),
        paths: Paths::at_start(),
        uses: Vec::new(),
    };
    flow.expr(body);
}

/// The aliases that may have ended, each with the change that ends it.
type Ended = FxHashMap<LocalId, Change>;

impl Facts for Ended {
    fn merge(&mut self, other: Self) {
        self.extend(other);
    }
}

#[derive(Clone, Copy)]
struct Change {
    variable: LocalId,
    span: Span,
}

struct Aliases<'a> {
    errors: &'a Errors,
    locals: &'a [Local],
    patterns: &'a FxHashMap<LocalId, LocalId>,
    /// Each alias with its part, which may start at an earlier alias.
    in_scope: Vec<(LocalId, Place)>,
    paths: Paths<Ended>,
    /// Every use of an alias so far.
    uses: Vec<(LocalId, Span)>,
}

impl Flow for Aliases<'_> {
    type Facts = Ended;

    fn paths(&mut self) -> &mut Paths<Ended> {
        &mut self.paths
    }

    fn operation(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Local(id) => self.mention(*id, expr.span),
            ExprKind::Lend(place, _, call) => {
                self.change(place);
                self.expr(call);
                self.mention(place.local, place.span);
            }
            _ => {
                expr.for_each_child(&mut |child| self.expr(child));
                // The places of one call are all in use while any of them changes.
                expr.changed_places().for_each(|place| self.change(place));
                expr.changed_places()
                    .for_each(|place| self.mention(place.local, place.span));
            }
        }
    }

    fn block(&mut self, statements: &[Statement], value: &Expr) {
        let outer = self.in_scope.len();
        for statement in statements {
            let (Statement::Let(_, expr) | Statement::Expr(expr)) = statement;
            self.expr(expr);
            if let Statement::Let(Pattern::Bind(id, None), _) = statement
                && self.patterns.contains_key(id)
                && let Some(part) = expr.as_place()
            {
                self.paths.here.as_mut().and_then(|ended| ended.remove(id));
                self.in_scope.push((*id, part));
            }
        }
        self.expr(value);
        for (id, _) in self.in_scope.drain(outer..) {
            self.paths.here.as_mut().and_then(|ended| ended.remove(&id));
        }
    }

    /// What one turn ends is ended for every use in the next turn, and after the loop.
    fn repeat(&mut self, label: Label, body: &Expr) {
        let first_use = self.uses.len();
        self.expr(body);
        let Some(mut back) = self.paths.leave_loop(label) else {
            return;
        };
        back.retain(|id, _| self.part_of(*id).is_some());
        for &(id, span) in &self.uses[first_use..] {
            if let Some(&change) = back.get(&id) {
                self.report(id, span, change);
            }
        }
        if self.paths.here.is_some() {
            join(&mut self.paths.here, Some(back));
        }
    }
}

impl Aliases<'_> {
    fn mention(&mut self, id: LocalId, span: Span) {
        if !self.patterns.contains_key(&id) {
            return;
        }
        self.uses.push((id, span));
        if let Some(&change) = self.paths.here.as_ref().and_then(|ended| ended.get(&id)) {
            self.report(id, span, change);
        }
    }

    fn part_of(&self, alias: LocalId) -> Option<&Place> {
        let found = self.in_scope.iter().rfind(|(id, _)| *id == alias);
        found.map(|(_, part)| part)
    }

    /// Ends the aliases that overlap `place`, and those that overlap it as seen from each value that
    /// holds it, but not those through which it is reached.
    fn change(&mut self, place: &Place) {
        if self.in_scope.is_empty() {
            return;
        }
        let (mut whole, mut steps, mut through) = (place.local, place.steps.clone(), None);
        let mut ended = Vec::new();
        loop {
            for (id, part) in &self.in_scope {
                // The names of one pattern stand for different parts.
                let is_apart = through == self.patterns.get(id);
                let overlaps =
                    part.local == whole && !is_apart && steps_may_overlap(&part.steps, &steps);
                if overlaps || ended.contains(&part.local) {
                    ended.push(*id);
                }
            }
            let Some(part) = self.part_of(whole) else {
                break;
            };
            steps.splice(..0, part.steps.iter().cloned());
            (through, whole) = (self.patterns.get(&whole), part.local);
        }
        let change = Change {
            variable: whole,
            span: place.span,
        };
        if let Some(state) = &mut self.paths.here {
            state.extend(ended.into_iter().map(|id| (id, change)));
        }
    }

    fn report(&self, alias: LocalId, used: Span, change: Change) {
        let [name, changed] = [alias, change.variable].map(|id| &self.locals[id.0 as usize].name);
        let error = if name.is_empty() {
            Diagnostic::new(
                change.span,
                format!("`{changed}` is changed while a part of it is in use"),
            )
            .related(used, "this changes it in place")
            .help("make this change before or afterwards")
        } else {
            Diagnostic::new(
                change.span,
                format!("`{changed}` is changed while `{name}` stands for a part of it"),
            )
            .related(used, format!("`{name}` is used here afterwards"))
            .help(format!("make this change after the last use of `{name}`"))
        };
        self.errors.report(error);
    }
}
