//! Assignment.

use trimaran_syntax::{Span, ast};

use super::Checker;
use super::call::{Callable, Operand};
use super::place::Access;
use crate::*;

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        target: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Expr {
        if op.is_none() && is_destructuring(target) {
            let mut statements = Vec::new();
            let value = self.infer(value);
            self.assign_parts(target, value, &mut statements);
            return Expr::unit(span).after(statements);
        }
        let target = self.infer(target);
        if op == Some(BinaryOp::Add)
            && let Some(append) = self.append_in_place(&target, value, span)
        {
            return append;
        }
        let ty = target.ty.clone();
        let value = match op {
            Some(BinaryOp::Shl | BinaryOp::Shr) => self.infer(value),
            None if self.shallow(&ty) == Type::String => self.new_text(&target, value),
            _ => self.check(value, &ty),
        };
        match self.access(target) {
            Some(access) => self.store(access, op, value, &ty, span),
            None => Expr::unit(span),
        }
    }

    /// `(a, _, b) = value`
    fn assign_parts(&mut self, target: &ast::Expr, value: Expr, statements: &mut Vec<Statement>) {
        match &target.kind {
            ast::ExprKind::Tuple(parts) => {
                let types: Vec<_> = parts
                    .iter()
                    .map(|it| self.inference.fresh(it.span))
                    .collect();
                self.unify(&Type::Tuple(types[..].into()), &value.ty, value.span);
                let whole = self.builder().keep(value, statements);
                for (index, (part, ty)) in (0..).zip(parts.iter().zip(types)) {
                    self.assign_parts(part, whole.get().field(index, ty), statements);
                }
            }
            _ if is_destructuring(target) => {
                statements.push(Statement::Let(Pattern::Wildcard, value))
            }
            _ => {
                let target = self.infer(target);
                let (ty, span) = (target.ty.clone(), target.span);
                self.unify(&ty, &value.ty, span);
                let store = self
                    .access(target)
                    .map(|it| self.store(it, None, value, &ty, span));
                statements.extend(store.map(Statement::Expr));
            }
        }
    }

    fn store(
        &mut self,
        mut access: Access,
        op: Option<BinaryOp>,
        mut value: Expr,
        ty: &Type,
        span: Span,
    ) -> Expr {
        let ty = self.shallow(ty);
        if op == Some(BinaryOp::Add) && ty == Type::String {
            let push_str = Callable::Function(self.catalog.lang_method(&ty, "push_str"));
            let operands = vec![Operand::Inout(access), Operand::Value(value)];
            return self.complete(push_str, operands, Type::unit(), span);
        }
        if op.is_none()
            && let Some((key, map)) = access.pop_key()
        {
            let map = self.shallow(map);
            let insert = Callable::Function(self.catalog.lang_method(&map, "insert"));
            let output = self.signature(&insert, span).output;
            let operands = vec![
                Operand::Inout(access),
                Operand::Value(key),
                Operand::Value(value),
            ];
            let insertion = self.complete(insert, operands, output, span);
            return Expr::unit(span).after(vec![Statement::Expr(insertion)]);
        }

        let is_number = matches!(ty, Type::Float | Type::Bool | Type::Unknown(_))
            || self.catalog.is_integer(&ty, &self.declaration.generics);
        let by_trait = op.filter(|_| !is_number);
        let mut statements = Vec::new();
        if !access.needs_statements() && by_trait.is_none() {
            let assign =
                ExprKind::Assign(self.place(access, &mut statements).0, op, Box::new(value));
            return Expr::new(assign, Type::unit(), span);
        }
        self.hoist(&mut access, &mut statements);
        value = self.builder().keep(value, &mut statements).get();
        let (place, current) = self.place(access, &mut statements);
        if let (Some(op), Some(current)) = (by_trait, current) {
            value = Expr::new(
                ExprKind::Binary(op, Box::new(current), Box::new(value)),
                ty,
                span,
            );
        }
        let assign = ExprKind::Assign(place, op.filter(|_| is_number), Box::new(value));
        Expr::new(assign, Type::unit(), span).after(statements)
    }
}

fn is_destructuring(target: &ast::Expr) -> bool {
    match &target.kind {
        ast::ExprKind::Path(path) => path.as_name().is_some_and(|name| name.is("_")),
        other => matches!(other, ast::ExprKind::Tuple(_)),
    }
}
