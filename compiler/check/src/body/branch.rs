//! Blocks, `let`, `if` and `match`.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::broken::is_broken;
use super::in_place::Subject;
use super::{Checker, Coverage, Demand};
use crate::exhaustive::ArmHead;
use crate::*;

impl Checker<'_> {
    pub(super) fn block(
        &mut self,
        written: &[ast::Statement],
        tail: Option<&ast::Expr>,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let scope = self.scopes.open();
        let mut statements = Vec::with_capacity(written.len());
        for statement in written {
            self.statement(statement, &mut statements);
        }
        let is_never = |it: &Statement| matches!(it, Statement::Expr(it) if it.ty == Type::Never);
        let end = Span {
            start: self
                .catalog
                .sources
                .file(span.file)
                .text
                .floor_char_boundary(span.end as usize - 1) as u32,
            ..span
        };
        let value = match (tail, expected) {
            (Some(tail), Some(expected)) => self.branch(tail, expected),
            (Some(tail), None) => self.expr(tail, None),
            (None, _) if written.iter().any(is_broken_statement) => Expr::error(end),
            (None, _) => match statements.pop_if(|last| is_never(last)) {
                Some(Statement::Expr(last)) => last,
                _ if statements.iter().any(diverges) => {
                    let unreached =
                        ExprKind::Loop(self.builder().label(), Box::new(Expr::unit(end)));
                    Expr::new(unreached, Type::Never, end)
                }
                _ => self.no_value(statements.last(), expected, end),
            },
        };
        self.scopes.close(scope);
        value.after(statements)
    }

    /// The value of a block that ends in a statement.
    fn no_value(&mut self, last: Option<&Statement>, expected: Option<&Type>, end: Span) -> Expr {
        let Some(expected) = expected.filter(|it| !self.inference.unify(it, &Type::unit())) else {
            return Expr::unit(end);
        };
        let error = self.mismatch(expected, &Type::unit(), end);
        let error = match last {
            Some(Statement::Expr(last)) if self.inference.unify(expected, &last.ty) => error
                .related(
                    last.span,
                    "leave out the `;` after this to make it the block's value",
                ),
            _ => error.help("this block ends without a value"),
        };
        self.fail(error)
    }

    fn statement(&mut self, statement: &ast::Statement, statements: &mut Vec<Statement>) {
        let checked = match statement {
            ast::Statement::Expr(expr) => Statement::Expr(self.expr(expr, None)),
            ast::Statement::Braced(expr) => Statement::Expr(self.branch(expr, &Type::unit())),
            ast::Statement::Let(declaration) => match &declaration.value {
                Some(value) => return self.let_statement(declaration, value, statements),
                None => return self.declare_unset(declaration, statements),
            },
        };
        statements.push(checked);
    }

    fn let_statement(
        &mut self,
        declaration: &ast::Let,
        value: &ast::Expr,
        statements: &mut Vec<Statement>,
    ) {
        let stated = declaration
            .ty
            .as_ref()
            .map(|written| self.written_type(written));
        let subject = self.subject(value, stated.as_ref());
        if subject.is_in_place() {
            return self.let_in_place(declaration, subject, statements);
        }
        let mut value = subject.value;
        let ty = stated.unwrap_or_else(|| value.ty.clone());
        if let Some(otherwise) = &declaration.otherwise {
            return statements.push(self.let_else(declaration, value, ty, otherwise));
        }
        match self.binding(&declaration.pattern, &ty) {
            Pattern::Bind(name, None) if self.is_changing_closure(&value) => {
                self.name_closure(name, value, statements);
            }
            pattern => {
                if let Pattern::Bind(name, None) = pattern {
                    self.name_range(name, &mut value, statements);
                }
                statements.push(Statement::Let(pattern, value));
            }
        }
    }

    /// The `else` of a `let`.
    pub(super) fn leaving_block(&mut self, written: &ast::Expr) -> Expr {
        let block = self.expr(written, None);
        if block.ty != Type::Never && block.ty != Type::ERROR {
            let error = Diagnostic::new(written.span, "the `else` of a `let` falls through");
            self.report(error.help("leave it with `return`, `break`, `continue` or `panic`"));
        }
        block
    }

    /// `let (a, b) = match value { pattern => (a, b), _ => otherwise };`
    fn let_else(
        &mut self,
        declaration: &ast::Let,
        value: Expr,
        ty: Type,
        otherwise: &ast::Expr,
    ) -> Statement {
        let span = declaration.pattern.span;
        let otherwise = self.leaving_block(otherwise);
        let first = self.builder().locals.len();
        let pattern = self.pattern(&declaration.pattern, &ty);
        let (mut inner, mut outer) = (Vec::new(), Vec::new());
        for id in first..self.builder().locals.len() {
            let Local {
                name,
                ty,
                mode,
                span,
            } = self.builder().locals[id].clone();
            if name.is_empty() {
                continue;
            }
            inner.push(Expr::new(
                ExprKind::Local(LocalId(id as u32)),
                ty.clone(),
                span,
            ));
            let copy = self.builder().local(&name, ty, mode, span);
            self.scopes.declare(&name.into(), copy.id);
            outer.push(copy.pattern());
        }
        let ty = Type::Tuple(inner.iter().map(|it| it.ty.clone()).collect());
        let found = Expr::construct(0, inner, ty.clone(), span);
        let arms = [
            Arm::new(pattern, found),
            Arm::new(Pattern::Wildcard, otherwise),
        ];
        Statement::Let(Pattern::construct(0, outer), value.matching(arms, ty))
    }

    pub(super) fn if_expr(
        &mut self,
        choice: &ast::If,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let ty = match choice.otherwise {
            Some(_) => self.expected_or_fresh(expected, span),
            None => self.without_else(expected, span),
        };
        let scope = self.scopes.open();
        let tests = self.conditions(&choice.conditions);
        let then = self.branch(&choice.then, &ty);
        self.scopes.close(scope);
        let otherwise = match &choice.otherwise {
            Some(otherwise) => self.branch(otherwise, &ty),
            None => Expr::unit(span),
        };
        let ty = joined([&then, &otherwise], ty);
        Expr {
            span,
            ..self.choose(tests, then, otherwise, ty)
        }
    }

    fn without_else(&mut self, expected: Option<&Type>, span: Span) -> Type {
        let Some(expected) = expected.filter(|it| !self.inference.unify(it, &Type::unit())) else {
            return Type::unit();
        };
        let keyword = Span {
            end: span.start + 2,
            ..span
        };
        let label = format!("expected `{}`, but it gives `()`", self.spell(expected));
        self.fail(Diagnostic::new(keyword, "this `if` has no `else`").label(label))
            .ty
    }

    pub(super) fn match_expr(
        &mut self,
        subject: &ast::Expr,
        written: &[ast::Arm],
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let (matched, ty) = (
            self.subject(subject, None),
            self.expected_or_fresh(expected, span),
        );
        let arms = written.iter().map(|arm| {
            let scope = self.scopes.open();
            let arm = Arm {
                pattern: self.pattern_for(&arm.pattern, &matched),
                guard: arm
                    .guard
                    .as_ref()
                    .map(|guard| self.check(guard, &Type::Bool)),
                body: self.branch(&arm.body, &ty),
            };
            self.scopes.close(scope);
            arm
        });
        let arms: Vec<_> = arms.collect();
        let Subject { setup, value, .. } = matched;
        let certain = arms
            .iter()
            .filter(|arm| arm.guard.is_none())
            .map(|arm| &arm.pattern);
        if !certain.clone().any(Pattern::is_wildcard) {
            let patterns = certain.cloned().collect();
            self.demand(
                &value.ty,
                subject.span,
                Demand::Covered(patterns, Coverage::Match),
            );
        }
        if self.is_users() {
            let heads = arms.iter().map(|arm| ArmHead {
                pattern: arm.pattern.clone(),
                has_guard: arm.guard.is_some(),
            });
            let spans = written.iter().map(|arm| arm.pattern.span);
            let demand = Demand::Reached(heads.collect(), spans.collect());
            self.demand(&value.ty, subject.span, demand);
        }
        let ty = joined(arms.iter().map(|arm| &arm.body), ty);
        let choice = value.matching(arms, ty);
        Expr { span, ..choice }.after(setup)
    }
}

/// The type of a choice between `branches`.
fn joined<'e>(branches: impl IntoIterator<Item = &'e Expr>, ty: Type) -> Type {
    let mut branches = branches.into_iter();
    if branches.all(|branch| branch.ty == Type::Never) {
        Type::Never
    } else {
        ty
    }
}

/// Such a statement may have been meant to give the block's value, or to leave it.
fn is_broken_statement(statement: &ast::Statement) -> bool {
    match statement {
        ast::Statement::Expr(expr) => is_broken(expr),
        ast::Statement::Let(declaration) => declaration.value.as_ref().is_some_and(is_broken),
        ast::Statement::Braced(_) => false,
    }
}

fn diverges(statement: &Statement) -> bool {
    fn never_ends(expr: &Expr) -> bool {
        match &expr.kind {
            _ if expr.ty == Type::Never => true,
            ExprKind::Assign(_, _, value) | ExprKind::Block(_, value) => never_ends(value),
            _ => false,
        }
    }
    let (Statement::Let(_, expr) | Statement::Expr(expr)) = statement;
    never_ends(expr)
}
