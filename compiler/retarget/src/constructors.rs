//! Makes global constructors and destructors run, and in the order that clang gives them.
//!
//! A target machine made through LLVM's C API prepares them for the old `.ctors` section, which
//! runs backwards, and has no switch for that. Only MinGW still works that way: musl never runs
//! `.ctors`, and Mach-O and WebAssembly run their lists forwards.

use inkwell::module::{Linkage, Module};
use inkwell::values::{GlobalValue, PointerValue};
use trimaran_targets::ObjectFormat;

use crate::view::Value;

/// The priority that is constructed last, and that a section's name leaves out.
const DEFAULT_PRIORITY: u64 = 65535;

struct Entry<'c> {
    priority: u64,
    function: PointerValue<'c>,
    /// A global that the entry is kept or discarded with, or null.
    owner: PointerValue<'c>,
}

/// Call this after the optimiser, which must see the lists as they were written.
pub fn arrange(module: &Module, format: ObjectFormat) {
    let constructors = module.get_global("llvm.global_ctors");
    let destructors = module.get_global("llvm.global_dtors");
    match format {
        ObjectFormat::Elf => {
            for (list, section) in [(constructors, ".init_array"), (destructors, ".fini_array")] {
                list.inspect(|&list| move_to_section(module, list, section));
            }
        }
        // The back end turns destructors into constructors that register them.
        ObjectFormat::MachO | ObjectFormat::Wasm => {
            constructors.inspect(|&list| rewrite(module, list, |entries| entries.reverse()));
            // With no section for each priority, LLVM's reversal turns those around too.
            if format == ObjectFormat::MachO {
                for list in constructors.into_iter().chain(destructors) {
                    rewrite(module, list, invert_priorities);
                }
            }
        }
        ObjectFormat::Coff => {}
    }
}

fn move_to_section<'c>(module: &Module<'c>, list: GlobalValue<'c>, section: &str) {
    for entry in entries(list) {
        let owner = Value::of(&entry.owner);
        if owner.is_declaration() {
            continue;
        }
        let slot = module.add_global(entry.function.get_type(), None, "trimaran.entry");
        slot.set_initializer(&entry.function);
        slot.set_linkage(Linkage::Private);
        slot.set_section(Some(&match entry.priority {
            DEFAULT_PRIORITY => section.to_owned(),
            priority => format!("{section}.{priority}"),
        }));
        if owner.is_function() || owner.is_variable() {
            // SAFETY: functions and variables are globals.
            let owner = unsafe { GlobalValue::new(owner.raw()) };
            owner.get_comdat().inspect(|&group| slot.set_comdat(group));
        }
    }
    // SAFETY: nothing refers to the list: the verifier forbids that.
    unsafe { list.delete() };
}

fn rewrite<'c>(module: &Module<'c>, list: GlobalValue<'c>, change: fn(&mut [Entry])) {
    let mut entries = entries(list);
    if entries.is_empty() {
        return;
    }
    change(&mut entries);
    let array = list.get_value_type().into_array_type();
    let row = array.get_element_type().into_struct_type();
    let int = module.get_context().i32_type();
    let rows = entries.iter().map(|entry| {
        let priority = int.const_int(entry.priority, false);
        row.const_named_struct(&[priority.into(), entry.function.into(), entry.owner.into()])
    });
    let mut rows: Vec<_> = rows.collect();
    rows.resize(array.len() as usize, row.const_zero());
    list.set_initializer(&row.const_array(&rows));
}

fn invert_priorities(entries: &mut [Entry]) {
    for entry in entries {
        entry.priority = DEFAULT_PRIORITY - entry.priority;
    }
}

/// The entries before the first null function, which ends a list.
fn entries(list: GlobalValue) -> Vec<Entry> {
    let array = list.get_initializer().map(|array| Value::of(&array));
    let rows = array.iter().flat_map(|array| array.operands());
    let entries = rows.map_while(|row| match row.operands()[..] {
        [priority, function, owner] if !function.is_null() => Some(Entry {
            priority: priority.constant_integer()?.min(DEFAULT_PRIORITY),
            function: function.pointer()?,
            owner: owner.pointer()?,
        }),
        _ => None,
    });
    entries.collect()
}
