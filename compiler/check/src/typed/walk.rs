//! Visits the expressions directly inside an expression, in the order in which they stand.

use super::{Argument, Callee, Expr, ExprKind, Statement, Step};

/// Writes the walk once for both kinds of reference.
macro_rules! walker {
    ($visibility:vis fn $name:ident($($mutable:tt)?)) => {
        $visibility fn $name(&$($mutable)? self, visit: &mut impl FnMut(&$($mutable)? Expr)) {
            use ExprKind::*;
            match &$($mutable)? self.kind {
                Literal(_) | Local(_) | Const(_) | Closure(..) | Continue(_) => {}
                Construct { fields: parts, .. } | Array(parts) => {
                    for part in parts {
                        visit(part);
                    }
                }
                Field(it, _) | Unary(_, it) | Cast(it) => visit(it),
                Loop(_, it) | Break(_, it) | Return(it) => visit(it),
                Index(a, b) | Binary(_, a, b) => [a, b].into_iter().for_each(|it| visit(it)),
                If(a, b, c) => [a, b, c].into_iter().for_each(|it| visit(it)),
                Call(callee, arguments) => {
                    if let Callee::Value(closure) = callee {
                        visit(closure);
                    }
                    for argument in arguments {
                        match argument {
                            Argument::Value(value) => visit(value),
                            Argument::Inout(place) => indices!(&$($mutable)? place.steps, visit),
                        }
                    }
                }
                Assign(place, _, value) => {
                    indices!(&$($mutable)? place.steps, visit);
                    visit(value);
                }
                Block(statements, value) => {
                    for Statement::Let(_, it) | Statement::Expr(it) in statements {
                        visit(it);
                    }
                    visit(value);
                }
                Match(subject, arms) => {
                    visit(subject);
                    for arm in arms {
                        if let Some(guard) = &$($mutable)? arm.guard {
                            visit(guard);
                        }
                        visit(&$($mutable)? arm.body);
                    }
                }
            }
        }
    };
}

macro_rules! indices {
    ($steps:expr, $visit:ident) => {
        for step in $steps {
            if let Step::Index(index) = step {
                $visit(index);
            }
        }
    };
}

impl Expr {
    walker!(pub fn for_each_child());
    walker!(pub(crate) fn for_each_child_mut(mut));

    /// Whether `test` is true of this expression, or of one inside it.
    pub fn holds(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(&mut |child| found = found || child.holds(test));
        found
    }
}
