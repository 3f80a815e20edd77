//! Makes `text = front + text` and `text = "…{text}"` put the front into the block of `text`.
//!
//! The result is the same either way, so it is enough that the source spells the two `text`s alike.

use trimaran_syntax::ast;

use super::Checker;
use crate::*;

impl Checker<'_> {
    /// Checks the `value` of `target = value`, where `target` is a string.
    pub(super) fn new_text(&mut self, target: &Expr, value: &ast::Expr) -> Expr {
        let mut value = match self.interpolation_as_sum(target, value) {
            Some(sum) => sum,
            None => self.check(value, &Type::String),
        };
        self.prepend_in_sum(target, &mut value);
        value
    }

    /// Turns `"…{target}"` into `"…" + target`.
    fn interpolation_as_sum(&mut self, target: &Expr, text: &ast::Expr) -> Option<Expr> {
        let ast::ExprKind::Interpolation(pieces) = &text.kind else {
            return None;
        };
        let [front @ .., ast::Piece::Value(last, None)] = &pieces[..] else {
            return None;
        };
        let sources = self.catalog.sources;
        if front.is_empty() || sources.text(last.span) != sources.text(target.span) {
            return None;
        }
        // It will be read after the other values are shown, so it must not be able to panic.
        self.plain_place(target)?;
        let front = self.interpolation(front, text.span);
        let last = self.check(last, &Type::String);
        let sum = ExprKind::Binary(BinaryOp::Add, front.into(), last.into());
        Some(Expr::new(sum, Type::String, text.span))
    }

    /// Replaces the last `+` of `sum` whose right side is `target`.
    fn prepend_in_sum(&self, target: &Expr, sum: &mut Expr) {
        let sources = self.catalog.sources;
        let ExprKind::Binary(BinaryOp::Add, left, right) = &mut sum.kind else {
            return;
        };
        if self.shallow(&left.ty) != Type::String {
            return;
        }
        if sources.text(right.span) == sources.text(target.span) {
            let method = self.catalog.lang_method(&Type::String, "prepended_to");
            let operands = [left.take().into(), right.take().into()];
            *sum = Expr::call(method, operands, Type::String, sum.span);
        } else {
            self.prepend_in_sum(target, left);
        }
    }
}
