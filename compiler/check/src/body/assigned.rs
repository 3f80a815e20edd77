//! Follows the paths through a function, to see that each variable of a `let` without a value is
//! assigned before it is used, and at most once unless it is `mut`.
//!
//! As in Rust, a condition may go either way whatever its value.

use rustc_hash::FxHashMap;
use trimaran_syntax::{Diagnostic, Span};

use super::Checker;
use super::flow::{Facts, Flow, Paths, State, join};
use crate::errors::Errors;
use crate::*;

impl Checker<'_> {
    pub(super) fn require_assigned(
        &self,
        body: &Expr,
        unset: &FxHashMap<LocalId, Mode>,
        locals: &[Local],
    ) {
        if unset.is_empty() {
            return;
        }
        if unset.len() > limits::MAX_UNSET {
            let message = format!(
                "this function declares more than {} variables without a value",
                limits::MAX_UNSET
            );
            let error = Diagnostic::new(body.span, message);
            return self.report(error.help("give them values, or split the function"));
        }
        let mut flow = Assignments {
            errors: self.catalog.errors,
            locals,
            unset,
            paths: Paths::at_start(),
            latest: FxHashMap::default(),
        };
        flow.expr(body);
    }
}

/// The variables that may lack a value at a point.
type Lacking = FxHashMap<LocalId, Lack>;

impl Facts for Lacking {
    fn merge(&mut self, other: Self) {
        for (id, lack) in self.iter_mut() {
            if other.get(id) != Some(lack) {
                *lack = Lack::OnSomePaths;
            }
        }
        for id in other.into_keys() {
            self.entry(id).or_insert(Lack::OnSomePaths);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Lack {
    OnEveryPath,
    OnSomePaths,
}

struct Assignments<'a> {
    errors: &'a Errors,
    locals: &'a [Local],
    unset: &'a FxHashMap<LocalId, Mode>,
    paths: Paths<Lacking>,
    /// The latest assignment that was seen of each variable.
    latest: FxHashMap<LocalId, Span>,
}

impl Flow for Assignments<'_> {
    type Facts = Lacking;

    fn paths(&mut self) -> &mut Paths<Lacking> {
        &mut self.paths
    }

    fn operation(&mut self, expr: &Expr) {
        expr.for_each_child(&mut |child| self.expr(child));
        match &expr.kind {
            ExprKind::Local(id) => self.read(*id, expr.span),
            ExprKind::Assign(place, None, _) if place.steps.is_empty() => {
                self.assign(place.local, place.span)
            }
            ExprKind::Assign(place, ..) | ExprKind::Lend(place, ..) => self.change(place),
            ExprKind::Call(_, arguments) => {
                for argument in arguments {
                    if let Argument::Inout(place) = argument {
                        self.change(place);
                    }
                }
            }
            _ => {}
        }
    }

    fn block(&mut self, statements: &[Statement], value: &Expr) {
        let mut declared = Vec::new();
        for statement in statements {
            match (statement, &mut self.paths.here) {
                (Statement::Let(Pattern::Bind(id, None), _), Some(state))
                    if self.unset.contains_key(id) =>
                {
                    state.insert(*id, Lack::OnEveryPath);
                    declared.push(id);
                }
                (Statement::Let(_, expr) | Statement::Expr(expr), _) => self.expr(expr),
            }
        }
        self.expr(value);
        if let Some(state) = &mut self.paths.here {
            for id in declared {
                state.remove(id);
            }
        }
    }

    /// Follows `!`, `&&` and `||`, since an operand that is skipped assigns nothing.
    fn test(&mut self, condition: &Expr) -> State<Lacking> {
        match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => {
                let failed = self.test(inner);
                self.paths.switch_to(failed)
            }
            ExprKind::If(first, then, otherwise) => {
                let first_failed = self.test(first);
                let mut failed = self.test_operand(then);
                let held = self.paths.switch_to(first_failed);
                join(&mut failed, self.test_operand(otherwise));
                join(&mut self.paths.here, held);
                failed
            }
            _ => {
                self.expr(condition);
                self.paths.here.clone()
            }
        }
    }

    /// One turn is enough: a later one starts with no fewer values than the first.
    fn repeat(&mut self, label: Label, body: &Expr) {
        let Some(start) = self.paths.here.clone() else {
            return self.expr(body);
        };
        self.expr(body);
        let back = self.paths.leave_loop(label);
        if let Some(state) = &mut self.paths.here {
            // A `break` has jumped past the ends of the blocks that declared the others.
            state.retain(|id, _| start.contains_key(id));
        }
        let Some(back) = back else { return };
        for (id, lack) in start {
            if lack == Lack::OnEveryPath && back.get(&id) != Some(&lack) && self.is_immutable(id) {
                let label = "an earlier turn of the loop may have assigned it";
                self.assigned_twice(id, self.latest[&id], label);
            }
        }
    }
}

impl Assignments<'_> {
    /// A literal here is the outcome of an `&&` or an `||` that its left side has decided.
    fn test_operand(&mut self, operand: &Expr) -> State<Lacking> {
        match operand.kind {
            ExprKind::Literal(Literal::Bool(true)) => None,
            ExprKind::Literal(Literal::Bool(false)) => self.paths.here.take(),
            _ => self.test(operand),
        }
    }

    fn assign(&mut self, id: LocalId, span: Span) {
        let Some(state) = &mut self.paths.here else {
            return;
        };
        let lack = state.remove(&id);
        if self.is_immutable(id) {
            self.latest.insert(id, span);
            match lack {
                Some(Lack::OnEveryPath) => {}
                Some(Lack::OnSomePaths) => {
                    self.assigned_twice(id, span, "it may have a value by now")
                }
                None => self.assigned_twice(id, span, "it has a value by now"),
            }
        }
    }

    fn change(&self, place: &Place) {
        self.read(place.local, place.span);
        if self.is_immutable(place.local) {
            let name = &self.locals[place.local.0 as usize].name;
            let message = format!("`{name}` cannot be changed: it is not `mut`");
            self.needs_mut(place.local, Diagnostic::new(place.span, message));
        }
    }

    fn read(&self, id: LocalId, span: Span) {
        if self
            .paths
            .here
            .as_ref()
            .is_some_and(|it| it.contains_key(&id))
        {
            let Local {
                name,
                span: declared,
                ..
            } = &self.locals[id.0 as usize];
            let error = Diagnostic::new(span, format!("`{name}` may have no value here"))
                .related(*declared, "declared without one")
                .help(format!(
                    "assign all of `{name}` on every path that leads here"
                ));
            self.errors.report(error);
        }
    }

    fn is_immutable(&self, id: LocalId) -> bool {
        self.unset.get(&id) == Some(&Mode::Immutable)
    }

    fn assigned_twice(&self, id: LocalId, span: Span, label: &str) {
        let name = &self.locals[id.0 as usize].name;
        let message = format!("`{name}` cannot be assigned twice: it is not `mut`");
        self.needs_mut(id, Diagnostic::new(span, message).label(label));
    }

    fn needs_mut(&self, id: LocalId, error: Diagnostic) {
        let Local { name, span, .. } = &self.locals[id.0 as usize];
        let help = format!("declare it as `mut {name}`");
        self.errors
            .report(error.related(*span, "declared here").help(help));
    }
}
