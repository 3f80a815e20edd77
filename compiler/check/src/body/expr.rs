//! Sends each kind of expression to the code that checks it.

use trimaran_syntax::ast::{self, ExprKind as Syntax};
use trimaran_syntax::{Diagnostic, Span};

use super::{Checker, Demand};
use crate::*;

impl Checker<'_> {
    /// `expected` guides inference and places errors well, but the caller does the unifying.
    pub(super) fn expr(&mut self, expr: &ast::Expr, expected: Option<&Type>) -> Expr {
        let checked = self.expr_by_kind(expr, expected);
        self.note_type(expr.span, &checked.ty);
        checked
    }

    fn expr_by_kind(&mut self, expr: &ast::Expr, expected: Option<&Type>) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Syntax::Literal(literal) => self.literal(literal, 1, expected, span),
            Syntax::Interpolation(pieces) => self.interpolation(pieces, span),
            Syntax::Path(path) => self.path_expr(path),
            Syntax::Parenthesized(inner) => self.expr(inner, expected),
            Syntax::Tuple(parts) => self.tuple(parts, expected, span),
            Syntax::Array(elements) => self.array(elements, expected, span),
            Syntax::Repeat(value, count) => self.repeat(value, count, expected, span),
            Syntax::Struct(literal) => self.struct_literal(literal, expected, span),
            Syntax::Field(base, name) => self.field(base, name, span),
            Syntax::Index(base, index) => self.index(base, index, span),
            Syntax::Call(callee, arguments) => self.call(callee, arguments, expected, span),
            Syntax::Method(call) => self.method_call(call, expected, span),
            Syntax::Inout(operand) => {
                let error = Diagnostic::new(
                    span,
                    "`&` only marks a place that a call or a pattern changes",
                );
                self.report(error.help("leave it out: Tri has values and no references"));
                self.expr(operand, expected)
            }
            Syntax::Negate(operand) => match &operand.kind {
                Syntax::Literal(number @ (ast::Literal::Int(..) | ast::Literal::Float(_))) => {
                    self.literal(number, -1, expected, span)
                }
                _ => self.unary(UnaryOp::Negate, operand, span),
            },
            Syntax::Not(operand) => self.unary(UnaryOp::Not, operand, span),
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, span),
            Syntax::And(left, right) => self.short_circuit(left, right, false, span),
            Syntax::Or(left, right) => self.short_circuit(left, right, true, span),
            Syntax::Assign(op, target, value) => self.assign(*op, target, value, span),
            Syntax::Cast(operand, ty) => self.cast(operand, ty, span),
            Syntax::Try(operand) => self.try_expr(operand, span),
            Syntax::Range(range) => self.range_array(range, span),
            Syntax::Closure(closure) => self.closure(closure, expected, span),
            Syntax::Block(statements, tail) => {
                self.block(statements, tail.as_deref(), expected, span)
            }
            Syntax::If(choice) => self.if_expr(choice, expected, span),
            Syntax::Match(subject, arms) => self.match_expr(subject, arms, expected, span),
            Syntax::Loop(repeated) => self.loop_expr(repeated, expected, span),
            Syntax::Labelled(name, block) => self.labelled_block(name, block, expected, span),
            Syntax::Break(label, value) => {
                self.break_expr(label.as_deref(), value.as_deref(), span)
            }
            Syntax::Continue(label) => self.continue_expr(label.as_ref(), span),
            Syntax::Return(value) => self.return_expr(value.as_deref(), span),
            Syntax::Unparsed => {
                let body = trimaran_syntax::parse_body(self.catalog.sources, span);
                body.errors.into_iter().for_each(|error| self.report(error));
                self.expr(&body.tree, expected)
            }
            Syntax::Error(broken) => self.broken(broken, expected, span),
        }
    }

    fn literal(
        &mut self,
        literal: &ast::Literal,
        sign: i8,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        match literal {
            ast::Literal::Int(magnitude, suffix) => {
                let ty = match (
                    suffix.and_then(IntType::named),
                    expected.map(|it| self.shallow(it)),
                ) {
                    (Some(int), _) | (None, Some(Type::Int(int))) => Type::Int(int),
                    _ => self.inference.fresh_integer(span),
                };
                let value = i128::from(sign) * i128::from(*magnitude);
                if !(0..=127).contains(&value) {
                    self.demand(&ty, span, Demand::Holds(value));
                }
                Expr::int(value, &ty, span)
            }
            ast::Literal::Float(magnitude) => {
                let value = Literal::Float(f64::from(sign) * magnitude);
                Expr::new(ExprKind::Literal(value), Type::Float, span)
            }
            ast::Literal::Bool(value) => Expr::bool(*value, span),
            ast::Literal::Char(value) => Expr::char(*value, span),
            ast::Literal::String(text) => Expr::string(text, span),
            ast::Literal::Bytes(bytes) => {
                let byte = Type::Int(IntType::U8);
                let bytes = bytes.iter().map(|&it| Expr::int(it.into(), &byte, span));
                Expr::new(ExprKind::Array(bytes.collect()), Type::array(byte), span)
            }
        }
    }

    /// `expected`, or else a type that is yet to be found.
    pub(super) fn expected_or_fresh(&mut self, expected: Option<&Type>, span: Span) -> Type {
        expected
            .cloned()
            .unwrap_or_else(|| self.inference.fresh(span))
    }

    /// Learns what it can from the type that the context wants. A mismatch is reported later.
    pub(super) fn anticipate(&mut self, expected: Option<&Type>, ty: &Type) {
        if let Some(expected) = expected
            && *ty != Type::Never
            && !self.is_dyn(expected)
        {
            self.inference.unify(expected, ty);
        }
    }
}
