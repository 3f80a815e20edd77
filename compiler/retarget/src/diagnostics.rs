//! Collects the errors and warnings that LLVM reports on the side, such as bad inline assembly.
//!
//! With nobody listening LLVM exits on the first error. With a listener it carries on, and hands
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

#[derive(Default)]
struct Reported {
    errors: RefCell<Vec<String>>,
    warnings: RefCell<Vec<String>>,
}

pub struct Diagnostics<'c> {
    context: &'c Context,
    /// On the heap, because LLVM holds its address.
    reported: Rc<Reported>,
}

impl<'c> Diagnostics<'c> {
    pub fn of(context: &'c Context) -> Self {
        let reported = Rc::<Reported>::default();
        let address = Rc::as_ptr(&reported).cast_mut().cast();
        // SAFETY: `drop` takes the handler away before `reported` is freed.
        unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(record), address) };
        Diagnostics { context, reported }
    }

    pub fn check(&self, name: &str) -> Result<(), Refusal> {
        let errors = self.reported.errors.take();
        if errors.is_empty() {
            return Ok(());
        }
        let lines = errors.iter().map(|error| format!("{name}: error: {error}"));
        Err(Refusal::Invalid(lines.collect::<Vec<_>>().join("\n")))
    }

    pub fn warnings(&self, name: &str) -> Vec<String> {
        let warnings = self.reported.warnings.take().into_iter();
        warnings
            .map(|text| format!("{name}: warning: {text}"))
            .collect()
    }
}

impl Drop for Diagnostics<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is borrowed, so it is alive.
        unsafe { LLVMContextSetDiagnosticHandler(self.context.raw(), None, ptr::null_mut()) };
    }
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, reported: *mut c_void) {
    // SAFETY: `info` lives for this call, and `reported` is the address that `of` gave.
    unsafe {
        let reported = &*reported.cast::<Reported>();
        let list = match LLVMGetDiagInfoSeverity(info) {
            LLVMDiagnosticSeverity::LLVMDSError => &reported.errors,
            LLVMDiagnosticSeverity::LLVMDSWarning => &reported.warnings,
            _ => return,
        };
        let text = take_message(LLVMGetDiagInfoDescription(info));
        list.borrow_mut().push(text.trim_end().to_owned());
    }
}
