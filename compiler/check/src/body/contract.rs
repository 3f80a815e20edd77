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
}
