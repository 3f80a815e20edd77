//! Follows the paths through a function, to see that no alias is used after it has *ended*.
//!
//! An alias ends when its part, or a value that holds it, is changed other than through the alias.
//! An enum may then be of another variant, and a map may have moved its values.

use rustc_hash::FxHashMap;
use trimaran_syntax::{Diagnostic, Span};

use crate::errors::Errors;
use crate::*;

/// `aliases` has, for each alias, the first one of its pattern. Each is defined by a `let`.
pub fn check(
    body: &Expr,
    aliases: &FxHashMap<LocalId, LocalId>,
    locals: &[Local],
    errors: &Errors,
) {
    let mut flow = Flow {
        errors,
        locals,
        patterns: aliases,
        in_scope: Vec::new(),
        state: Some(FxHashMap::default()),
        loops: FxHashMap::default(),
        uses: Vec::new(),
    };
    flow.expr(body);
}

/// The aliases that may have ended, each with the change that ends it. Nothing if no path gets there.
type State = Option<FxHashMap<LocalId, Change>>;

#[derive(Clone, Copy)]
struct Change {
    variable: LocalId,
    span: Span,
}

/// Where the paths through a loop's body lead.
#[derive(Default)]
struct Jumps {
    out: State,
    back: State,
}

struct Flow<'a> {
    errors: &'a Errors,
    locals: &'a [Local],
    patterns: &'a FxHashMap<LocalId, LocalId>,
    /// Each alias with its part, which may start at an earlier alias.
    in_scope: Vec<(LocalId, Place)>,
    state: State,
    loops: FxHashMap<Label, Jumps>,
    /// Every use of an alias so far.
    uses: Vec<(LocalId, Span)>,
}

impl Flow<'_> {
    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Local(id) => self.mention(*id, expr.span),
            ExprKind::Block(statements, value) => self.block(statements, value),
            ExprKind::If(condition, then, otherwise) => {
                self.expr(condition);
                let before = self.state.clone();
                self.expr(then);
                let after_then = std::mem::replace(&mut self.state, before);
                self.expr(otherwise);
                join(&mut self.state, after_then);
            }
            ExprKind::Match(subject, arms) => {
                self.expr(subject);
                let mut end = None;
                for arm in arms {
                    arm.guard.iter().for_each(|guard| self.expr(guard));
                    let unmatched = self.state.clone();
                    self.expr(&arm.body);
                    join(&mut end, std::mem::replace(&mut self.state, unmatched));
                }
                self.state = end;
            }
            ExprKind::Loop(label, body) => self.repeat(*label, body),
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
        match expr.kind {
            ExprKind::Break(label, _) => join(
                &mut self.loops.entry(label).or_default().out,
                self.state.take(),
            ),
            ExprKind::Continue(label) => join(
                &mut self.loops.entry(label).or_default().back,
                self.state.take(),
            ),
            _ if expr.ty == Type::Never => self.state = None,
            _ => {}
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
                self.state.as_mut().and_then(|ended| ended.remove(id));
                self.in_scope.push((*id, part));
            }
        }
        self.expr(value);
        for (id, _) in self.in_scope.drain(outer..) {
            self.state.as_mut().and_then(|ended| ended.remove(&id));
        }
    }

    /// What one turn ends is ended for every use in the next turn, and after the loop.
    fn repeat(&mut self, label: Label, body: &Expr) {
        let first_use = self.uses.len();
        self.expr(body);
        let Jumps { out, mut back } = self.loops.remove(&label).unwrap_or_default();
        join(&mut back, std::mem::replace(&mut self.state, out));
        let Some(mut back) = back else { return };
        back.retain(|id, _| self.part_of(*id).is_some());
        for &(id, span) in &self.uses[first_use..] {
            if let Some(&change) = back.get(&id) {
                self.report(id, span, change);
            }
        }
        if self.state.is_some() {
            join(&mut self.state, Some(back));
        }
    }

    fn mention(&mut self, id: LocalId, span: Span) {
        if !self.patterns.contains_key(&id) {
            return;
        }
        self.uses.push((id, span));
        if let Some(&change) = self.state.as_ref().and_then(|ended| ended.get(&id)) {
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
        if let Some(state) = &mut self.state {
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

/// Adds the paths of `other` to those of `state`.
fn join(state: &mut State, other: State) {
    match (state.as_mut(), other) {
        (Some(state), Some(other)) => state.extend(other),
        (None, other) => *state = other,
        (_, None) => {}
    }
}
