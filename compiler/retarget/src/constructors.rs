//! Puts global constructors and destructors where today's ELF systems look for them.
//!
//! A target machine made through LLVM's C API lists them in `.ctors` and `.dtors`, and has no
//! switch for that. musl never runs those, and lld does not convert them.

use inkwell::module::{Linkage, Module};
use inkwell::values::{GlobalValue, PointerValue};

use crate::view::Value;

/// The priority that runs last, and that a section's name leaves out.
const DEFAULT_PRIORITY: u64 = 65535;

/// Call this after the optimiser, which knows the lists by name and would drop the new globals.
pub fn move_to_arrays(module: &Module) {
    for (list, section) in [
        ("llvm.global_ctors", ".init_array"),
        ("llvm.global_dtors", ".fini_array"),
    ] {
        let Some(list) = module.get_global(list) else {
            continue;
        };
        let entries = list.get_initializer().map(|array| Value::of(&array));
        for entry in entries.iter().flat_map(|array| array.operands()) {
            if let [priority, function, owner] = entry.operands()[..] {
                // A null function ends the list.
                if function.is_null() {
                    break;
                }
                add_entry(module, section, priority, function, owner);
            }
        }
        // SAFETY: nothing refers to the list: the verifier forbids that.
        unsafe { list.delete() };
    }
}

/// `owner`, unless null, is a global that the entry must be kept or discarded with.
fn add_entry(module: &Module, section: &str, priority: Value, function: Value, owner: Value) {
    if owner.is_declaration() {
        return;
    }
    // SAFETY: the verifier has checked that the list's second field is a pointer.
    let function = unsafe { PointerValue::new(function.raw()) };
    let entry = module.add_global(function.get_type(), None, "trimaran.entry");
    entry.set_initializer(&function);
    entry.set_linkage(Linkage::Private);
    entry.set_section(Some(&match priority.constant_integer() {
        Some(priority @ ..DEFAULT_PRIORITY) => format!("{section}.{priority}"),
        _ => section.to_owned(),
    }));
    if owner.is_function() || owner.is_variable() {
        // SAFETY: functions and variables are globals.
        let owner = unsafe { GlobalValue::new(owner.raw()) };
        if let Some(group) = owner.get_comdat() {
            entry.set_comdat(group);
        }
    }
}
