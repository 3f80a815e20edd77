//! Blocks, branches, loops and jumps.

use trimaran_check::{Arm, Expr, ExprKind, Label, Statement};

use super::Preparer;
use super::expr::backwards;
use super::pattern::bound_by;
use crate::machine::{Code, Unwind};
use crate::value::{Value, ill_typed};

impl Preparer<'_> {
    /// Empties the variables that `expr` binds, however it ends, so that they share nothing.
    pub(super) fn scope(&mut self, expr: &Expr, prepare: impl FnOnce(&mut Self) -> Code) -> Code {
        let bound = bound_by(expr)
            .into_iter()
            .filter(|&local| self.holds_parts(local));
        let slots: Vec<_> = bound.map(|local| self.slot(local)).collect();
        let inner = prepare(self);
        if slots.is_empty() {
            return inner;
        }
        Box::new(move |m| {
            let result = inner(m);
            slots
                .iter()
                .for_each(|&slot| *m.local(slot) = Value::Vacant);
            result
        })
    }

    pub(super) fn block(&mut self, statements: &[Statement], value: &Expr) -> Code {
        let value = self.expr(value);
        let statements = backwards(statements, |statement| match statement {
            Statement::Expr(expr) => (None, self.expr(expr)),
            Statement::Let(pattern, value) => {
                (Some(self.pattern(pattern, &value.ty)), self.expr(value))
            }
        });
        Box::new(move |m| {
            for (pattern, statement) in &statements {
                let value = statement(m)?;
                if let Some(pattern) = pattern {
                    pattern.bind(value, m);
                }
            }
            value(m)
        })
    }

    pub(super) fn choice(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Code {
        let after = self.liveness.now();
        let otherwise = self.expr(otherwise);
        let before_otherwise = self.liveness.switch(after);
        let then = self.expr(then);
        self.liveness.join(&before_otherwise);
        let condition = self.expr(condition);
        Box::new(move |m| {
            if condition(m)?.as_bool() {
                then(m)
            } else {
                otherwise(m)
            }
        })
    }

    pub(super) fn matching(&mut self, subject: &Expr, arms: &[Arm]) -> Code {
        let after = self.liveness.now();
        let arms = backwards(arms, |arm| {
            let before_later_arms = self.liveness.switch(after.clone());
            let body = self.arm_body(subject, &arm.body);
            self.liveness.join(&before_later_arms);
            let guard = arm.guard.as_ref().map(|guard| self.expr(guard));
            self.liveness.join(&before_later_arms);
            (self.pattern(&arm.pattern, &subject.ty), guard, body)
        });
        let subject = self.expr(subject);
        Box::new(move |m| {
            let subject = subject(m)?;
            for (pattern, guard, body) in &arms {
                if pattern.matches(&subject, m)
                    && guard.as_ref().map_or(Ok(true), |it| Ok(it(m)?.as_bool()))?
                {
                    drop(subject);
                    return body(m);
                }
            }
            ill_typed()
        })
    }

    /// Empties a matched variable that only other arms need, so that the bindings share nothing.
    fn arm_body(&mut self, subject: &Expr, body: &Expr) -> Code {
        let body = self.expr(body);
        match subject.kind {
            ExprKind::Local(local) if self.holds_parts(local) && !self.liveness.is_live(local) => {
                let slot = self.slot(local);
                Box::new(move |m| {
                    *m.local(slot) = Value::Vacant;
                    body(m)
                })
            }
            _ => body,
        }
    }

    pub(super) fn repetition(&mut self, label: Label, body: &Expr) -> Code {
        self.liveness.enter_loop(label, body);
        let body = self.expr(body);
        self.liveness.leave_loop();
        Box::new(move |m| {
            // A jump may leave from among the operands of a call or the indices of a place.
            let (stack, paths) = (m.stack.len(), m.paths.len());
            loop {
                m.burn(1)?;
                let Err(unwind) = body(m) else { continue };
                if unwind != Unwind::Break(label) && unwind != Unwind::Continue(label) {
                    return Err(unwind);
                }
                m.stack.truncate(stack);
                m.paths.truncate(paths);
                if unwind == Unwind::Break(label) {
                    return Ok(m.carried.take());
                }
            }
        })
    }

    pub(super) fn leave_loop(&mut self, label: Label, value: &Expr) -> Code {
        self.liveness.at_break(label);
        self.jump(Unwind::Break(label), value)
    }

    pub(super) fn next_turn(&mut self, label: Label) -> Code {
        self.liveness.at_continue(label);
        Box::new(move |_| Err(Unwind::Continue(label)))
    }

    pub(super) fn leave_function(&mut self, value: &Expr) -> Code {
        self.liveness.at_return();
        self.jump(Unwind::Return, value)
    }

    fn jump(&mut self, unwind: Unwind, value: &Expr) -> Code {
        let value = self.expr(value);
        Box::new(move |m| {
            m.carried = value(m)?;
            Err(unwind)
        })
    }
}
