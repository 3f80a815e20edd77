//! Ranges: as the header of a `for`, as arrays, and in a test of membership.

use trimaran_syntax::ast::{self, ExprKind as Syntax};
use trimaran_syntax::{Diagnostic, Span};

use super::iteration::Iteration;
use super::{Checker, Demand};
use crate::build::Variable;
use crate::*;

const U64: Type = Type::Int(IntType::U64);

/// `start..end`, then perhaps `.rev()`, then perhaps `.step_by(step)`.
pub struct Counting<'e> {
    range: &'e ast::Range,
    is_reversed: bool,
    step: Option<&'e ast::Expr>,
}

impl<'e> Counting<'e> {
    pub fn of(expr: &'e ast::Expr) -> Option<Self> {
        match &expr.without_parentheses().kind {
            Syntax::Range(range) if range.start.as_deref().is_some_and(|it| !is_character(it)) => {
                Some(Counting {
                    range,
                    is_reversed: false,
                    step: None,
                })
            }
            Syntax::Method(call) => {
                let inner = Counting::of(&call.receiver).filter(|it| it.step.is_none())?;
                match (&*call.method.name.text, &call.arguments[..]) {
                    ("rev", []) => Some(Counting {
                        is_reversed: !inner.is_reversed,
                        ..inner
                    }),
                    ("step_by", [step]) => Some(Counting {
                        step: Some(step),
                        ..inner
                    }),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl Checker<'_> {
    pub(super) fn counting(&mut self, counting: Counting, span: Span) -> Iteration {
        use Intrinsic::{WrappingAdd, WrappingSub};
        let Counting {
            range,
            is_reversed,
            step,
        } = counting;
        let (start, end) = self.bounds(range, span);
        if self.shallow(&start.ty) == Type::Char && range.end.is_some() {
            let characters = self.characters(start, end, range.inclusive, span);
            let step = step.map(|step| self.check(step, &Type::I64));
            return self.iterate_characters(characters, is_reversed, step);
        }
        self.demand(
            &start.ty,
            span,
            Demand::Trait(self.catalog.lang.integer.into()),
        );
        let is_inclusive = range.inclusive || range.end.is_none();
        let mut setup = Vec::new();
        let low = self.builder().keep_mutable(start, &mut setup);
        let high = self.builder().keep_mutable(end, &mut setup);
        if !is_inclusive && !is_reversed && step.is_none() {
            return Iteration {
                setup,
                more: low.get().compare(BinaryOp::Lt, high.get()),
                item: low.get(),
                advance: vec![low.set(moved(&low, WrappingAdd, None))],
            };
        }

        // The counter moves from one end of the range to the other. The last value may be the limit
        // of its type, so the counter cannot be tested after passing it. A flag records instead
        // whether another step fits.
        let step = step.map(|step| self.step(step, &mut setup));
        let is_inhabited = low.get().compare(
            if is_inclusive {
                BinaryOp::Le
            } else {
                BinaryOp::Lt
            },
            high.get(),
        );
        let more = self.builder().keep_mutable(is_inhabited, &mut setup);
        if !is_inclusive {
            setup.push(high.set(moved(&high, WrappingSub, None)));
        }
        let has_room = match &step {
            None => low.get().compare(BinaryOp::Ne, high.get()),
            Some(step) => {
                let ends = [high.get().cast(&U64), low.get().cast(&U64)];
                Expr::intrinsic(WrappingSub, &U64, ends, U64, span)
                    .compare(BinaryOp::Ge, step.get().cast(&U64))
            }
        };
        let (walker, direction) = if is_reversed {
            (high, WrappingSub)
        } else {
            (low, WrappingAdd)
        };
        Iteration {
            setup,
            more: more.get(),
            item: walker.get(),
            advance: vec![
                more.set(has_room),
                walker.set(moved(&walker, direction, step.as_ref())),
            ],
        }
    }

    fn step(&mut self, step: &ast::Expr, setup: &mut Vec<Statement>) -> Variable {
        let (step, span) = (self.check(step, &Type::I64), step.span);
        let step = self.builder().keep(step, setup);
        let is_positive = step
            .get()
            .compare(BinaryOp::Gt, Expr::int(0, &Type::I64, span));
        let failure = Expr::panic(Expr::string("the step must be positive", span), span);
        setup.push(Statement::Expr(is_positive.or_else(failure)));
        step
    }

    /// The ends of a range. One that is left open ends with its type.
    fn bounds(&mut self, range: &ast::Range, span: Span) -> (Expr, Expr) {
        let start = range
            .start
            .as_ref()
            .map_or_else(|| Expr::error(span), |start| self.infer(start));
        let ty = start.ty.clone();
        let end = match &range.end {
            Some(end) => self.check(end, &ty),
            None => Expr::intrinsic(Intrinsic::IntMax, &ty, [], ty.clone(), span),
        };
        (start, end)
    }

    /// A range that is not the header of a `for` is an array.
    pub(super) fn range_array(&mut self, range: &ast::Range, span: Span) -> Expr {
        if range.start.is_none() || range.end.is_none() {
            return self.fail(Diagnostic::new(span, "this range needs both of its ends"));
        }
        let (start, end) = self.bounds(range, span);
        let ty = Type::array(start.ty.clone());
        if self.shallow(&start.ty) == Type::Char {
            return self.characters(start, end, range.inclusive, span);
        }
        self.demand(
            &start.ty,
            span,
            Demand::Trait(self.catalog.lang.integer.into()),
        );
        let callee = Instance {
            function: self.catalog.lang_function(if range.inclusive {
                "range_inclusive"
            } else {
                "range"
            }),
            arguments: [start.ty.clone()].into(),
        };
        Expr::call(callee, [start.into(), end.into()], ty, span)
    }

    fn characters(&self, start: Expr, end: Expr, is_inclusive: bool, span: Span) -> Expr {
        let callee = Instance::of(self.catalog.lang_function("range_of_chars"));
        let arguments = [start, end, Expr::bool(is_inclusive, span)].map(Argument::Value);
        Expr::call(callee, arguments, Type::array(Type::Char), span)
    }

    /// `(start..end).contains(x)` compares, and builds no array.
    pub(super) fn range_contains(&mut self, call: &ast::MethodCall, span: Span) -> Option<Expr> {
        let (Syntax::Range(range), "contains", [value]) = (
            &call.receiver.without_parentheses().kind,
            &*call.method.name.text,
            &call.arguments[..],
        ) else {
            return None;
        };
        let operands = [range.start.as_deref()?, range.end.as_deref()?, value];
        let (ty, mut statements) = (self.inference.fresh(span), Vec::new());
        let [start, end, value] = operands.map(|operand| {
            let operand = self.check(operand, &ty);
            self.builder().keep(operand, &mut statements)
        });
        let is_below = value.get().compare(
            if range.inclusive {
                BinaryOp::Le
            } else {
                BinaryOp::Lt
            },
            end.get(),
        );
        let is_above = start.get().compare(BinaryOp::Le, value.get());
        Some(
            is_above
                .choose(is_below, Expr::bool(false, span), Type::Bool)
                .after(statements),
        )
    }
}

fn is_character(expr: &ast::Expr) -> bool {
    matches!(expr.kind, Syntax::Literal(ast::Literal::Char(_)))
}

/// `counter` after one step, which is 1 unless it is given.
pub fn moved(counter: &Variable, direction: Intrinsic, step: Option<&Variable>) -> Expr {
    let Variable { ty, span, .. } = counter;
    let step = step.map_or_else(|| Expr::int(1, ty, *span), |step| step.get().cast(ty));
    Expr::intrinsic(direction, ty, [counter.get(), step], ty.clone(), *span)
}
