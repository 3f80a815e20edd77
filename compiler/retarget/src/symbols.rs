//! Lists what a module defines for others and what it needs from them.

use std::collections::{BTreeSet, HashSet};

use inkwell::module::Module;
use trimaran_worker::Symbols;

use crate::view::{self, Value};

pub fn of(module: &Module) -> Symbols {
    let functions = view::functions(module).map(|function| function.value());
    let globals = functions
        .chain(view::variables(module))
        .chain(view::aliases(module));
    let mut symbols = Symbols::default();
    for global in globals {
        let name = global.name();
        if name.starts_with("llvm.") || global.is_local() {
            continue;
        }
        if !global.is_declaration() {
            symbols.defined.push(name);
        } else if !global.users().is_empty() {
            symbols.needed.push((name, users(global)));
        }
    }
    symbols
}

/// The functions that use `global`: directly, in a constant, or through a table that holds it.
fn users(global: Value) -> Vec<String> {
    let mut names = BTreeSet::new();
    let mut seen = HashSet::new();
    let mut pending = global.holders();
    while let Some(holder) = pending.pop() {
        if holder.is_function() {
            names.insert(holder.name());
        } else if seen.insert(holder) {
            pending.extend(holder.holders());
        }
    }
    names.into_iter().collect()
}
