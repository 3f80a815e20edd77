//! `[first, rest @ ..]` binds the whole array, and `rest` is sliced from that once it matches.

use rustc_hash::FxHashMap;
use trimaran_syntax::Diagnostic;

use super::{Checker, guard};
use crate::build::Variable;
use crate::*;

type Rests = FxHashMap<LocalId, LocalId>;

impl Checker<'_> {
    pub(super) fn bind_rests(&self, expr: &mut Expr, rests: &Rests, locals: &[Local]) {
        if rests.is_empty() {
            return;
        }
        expr.for_each_child_mut(&mut |child| self.bind_rests(child, rests, locals));
        match &mut expr.kind {
            ExprKind::Block(statements, _) => {
                for mut statement in std::mem::take(statements) {
                    let slices = match &mut statement {
                        Statement::Let(pattern, _) => self.slices(pattern, rests, locals),
                        Statement::Expr(_) => Vec::new(),
                    };
                    statements.push(statement);
                    statements.extend(slices.into_iter().map(bind));
                }
            }
            ExprKind::Match(_, arms) => {
                for arm in arms {
                    let slices = self.slices(&mut arm.pattern, rests, locals);
                    // The guard and the body each have a slice of their own.
                    if let Some(guard) = &arm.guard
                        && slices
                            .iter()
                            .any(|(rest, _)| guard.holds(&|it| changes(it, *rest)))
                    {
                        let error =
                            Diagnostic::new(guard.span, "a guard cannot change a `rest @ ..`");
                        self.report(error.help("change it in the arm's body"));
                    }
                    for user in arm.guard.iter_mut().chain([&mut arm.body]) {
                        let used = slices
                            .iter()
                            .filter(|(rest, _)| user.holds(&|it| mentions(it, *rest)));
                        let statements = used.cloned().map(bind).collect();
                        *user = std::mem::replace(user, Expr::unit(expr.span)).after(statements);
                    }
                }
            }
            _ => {}
        }
    }

    /// The variable and the value of each `rest @ ..` in the pattern.
    fn slices(
        &self,
        pattern: &mut Pattern,
        rests: &Rests,
        locals: &[Local],
    ) -> Vec<(LocalId, Expr)> {
        let mut slices = Vec::new();
        let mut pending = vec![pattern];
        while let Some(pattern) = pending.pop() {
            if let Pattern::Bind(id, Some(inner)) = pattern
                && let Some(&rest) = rests.get(id)
                && let Pattern::Array {
                    first,
                    last: Some(last),
                } = &**inner
            {
                let Local { ty, span, .. } = locals[id.0 as usize].clone();
                let whole = Variable { id: *id, ty, span };
                slices.push((rest, self.middle(&whole, first.len(), last.len())));
            }
            // All alternatives skip the same elements, so it is enough to look at the first.
            let count = if matches!(pattern, Pattern::Or(_)) {
                1
            } else {
                usize::MAX
            };
            pending.extend(guard::parts(pattern).take(count));
        }
        slices
    }

    /// `whole.slice(before, whole.len() - after)`
    fn middle(&self, whole: &Variable, before: usize, after: usize) -> Expr {
        let (slice, span) = (self.catalog.lang_method(&whole.ty, "slice"), whole.span);
        let element = &slice.arguments[0];
        let [from, after] = [before, after].map(|it| Expr::int(it as i128, &Type::I64, span));
        let length = Expr::intrinsic(Intrinsic::ArrayLen, element, [whole.get()], Type::I64, span);
        let to = Expr::intrinsic(
            Intrinsic::WrappingSub,
            &Type::I64,
            [length, after],
            Type::I64,
            span,
        );
        let arguments = [whole.get(), from, to].map(Argument::Value);
        Expr::call(slice, arguments, whole.ty.clone(), span)
    }
}

fn bind((rest, slice): (LocalId, Expr)) -> Statement {
    Statement::Let(Pattern::Bind(rest, None), slice)
}

fn mentions(expr: &Expr, id: LocalId) -> bool {
    match &expr.kind {
        ExprKind::Local(local) => *local == id,
        _ => changes(expr, id),
    }
}

fn changes(expr: &Expr, id: LocalId) -> bool {
    expr.changed_places().any(|place| place.local == id)
}
