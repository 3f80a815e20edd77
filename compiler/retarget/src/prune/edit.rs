//! Changes a module through shim.cpp.

use std::ffi::c_uint;

use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use inkwell::module::Module;

use crate::view::{Function, Value};

unsafe extern "C" {
    fn trimaran_erase(global: LLVMValueRef);
    fn trimaran_delete_body(function: LLVMValueRef);
    fn trimaran_export(function: LLVMValueRef);
    fn trimaran_refer_to(module: LLVMModuleRef, globals: *mut LLVMValueRef, count: c_uint);
}

/// Takes a function or a variable out of its module.
///
/// # Safety
/// `global` must be one of those, and neither it nor anything in it may be used again.
pub unsafe fn erase(global: Value) {
    // SAFETY: the caller's promise.
    unsafe { trimaran_erase(global.raw()) }
}

/// Makes a function a declaration.
///
/// # Safety
/// Nothing in its body may be used again.
pub unsafe fn delete_body(function: Function) {
    // SAFETY: it is a function.
    unsafe { trimaran_delete_body(function.value().raw()) }
}

/// Gives a function external linkage, so that the optimiser keeps it.
pub fn export(function: Function) {
    // SAFETY: it is a function.
    unsafe { trimaran_export(function.value().raw()) }
}

/// Has the module's object refer to these globals, whatever becomes of its code.
pub fn refer_to(module: &Module, globals: &[Value]) {
    let globals = globals.iter().filter(|value| value.is_global());
    let mut globals: Vec<_> = globals.map(|global| global.raw()).collect();
    if !globals.is_empty() {
        let count = globals.len() as c_uint;
        // SAFETY: the module is alive, and there are that many globals.
        unsafe { trimaran_refer_to(module.as_mut_ptr(), globals.as_mut_ptr(), count) }
    }
}
