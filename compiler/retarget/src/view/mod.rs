//! A safe view of any parsed module.
//!
//! `inkwell` is made for building IR, and panics on kinds of types and values that it does not
//! model. Other people's IR may hold any of them, so it is read through LLVM's C API, here.
//! Every handle borrows the module, and nothing here deletes a value.

mod function;
mod signature;
mod types;
mod value;

use std::ffi::{CStr, c_char};
use std::iter;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use inkwell::module::Module;

pub use function::{Call, Function};
pub use signature::{Signature, Slot, Widening};
pub use types::Type;
pub use value::Value;

pub fn functions<'m>(module: &'m Module) -> impl Iterator<Item = Function<'m>> {
    list(module, LLVMGetFirstFunction, LLVMGetNextFunction).filter_map(Function::new)
}

pub fn variables<'m>(module: &'m Module) -> impl Iterator<Item = Value<'m>> {
    list(module, LLVMGetFirstGlobal, LLVMGetNextGlobal)
}

pub fn aliases<'m>(module: &'m Module) -> impl Iterator<Item = Value<'m>> {
    list(module, LLVMGetFirstGlobalAlias, LLVMGetNextGlobalAlias)
}

pub fn ifuncs<'m>(module: &'m Module) -> impl Iterator<Item = Value<'m>> {
    list(module, LLVMGetFirstGlobalIFunc, LLVMGetNextGlobalIFunc)
}

/// The module's top-level inline assembly.
pub fn assembly(module: &Module) -> String {
    // SAFETY: the module is alive, and LLVM gives the text with its length.
    unsafe { counted_text(|length| LLVMGetModuleInlineAsm(module.as_mut_ptr(), length)) }
}

/// Whether the module has assembly that is not empty, at the top level or in a function.
pub fn has_assembly(module: &Module) -> bool {
    let calls = functions(module).flat_map(Function::calls);
    let inline = calls.filter_map(|call| Some(call.called().inline_assembly()?.0));
    iter::once(assembly(module))
        .chain(inline)
        .any(|text| !text.trim().is_empty())
}

/// Copies and frees a message of LLVM's.
///
/// # Safety
/// `message` must be one that `LLVMDisposeMessage` can free.
pub unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: such a message is a C string, and is not used again.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// # Safety
/// `get` must return null, or as many bytes as it writes to its argument.
unsafe fn counted_text(get: impl FnOnce(*mut usize) -> *const c_char) -> String {
    let mut length = 0;
    let start = get(&raw mut length);
    if start.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    let bytes = unsafe { std::slice::from_raw_parts(start.cast(), length) };
    String::from_utf8_lossy(bytes).into_owned()
}

fn list<'m>(
    module: &'m Module,
    first: unsafe extern "C" fn(LLVMModuleRef) -> LLVMValueRef,
    next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef,
) -> impl Iterator<Item = Value<'m>> {
    // SAFETY: `first` and `next` walk the same list of a live module.
    unsafe { chain(first(module.as_mut_ptr()), next).map(|raw| Value::new(raw)) }
}

/// Walks one of LLVM's linked lists, which end in null.
///
/// # Safety
/// `next` must be safe to call on each element for as long as the iterator lives.
unsafe fn chain<T>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let present = |raw: *mut T| (!raw.is_null()).then_some(raw);
    // SAFETY: the caller's promise.
    iter::successors(present(first), move |&raw| present(unsafe { next(raw) }))
}
