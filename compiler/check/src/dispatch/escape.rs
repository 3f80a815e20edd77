//! Refuses a closure that changes its captures where it could outlive the call that it is given to.
//!
//! It follows the closure into each local that receives it. There it may be called, passed to
//! a known function, or captured by another closure, which is then followed too. Any other use could
//! keep it. Since no closure is ever handed it, it is also never called while it is running.

use rustc_hash::FxHashSet;
use trimaran_syntax::{Diagnostic, Span};

use super::Functions;
use crate::catalog::Catalog;
use crate::typed::Dispatch;
use crate::*;

/// A local of one instance of a function.
type Holder = (Instance, LocalId);

/// What becomes of the value of an expression.
enum Fate {
    Called,
    Held(Holder),
    Kept,
}

pub fn check(
    catalog: &Catalog,
    table: &Dispatch,
    functions: &Functions,
    reached: &FxHashSet<Instance>,
) {
    if !functions
        .iter()
        .flatten()
        .any(|it| changed_capture(it).is_some())
    {
        return;
    }
    let search = Search { table, functions };
    let mut followed = FxHashSet::default();
    for instance in reached.iter().filter(|it| !table.targets.contains_key(it)) {
        search.walk(instance, &mut |expr, fate| {
            if let ExprKind::Closure(closure, _) = &expr.kind
                && let Some(variable) = search.function(closure).and_then(changed_capture)
                && let Err(place) = search.follow(fate, expr.span, &mut followed)
            {
                followed.clear();
                catalog.errors.report(outlives(variable, expr.span, place));
            }
        });
    }
}

fn changed_capture(function: &Function) -> Option<&Local> {
    let mut captures = function.captures.iter().map(|&id| function.local(id));
    captures.find(|it| it.mode == Mode::Inout)
}

/// Where a closure may be kept.
enum Keeper<'a> {
    At(Span),
    Library(&'a str),
}

fn outlives(variable: &Local, closure: Span, keeper: Keeper) -> Diagnostic {
    let message = format!(
        "this closure changes `{}`, so it must not outlive the call",
        variable.name
    );
    let error = Diagnostic::new(closure, message);
    let error = match keeper {
        Keeper::At(span) if span == closure => {
            error.label("it is given to a function that is only a value, which may keep it")
        }
        Keeper::At(span) => error.related(span, "it may be kept here"),
        Keeper::Library(name) => error.label(format!("`{name}` may keep it")),
    };
    error.help("let it take the value as an `inout` parameter, or give the new value")
}

struct Search<'a> {
    table: &'a Dispatch,
    functions: &'a Functions,
}

impl<'a> Search<'a> {
    fn function(&self, instance: &Instance) -> Option<&'a Function> {
        self.functions[instance.function.0 as usize].as_ref()
    }

    /// Follows a closure from its `first` use at `span`, except into holders that are `followed`.
    fn follow(
        &self,
        first: &Fate,
        span: Span,
        followed: &mut FxHashSet<Holder>,
    ) -> Result<(), Keeper<'a>> {
        let mut pending = match first {
            Fate::Called => return Ok(()),
            Fate::Held(holder) => vec![(holder.clone(), None)],
            Fate::Kept => return Err(Keeper::At(span)),
        };
        // Each holder comes with the library function through which the closure has left the user's code.
        while let Some((holder, entered)) = pending.pop() {
            if !followed.insert(holder.clone()) {
                continue;
            }
            let (instance, local) = holder;
            let library = self.function(&instance).filter(|it| it.tracks_caller);
            let entered = entered.or(library.map(|it| &*it.name));
            let is_it = |expr: &Expr| matches!(expr.kind, ExprKind::Local(id) if id == local);
            let mut kept = None;
            self.walk(&instance, &mut |expr, fate| {
                let holds_it = match &expr.kind {
                    ExprKind::Closure(_, captures) => captures.iter().any(is_it),
                    _ => is_it(expr),
                };
                match fate {
                    _ if expr.changed_places().any(|it| it.local == local) => {
                        kept = Some(expr.span)
                    }
                    Fate::Held(next) if holds_it => pending.push((next.clone(), entered)),
                    Fate::Kept if holds_it => kept = Some(expr.span),
                    _ => {}
                }
            });
            if let Some(span) = kept {
                return Err(entered.map_or(Keeper::At(span), Keeper::Library));
            }
        }
        Ok(())
    }

    /// Visits each expression of a function, with what becomes of its value.
    fn walk(&self, instance: &Instance, visit: &mut dyn FnMut(&Expr, &Fate)) {
        if let Some(function) = self.function(instance) {
            self.expr(&function.body, &Fate::Kept, instance, visit);
        }
    }

    fn expr(
        &self,
        expr: &Expr,
        fate: &Fate,
        owner: &Instance,
        visit: &mut dyn FnMut(&Expr, &Fate),
    ) {
        visit(expr, fate);
        let receiver = |callee: &Instance, local: &dyn Fn(&Function) -> LocalId| {
            let callee = self.table.resolve(callee, &owner.arguments);
            self.function(&callee)
                .map_or(Fate::Kept, |it| Fate::Held((callee, local(it))))
        };
        match &expr.kind {
            ExprKind::Block(statements, value) => {
                for statement in statements {
                    match statement {
                        Statement::Let(Pattern::Bind(id, None), value) => {
                            self.expr(value, &Fate::Held((owner.clone(), *id)), owner, visit);
                        }
                        Statement::Let(_, it) | Statement::Expr(it) => {
                            self.expr(it, &Fate::Kept, owner, visit)
                        }
                    }
                }
                self.expr(value, fate, owner, visit);
            }
            ExprKind::Closure(closure, captures) => {
                for (index, capture) in captures.iter().enumerate() {
                    self.expr(
                        capture,
                        &receiver(closure, &|it| it.captures[index]),
                        owner,
                        visit,
                    );
                }
            }
            ExprKind::Call(callee, arguments) => expr.for_each_child(&mut |child| {
                let is_child =
                    |it: &Argument| matches!(it, Argument::Value(it) if std::ptr::eq(it, child));
                let fate = match (callee, arguments.iter().position(is_child)) {
                    (Callee::Value(closure), _) if std::ptr::eq(&**closure, child) => Fate::Called,
                    (Callee::Function(callee), Some(index)) => {
                        receiver(callee, &|it| it.params[index])
                    }
                    _ => Fate::Kept,
                };
                self.expr(child, &fate, owner, visit);
            }),
            _ => expr.for_each_child(&mut |child| self.expr(child, &Fate::Kept, owner, visit)),
        }
    }
}
