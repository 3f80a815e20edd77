//! Any value: a global, a constant, an argument or an instruction.

use std::collections::HashSet;
use std::marker::PhantomData;

use inkwell::llvm_sys::comdat::LLVMGetComdat;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::llvm_sys::{LLVMLinkage, LLVMOpcode, LLVMTypeKind};
use inkwell::values::{AnyValue, PointerValue};

use super::{Function, Type, chain, counted_text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m>(LLVMValueRef, PhantomData<&'m ()>);

impl<'m> Value<'m> {
    /// # Safety
    /// `raw` must be a value that lives for `'m`.
    pub(super) unsafe fn new(raw: LLVMValueRef) -> Self {
        Value(raw, PhantomData)
    }

    pub fn of(value: &impl AnyValue<'m>) -> Self {
        Value(value.as_value_ref(), PhantomData)
    }

    pub fn raw(self) -> LLVMValueRef {
        self.0
    }

    /// The name, without the byte that tells LLVM to add no prefix to it.
    pub fn name(self) -> String {
        // SAFETY: any value has a name, which LLVM gives with its length.
        let name = unsafe { counted_text(|length| LLVMGetValueName2(self.0, length)) };
        name.trim_start_matches('\x01').to_owned()
    }

    pub fn ty(self) -> Type<'m> {
        // SAFETY: any value has a type, which lives as long as it does.
        unsafe { Type::new(LLVMTypeOf(self.0)) }
    }

    /// The type of what a global or an `alloca` points to, and any other value's own type.
    pub fn value_type(self) -> Type<'m> {
        // SAFETY: each getter is given the kind of value that it is for.
        unsafe {
            if self.is(LLVMIsAGlobalValue) {
                Type::new(LLVMGlobalGetValueType(self.0))
            } else if self.is(LLVMIsAAllocaInst) {
                Type::new(LLVMGetAllocatedType(self.0))
            } else {
                self.ty()
            }
        }
    }

    pub fn is_global(self) -> bool {
        self.is(LLVMIsAGlobalValue)
    }

    pub fn is_function(self) -> bool {
        self.is(LLVMIsAFunction)
    }

    pub fn is_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    /// The text and the constraints of inline assembly.
    pub fn inline_assembly(self) -> Option<(String, String)> {
        // SAFETY: only inline assembly is asked, and LLVM gives each text with its length.
        self.is(LLVMIsAInlineAsm).then(|| unsafe {
            (
                counted_text(|length| LLVMGetInlineAsmAsmString(self.0, length)),
                counted_text(|length| LLVMGetInlineAsmConstraintString(self.0, length)),
            )
        })
    }

    pub fn is_null(self) -> bool {
        self.is(LLVMIsAConstantPointerNull)
    }

    /// Whether this is a global that the linker must find elsewhere.
    pub fn is_declaration(self) -> bool {
        self.linkage().is_some_and(|linkage| {
            // SAFETY: only globals have a linkage.
            let has_no_body = unsafe { LLVMIsDeclaration(self.0) != 0 };
            has_no_body || linkage == LLVMLinkage::LLVMAvailableExternallyLinkage
        })
    }

    /// Whether this is a global that no other object can see.
    pub fn is_local(self) -> bool {
        use LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
        matches!(
            self.linkage(),
            Some(LLVMInternalLinkage | LLVMPrivateLinkage)
        )
    }

    pub fn is_thread_local(self) -> bool {
        // SAFETY: only variables are asked.
        self.is_variable() && unsafe { LLVMIsThreadLocal(self.0) != 0 }
    }

    /// Whether this is a function or a variable with a section or a comdat of its own.
    pub fn is_placed(self) -> bool {
        // SAFETY: only those are asked, and a section's name is null or a C string.
        self.is(LLVMIsAGlobalObject)
            && unsafe {
                LLVMGetSection(self.0)
                    .as_ref()
                    .is_some_and(|first| *first != 0)
                    || !LLVMGetComdat(self.0).is_null()
            }
    }

    /// The bits of an integer constant of at most 64 of them.
    pub fn constant_integer(self) -> Option<u64> {
        let fits = self.is(LLVMIsAConstantInt) && self.ty().integer_width()? <= 64;
        // SAFETY: it is such a constant.
        fits.then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    /// The constant in metadata that holds nothing else, such as a module flag's value.
    pub fn wrapped_constant(self) -> Option<Value<'m>> {
        // SAFETY: only such metadata is asked, and its one operand is the value.
        let value = || unsafe { Value::new(LLVMGetOperand(self.0, 0)) };
        self.is(LLVMIsAValueAsMetadata).then(value)
    }

    pub fn pointer(self) -> Option<PointerValue<'m>> {
        let is_pointer = self.ty().kind() == LLVMTypeKind::LLVMPointerTypeKind;
        // SAFETY: it is a pointer.
        is_pointer.then(|| unsafe { PointerValue::new(self.0) })
    }

    pub fn opcode(self) -> Option<LLVMOpcode> {
        // SAFETY: only instructions are asked.
        let opcode = || unsafe { LLVMGetInstructionOpcode(self.0) };
        self.is(LLVMIsAInstruction).then(opcode)
    }

    pub fn operands(self) -> Vec<Value<'m>> {
        if !self.is(LLVMIsAUser) {
            return Vec::new();
        }
        // SAFETY: a user has as many operands as it says.
        unsafe {
            let indices = 0..LLVMGetNumOperands(self.0) as u32;
            let operands = indices.map(|index| Value::new(LLVMGetOperand(self.0, index)));
            operands.collect()
        }
    }

    pub fn users(self) -> Vec<Value<'m>> {
        // SAFETY: the list of uses does not change while it is copied.
        unsafe {
            let uses = chain(LLVMGetFirstUse(self.0), LLVMGetNextUse);
            uses.map(|used| Value::new(LLVMGetUser(used))).collect()
        }
    }

    /// The globals whose bodies or initialisers use this value, directly or in a constant.
    pub fn holders(self) -> Vec<Value<'m>> {
        let (mut holders, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = self.users();
        while let Some(user) = pending.pop() {
            let user = user.enclosing_function().map_or(user, Function::value);
            if !seen.insert(user) {
                continue;
            }
            if user.is_global() {
                holders.push(user);
            } else {
                pending.extend(user.users());
            }
        }
        holders
    }

    /// The function that holds this instruction.
    pub fn enclosing_function(self) -> Option<Function<'m>> {
        self.opcode()?;
        // SAFETY: a parsed instruction is in a block, and that is in a function.
        let function =
            unsafe { Value::new(LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.0))) };
        Function::new(function)
    }

    pub fn linkage(self) -> Option<LLVMLinkage> {
        // SAFETY: only globals are asked.
        let linkage = || unsafe { LLVMGetLinkage(self.0) };
        self.is(LLVMIsAGlobalValue).then(linkage)
    }

    fn is(self, cast: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        // SAFETY: LLVM's casts take any value.
        !unsafe { cast(self.0) }.is_null()
    }
}
