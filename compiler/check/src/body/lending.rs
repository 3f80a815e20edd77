//! Closures that change what they capture. The call that such a closure is given to lends it those
//! places, as it would `inout` arguments.

use trimaran_syntax::{Diagnostic, Span};

use super::Checker;
use crate::*;

/// A place that a closure has for the time of one call.
pub struct Loan {
    place: Place,
    cell: LocalId,
    name: String,
    /// Which operand of the call the closure is.
    operand: usize,
}

impl Loan {
    pub fn around(self, call: Expr) -> Expr {
        let (ty, span) = (call.ty.clone(), call.span);
        Expr::new(
            ExprKind::Lend(self.place, self.cell, Box::new(call)),
            ty,
            span,
        )
    }

    fn overlaps(&self, other: &Place) -> bool {
        self.place.local == other.local && steps_may_overlap(&self.place.steps, &other.steps)
    }
}

/// The places that the operands of one call use, each with the number of its operand.
#[derive(Default)]
pub struct Loans {
    pub lent: Vec<Loan>,
    /// What closures copy, and the `inout` arguments.
    pub others: Vec<(usize, Place)>,
}

impl Checker<'_> {
    /// For each capture of a closure, the name under which it changes it, if it does.
    fn changed_captures(&self, expr: &Expr) -> Vec<Option<String>> {
        let ExprKind::Closure(instance, _) = &expr.kind else {
            return Vec::new();
        };
        let closure = &self.closures[(instance.function.0 - self.first_closure.0) as usize];
        let locals = closure.captures.iter().map(|&id| closure.local(id));
        locals
            .map(|it| (it.mode == Mode::Inout).then(|| it.name.clone()))
            .collect()
    }

    pub(super) fn is_changing_closure(&self, expr: &Expr) -> bool {
        self.changed_captures(expr).iter().any(Option::is_some)
    }

    /// Evaluates an operand of a call that lends. A closure that changes captures gets cells for
    /// those, and is itself made only once they are filled.
    pub(super) fn hoist_or_lend(
        &mut self,
        value: &mut Expr,
        operand: usize,
        loans: &mut Loans,
        statements: &mut Vec<Statement>,
    ) {
        let (changed, span) = (self.changed_captures(value), value.span);
        let is_changing = changed.iter().any(Option::is_some);
        if let ExprKind::Closure(_, captures) = &mut value.kind {
            for (capture, name) in captures.iter_mut().zip(changed) {
                let Some(place) = capture.as_place().map(|it| Place { span, ..it }) else {
                    continue;
                };
                match name {
                    Some(name) => {
                        let cell = self
                            .builder()
                            .temporary(Type::array(capture.ty.clone()), span);
                        self.scopes.frame.cells.insert(cell.id);
                        *capture = cell.get();
                        loans.lent.push(Loan {
                            place,
                            cell: cell.id,
                            name,
                            operand,
                        });
                    }
                    None if is_changing => {
                        loans.others.push((operand, place));
                        self.hoist_value(capture, statements);
                    }
                    None => loans.others.push((operand, place)),
                }
            }
        }
        if !is_changing {
            self.hoist_value(value, statements);
        }
    }

    pub(super) fn forbid_overlapping_loans(&self, loans: &Loans) {
        for loan in &loans.lent {
            let lent = loans.lent.iter().map(|it| (it.operand, &it.place));
            let mut uses = lent.chain(
                loans
                    .others
                    .iter()
                    .map(|(operand, place)| (*operand, place)),
            );
            if let Some((_, other)) =
                uses.find(|(operand, it)| *operand != loan.operand && loan.overlaps(it))
            {
                let message = format!(
                    "this closure changes `{}`, which its call also uses",
                    loan.name
                );
                let error =
                    Diagnostic::new(loan.place.span, message).related(other.span, "used here");
                return self.report(
                    error.help("pass a copy, or let the closure take it as an `inout` parameter"),
                );
            }
        }
    }

    /// `let name = closure;`, which copies now what the closure only reads.
    pub(super) fn name_closure(
        &mut self,
        name: LocalId,
        mut closure: Expr,
        statements: &mut Vec<Statement>,
    ) {
        let changed = self.changed_captures(&closure);
        if let ExprKind::Closure(_, captures) = &mut closure.kind {
            for (capture, _) in captures
                .iter_mut()
                .zip(changed)
                .filter(|(_, name)| name.is_none())
            {
                self.hoist_value(capture, statements);
            }
        }
        self.scopes.frame.named_closures.insert(name, closure);
    }

    /// Reports each closure in `body` that changes a capture which no call lends it.
    pub(super) fn forbid_kept_closures(&self, body: &Expr) {
        if self.closures.is_empty() {
            return;
        }
        let is_cell = |it: &Expr| matches!(it.kind, ExprKind::Local(id) if self.scopes.frame.cells.contains(&id));
        body.for_each(&mut |expr| {
            if let ExprKind::Closure(_, captures) = &expr.kind
                && !captures.iter().any(is_cell)
                && let Some(name) = self.changed_captures(expr).into_iter().flatten().next()
            {
                self.report(kept(&name, expr.span));
            }
        });
    }
}

fn kept(name: &str, span: Span) -> Diagnostic {
    Diagnostic::new(
        span,
        format!("this closure changes `{name}`, so it cannot be stored or returned"),
    )
    .help("it can be passed to a function, or named by a `let` and called")
}
