//! Collects the errors that LLVM reports on the side, such as bad inline assembly.
//!
//! With nobody listening LLVM exits on the first one. With a listener it carries on, and hands
//! back an object that must not be used.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;
use std::rc::Rc;

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use trimaran_worker::Refusal;

use crate::view::take_message;

type Errors = RefCell<Vec<String>>;

pub struct Diagnostics<'c> {
    context: &'c Context,
    /// On the heap, because LLVM holds its address.
    errors: Rc<Errors>,
}

impl<'c> Diagnostics<'c> {
    pub fn of(context: &'c Context) -> Self {
        let errors = Rc::<Errors>::default();
        let address = Rc::as_ptr(&errors).cast_mut().cast();
        // SAFETY: `drop` takes the handler away before `errors` is freed.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(record), address) };
        Diagnostics { context, errors }
    }

    pub fn check(&self, name: &str) -> Result<(), Refusal> {
        let errors = self.errors.take();
        if errors.is_empty() {
            return Ok(());
        }
        let lines = errors.iter().map(|error| format!("{name}: error: {error}"));
        Err(Refusal::Invalid(lines.collect::<Vec<_>>().join("\n")))
    }
}

impl Drop for Diagnostics<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is borrowed, so it is alive.
        unsafe { LLVMContextSetDiagnosticHandler(self.context.raw(), None, ptr::null_mut()) };
    }
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: `info` lives for this call, and `errors` is the address that `of` gave.
    unsafe {
        if LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            let error = take_message(LLVMGetDiagInfoDescription(info));
            let errors = &*errors.cast::<Errors>();
            errors.borrow_mut().push(error.trim_end().to_owned());
        }
    }
}
