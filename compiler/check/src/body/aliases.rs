//! Replaces each alias by the part that it stands for, so that the typed tree has none.
//!
//! First each alias of a pattern gets a `let` of its own, whose value reads that part. In that form
//! [`ended`](super::ended) checks the uses. Then the `let`s go, and their values take their place.

use rustc_hash::FxHashMap;
use trimaran_syntax::Diagnostic;

use super::{Checker, ended, guard};
use crate::build::Variable;
use crate::catalog::Lang;
use crate::*;

impl Checker<'_> {
    pub(super) fn resolve_aliases(&mut self, body: &mut Expr) {
        if self.scopes.frame.aliases.is_empty() {
            return;
        }
        self.define_aliases(body);
        let frame = &self.scopes.frame;
        ended::check(
            body,
            &frame.aliases,
            &frame.builder.locals,
            self.catalog.errors,
        );
        self.substitute(body, &mut FxHashMap::default());
    }

    fn is_alias(&self, id: LocalId) -> bool {
        self.scopes.frame.aliases.contains_key(&id)
    }

    fn define_aliases(&mut self, expr: &mut Expr) {
        expr.for_each_child_mut(&mut |child| self.define_aliases(child));
        match &mut expr.kind {
            ExprKind::Block(statements, _) => {
                for mut statement in std::mem::take(statements) {
                    let mut definitions = Vec::new();
                    if let Statement::Let(pattern, value) = &mut statement {
                        self.define(pattern, value, &mut definitions);
                    }
                    if definitions.is_empty()
                        || matches!(&statement, Statement::Let(it, _) if binds(it, &|_| true))
                    {
                        statements.push(statement);
                    }
                    statements.extend(definitions);
                }
            }
            ExprKind::Match(subject, arms) => self.define_in_arms(subject, arms),
            _ => {}
        }
    }

    fn define_in_arms(&mut self, subject: &Expr, arms: &mut Vec<Arm>) {
        let aliases = &self.scopes.frame.aliases;
        let has_aliases = |arm: &Arm| binds(&arm.pattern, &|id| aliases.contains_key(&id));
        if !arms.iter().any(has_aliases) {
            return;
        }
        // Each alternative of an `|` finds its names in other parts.
        match guard::separate_alternatives(std::mem::take(arms), &mut self.copy_budget, has_aliases)
        {
            Some(separated) => *arms = separated,
            None => {
                let error =
                    Diagnostic::new(subject.span, "the arms here have too many alternatives");
                self.report(error.help("move the arm's body into a function"));
            }
        }
        for arm in arms {
            let mut definitions = Vec::new();
            self.define(&mut arm.pattern, subject, &mut definitions);
            if let Some(guard) = &mut arm.guard {
                // Later arms go by what the subject was before the guard.
                if guard.holds(&|it| {
                    it.changed_places()
                        .any(|it| self.is_declared_before(it.local, guard))
                }) {
                    let error = Diagnostic::new(
                        guard.span,
                        "a guard of a `match` in place cannot change a variable",
                    );
                    self.report(error.help("change it in the arm's body"));
                }
                *guard = guard.take().after(definitions.clone());
            }
            arm.body = arm.body.take().after(definitions);
        }
    }

    /// Is this an alias, or a variable that `expr` does not declare?
    fn is_declared_before(&self, id: LocalId, expr: &Expr) -> bool {
        let is_it = |pattern: &Pattern| binds(pattern, &|it| it == id);
        self.is_alias(id)
            || !expr.holds(&|it| match &it.kind {
                ExprKind::Block(statements, _) => statements
                    .iter()
                    .any(|it| matches!(it, Statement::Let(it, _) if is_it(it))),
                ExprKind::Match(_, arms) => arms.iter().any(|arm| is_it(&arm.pattern)),
                _ => false,
            })
    }

    /// Moves the aliases of a pattern that matches `read` to `definitions`.
    fn define(&mut self, pattern: &mut Pattern, read: &Expr, definitions: &mut Vec<Statement>) {
        if !binds(pattern, &|id| self.is_alias(id)) {
            return;
        }
        match (&mut *pattern, found_by_lookup(read)) {
            (
                Pattern::Construct {
                    variant: Lang::SOME,
                    fields,
                },
                Some(part),
            ) if fields.len() == 1 => {
                self.define(&mut fields[0], part, definitions);
            }
            (_, Some(_)) => {
                let error = Diagnostic::new(
                    read.span,
                    "this may find nothing, so no name can stand for it",
                );
                self.report(error.help("take it apart with `Some(name)`, or add `.unwrap()`"));
            }
            (Pattern::Bind(id, Some(inner)), _) if !self.is_alias(*id) => {
                self.define(inner, read, definitions)
            }
            (Pattern::Bind(id, inner), _) => {
                let whole = Variable {
                    id: *id,
                    ty: read.ty.clone(),
                    span: read.span,
                };
                definitions.push(Statement::Let(whole.pattern(), read.clone()));
                *pattern = inner.take().map_or(Pattern::Wildcard, |it| *it);
                self.define(pattern, &whole.get(), definitions);
            }
            (Pattern::Construct { fields, .. }, _)
                if let ExprKind::Construct { fields: parts, .. } = &read.kind =>
            {
                for (field, part) in fields.iter_mut().zip(parts) {
                    self.define(field, part, definitions);
                }
            }
            (Pattern::Construct { variant, fields }, _) => {
                let is_enum = matches!(self.shallow(&read.ty), Type::Adt(id, _) if self.catalog.adt(id).is_enum);
                for (index, field) in (0..).zip(fields) {
                    let (whole, ty) = (read.clone(), self.field_type(&read.ty, *variant, index));
                    let part = if is_enum {
                        whole.payload(*variant, index, ty)
                    } else {
                        whole.field(index, ty)
                    };
                    self.define(field, &part, definitions);
                }
            }
            (Pattern::Array { first, last }, _) => {
                let element = self
                    .shallow(&read.ty)
                    .parts()
                    .next()
                    .cloned()
                    .unwrap_or(Type::ERROR);
                let at = |index| read.clone().index(index, element.clone(), read.span);
                for (index, part) in (0..).zip(first) {
                    self.define(
                        part,
                        &at(Expr::int(index, &Type::I64, read.span)),
                        definitions,
                    );
                }
                for (from_end, part) in (1..).zip(last.iter_mut().flatten().rev()) {
                    let index = self
                        .builder()
                        .keep(read.clone().length(&element).less(from_end), definitions);
                    self.define(part, &at(index.get()), definitions);
                }
            }
            _ => {
                let error =
                    Diagnostic::new(read.span, "a name under `|` cannot stand for a part here");
                self.report(error.help("use `match` or `if let`"));
            }
        }
    }

    /// `parts` has what each alias so far reads.
    fn substitute(&self, expr: &mut Expr, parts: &mut FxHashMap<LocalId, Expr>) {
        match &mut expr.kind {
            ExprKind::Local(id) if let Some(part) = parts.get(id) => {
                *expr = Expr {
                    span: expr.span,
                    ..part.clone()
                };
            }
            ExprKind::Block(statements, value) => {
                statements.retain_mut(|statement| {
                    let (Statement::Let(_, value) | Statement::Expr(value)) = statement;
                    self.substitute(value, parts);
                    match statement {
                        Statement::Let(Pattern::Bind(id, None), value) if self.is_alias(*id) => {
                            parts.insert(*id, value.take());
                            false
                        }
                        _ => true,
                    }
                });
                self.substitute(value, parts);
            }
            _ => {
                expr.for_each_child_mut(&mut |child| self.substitute(child, parts));
                for place in expr.changed_places_mut() {
                    if let Some(whole) = parts.get(&place.local).and_then(Expr::as_place) {
                        place.local = whole.local;
                        place.steps.splice(..0, whole.steps);
                    }
                }
            }
        }
    }
}

/// The `part` of `if found { Some(part) } else { None }`, which is how `get_mut` is matched.
fn found_by_lookup(subject: &Expr) -> Option<&Expr> {
    match &subject.kind {
        ExprKind::If(_, found, _) if let ExprKind::Construct { fields, .. } = &found.kind => {
            fields.first()
        }
        _ => None,
    }
}

fn binds(pattern: &Pattern, test: &impl Fn(LocalId) -> bool) -> bool {
    matches!(pattern, Pattern::Bind(id, _) if test(*id))
        || pattern.parts().any(|part| binds(part, test))
}
