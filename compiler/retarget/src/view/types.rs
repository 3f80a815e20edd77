//! Any type.

use std::marker::PhantomData;
use std::{fmt, ptr};

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMTypeRef;

use super::take_message;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'m>(LLVMTypeRef, PhantomData<&'m ()>);

impl<'m> Type<'m> {
    /// # Safety
    /// `raw` must be a type that lives for `'m`.
    pub(super) unsafe fn new(raw: LLVMTypeRef) -> Self {
        Type(raw, PhantomData)
    }

    pub fn kind(self) -> LLVMTypeKind {
        // SAFETY: any type has a kind.
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub fn integer_width(self) -> Option<u32> {
        let is_integer = self.kind() == LLVMTypeKind::LLVMIntegerTypeKind;
        // SAFETY: only integer types are asked.
        is_integer.then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    pub fn array_length(self) -> Option<u64> {
        let is_array = self.kind() == LLVMTypeKind::LLVMArrayTypeKind;
        // SAFETY: only array types are asked.
        is_array.then(|| unsafe { LLVMGetArrayLength2(self.0) })
    }

    pub fn is_variadic(self) -> bool {
        let is_function = self.kind() == LLVMTypeKind::LLVMFunctionTypeKind;
        // SAFETY: only function types are asked.
        is_function && unsafe { LLVMIsFunctionVarArg(self.0) != 0 }
    }

    /// A struct's fields, an array's or vector's element, or a function's result and parameters.
    pub fn parts(self) -> Vec<Type<'m>> {
        // SAFETY: LLVM writes as many types as it counted.
        unsafe {
            let mut parts = vec![ptr::null_mut(); LLVMGetNumContainedTypes(self.0) as usize];
            LLVMGetSubtypes(self.0, parts.as_mut_ptr());
            parts.into_iter().map(|part| Type::new(part)).collect()
        }
    }
}

/// As the type is written where it is used.
impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the text is a message of LLVM's.
        let text = unsafe { take_message(LLVMPrintTypeToString(self.0)) };
        f.write_str(text.split(" = type ").next().unwrap_or(&text))
    }
}
