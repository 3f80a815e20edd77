//! Blocks, branches, loops and jumps.

use trimaran_check::{Arm, Expr, Label, Statement};

use super::Preparer;
use super::expr::backwards;
use super::liveness::Locals;
use super::pattern::bound_by;
use crate::machine::{Code, Unwind};
use crate::value::{Value, ill_typed};

/// How many variables a branch empties at its start. Without a limit, the code of a function with
/// many variables and many ways out would grow with their product.
const MAX_EMPTIED: usize = 32;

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
        let before_then = self.liveness.now();
        self.liveness.join(&before_otherwise);
        let then = self.branch(then, &before_then);
        let otherwise = self.branch(otherwise, &before_otherwise);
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
            let body = (self.expr(&arm.body), self.liveness.now());
            self.liveness.join(&before_later_arms);
            let guard = arm.guard.as_ref().map(|guard| self.expr(guard));
            self.liveness.join(&before_later_arms);
            (self.pattern(&arm.pattern, &subject.ty), guard, body)
        });
        let arms = arms
            .into_iter()
            .map(|(pattern, guard, (body, needed))| (pattern, guard, self.branch(body, &needed)));
        let arms: Vec<_> = arms.collect();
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

    /// Makes a branch first empty the variables that are live here and not `needed` in it, so that
    /// its changes do not have to copy what they hold.
    fn branch(&self, code: Code, needed: &Locals) -> Code {
        let live = self.liveness.now();
        let dead = live.without(needed).filter(|&it| self.holds_parts(it));
        let slots: Vec<_> = dead.take(MAX_EMPTIED).map(|it| self.slot(it)).collect();
        if slots.is_empty() {
            return code;
        }
        Box::new(move |m| {
            for &slot in &slots {
                *m.local(slot) = Value::Vacant;
            }
            code(m)
        })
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
