//! LLVM's ORC JIT, which compiles on the calling thread and does not optimise.

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use inkwell::OptimizationLevel;
use inkwell::llvm_sys::core::{
    LLVMContextCreate, LLVMCreateMemoryBufferWithMemoryRangeCopy, LLVMDisposeMemoryBuffer,
};
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine};

/// It is never freed, since its code may be called for as long as the process lives.
pub struct Jit(LLVMOrcLLJITRef);

impl Jit {
    pub fn new() -> Result<Jit, String> {
        Target::initialize_native(&InitializationConfig::default())?;
        let triple = TargetMachine::get_default_triple();
        let target = Target::from_triple(&triple).map_err(|error| error.to_string())?;
        // Position-independent code reaches the runtime and earlier cells at any distance.
        let machine = target.create_target_machine(
            &triple,
            "",
            "",
            OptimizationLevel::None,
            RelocMode::PIC,
            CodeModel::Small,
        );
        let machine =
            std::mem::ManuallyDrop::new(machine.ok_or("LLVM has no back end for this machine")?);
        let mut jit = null_mut();
        // SAFETY: each call takes over what the one before it has made.
        unsafe {
            let builder = LLVMOrcCreateLLJITBuilder();
            let machines =
                LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine.as_mut_ptr());
            LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder, machines);
            succeeded(LLVMOrcCreateLLJIT(&mut jit, builder))?;
        }
        Ok(Jit(jit))
    }

    /// Compiles and links a module, and gives the address of a symbol that it defines.
    pub fn add(&mut self, ir: &str, symbol: &str) -> Result<u64, String> {
        let symbol = CString::new(symbol).map_err(|error| error.to_string())?;
        let (mut module, mut message, mut address) = (null_mut(), null_mut(), 0);
        // SAFETY: the text is copied, and the JIT takes over the module with its context.
        unsafe {
            let context = LLVMContextCreate();
            let text = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                ir.as_ptr().cast(),
                ir.len(),
                c"cell".as_ptr(),
            );
            let has_failed = LLVMParseIRInContext2(context, text, &mut module, &mut message) != 0;
            LLVMDisposeMemoryBuffer(text);
            if has_failed {
                return Err(CStr::from_ptr(message).to_string_lossy().into_owned());
            }
            let context = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
            let module = LLVMOrcCreateNewThreadSafeModule(module, context);
            LLVMOrcDisposeThreadSafeContext(context);
            succeeded(LLVMOrcLLJITAddLLVMIRModule(
                self.0,
                LLVMOrcLLJITGetMainJITDylib(self.0),
                module,
            ))?;
            succeeded(LLVMOrcLLJITLookup(self.0, &mut address, symbol.as_ptr()))?;
        }
        Ok(address)
    }
}

/// # Safety
///
/// `error` must be null, or an error that nothing has consumed.
unsafe fn succeeded(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the message is copied before it is freed.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}
