//! Operators and casts. Their operands' types may be found only later, so each is checked twice:
//! for its shape when it is met, and for what it means on those types at the end.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use crate::*;

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &ast::Expr, span: Span) -> Expr {
        let operand = self.infer(operand);
        let ty = operand.ty.clone();
        Expr::new(ExprKind::Unary(op, Box::new(operand)), ty, span)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Expr {
        let left = self.infer(left);
        let right = match op {
            BinaryOp::Shl | BinaryOp::Shr => self.infer(right),
            _ => self.check(right, &left.ty),
        };
        let ty = if op.is_comparison() {
            Type::Bool
        } else if right.ty == Type::ERROR {
            Type::ERROR
        } else {
            left.ty.clone()
        };
        Expr::new(
            ExprKind::Binary(op, Box::new(left), Box::new(right)),
            ty,
            span,
        )
    }

    /// `||` if `decisive` is true, and `&&` if it is false.
    pub(super) fn short_circuit(
        &mut self,
        left: &ast::Expr,
        right: &ast::Expr,
        decisive: bool,
        span: Span,
    ) -> Expr {
        let left = self.check(left, &Type::Bool);
        let (mut then, mut otherwise) =
            (self.check(right, &Type::Bool), Expr::bool(decisive, span));
        if decisive {
            std::mem::swap(&mut then, &mut otherwise);
        }
        Expr {
            span,
            ..left.choose(then, otherwise, Type::Bool)
        }
    }

    pub(super) fn cast(&mut self, operand: &ast::Expr, written: &ast::Type, span: Span) -> Expr {
        let target = self.written_type(written);
        if self.is_dyn(&target) {
            return self.check(operand, &target);
        }
        let mut operand = self.infer(operand);
        if let ExprKind::Literal(Literal::Int(value)) = operand.kind {
            if target == Type::Char {
                self.inference.unify(&operand.ty, &Type::Int(IntType::U8));
            } else if value > IntType::I64.max() {
                self.inference.unify(&operand.ty, &Type::Int(IntType::U64));
            }
        }
        if let (Type::Adt(id, _), Type::Int(_)) = (self.shallow(&operand.ty), &target) {
            operand = self.discriminant(operand, id);
        }
        Expr {
            span,
            ..operand.cast(&target)
        }
    }

    /// The number of a value of an enum without fields. Any other value stays as it is.
    fn discriminant(&mut self, value: Expr, id: AdtId) -> Expr {
        let adt = self.catalog.names.adt(id);
        if !adt.is_enum
            || adt
                .variants
                .iter()
                .any(|variant| !variant.fields.is_empty())
        {
            return value;
        }
        let (span, mut number) = (value.span, -1);
        let arms = (0..).zip(adt.variants).map(|(index, variant)| {
            number = variant.discriminant.unwrap_or(number + 1);
            self.demand(&Type::I64, variant.name.span, super::Demand::Holds(number));
            Arm::new(
                Pattern::construct(index, []),
                Expr::int(number, &Type::I64, span),
            )
        });
        value.matching(arms.collect::<Vec<_>>(), Type::I64)
    }

    /// With all types known: refuses an operator that they lack, or turns it into a trait's call.
    pub(super) fn settle_operator(&self, expr: &mut Expr) {
        let (lang, span) = (&self.catalog.lang, expr.span);
        let (ty, of_trait, method) = match &expr.kind {
            ExprKind::Cast(operand) => return self.settle_cast(&operand.ty, &expr.ty, span),
            ExprKind::Unary(UnaryOp::Negate, operand) => match &operand.ty {
                Type::Int(int) if !int.is_signed() => {
                    return self.inapplicable("-", &operand.ty, span);
                }
                ty if self.is_number(ty) => return,
                ty => (ty, lang.negate, "neg"),
            },
            ExprKind::Unary(UnaryOp::Not, operand)
                if !self.is_primitive(BinaryOp::Xor, &operand.ty) =>
            {
                return self.inapplicable("!", &operand.ty, span);
            }
            ExprKind::Assign(_, Some(op), value) if !self.is_primitive(*op, &value.ty) => {
                return self.inapplicable(op.symbol(), &value.ty, span);
            }
            ExprKind::Binary(op, left, right) => {
                let Some(ty) = [&left.ty, &right.ty]
                    .into_iter()
                    .find(|ty| !self.is_primitive(*op, ty))
                else {
                    return;
                };
                let Some((of_trait, method)) = lang.operator(*op) else {
                    return self.inapplicable(op.symbol(), ty, span);
                };
                (ty, of_trait, method)
            }
            _ => return,
        };
        self.catalog
            .require(ty, of_trait, &self.declaration.generics, span);
        let callee = self.catalog.lang_trait_method(of_trait, method, ty);
        let call = |operands: Vec<Argument>| Expr::call(callee, operands, expr.ty.clone(), span);
        expr.kind = match std::mem::replace(&mut expr.kind, ExprKind::Array(Vec::new())) {
            ExprKind::Binary(op, left, right) => {
                let call = call(vec![(*left).into(), (*right).into()]);
                match op {
                    BinaryOp::Ne => ExprKind::Unary(UnaryOp::Not, Box::new(call)),
                    _ => call.kind,
                }
            }
            ExprKind::Unary(_, operand) => call(vec![(*operand).into()]).kind,
            other => other,
        };
    }

    /// Do the later phases implement `op` on `ty` themselves?
    pub(super) fn is_primitive(&self, op: BinaryOp, ty: &Type) -> bool {
        use BinaryOp::*;
        match ty {
            Type::Float => !matches!(op, And | Or | Xor | Shl | Shr),
            Type::Bool => op.is_comparison() || matches!(op, And | Or | Xor),
            Type::Char | Type::String => op.is_comparison(),
            _ => self.is_number(ty),
        }
    }

    fn is_number(&self, ty: &Type) -> bool {
        matches!(ty, Type::Float | Type::Unknown(_))
            || self.catalog.is_integer(ty, &self.declaration.generics)
    }

    pub(super) fn inapplicable(&self, symbol: &str, ty: &Type, span: Span) {
        let help = (symbol == "^" && *ty == Type::Float).then_some("a power is `x.powf(y)`");
        let message = format!("`{symbol}` does not apply to `{}`", self.spell(ty));
        self.report(Diagnostic::new(span, message).maybe_help(help));
    }

    fn settle_cast(&self, from: &Type, to: &Type, span: Span) {
        let help = match (from, to) {
            (Type::Unknown(_), _)
            | (_, Type::Unknown(_))
            | (Type::Int(IntType::U8), Type::Char) => return,
            (Type::Bool | Type::Char, Type::Float) => "go through an integer: `x as i64 as f64`",
            (Type::Bool | Type::Char, _) if self.is_number(to) => return,
            _ if self.is_number(from) && self.is_number(to) => return,
            (_, Type::Char) => "only a `u8` is sure to be a character; use `char::from_u32`",
            (_, Type::Bool) => "compare it instead: `x != 0`",
            (_, Type::String) => "a value becomes text inside a string, as in \"{x}\"",
            (Type::String, _) => "use `parse_int` or `parse_float`",
            _ => "`as` converts numbers, `bool`, `char` and enums without fields to numbers",
        };
        let message = format!(
            "`{}` cannot be cast to `{}`",
            self.spell(from),
            self.spell(to)
        );
        self.report(Diagnostic::new(span, message).help(help));
    }
}
