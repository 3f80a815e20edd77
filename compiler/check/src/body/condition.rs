//! The conditions of `if` and `while`, and chains of them.

use trimaran_syntax::{Diagnostic, ast};

use super::Checker;
use super::in_place::Subject;
use crate::*;

/// One checked condition.
pub struct Test {
    subject: Subject,
    pattern: Option<Pattern>,
}

impl Test {
    fn choose(self, then: Expr, otherwise: Expr, ty: Type) -> Expr {
        let Subject { setup, value, .. } = self.subject;
        let choice = match self.pattern {
            None => value.choose(then, otherwise, ty),
            Some(pattern) => {
                let arms = [
                    Arm::new(pattern, then),
                    Arm::new(Pattern::Wildcard, otherwise),
                ];
                value.matching(arms, ty)
            }
        };
        choice.after(setup)
    }
}

impl Checker<'_> {
    /// Declares the variables of their patterns.
    pub(super) fn conditions(&mut self, conditions: &[ast::Condition]) -> Vec<Test> {
        conditions.iter().map(|it| self.condition(it)).collect()
    }

    fn condition(&mut self, condition: &ast::Condition) -> Test {
        if let Some(pattern) = &condition.pattern {
            let subject = self.subject(&condition.value, None);
            let pattern = Some(self.pattern_for(pattern, &subject));
            return Test { subject, pattern };
        }
        let value = if let ast::ExprKind::Assign(None, ..) = condition.value.kind {
            let error = Diagnostic::new(condition.value.span, "a condition cannot assign");
            self.fail(error.help("to compare, write `==`"))
        } else {
            self.check(&condition.value, &Type::Bool)
        };
        Test {
            subject: Subject::of_value(value),
            pattern: None,
        }
    }

    /// `then` if all `tests` hold, and else `otherwise`.
    pub(super) fn choose(
        &mut self,
        mut tests: Vec<Test>,
        then: Expr,
        otherwise: Expr,
        ty: Type,
    ) -> Expr {
        if tests.len() == 1 {
            return tests.remove(0).choose(then, otherwise, ty);
        }
        let (tests, span) = (tests.into_iter().rev(), then.span);
        if is_trivial(&otherwise) {
            return tests.fold(then, |inner, test| {
                test.choose(inner, otherwise.clone(), ty.clone())
            });
        }
        // `loop { if first { if second { break then } }; break otherwise }`
        let label = self.builder().label();
        let attempt = tests.fold(Expr::break_with(label, then), |inner, test| {
            test.choose(inner, Expr::unit(span), Type::unit())
        });
        let body = Expr::break_with(label, otherwise).after(vec![Statement::Expr(attempt)]);
        Expr::new(ExprKind::Loop(label, Box::new(body)), ty, span)
    }
}

/// Is this `()` or `break`, which cost nothing to repeat?
fn is_trivial(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Construct { fields, .. } => fields.is_empty(),
        ExprKind::Break(_, value) => is_trivial(value),
        _ => false,
    }
}
