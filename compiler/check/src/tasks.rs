//! The rules of tasks that are checked before a program runs.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{Diagnostic, Span};

use crate::*;

/// The errors of a program that has passed all other checks, in the order of the sources.
pub(crate) fn check(program: &Program) -> Vec<Diagnostic> {
    let spawners = library_callers_of(program, Intrinsic::TaskSpawn);
    let mappers = library_callers_of(program, Intrinsic::TaskMapBegin);
    if spawners.is_empty() && mappers.is_empty() {
        return Vec::new();
    }

    let mut errors = Vec::new();
    for function in program.functions.iter().flatten() {
        errors.extend(unjoined_tasks(function, &spawners));
    }
    let calls = Calls::from_entries(program);
    let starts_threads =
        |it: &Instance| spawners.contains(&it.function) || mappers.contains(&it.function);
    if calls.callers.keys().any(starts_threads) {
        errors.extend(calls.constants_with_effects(program));
    }
    errors.sort_by_key(|(span, _)| (span.file, span.start));
    errors.dedup_by_key(|(span, _)| *span);
    errors.into_iter().map(|(_, error)| error).collect()
}

fn library_callers_of(program: &Program, intrinsic: Intrinsic) -> FxHashSet<FunctionId> {
    let calls_it = |expr: &Expr| matches!(expr.kind, ExprKind::Call(Callee::Intrinsic(called, _), _) if called == intrinsic);
    let numbered = (0..).map(FunctionId).zip(&program.functions);
    numbered
        .filter_map(|(id, function)| Some((id, function.as_ref()?)))
        .filter(|(_, function)| function.tracks_caller && function.body.holds(&calls_it))
        .map(|(id, _)| id)
        .collect()
}

/// The calls of `spawn` whose handle is dropped at once, or put in a variable that is never read.
fn unjoined_tasks(
    function: &Function,
    spawners: &FxHashSet<FunctionId>,
) -> Vec<(Span, Diagnostic)> {
    let is_spawn = |expr: &Expr| {
        matches!(&expr.kind, ExprKind::Call(Callee::Function(callee), _)
            if spawners.contains(&callee.function))
    };
    let (mut spawns, mut read) = (Vec::new(), FxHashSet::default());
    function.body.for_each(&mut |expr| {
        read.extend(expr.changed_places().map(|place| place.local));
        match &expr.kind {
            ExprKind::Local(local) => read.extend([*local]),
            ExprKind::Block(statements, _) => {
                let kept = statements.iter().filter_map(|statement| match statement {
                    Statement::Expr(value) | Statement::Let(Pattern::Wildcard, value) => {
                        Some((value, None))
                    }
                    Statement::Let(Pattern::Bind(local, None), value) => {
                        Some((value, Some(*local)))
                    }
                    _ => None,
                });
                let kept = kept.filter(|(value, _)| is_spawn(value));
                spawns.extend(kept.map(|(value, variable)| (value.span, variable)));
            }
            _ => {}
        }
    });
    spawns.retain(|(_, variable)| variable.is_none_or(|it| !read.contains(&it)));
    let error = |span| {
        Diagnostic::new(span, "this task is never joined")
            .help("keep what `spawn` gives, and call its `join()` before the end of the scope")
    };
    (spawns.into_iter().map(|(span, _)| (span, error(span)))).collect()
}

/// What a function does that would show how often it runs.
#[derive(Clone, Copy)]
enum Effect {
    Prints,
    UsesSystem,
    UsesTasks,
    CallsC,
}

impl Effect {
    fn of(expr: &Expr) -> Option<Effect> {
        use Intrinsic::*;
        match expr.kind {
            ExprKind::Call(Callee::Extern(_), _) => Some(Effect::CallsC),
            ExprKind::Call(Callee::Intrinsic(intrinsic, _), _) => match intrinsic {
                // These give the same for as long as the program runs.
                OsFetched | OsArgument | OsVariable | OsArch | OsName => None,
                OsPrint | OsPrintError | OsFlush => Some(Effect::Prints),
                TaskSpawn | TaskChannel | TaskMapBegin => Some(Effect::UsesTasks),
                _ if intrinsic.name().starts_with("os_") => Some(Effect::UsesSystem),
                _ => None,
            },
            _ => None,
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Effect::Prints => "print",
            Effect::UsesSystem => "use the system",
            Effect::UsesTasks => "use tasks, channels or `par_map`",
            Effect::CallsC => "call C",
        }
    }
}

/// The instances that `main` and the tests reach.
#[derive(Default)]
struct Calls {
    callers: FxHashMap<Instance, Vec<Instance>>,
    constants: FxHashSet<Instance>,
    effects: Vec<(Instance, Effect)>,
}

impl Calls {
    fn from_entries(program: &Program) -> Calls {
        let tests = program.tests.iter().map(|test| test.entry);
        let entries = program.main.into_iter().chain(tests);
        let mut pending: Vec<Instance> = entries.map(Instance::of).collect();
        let mut calls = Calls::default();
        while let Some(caller) = pending.pop() {
            program
                .function(caller.function)
                .body
                .for_each(&mut |expr| {
                    if let Some(effect) = Effect::of(expr) {
                        calls.effects.push((caller.clone(), effect));
                    }
                    let (ExprKind::Const(named)
                    | ExprKind::Closure(named, _)
                    | ExprKind::Call(Callee::Function(named), _)) = &expr.kind
                    else {
                        return;
                    };
                    let callee = program.resolve(named, &caller.arguments);
                    if let ExprKind::Const(_) = expr.kind {
                        calls.constants.insert(callee.clone());
                    }
                    if !calls.callers.contains_key(&callee) {
                        pending.push(callee.clone());
                    }
                    calls
                        .callers
                        .entry(callee)
                        .or_default()
                        .push(caller.clone());
                });
        }
        calls
    }

    /// Each thread computes the constants that it uses, which no program may be able to tell.
    fn constants_with_effects(self, program: &Program) -> Vec<(Span, Diagnostic)> {
        let (mut pending, mut seen, mut errors) = (self.effects, FxHashSet::default(), Vec::new());
        while let Some((instance, effect)) = pending.pop() {
            if !seen.insert(instance.clone()) {
                continue;
            }
            if self.constants.contains(&instance) {
                let Function { name, span, .. } = program.function(instance.function);
                let message = format!(
                    "the constant `{name}` cannot {} in a program with tasks or `par_map`",
                    effect.verb()
                );
                let error = Diagnostic::new(*span, message)
                    .label("each thread would compute it again")
                    .help("compute the value in a function, and let the tasks capture it");
                errors.push((*span, error));
            } else {
                let callers = self.callers.get(&instance).into_iter().flatten();
                pending.extend(callers.map(|caller| (caller.clone(), effect)));
            }
        }
        errors
    }
}
