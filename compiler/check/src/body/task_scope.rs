//! Joins the tasks that a function has left behind, on every way out of it.
//!
//! A function is a *scope* if it gets handles from its calls, and shares none with its caller. The
//! tasks that it starts can then wait only for each other and for its own ends. So it can close
//! those and join the tasks, as the end of a task does.

use super::Checker;
use crate::build::{Builder, Variable};
use crate::catalog::Lang;
use crate::*;

impl Checker<'_> {
    pub(super) fn join_on_return(
        &self,
        function: &mut Function,
        is_entry: bool,
        builder: &mut Builder,
    ) {
        if !self.is_task_scope(function, &builder.locals) {
            return;
        }
        let inouts = function.params.iter().chain(&function.captures);
        let inouts = inouts.filter_map(|&id| {
            let Local { ty, mode, span, .. } = builder.locals[id.0 as usize].clone();
            (mode == Mode::Inout).then_some(Variable { id, ty, span })
        });
        let inouts = inouts.collect();
        let mut setup = Vec::new();
        let span = function.body.span;
        let begin = ExprKind::Call(
            Callee::Intrinsic(Intrinsic::TaskScopeBegin, None),
            Vec::new(),
        );
        let mark = builder.keep(Expr::new(begin, Type::I64, span), &mut setup);

        let mut scope = Scope {
            lang: &self.catalog.lang,
            // The tasks of `main` are joined when the program ends, after its `Err` is written.
            joins: !is_entry,
            builder,
            mark,
            inouts,
        };
        scope.end_at_returns(&mut function.body);
        scope.end_after(&mut function.body);
        function.body = function.body.take().after(setup);
    }

    fn is_task_scope(&self, function: &Function, locals: &[Local]) -> bool {
        let names_handle = |ty| self.catalog.names_handle(ty);
        // A closure of the caller's may keep a task in a variable that it changes.
        let is_shared = |id: &LocalId| {
            let ty = &locals[id.0 as usize].ty;
            matches!(ty, Type::Function(_)) || names_handle(ty)
        };
        let gives_handle = |expr: &Expr| {
            matches!(expr.kind, ExprKind::Call(..)) && self.catalog.names_handle(&expr.ty)
        };
        function.body.holds(&gives_handle)
            && !names_handle(&function.output)
            && !function
                .params
                .iter()
                .chain(&function.captures)
                .any(is_shared)
    }
}

struct Scope<'a> {
    lang: &'a Lang,
    joins: bool,
    builder: &'a mut Builder,
    mark: Variable,
    inouts: Vec<Variable>,
}

impl Scope<'_> {
    fn end_at_returns(&mut self, expr: &mut Expr) {
        expr.for_each_child_mut(&mut |child| self.end_at_returns(child));
        if let ExprKind::Return(value) = &mut expr.kind {
            self.end_after(value);
        }
    }

    /// `{ let result = value; if has_tasks(mark) != 0 { abandon; join; } result }`
    fn end_after(&mut self, value: &mut Expr) {
        if value.ty == Type::Never {
            return;
        }
        let (span, mut statements) = (value.span, Vec::new());
        let result = self.builder.keep(value.take(), &mut statements);
        let mut end = Vec::from_iter(self.abandon_on_failure(&result));
        if self.joins {
            end.extend([self.pack(&result), self.call(Intrinsic::TaskScopeEnd)]);
        }
        let end = Expr::unit(span).after(end.into_iter().map(Statement::Expr).collect());
        let has_tasks = self.call(Intrinsic::TaskScopeHasTasks);
        let has_tasks = has_tasks.compare(BinaryOp::Ne, Expr::int(0, &Type::I64, span));
        let end = has_tasks.choose(end, Expr::unit(span), Type::unit());
        statements.push(Statement::Expr(end));
        *value = result.get().after(statements);
    }

    /// Keeps an `Err` or a `None` from being lost to the panic of a task that is still sending.
    fn abandon_on_failure(&self, result: &Variable) -> Option<Expr> {
        let failure = match result.ty {
            Type::Adt(id, _) if id == self.lang.result => {
                Pattern::construct(Lang::ERR, [Pattern::Wildcard])
            }
            Type::Adt(id, _) if id == self.lang.option => Pattern::construct(Lang::NONE, []),
            _ => return None,
        };
        let arms = [
            Arm::new(failure, self.call(Intrinsic::TaskScopeAbandon)),
            Arm::new(Pattern::Wildcard, Expr::int(0, &Type::I64, result.span)),
        ];
        Some(result.get().matching(arms, Type::I64))
    }

    /// Packs all that leaves the function, to see whether a closure or a `dyn` in it has a handle.
    fn pack(&self, result: &Variable) -> Expr {
        let span = result.span;
        let leaving = self.inouts.iter().chain([result]);
        let leaving: Vec<_> = leaving.map(Variable::get).collect();
        let ty = Type::Tuple(leaving.iter().map(|it| it.ty.clone()).collect());
        let leaving = ExprKind::Array(vec![Expr::construct(0, leaving, ty.clone(), span)]);
        let leaving = Expr::new(leaving, Type::array(ty.clone()), span);
        Expr::intrinsic(Intrinsic::TaskPack, &ty, [leaving], Type::I64, span)
    }

    fn call(&self, intrinsic: Intrinsic) -> Expr {
        let call = ExprKind::Call(
            Callee::Intrinsic(intrinsic, None),
            vec![self.mark.get().into()],
        );
        Expr::new(call, Type::I64, self.mark.span)
    }
}
