//! Leaves out the functions that cannot run, so that they are not optimised.
//!
//! Those that stay keep their linkage, and so are compiled as they would be in the whole module.

mod edit;
mod fingerprint;
mod references;

use std::collections::{HashMap, HashSet};

use inkwell::llvm_sys::LLVMLinkage::LLVMExternalLinkage;
use inkwell::module::Module;
use object::{Object, ObjectSymbol};
use trimaran_targets::Profile;
use trimaran_worker::{LeftOut, Outline};

use crate::view::{self, Function, Value};
use fingerprint::Listing;
use references::References;

/// What is left out must be looked at by itself once, which does not pay for fewer instructions
/// than this, or for a smaller share of the module.
const LEAST_INSTRUCTIONS: usize = 64;
const LEAST_SHARE: usize = 8;

/// Takes out what no line of `names` leads to.
pub fn keep_reachable(module: &Module, names: &str, profile: Profile) -> Outline {
    // Assembly may name any symbol, and an alias cannot outlive its function's body.
    if view::has_assembly(module) || view::aliases(module).chain(view::ifuncs(module)).count() > 0 {
        return Outline::default();
    }
    let functions: Vec<Function> = view::functions(module).filter(|it| it.has_body()).collect();
    let globals = view::functions(module).map(Function::value);
    let globals: Vec<Value> = globals.chain(view::variables(module)).collect();

    let optional = |global: &Value| may_go(*global);
    let exported = globals.iter().copied().filter(optional);
    let exported = exported.filter(|global| !global.is_local());
    let exported: HashMap<String, Value> = exported.map(|it| (it.name(), it)).collect();
    let named = names.lines().filter_map(|name| exported.get(name).copied());
    let named: HashSet<Value> = named.collect();
    let answers = exported.iter();
    let mut outline = Outline {
        exported: answers
            .map(|(name, it)| (name.clone(), named.contains(it)))
            .collect(),
        ..Outline::default()
    };
    outline.exported.sort();

    let references = References::among(&globals);
    let fixed = || globals.iter().copied().filter(|global| !optional(global));
    let live = references.reached_from(fixed().chain(named));
    // Without any pruning, the optimiser drops the local functions that nothing refers to.
    let emitted = match profile {
        Profile::Debug => globals.iter().copied().collect(),
        Profile::Release => references.reached_from(fixed().chain(exported.into_values())),
    };
    let is_left_out = |global: Value| emitted.contains(&global) && !live.contains(&global);

    let left_out = globals.iter().copied().filter(|it| is_left_out(*it));
    let needed: HashSet<_> = left_out.flat_map(|it| references.named_by(it)).collect();
    let is_needed = |global: &Value| {
        needed.contains(global) && global.is_declaration() && !global.name().starts_with("llvm.")
    };
    let needed: Vec<Value> = globals.iter().copied().filter(is_needed).collect();
    // A thread-local variable has no address that a table could hold.
    if !is_worth_it(&functions, is_left_out) || needed.iter().any(|it| it.is_thread_local()) {
        return outline;
    }

    let text = module.print_to_string();
    let text = text.to_string_lossy();
    let mut listing = Listing::new(&text);
    for (place, function) in functions.iter().enumerate() {
        if is_left_out(function.value()) {
            outline.left_out.push(LeftOut {
                name: function.name(),
                fingerprint: listing.fingerprint(place),
            });
        }
    }
    edit::refer_to(module, &needed);
    for &global in globals.iter().filter(|global| !live.contains(global)) {
        // SAFETY: it is a function or a variable, which is listed once, and this is its last use.
        unsafe { edit::erase(global) };
    }
    outline
}

/// Whether a global is in the object only for those who name it. The linker may find any other
/// through its section or its group, or prefer it to a library's.
fn may_go(global: Value) -> bool {
    let is_exported_function =
        global.is_function() && global.linkage() == Some(LLVMExternalLinkage);
    let is_anonymous_function = global.is_function() && global.name().is_empty();
    (global.is_local() || is_exported_function)
        && !global.is_declaration()
        && !global.is_placed()
        && !is_anonymous_function
}

fn is_worth_it<'m>(functions: &[Function<'m>], is_left_out: impl Fn(Value<'m>) -> bool) -> bool {
    let size = |function: &Function| function.instructions().count();
    let left_out = functions.iter().filter(|it| is_left_out(it.value()));
    let left_out: usize = left_out.map(size).sum();
    left_out >= LEAST_INSTRUCTIONS && left_out * LEAST_SHARE >= functions.iter().map(size).sum()
}

/// Makes declarations of all other functions. Gives the names of the module's globals.
pub fn keep_only(module: &Module, kept: &[String]) -> HashSet<String> {
    let kept: HashSet<&String> = kept.iter().collect();
    for function in view::functions(module).filter(|function| function.has_body()) {
        if kept.contains(&function.name()) {
            edit::export(function);
        } else {
            // SAFETY: no part of any body is held.
            unsafe { edit::delete_body(function) };
        }
    }
    let globals = view::functions(module).map(Function::value);
    let globals = globals.chain(view::variables(module));
    globals.map(Value::name).collect()
}

/// The symbols that an object needs and that its module never named.
pub fn helpers(object: &[u8], named: &HashSet<String>) -> object::Result<Vec<String>> {
    let file = object::File::parse(object)?;
    let mut helpers = Vec::new();
    for symbol in file.symbols().filter(ObjectSymbol::is_undefined) {
        let name = symbol.name()?;
        if symbol.is_global() && !named.contains(name) {
            helpers.push(name.to_owned());
        }
    }
    Ok(helpers)
}
