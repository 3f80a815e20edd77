//! Gives `main` the name that WASI's C library calls.
//!
//! WebAssembly checks the signature of every call, so each form of `main` has its own symbol.

use inkwell::llvm_sys::core::LLVMAddAlias2;
use inkwell::module::Module;
use inkwell::types::AsTypeRef;
use inkwell::values::AsValueRef;
use trimaran_worker::Refusal;

use crate::view;

pub fn name_entry(module: &Module, name: &str) -> Result<(), Refusal> {
    let main = module.get_function("main");
    let Some(main) = main.filter(|main| main.count_basic_blocks() > 0) else {
        return Ok(());
    };
    match view::Value::of(&main).value_type().to_string().as_str() {
        "i32 (i32, ptr)" => main.as_global_value().set_name("__main_argc_argv"),
        "i32 ()" if view::aliases(module).any(|alias| alias.name() == "__main_void") => {}
        "i32 ()" => {
            let (ty, main) = (main.get_type().as_type_ref(), main.as_value_ref());
            // SAFETY: `main` is a function of this module, of that type.
            unsafe { LLVMAddAlias2(module.as_mut_ptr(), ty, 0, main, c"__main_void".as_ptr()) };
        }
        other => {
            return Err(Refusal::Invalid(format!(
                "{name}: error: `main` has the type `{other}`, \
                 but WASI calls only `i32 ()` or `i32 (i32, ptr)`"
            )));
        }
    }
    Ok(())
}
