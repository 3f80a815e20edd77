//! The clauses of a contract: conditions that neither leave the function nor change anything.

use trimaran_syntax::{Diagnostic, ast};

use super::Checker;
use crate::*;

impl Checker<'_> {
    /// A statement that panics unless the clause holds.
    pub(super) fn clause(&mut self, clause: &ast::Clause) -> Statement {
        let lines = self.catalog.sources.text(clause.span).lines();
        let text = lines.map(str::trim).collect::<Vec<_>>().join(" ");
        let message = Expr::string(&format!("contract failed: {text}"), clause.span);
        let first_own = LocalId(self.builder().locals.len() as u32);
        let mut condition = self.check(&clause.condition, &Type::Bool);
        self.resolve_aliases(&mut condition);
        condition.for_each(&mut |expr| {
            if let ExprKind::Return(_) = expr.kind {
                let error = Diagnostic::new(clause.span, "a contract cannot leave its function");
                self.report(error.help("it is a condition, so it has no `return` and no `?`"));
            }
            for place in expr.changed_places().filter(|it| it.local < first_own) {
                let name = &self.scopes.frame.builder.locals[place.local.0 as usize].name;
                let error =
                    Diagnostic::new(place.span, format!("a contract cannot change `{name}`"));
                self.report(error.help(format!(
                    "a contract only reads; it may change a copy: `{{ let mut copy = {name}; … }}`"
                )));
            }
            if let Some(callee) = expr.named_function() {
                self.notes.contract_calls.push((callee, expr.span));
            }
        });
        Statement::Expr(condition.or_else(Expr::panic(message, clause.span)))
    }

    /// Moves to `early` what an `ensures` clause reads of a by-value parameter's lengths and numbers.
    /// The clause then does not keep the parameter, which the body would have to copy to change.
    pub(super) fn measure_early(
        &mut self,
        expr: &mut Expr,
        params: &[LocalId],
        early: &mut Vec<Statement>,
    ) {
        let source = match &expr.kind {
            ExprKind::Call(Callee::Function(callee), arguments)
                if let [Argument::Value(receiver)] = &arguments[..]
                    && let syntax = self.catalog.names.function(callee.function)
                    && self.catalog.names.is_library(syntax.module)
                    && self.catalog.function(callee.function).self_type.is_some()
                    && matches!(&*syntax.name.text, "len" | "is_empty") =>
            {
                receiver.as_place()
            }
            ExprKind::Field(..) if self.shallow(&expr.ty).is_scalar() => expr.as_place(),
            _ => None,
        };
        let locals = &self.scopes.frame.builder.locals;
        let is_of_parameter = |place: Place| {
            params.contains(&place.local)
                && locals[place.local.0 as usize].mode != Mode::Inout
                && place.steps.iter().all(|it| matches!(it, Step::Field(_)))
        };
        if source.is_some_and(is_of_parameter) {
            return self.hoist_value(expr, early);
        }
        expr.for_each_child_mut(&mut |child| self.measure_early(child, params, early));
    }
}
