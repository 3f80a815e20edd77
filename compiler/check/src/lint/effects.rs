//! Which functions do more than give a result and change their `inout` arguments.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::Catalog;
use crate::graph::reachable;
use crate::*;

pub struct Effects {
    /// The functions that may print, use the system, call C or assert something.
    observable: FxHashSet<FunctionId>,
    /// The functions that name, directly or through others, one that changes files or takes input.
    changing: FxHashSet<FunctionId>,
}

impl Effects {
    /// `functions` are the user's. The library's are judged by their names, since most of their
    /// bodies are never checked.
    pub fn find(catalog: &Catalog, functions: &[(FunctionId, &Function)]) -> Effects {
        let names = catalog.names;
        let (mut observable, mut changing) = (Vec::new(), Vec::new());
        for id in names.function_ids() {
            let function = names.function(id);
            if names.is_library(function.module) {
                let (module, name) = (names.path(function.module), &*function.name.text);
                if is_observable(module, name) {
                    observable.push(id);
                }
                if changes_outside(module, name) {
                    changing.push(id);
                }
            }
        }

        let mut callers: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
        for &(id, function) in functions {
            function.body.for_each(&mut |expr| {
                if let Some(callee) = expr.named_function() {
                    callers.entry(callee).or_default().push(id);
                }
                if is_opaque_call(expr) {
                    observable.push(id);
                }
            });
        }
        let changing = reachable(changing, &callers);

        // A call of a trait's method may run any impl of it. That is enough to hold a report
        // back, but not to make one, so `changing` was found without these edges.
        for (declared, given) in catalog.impls.iter().zip(&names.impls) {
            let Some(of_trait) = declared.of_trait else {
                continue;
            };
            for (name, &member) in &given.members {
                let method = names.traits[of_trait.0].members.get(name);
                callers.entry(member).or_default().extend(method);
            }
        }
        Effects {
            observable: reachable(observable, &callers),
            changing,
        }
    }

    /// Whether `call` may have a purpose besides its result and its `inout` arguments.
    pub fn may_be_observed(&self, call: &Expr) -> bool {
        let names_observable = |expr: &Expr| {
            let named = expr.named_function();
            named.is_some_and(|id| self.observable.contains(&id))
        };
        let mut found = is_opaque_call(call) || names_observable(call);
        call.for_each_child(&mut |argument| {
            found |= matches!(argument.kind, ExprKind::Closure(..)) && names_observable(argument);
        });
        found
    }

    pub fn changes_outside(&self, function: FunctionId) -> bool {
        self.changing.contains(&function)
    }
}

/// Whether `expr` panics on purpose, or runs code that cannot be told from the call itself.
fn is_opaque_call(expr: &Expr) -> bool {
    let ExprKind::Call(callee, arguments) = &expr.kind else {
        return false;
    };
    let is_unknown_function = |argument: &Argument| {
        matches!(argument, Argument::Value(Expr { ty: Type::Function(_), kind, .. })
            if !matches!(kind, ExprKind::Closure(..)))
    };
    matches!(callee, Callee::Extern(_) | Callee::Value(_))
        || expr.ty == Type::Never
        || arguments.iter().any(is_unknown_function)
}

/// Whether a function of the library is called for something other than its result.
fn is_observable(module: &str, name: &str) -> bool {
    match module {
        "std::io" | "std::fs" | "std::prelude" | "std::task" => true,
        "std::process" if name == "exit" => true,
        "std::time" => name == "sleep",
        "std::result" => matches!(name, "unwrap" | "unwrap_err" | "expect"),
        _ => changes_outside(module, name),
    }
}

/// Whether a function of the library changes what the program will find outside itself.
fn changes_outside(module: &str, name: &str) -> bool {
    match module {
        "std::io" => name.starts_with("read"),
        "std::fs" => {
            let asks = matches!(name, "exists" | "canonicalize" | "same_file");
            !(asks || name.starts_with("read") || name.starts_with("is_"))
        }
        "std::file" | "std::stream" => !matches!(name, "handle" | "metadata" | "show"),
        "std::net" => !matches!(name, "handle" | "local_addr" | "peer_addr"),
        "std::process" => {
            let starts = matches!(name, "spawn" | "status" | "output" | "output_with");
            starts || name.contains("wait") || name == "kill"
        }
        _ => false,
    }
}
