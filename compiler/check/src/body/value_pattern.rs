//! Patterns that compare with literals, constants and ranges.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use crate::names::Owner;
use crate::*;

impl Checker<'_> {
    pub(super) fn value_pattern(&mut self, value: &ast::Expr, ty: &Type) -> Option<Pattern> {
        let value = self.check(value, ty);
        match value.kind {
            ExprKind::Construct { variant, .. } if value.ty != Type::ERROR => {
                Some(Pattern::construct(variant, []))
            }
            ExprKind::Array(bytes) => {
                let first = bytes
                    .into_iter()
                    .filter_map(|byte| self.constant(byte).map(Pattern::Literal));
                Some(Pattern::Array {
                    first: first.collect(),
                    last: None,
                })
            }
            _ => self.constant(value).map(Pattern::Literal),
        }
    }

    /// The literal that `value` is or names.
    fn constant(&self, value: Expr) -> Option<Literal> {
        let help = match value.kind {
            _ if value.ty == Type::ERROR => return None,
            ExprKind::Literal(literal) => return Some(literal),
            ExprKind::Closure(..) => "a variant's fields go with it: `Name(_)`",
            ExprKind::Const(instance) => {
                match self.written_constant(instance.function, &value.ty) {
                    Some(literal) => return Some(literal),
                    None => {
                        "a constant in a pattern is defined as a literal; compare others in a guard"
                    }
                }
            }
            _ => "bind a variable and test it in a guard: `x if x == …`",
        };
        self.refuse(Diagnostic::new(value.span, "this cannot be a pattern").help(help))
    }

    fn written_constant(&self, id: FunctionId, ty: &Type) -> Option<Literal> {
        let (names, syntax) = (self.catalog.names, self.catalog.names.function(id));
        match (self.shallow(ty), &*syntax.name.text) {
            (Type::Int(int), "MIN") if names.is_library(syntax.module) => {
                return Some(Literal::Int(int.min()));
            }
            (Type::Int(int), "MAX") if names.is_library(syntax.module) => {
                return Some(Literal::Int(int.max()));
            }
            _ if matches!(syntax.owner, Owner::Trait(_)) => return None,
            _ => {}
        }
        let (sign, magnitude) = match &syntax.body()?.kind {
            ast::ExprKind::Negate(operand) => (-1i8, &operand.kind),
            other => (1, other),
        };
        let ast::ExprKind::Literal(literal) = magnitude else {
            return None;
        };
        Some(match (literal, self.shallow(ty)) {
            (ast::Literal::Int(value, _), Type::Int(_)) => {
                Literal::Int(i128::from(sign) * i128::from(*value))
            }
            (ast::Literal::Float(value), Type::Float) => Literal::Float(f64::from(sign) * value),
            (ast::Literal::Bool(value), Type::Bool) => Literal::Bool(*value),
            (ast::Literal::Char(value), Type::Char) => Literal::Char(*value),
            (ast::Literal::String(text), Type::String) => Literal::String(text[..].into()),
            _ => return None,
        })
    }

    pub(super) fn range_pattern(
        &mut self,
        range: &ast::Range,
        ty: &Type,
        span: Span,
    ) -> Option<Pattern> {
        let mut ends = [None, None];
        for (end, written) in ends.iter_mut().zip([&range.start, &range.end]) {
            let Some(written) = written else { continue };
            let value = self.check(written, ty);
            *end = Some(match self.constant(value)? {
                Literal::Int(value) => value,
                Literal::Char(value) => u32::from(value).into(),
                _ => {
                    return self.refuse(Diagnostic::new(
                        span,
                        "a range pattern is of integers or characters",
                    ));
                }
            });
        }
        let (low, high) = match ends {
            [Some(low), Some(high)] => (low, high),
            _ => match self.known(ty, span) {
                Type::Int(int) => (ends[0].unwrap_or(int.min()), ends[1].unwrap_or(int.max())),
                Type::Char => (
                    ends[0].unwrap_or(0),
                    ends[1].unwrap_or(u32::from(char::MAX).into()),
                ),
                _ => {
                    return self.refuse(Diagnostic::new(span, "this range needs both of its ends"));
                }
            },
        };
        let high = high - i128::from(!range.inclusive && range.end.is_some());
        if low > high {
            return self.refuse(Diagnostic::new(span, "this range is empty"));
        }
        Some(Pattern::Range(low, high))
    }
}
