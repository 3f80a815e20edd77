//! Recognises the expressions that hand on a part of another value.

use super::Catalog;
use crate::names::Owner;
use crate::*;

impl Catalog<'_> {
    /// The `x` of `x?`, `x.unwrap()`, `x.get(key)`, `x.last()` and their like.
    ///
    /// No list of such methods is needed. One of the library's that promises a `T` or an
    /// `Option<T>` for any `T` of its receiver cannot make that value, so it has taken it from there.
    pub fn taken_from<'e>(&self, expr: &'e Expr, locals: &[Local]) -> Option<&'e Expr> {
        match &expr.kind {
            // Only `?` has an arm that gives a variable without a name.
            ExprKind::Match(subject, arms) => match arms.first()?.body.kind {
                ExprKind::Local(id) if locals[id.0 as usize].name.is_empty() => Some(subject),
                _ => None,
            },
            ExprKind::Call(Callee::Function(callee), arguments) => {
                let Some(Argument::Value(receiver)) = arguments.first() else {
                    return None;
                };
                let syntax = self.names.function(callee.function);
                let declaration = self.function(callee.function);
                let given = match &declaration.signature.output {
                    Type::Adt(id, parts) if *id == self.lang.option => &parts[0],
                    other => other,
                };
                let is_part = matches!(given, Type::Param(index) if (*index as usize) < declaration.inherited);
                let is_conversion =
                    matches!(syntax.owner, Owner::Trait(_)) && declaration.inherited > 1;
                (is_part && !is_conversion && self.names.is_library(syntax.module))
                    .then_some(receiver)
            }
            _ => None,
        }
    }
}
