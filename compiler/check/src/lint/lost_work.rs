//! Finds changes that nobody can see, and `Result`s that nobody looks at, in one walk of a function.
//!
//! The walk numbers the reads and changes of variables in the order of evaluation. A change is
//! lost if its variable has no read with a higher number, and none in a loop that could come round
//! to it again. That misses some lost changes, but never blames one that a path can see.

use trimaran_syntax::{Diagnostic, Span};

use super::effects::Effects;
use super::{Notes, Origin, Temporary};
use crate::catalog::Catalog;
use crate::*;

const LOST: &str = "this changes a temporary, so the change is lost";

pub fn check(catalog: &Catalog, effects: &Effects, notes: &Notes, function: &Function) {
    let mut walk = Walk {
        catalog,
        effects,
        notes,
        function,
        clock: 0,
        loops: Vec::new(),
        histories: vec![History::default(); function.locals.len()],
    };
    walk.expr(&function.body, Fate::Used);
    for (id, history) in (0..).map(LocalId).zip(&walk.histories) {
        let mut changes = history.changes.iter();
        if let Some(lost) = changes.find(|change| change.seen_from > history.last_read) {
            walk.warn_of_lost_change(id, lost.span);
        }
    }
}

/// What becomes of the value of an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Used,
    /// It goes through `?` or a method such as `unwrap`, and is then dropped.
    Tested,
    Dropped,
}

#[derive(Clone, Default)]
struct History {
    /// How many loops are around the variable's declaration.
    depth: usize,
    last_read: usize,
    /// The changes that are made for no other purpose.
    changes: Vec<Change>,
}

#[derive(Clone)]
struct Change {
    /// The earliest time of a read that could see it.
    seen_from: usize,
    span: Span,
}

struct Walk<'a> {
    catalog: &'a Catalog<'a>,
    effects: &'a Effects,
    notes: &'a Notes,
    function: &'a Function,
    clock: usize,
    /// The time at which each loop around this point starts, outermost first.
    loops: Vec<usize>,
    /// By [`LocalId`].
    histories: Vec<History>,
}

impl Walk<'_> {
    fn expr(&mut self, expr: &Expr, fate: Fate) {
        match &expr.kind {
            ExprKind::Local(id) => self.read(*id),
            ExprKind::Lend(place, _, call) => {
                self.expr(call, Fate::Used);
                self.read(place.local);
            }
            ExprKind::Block(statements, value) => {
                statements.iter().for_each(|it| self.statement(it));
                self.expr(value, fate);
            }
            ExprKind::If(condition, then, otherwise) => {
                self.expr(condition, Fate::Used);
                self.expr(then, fate);
                self.expr(otherwise, fate);
            }
            ExprKind::Loop(_, body) => {
                let start = self.tick();
                self.loops.push(start);
                self.expr(body, Fate::Dropped);
                self.loops.pop();
            }
            ExprKind::Match(subject, arms) => {
                self.expr(subject, self.fate_of_operand(expr, subject, fate));
                for arm in arms {
                    self.declare(&arm.pattern);
                    if let Some(guard) = &arm.guard {
                        self.expr(guard, Fate::Used);
                    }
                    self.expr(&arm.body, fate);
                }
            }
            _ => {
                expr.for_each_child(&mut |child| {
                    self.expr(child, self.fate_of_operand(expr, child, fate));
                });
                match &expr.kind {
                    ExprKind::Assign(place, ..) => self.change(place),
                    ExprKind::Call(..) => self.call(expr, fate),
                    _ => {}
                }
            }
        }
    }

    fn fate_of_operand(&self, whole: &Expr, operand: &Expr, fate: Fate) -> Fate {
        let source = self.catalog.taken_from(whole, &self.function.locals);
        if fate != Fate::Used && source.is_some_and(|it| std::ptr::eq(it, operand)) {
            Fate::Tested
        } else {
            Fate::Used
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(Pattern::Wildcard, value) => self.expr(value, Fate::Dropped),
            Statement::Let(pattern, value) => {
                self.expr(value, Fate::Used);
                self.declare(pattern);
            }
            Statement::Expr(value) => {
                self.expr(value, Fate::Dropped);
                if self.holds_result(&value.ty) {
                    let warning = Diagnostic::warning(
                        value.span,
                        "this `Result` is never looked at",
                    )
                    .label("an `Err` here would go unnoticed")
                    .help("handle it with `?`, `unwrap()` or `match`, or drop it with `let _ =`");
                    self.catalog.errors.report(warning);
                }
            }
        }
    }

    fn holds_result(&self, ty: &Type) -> bool {
        match ty {
            Type::Adt(id, _) => *id == self.catalog.lang.result,
            Type::Array(element) => self.holds_result(element),
            _ => false,
        }
    }

    fn call(&mut self, call: &Expr, fate: Fate) {
        let mut places = call.changed_places();
        let Some(first) = places.next() else { return };
        let fate = if call.ty.is_unit() {
            Fate::Dropped
        } else {
            fate
        };
        let changes_others = places.any(|place| place.local != first.local);
        let only_changes =
            fate == Fate::Dropped && !changes_others && !self.effects.may_be_observed(call);

        if self.function.local(first.local).name.is_empty()
            && let Some(&temporary) = self.notes.temporaries.get(&call.span)
        {
            match temporary.origin {
                Origin::Copied { is_mutable: true } if fate != Fate::Used && !changes_others => {
                    self.report_temporary(Diagnostic::new(call.span, LOST), temporary)
                }
                // The result has a use, but the call still reads as if it changed the variable.
                Origin::Copied { is_mutable: true } => {
                    let warning = Diagnostic::warning(call.span, "this changes only a copy");
                    self.report_temporary(warning, temporary);
                }
                _ if only_changes => {
                    self.report_temporary(Diagnostic::new(call.span, LOST), temporary)
                }
                _ => {}
            }
        }
        if only_changes {
            self.change(first);
        } else {
            call.changed_places()
                .for_each(|place| self.read(place.local));
        }
    }

    fn report_temporary(&self, report: Diagnostic, temporary: Temporary) {
        let (label, help) = match temporary.origin {
            Origin::Computed => (
                "this value is dropped after the call",
                "keep it in a `let mut`, or change the place that it came from",
            ),
            Origin::Copied { .. } => (
                "this is a copy, which is dropped after the call",
                "change the original, as in `map[key].push(x)` or `items.last_mut().unwrap().push(x)`",
            ),
        };
        let report = report.related(temporary.span, label).help(help);
        self.catalog.errors.report(report);
    }

    fn warn_of_lost_change(&self, id: LocalId, span: Span) {
        let local = self.function.local(id);
        let name = &local.name;
        if local.mode != Mode::Mutable || name.is_empty() || name.starts_with('_') {
            return;
        }
        let help = if self.function.params.contains(&id) {
            format!("write `inout {name}` to change the caller's value")
        } else {
            "a variable holds its own copy: store it back, or match the original with `&`"
                .to_owned()
        };
        let message = format!("`{name}` is changed here, and never read afterwards");
        let warning = Diagnostic::warning(span, message).related(local.span, "declared here");
        self.catalog.errors.report(warning.help(help));
    }

    fn declare(&mut self, pattern: &Pattern) {
        if let Pattern::Bind(id, _) = pattern {
            self.histories[id.0 as usize].depth = self.loops.len();
        }
        pattern.parts().for_each(|part| self.declare(part));
    }

    fn read(&mut self, id: LocalId) {
        self.histories[id.0 as usize].last_read = self.tick();
    }

    fn change(&mut self, place: &Place) {
        let now = self.tick();
        let history = &mut self.histories[place.local.0 as usize];
        history.changes.push(Change {
            seen_from: self.loops.get(history.depth).copied().unwrap_or(now),
            span: place.span,
        });
    }

    fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }
}
