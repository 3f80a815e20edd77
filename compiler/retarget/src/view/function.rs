//! Functions and the calls in them.

use inkwell::llvm_sys::LLVMOpcode::{LLVMCall, LLVMCallBr, LLVMInvoke};
use inkwell::llvm_sys::core::*;

use super::{Signature, Type, Value, chain};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Function<'m>(Value<'m>);

/// A `call`, `invoke` or `callbr` instruction.
#[derive(Clone, Copy)]
pub struct Call<'m>(Value<'m>);

impl<'m> Function<'m> {
    pub fn new(value: Value<'m>) -> Option<Self> {
        value.is_function().then_some(Function(value))
    }

    pub fn value(self) -> Value<'m> {
        self.0
    }

    pub fn name(self) -> String {
        self.0.name()
    }

    pub fn has_body(self) -> bool {
        // SAFETY: a function is a global.
        unsafe { LLVMIsDeclaration(self.0.raw()) == 0 }
    }

    pub fn signature(self) -> Signature<'m> {
        Signature::Declared(self)
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'m>> {
        // SAFETY: this is a function, and no instruction is added or removed while it is viewed.
        unsafe {
            chain(LLVMGetFirstBasicBlock(self.0.raw()), LLVMGetNextBasicBlock)
                .flat_map(|block| chain(LLVMGetFirstInstruction(block), LLVMGetNextInstruction))
                .map(|instruction| Value::new(instruction))
        }
    }

    /// The calls that this function makes.
    pub fn calls(self) -> impl Iterator<Item = Call<'m>> {
        self.instructions().filter_map(Call::new)
    }
}

impl<'m> Call<'m> {
    pub fn new(value: Value<'m>) -> Option<Self> {
        matches!(value.opcode(), Some(LLVMCall | LLVMInvoke | LLVMCallBr)).then_some(Call(value))
    }

    pub fn value(self) -> Value<'m> {
        self.0
    }

    pub fn signature(self) -> Signature<'m> {
        Signature::Called(self)
    }

    /// What is called: a function, a pointer or inline assembly.
    pub fn called(self) -> Value<'m> {
        // SAFETY: this is a call.
        unsafe { Value::new(LLVMGetCalledValue(self.0.raw())) }
    }

    pub fn callee(self) -> Option<Function<'m>> {
        Function::new(self.called())
    }

    /// The type that the call gives its callee, which need not be the declared one.
    pub fn function_type(self) -> Type<'m> {
        // SAFETY: this is a call.
        unsafe { Type::new(LLVMGetCalledFunctionType(self.0.raw())) }
    }

    pub fn arguments(self) -> Vec<Value<'m>> {
        let mut operands = self.0.operands();
        // SAFETY: this is a call.
        operands.truncate(unsafe { LLVMGetNumArgOperands(self.0.raw()) } as usize);
        operands
    }
}
