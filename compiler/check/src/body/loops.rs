//! Loops and labelled blocks, which all become `loop`.

use trimaran_syntax::ast::{self, LoopHeader};
use trimaran_syntax::{Diagnostic, Span};

use super::Checker;
use super::scope::{LoopPart, OpenLoop};
use crate::*;

impl Checker<'_> {
    pub(super) fn loop_expr(
        &mut self,
        syntax: &ast::Loop,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let (label, scope) = (self.builder().label(), self.scopes.open());
        let leave = Expr::break_with(label, Expr::unit(span));
        let (mut setup, mut ty) = (Vec::new(), Type::unit());
        let body = match &syntax.header {
            LoopHeader::Forever => {
                let value = expected
                    .cloned()
                    .unwrap_or_else(|| self.inference.fresh_diverging(span));
                let (body, is_left) = self.loop_body(syntax, label, Some(value.clone()));
                ty = if is_left { value } else { Type::Never };
                body
            }
            LoopHeader::While(conditions) => {
                self.open_loop(syntax.label.as_ref(), label, None, LoopPart::Condition);
                let tests = self.conditions(conditions);
                self.close_loop();
                let (turn, _) = self.loop_body(syntax, label, None);
                self.choose(tests, turn, leave, Type::unit())
            }
            LoopHeader::For(pattern, source) => {
                let mut header = self.header(pattern, source);
                let (body, _) = self.loop_body(syntax, label, None);
                self.defer_items(&mut header, &body, label);
                let (iteration, mut statements) = (header.iteration, header.bindings);
                statements.extend(iteration.advance);
                let turn = body.after(statements);
                setup = iteration.setup;
                iteration.more.choose(turn, leave, Type::unit())
            }
        };
        self.scopes.close(scope);
        Expr::new(ExprKind::Loop(label, Box::new(body)), ty, span).after(setup)
    }

    /// Also says whether a `break` leaves the loop.
    fn loop_body(&mut self, syntax: &ast::Loop, label: Label, value: Option<Type>) -> (Expr, bool) {
        self.open_loop(syntax.label.as_ref(), label, value, LoopPart::Body);
        let body = self.branch(&syntax.body, &Type::unit());
        (body, self.close_loop())
    }

    fn open_loop(
        &mut self,
        name: Option<&ast::Name>,
        label: Label,
        value: Option<Type>,
        part: LoopPart,
    ) {
        self.scopes.frame.loops.push(OpenLoop {
            name: name.map(|name| name.text.clone()),
            label,
            value,
            part,
            is_left: false,
        });
    }

    /// Says whether a `break` leaves it.
    fn close_loop(&mut self) -> bool {
        self.scopes.frame.loops.pop().is_some_and(|it| it.is_left)
    }

    /// `loop { break block }`
    pub(super) fn labelled_block(
        &mut self,
        name: &ast::Name,
        block: &ast::Expr,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let (label, mut ty) = (
            self.builder().label(),
            self.expected_or_fresh(expected, span),
        );
        self.open_loop(Some(name), label, Some(ty.clone()), LoopPart::Block);
        let mut body = self.branch(block, &ty);
        let is_left = self.close_loop();
        if body.ty != Type::Never {
            body = Expr::break_with(label, body);
        } else if !is_left {
            ty = Type::Never;
        }
        Expr::new(ExprKind::Loop(label, Box::new(body)), ty, span)
    }

    pub(super) fn break_expr(
        &mut self,
        name: Option<&ast::Name>,
        value: Option<&ast::Expr>,
        span: Span,
    ) -> Expr {
        let Some(target) = self.target(name, "break", span) else {
            return misplaced_jump(span);
        };
        target.is_left = true;
        let (label, ty) = (target.label, target.value.clone());
        if ty.is_none() && value.is_some() {
            let message = "only `loop` gives a value, not `while` or `for`";
            self.catalog.errors.at(span, message);
            return misplaced_jump(span);
        }
        let value = self.value_or_unit(value, &ty.unwrap_or_else(Type::unit), span);
        Expr {
            span,
            ..Expr::break_with(label, value)
        }
    }

    pub(super) fn continue_expr(&mut self, name: Option<&ast::Name>, span: Span) -> Expr {
        match self.target(name, "continue", span) {
            Some(target) if target.part == LoopPart::Block => {
                let error = Diagnostic::new(span, "`continue` takes a loop, not a block");
                self.fail(error.help("`break` leaves a labelled block"));
                misplaced_jump(span)
            }
            Some(target) => Expr::new(ExprKind::Continue(target.label), Type::Never, span),
            None => misplaced_jump(span),
        }
    }

    fn target(
        &mut self,
        name: Option<&ast::Name>,
        keyword: &str,
        span: Span,
    ) -> Option<&mut OpenLoop> {
        let mut loops = self.scopes.frame.loops.iter_mut().rev();
        let target = loops.find(|it| name.is_none_or(|name| it.name.as_ref() == Some(&name.text)));
        match (&target, name) {
            (Some(target), None) if target.part != LoopPart::Body => {
                let around = match target.part {
                    LoopPart::Block => "a labelled block",
                    _ => "the condition of a `while`",
                };
                let message = format!("`{keyword}` needs a label inside {around}");
                self.catalog.errors.at(span, message);
                return None;
            }
            (Some(_), _) => {}
            (None, Some(name)) => self.catalog.errors.at(
                name.span,
                format!("no loop or block around this is named `{name}`"),
            ),
            (None, None) => self
                .catalog
                .errors
                .at(span, format!("`{keyword}` is outside a loop")),
        }
        target
    }
}

/// It still does not come back, so the block around it is not also blamed for having no value.
fn misplaced_jump(span: Span) -> Expr {
    Expr {
        ty: Type::Never,
        ..Expr::error(span)
    }
}
